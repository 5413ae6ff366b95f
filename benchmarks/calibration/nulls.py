"""Tests of independence under each null."""

import numpy as np
import pandas as pd

import qdep as qd
from benchmarks.calibration.harness import ALPHA, columns, options
from benchmarks.processes import (
    PROCESSES,
    independent_pair,
    intraday_pair,
    student,
)
from qdep.nulls.block_size import FEWEST_BLOCKS, memory
from qdep.nulls.table import SCHEMES

MEASURES = ["dcor", "xi", "tau_star"]
FACTORS = [1, 2, 4, 8, 16]
SERIES = [*PROCESSES, "real eras"]
# The block rule was picked on these; the other series confirm it.
TUNING_SERIES = ["AR(0.5)", "AR(0.95)", "abs GARCH"]


def under_each_null(x, y, rng, nulls=SCHEMES, measures=MEASURES, **more):
    tables = [qd.compare(x, y, measures=measures, null=k, **options(rng), **more) for k in nulls]
    return np.array([table["pvalue"] for table in tables]) <= ALPHA


def size(rng, process, n, nulls=SCHEMES):
    return under_each_null(*independent_pair(process, rng, n), rng, nulls)


def block_factor(rng, process, n):
    x, y = independent_pair(process, rng, n)
    rows = memory(y)
    sizes = [min(int(np.ceil(factor * rows)), n // FEWEST_BLOCKS) for factor in FACTORS]
    nulls = ["block_permutation", "stationary"]
    found = {k: under_each_null(x, y, rng, nulls, ["dcor"], block_size=k)[:, 0] for k in set(sizes)}
    return [found[k] for k in sizes]


def power(rng, kind, n):
    """On i.i.d. data, with effects that shrink as 1 / sqrt(n) to keep power away from 100%."""
    x, noise = student(rng, n), student(rng, n)
    strength = n**-0.5
    y = {
        "linear": 2.5 * strength * x + noise,
        "magnitude": 5 * strength * abs(x) + noise,
        "variance only": (1 + 10 * strength * abs(x)) * noise,
    }[kind]
    return under_each_null(x, y, rng)


def local_power(rng, n):
    x, noise = rng.standard_normal((2, n))
    rho = 2.5 / np.sqrt(n)
    y = rho * x + np.sqrt(1 - rho**2) * noise
    tests = ("xi", "tau_star", "hoeffding_d", "bkr_r")
    return [qd.independence_test(x, y, measure=k, null="asymptotic").pvalue <= ALPHA for k in tests]


def whole_path(rng, process, n, planted=0.0):
    x, y = independent_pair(process, rng, n)
    y = y + planted * x * (np.arange(n) >= n // 2)
    x, y = (pd.Series(values, pd.date_range("2000-01-01", periods=n)) for values in (x, y))
    windows = n // 4, f"{n // 4}D", "expanding"
    return [qd.rolling_test(x, y, window=k, **options(rng)).pvalue <= ALPHA for k in windows]


def intraday(rng, **shape):
    x, y = map(abs, intraday_pair(rng, 60, **shape))
    by_default = under_each_null(x, y, rng, measures=["dcor"])[:, 0]
    rolling = qd.rolling_test(x, y, **options(rng)).pvalue <= ALPHA
    return [
        *by_default,
        rolling,
        qd.independence_test(x, y, period=1, **options(rng)).pvalue <= ALPHA,
    ]


def peers(rng, process, n):
    from hyppo.time_series import DcorrX
    from scipy.stats import chatterjeexi

    x, y = independent_pair(process, rng, n)
    seed = int(rng.integers(2**31))
    dcorrx = DcorrX(max_lag=0).test(x[:, None], y[:, None], reps=99, random_state=seed)
    dcor, xi = under_each_null(x, y, rng, ["shift"], ["dcor", "xi"])[0]
    return [dcor, dcorrx[1] <= ALPHA, xi, chatterjeexi(x, y).pvalue <= ALPHA]


def false_rejections(show):
    for n, runs in (250, 2_000), (1_000, 2_000), (5_000, 400):
        columns(f"n = {n:,}", *SCHEMES)
        for process in SERIES:
            show([process], size, runs, process, n)


def blocks(show):
    columns("Series", "n", *(f"{factor}x" for factor in FACTORS))
    for process in TUNING_SERIES:
        for n in (1_000, 2_500):
            show([process, f"{n:,}"], block_factor, 2_000, process, n)


def powers(show):
    columns("Dependence", "n", *SCHEMES)
    for kind in ("linear", "magnitude", "variance only"):
        for n, runs in (250, 2_000), (1_000, 2_000), (5_000, 200):
            show([kind, f"{n:,}"], power, runs, kind, n)
    columns("n", "xi", "tau-star", "D", "R")
    for n in (100, 1_000, 10_000):
        show([f"{n:,}"], local_power, 2_000, n)


def rolling(show):
    columns("Series", "n", "Count", "Time span", "Expanding")
    for process in SERIES:
        for n in (250, 1_000):
            show([process, f"{n:,}"], whole_path, 2_000, process, n)
    show(
        ["Power: y + 0.25 x in the later half", "1,000"],
        whole_path,
        500,
        "i.i.d. t",
        1_000,
        0.25,
    )


def daily_patterns(show):
    columns("Bars", *SCHEMES, "Whole path", "period=1")
    show(["Complete"], intraday, 2_000)
    show(["Two half-days, 1% missing"], intraday, 2_000, ragged=True)
    show(["The same, in UTC over a clock change"], intraday, 2_000, ragged=True, zone="UTC")


def other_packages(show):
    columns("Series, n = 250", "qdep dCor", "hyppo DcorrX", "qdep xi", "SciPy xi")
    for process in ("i.i.d. t", "AR(0.95)", "abs GARCH", "21-day overlap"):
        show([process], peers, 300, process, 250)


SECTIONS = [false_rejections, blocks, powers, rolling, daily_patterns, other_packages]
