"""The magnitude response."""

import warnings

import numpy as np

import qdep as qd
from benchmarks.calibration.harness import ALPHA, columns, options
from benchmarks.processes import (
    independent_pair,
    intraday_pair,
    slow_volatility,
)
from benchmarks.tables import heading, row


def _volatile_pair(rng, kind, same_day, n):
    volatility, (shock, other) = slow_volatility(rng, n), rng.standard_normal((2, n))
    x, y = volatility * shock, volatility * (same_day * shock + np.sqrt(1 - same_day**2) * other)
    if kind == "planted":
        y = y * (1 + 0.15 * abs(np.roll(shock, 1)))
    return x, x if kind == "itself" else y


def _verdicts(result):
    """Whether the size row's two p-values reject, and whether any effect is named."""
    pvalues = result.to_frame().loc["size", ["pvalue", "pvalue_nearby"]].to_numpy()
    return [*(pvalues <= ALPHA), bool(result.effects)]


def nearby(rng, kind, same_day=0.0, n=2_000, lag=1):
    x, y = _volatile_pair(rng, kind, same_day, n)
    return _verdicts(qd.magnitude_response(x, y, lag=lag, response="size", **options(rng)))


def plain_beta(rng, process, n=1_000):
    x, noise = independent_pair(process, rng, n)
    y = 0.6 * x + noise
    return _verdicts(qd.magnitude_response(x, y, lag=0, response="size", **options(rng)))


def intraday_nearby(rng, shares_volatility, days=60):
    x, y = intraday_pair(rng, days)
    volatility = slow_volatility(rng, len(x)) if shares_volatility else 1
    result = qd.magnitude_response(x * volatility, y * volatility, response="size", **options(rng))
    return _verdicts(result)


def named_effects(rng, moves, response, n=1_000):
    x = {
        "normal": rng.standard_normal(n),
        "skewed": rng.exponential(size=n) - 1,
        "50% zeros": rng.standard_normal(n) * (rng.random(n) < 0.5),
    }[moves]
    y = np.roll({"abs(x)": abs(x), "x": x, "nothing": 0 * x}[response], 1) + rng.standard_normal(n)
    effects = qd.magnitude_response(x, y, **options(rng)).effects
    return [name in effects for name in ("size", "sign", "spread")]


def magnitude(show):
    verdicts = "`pvalue`", "`pvalue_nearby`", "An effect is named"
    columns('`response="size"`, n = 2,000', "Same-day correlation", *verdicts)
    for kind, label in ("shared", "Shared volatility alone"), ("planted", "Planted response"):
        for same_day in (0, 0.5):
            show([label, same_day], nearby, 1_000 if kind == "shared" else 400, kind, same_day)
    for lag in (0, -1):
        show([f"Shared volatility alone, lag {lag}", 0.5], nearby, 400, "shared", 0.5, lag=lag)
    show(["One series against itself", ""], nearby, 400, "itself")
    show(["60 days of 26 bars, a shared daily pattern", 0], intraday_nearby, 500, False)
    show(["The same, with shared volatility", 0], intraday_nearby, 500, True)
    for process in ("i.i.d. t", "GARCH"):
        show([f"y = 0.6x + noise at lag 0: {process}, n = 1,000", ""], plain_beta, 2_000, process)
    columns("y is noise plus", "x, n = 1,000", "size", "sign", "spread")
    for response in ("abs(x)", "x", "nothing"):
        for moves in ("normal", "skewed", "50% zeros"):
            show([response, moves], named_effects, 150, moves, response)


def real_responses(show):
    """Counts, with no sampling error to state."""
    from skfolio.datasets import load_sp500_dataset, load_sp500_index

    with warnings.catch_warnings():  # two large falls in these adjusted prices look like splits
        warnings.simplefilter("ignore", qd.SplitWarning)
        index, stocks = qd.returns(load_sp500_index()).squeeze(), qd.returns(load_sp500_dataset())
    heading("S&P 500 against the size of 20 stocks", "Dependent", "An effect is named")
    for lag in (1, 20):
        results = [
            qd.magnitude_response(index, stock, lag=lag, response="size", **options(0))
            for _, stock in stocks.items()
        ]
        dependent = sum(result.pvalue <= ALPHA for result in results)
        row(f"Lag {lag}", dependent, sum(bool(result.effects) for result in results))


SECTIONS = [magnitude, real_responses]
