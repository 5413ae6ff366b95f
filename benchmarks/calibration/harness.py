"""Running a trial many times, seeded, and printing how often it came out true.

A trial is a function from a generator, and any arguments, to one flag or several.
"""

import warnings
import zlib
from functools import partial

import numpy as np

import qdep as qd
from benchmarks.tables import heading, row

ALPHA = 0.05


def options(rng, n_resamples=99):
    """A test's level is exact for any count with alpha x (count + 1) whole, so few are enough."""
    return {"n_resamples": n_resamples, "rng": rng, "workers": 1, "progress": False}


def _run(trial, arguments, keywords, number):
    # Sizes of moves are positive, and short stretches of them can pass for prices.
    warnings.simplefilter("ignore", qd.PriceLevelWarning)
    seed = zlib.crc32(repr((trial.__name__, arguments, keywords)).encode())
    return trial(np.random.default_rng([seed, number]), *arguments, **keywords)


def rates(trial, runs, *arguments, mapper=map, **keywords):
    """The percentage of runs in which each of the trial's tests rejected."""
    return 100 * np.mean(list(mapper(partial(_run, trial, arguments, keywords), range(runs))), 0)


def line(mapper, labels, trial, runs, *arguments, **keywords):
    """A row of rates, with the largest standard error among them."""
    cells = np.atleast_1d(rates(trial, runs, *arguments, mapper=mapper, **keywords))
    error = np.sqrt(np.max(cells * (100 - cells)) / runs)
    texts = (" / ".join(f"{rate:.1f}" for rate in np.atleast_1d(cell)) for cell in cells)
    row(*labels, *texts, f"{runs:,}", f"{error:.1f}")


def columns(*names):
    heading(*names, "Runs", "s.e. ≤")
