"""How often a 95% interval holds the true value."""

from functools import cache

import numpy as np

import qdep as qd
from benchmarks.calibration.harness import columns
from benchmarks.dependent_pairs import PAIRS, STRENGTHS, normal
from benchmarks.tables import heading, row
from qdep.measures.table import MEASURES

LONG_RUN = 2_000_000


@cache
def true_value(process, rho, measure, rows):
    x, y, _ = PAIRS[process](np.random.default_rng(0), rows, rho)
    return MEASURES[measure].value(x, y)


def covers(rng, process, rho, n, measures=tuple(MEASURES), long_run=LONG_RUN):
    """Pearson's interval is for the sample's own volatility, and the others for the long run."""
    x, y, overlap = PAIRS[process](rng, n, rho)

    def holds(measure):
        interval = qd.confidence_interval(x, y, measure=measure, workers=1)
        truth = (
            rho * overlap if measure == "pearson" else true_value(process, rho, measure, long_run)
        )
        return interval.low <= truth <= interval.high

    return [holds(measure) for measure in measures]


def coverage(show):
    for n in (250, 2_000):
        columns(f"n = {n:,}", "Correlation", *(measure.label for measure in MEASURES.values()))
        for process in PAIRS:
            for rho in STRENGTHS:
                show([process, rho], covers, 2_000, process, rho, n)


def width(_show):
    rng = np.random.default_rng(0)
    intervals = (qd.confidence_interval(*normal(rng, 2_000, 0.6)[:2]) for _ in range(2_000))
    widths = [interval.high - interval.low for interval in intervals]
    heading("Width of dCor's interval", "Mean", "10th percentile", "90th percentile", "Runs")
    figures = (f"{value:.3f}" for value in (np.mean(widths), *np.quantile(widths, [0.1, 0.9])))
    row("Normal pair, correlation 0.6, n = 2,000", *figures, f"{len(widths):,}")


SECTIONS = [coverage, width]
