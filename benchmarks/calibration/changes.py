"""The test of change: false alarms, power, and how well it dates breaks."""

import numpy as np
import pandas as pd

import qdep as qd
from benchmarks.calibration.harness import ALPHA, columns, options
from benchmarks.dependent_pairs import PAIRS, STRENGTHS, garch, student
from benchmarks.processes import real_eras, stock_eras
from qdep.measures.table import MEASURES

RESAMPLES = 199
TOLERANCE = 75


def trebling(rng, n, rho):
    scale = np.where(np.arange(n) < n // 2, 1, 3)
    return [scale * values for values in garch(rng, n, rho)[:2]]


UNCHANGING = PAIRS | {
    "Volatility trebles": trebling,
    "Real stocks, unrelated years": lambda rng, n, _: stock_eras(rng, n),
    "Real markets, unrelated years": lambda rng, n, _: real_eras(rng, n),
}


def search(rng, x, y, **more):
    return qd.change_test(x, y, **options(rng, RESAMPLES), **more)


def false_alarm(rng, process, rho, n, measure="dcor"):
    """By the search, and between the first half and the last third."""
    x, y = UNCHANGING[process](rng, n, rho)[:2]
    spans = [(0, n // 2 - 1), (n - n // 3, n - 1)]
    results = (search(rng, x, y, measure=measure, between=one) for one in (None, spans))
    return [result.pvalue <= ALPHA for result in results]


def false_alarms_by_length(rng, process, rho, lengths):
    return [false_alarm(rng, process, rho, n) for n in lengths]


def planted(rng, kind, n=1_000):
    rows = np.arange(n)
    later, burst = rows >= n // 2, abs(rows - n // 2 + 0.5) < 75
    rho = {
        "step": np.where(later, 0.6, 0.4),
        "burst": np.where(burst, 0.75, 0.5),
        "flip": np.where(later, -0.3, 0.3),
        "size": 0.0,
    }[kind]
    x, y, _ = garch(rng, n, rho)
    return x, y + abs(x) * later if kind == "size" else y


def found(rng, kind, measure="dcor", **more):
    return search(rng, *planted(rng, kind), measure=measure, **more).pvalue <= ALPHA


def dated(rng, levels, n=2_500):
    """Whether exactly the two breaks are found, each near its place."""
    breaks = np.array([800, 1_700])
    x, y, _ = garch(rng, n, np.take(levels, breaks.searchsorted(np.arange(n), side="right")))
    dates = search(rng, x, y).breaks
    return len(dates) == 2 and bool(np.all(abs(dates - breaks) <= TOLERANCE))


def intraday_change(rng, days, bars, rise):
    """Both volatility and correlation follow the clock. Halfway, the correlation may `rise`."""
    clock, n = np.tile(np.linspace(0, 1, bars), days), days * bars
    opens = pd.bdate_range("2023-02-01", periods=days) + pd.Timedelta("9h30min")
    index = opens.repeat(bars) + pd.to_timedelta(
        np.tile(np.arange(bars), days) * (390 // bars), "min"
    )
    pair = student(rng, n, 0.2 + 0.4 * clock + rise * (np.arange(n) >= n // 2))[:2]
    x, y = (pd.Series(values * (1 + 8 * (clock - 0.5) ** 2), index) for values in pair)
    return search(rng, x, y).pvalue <= ALPHA


def no_change(show):
    lengths = (250, 1_000, 5_000)
    columns("Search / `between`", "Correlation", *(f"n = {n:,}" for n in lengths))
    for process in UNCHANGING:
        if process == "Real stocks, unrelated years":  # 33 years hold no two eras of 5,000 days
            show([process, 0], false_alarms_by_length, 2_000, process, 0, (250, 1_000, 4_000))
            continue
        for rho in [0] if process.startswith("Real") else STRENGTHS:
            show([process, rho], false_alarms_by_length, 2_000, process, rho, lengths)


def changes_found(show):
    columns("GARCH pairs, n = 1,000", "Found")
    for kind, label in (
        ("step", "Correlation 0.4, then 0.6"),
        ("burst", "150 rows of 0.75 within 0.5"),
        ("size", "y starts to follow abs(x)"),
        ("flip", "Correlation 0.3, then -0.3"),
    ):
        show([label], found, 2_000, kind)
    spans = (0, 499), (750, 999)
    show(["`between`: 0.4 on 500 rows, 0.6 on 250"], found, 2_000, "step", between=spans)

    columns("Two breaks in 2,500 GARCH rows", f"Both within {TOLERANCE} rows, and no others")
    for levels in (0.2, 0.6, 0.2), (0.1, 0.5, 0.8), (0.4, 0.7, 0.4):
        show([f"Correlations {levels}"], dated, 2_000, levels)

    columns("Intraday bars whose correlation follows the clock", "Rejects")
    for days, bars in (60, 26), (5, 390):
        for rise, label in (0, "no change"), (0.2, "a rise of 0.2"):
            show([f"{days} days of {bars} bars, {label}"], intraday_change, 1_000, days, bars, rise)


def size_and_power(rng, measure):
    return [*false_alarm(rng, "GARCH", 0.7, 1_000, measure), found(rng, "step", measure)]


def changes_by_measure(show):
    columns("GARCH pairs, n = 1,000", "No change: search", "No change: `between`", "0.4, then 0.6")
    for name, measure in MEASURES.items():
        show([measure.label], size_and_power, 500, name)


SECTIONS = [no_change, changes_found, changes_by_measure]
