"""Tests with controls: a common factor, and the past of y."""

from itertools import product

import numpy as np
import pandas as pd

import qdep as qd
from benchmarks.calibration.harness import ALPHA, columns, options
from benchmarks.processes import BURN_IN, _garch_filter, garch

FACTORS = {
    "enters by a curve": lambda f, a, b: (f + f**2 / 2 + a, abs(f) + np.sin(f) + b),
    "drives the spread": lambda f, a, b: (f + (0.5 + abs(f)) * a, f + (0.5 + abs(f)) * b),
    "drives two-valued series": lambda f, a, b: (np.sign(f + a), np.sign(f + b)),
}


def _rejects(rng, x, y, control, **settings):
    """Without the control, and with it."""
    tests = (
        qd.independence_test(x, y, control=c, **settings, **options(rng)) for c in (None, control)
    )
    return [test.pvalue <= ALPHA for test in tests]


def common_factor(rng, how, n):
    factor, a, b = rng.standard_t(6, (3, n))
    return _rejects(rng, *FACTORS[how](factor, a, b), factor)


def stale_prices(rng, n):
    factor, *shocks = rng.standard_t(6, (3, n))
    x, y = (factor + shocks) * (rng.random((2, n)) > 0.3)
    return _rejects(rng, x, y, factor, measure="xi")


def _garch_pair(rng, n):
    """Correlated t(6) shocks. Each volatility follows its own series alone."""
    first, other = rng.standard_normal((2, n + BURN_IN))
    shocks = np.array([first, 0.6 * first + 0.8 * other]) / np.sqrt(
        rng.chisquare(6, len(first)) / 4
    )
    return [_garch_filter(one, 0.09, 0.90)[BURN_IN:] for one in shocks]


def next_size(rng, n, planted=False):
    x, y = _garch_pair(rng, n)
    if planted:
        scale = pd.Series(abs(x)).ewm(alpha=0.06).mean().shift().bfill().to_numpy()
        y = y * (1 + 5 / np.sqrt(n) * np.roll(abs(x) / scale, 1))
    return _rejects(rng, abs(x), abs(y), "past", lag=1)


def next_month(rng, n):
    x, y = _garch_pair(rng, n)
    settings = {"horizon": 21, "measure": "dcor", **options(rng)}
    return [
        bool(qd.screen(abs(x), abs(y), control=c, **settings).significant) for c in (None, "past")
    ]


def aspects(rng, n, horizon):
    """Whether x's size is found to relate to y's size, and to its direction."""
    x, y = _garch_pair(rng, n)
    result = qd.screen(abs(x), y, horizon=horizon, control="past", measure="xi", **options(rng))
    return [bool(result.size), bool(result.direction)]


def momentum(rng, n, noise=0):
    y = pd.Series(garch(rng, n + 125))
    x = y.rolling(126).sum()
    return _rejects(rng, x + noise * x.std() * rng.standard_normal(len(x)), y, "past", lag=1)


def any_pair(rng, n, count=4):
    market = garch(rng, n)
    stocks = np.transpose([market + garch(rng, n) for _ in range(count)])
    return [
        bool(qd.pairwise_test(stocks, control=c, **options(rng)).significant)
        for c in (None, market)
    ]


def any_lag(rng, n):
    x, y = _garch_pair(rng, n)
    settings = {"lags": range(1, 4), **options(rng)}
    return [bool(qd.lag_profile(x, y, control=c, **settings).significant) for c in (None, "past")]


def controls(show):
    columns("False rejections", "n", "No controls", "With controls")
    for n, runs in (500, 2_000), (2_500, 1_000):
        for how in FACTORS:
            show([f"A factor {how}", f"{n:,}"], common_factor, runs, how, n)
        show(["A factor, and 30% zeros; xi", f"{n:,}"], stale_prices, runs, n)
        show(["Size of x against y's next, GARCH, given y's past", f"{n:,}"], next_size, runs, n)
        show(["The same, `screen` over the next 21 days", f"{n:,}"], next_month, runs, n)
        show(["126-day momentum against next y, given y's past", f"{n:,}"], momentum, runs, n)
    show(["The same momentum under noise twice its size", "500"], momentum, 1_000, 500, 2)
    show(["Any of 6 pairs, given the market", "500"], any_pair, 500, 500)
    show(["Any of 3 lags, GARCH, given y's past", "500"], any_lag, 500, 500)
    columns("`screen` of x's size, GARCH, given y's past", "n", "Size", "Direction")
    for n, horizon in product((500, 2_500), (1, 21)):
        show([f"`horizon={horizon}`", f"{n:,}"], aspects, 600, n, horizon)
    columns("Power", "n", "No controls", "With controls")
    for n in (500, 2_500):
        show(["y scaled by x's last move", f"{n:,}"], next_size, 500, n, planted=True)


SECTIONS = [controls]
