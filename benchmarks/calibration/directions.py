"""Direction told from size, in screens and lag profiles."""

from functools import cache

import numpy as np
import pandas as pd

import qdep as qd
from benchmarks.calibration.harness import columns, options
from benchmarks.processes import garch, slow_volatility, student


def _verdicts(result):
    return [bool(result.significant), bool(result.size), bool(result.direction)]


@cache
def _real_features():
    """The S&P 500's returns, and features of it and of the NASDAQ."""
    returns = qd.returns(qd.load_markets()[["sp500", "nasdaq"]]).dropna()
    own = returns["sp500"]
    features = {"last": own, "size": own.abs(), "nasdaq": returns["nasdaq"]}
    features |= {f"momentum {k}": own.rolling(k).sum() for k in (5, 63)}
    features |= {f"volatility {k}": own.rolling(k).std() for k in (10, 63)}
    features["drawdown"] = own.cumsum() - own.cumsum().cummax()
    features = pd.DataFrame(features).dropna()
    return features, own[features.index]


def _flipped(rng, n):
    """A stretch of the real features, and of the real returns with signs from a coin."""
    features, returns = _real_features()
    start = rng.integers(len(returns) - n + 1)
    rows = slice(start, start + n)
    return features.iloc[rows], returns.iloc[rows] * rng.choice([-1, 1], n)


def flipped_features(rng, n, **settings):
    return _verdicts(qd.screen(*_flipped(rng, n), **settings, **options(rng)))


def flipped_lags(rng, n, **settings):
    features, returns = _flipped(rng, n)
    lags = range(-3, 4)
    return _verdicts(
        qd.lag_profile(features["nasdaq"], returns, lags=lags, **settings, **options(rng))
    )


def own_momentum(rng, process, n, horizon=1):
    target = pd.Series({"GARCH": garch, "i.i.d.": student}[process](rng, n))
    features = pd.DataFrame({k: target.rolling(k).sum() for k in (21, 63, 126, 250)})
    return _verdicts(qd.screen(features, target, horizon=horizon, measure="xi", **options(rng)))


def awkward_target(rng, kind, n):
    """Features that measure volatility, which decides all but the sign of the target."""
    volatility = slow_volatility(rng, n)
    moves = volatility * rng.standard_normal(n)
    target = {
        "zeros when calm": np.where(abs(moves) < 0.5, 0, moves),
        "whole ticks": moves.round(),
        "two values": np.sign(moves),
        "a drift": moves + 0.1,
    }[kind]
    features = np.column_stack([volatility, volatility * rng.standard_normal(n), abs(moves)])
    return _verdicts(qd.screen(features, target, measure="xi", **options(rng)))


def buried_lead(rng, n=2_000):
    """Whether the lead is found, and whether any other lag is, in any way and for direction."""
    x, other = slow_volatility(rng, n) * rng.standard_normal((2, n))
    y = 0.6 * x + 0.15 * np.roll(x, 1) + 0.8 * other
    result = qd.lag_profile(x, y, lags=range(-5, 6), **options(rng))
    return [
        [1 in lags, bool(set(lags) - {0, 1})] for lags in (result.significant, result.direction)
    ]


def directions(show):
    verdicts = "Any", "Size", "Direction"
    columns("Real features, returns flipped by a coin", *verdicts)
    show(["`screen`, 8 features, n = 1,000; xi"], flipped_features, 2_000, 1_000, measure="xi")
    show(["The same, n = 4,000"], flipped_features, 500, 4_000, measure="xi")
    show(["n = 1,000, `horizon=21`"], flipped_features, 1_000, 1_000, measure="xi", horizon=21)
    show(
        ['n = 1,000, `control="past"`'],
        flipped_features,
        1_000,
        1_000,
        measure="xi",
        control="past",
    )
    show(["`lag_profile`, 7 lags, n = 1,000; xi"], flipped_lags, 2_000, 1_000, measure="xi")
    columns("Simulated, n = 1,000; xi", *verdicts)
    for process in ("i.i.d.", "GARCH"):
        show(
            [f"21 to 250-day momentum of the target, {process}"],
            own_momentum,
            2_000,
            process,
            1_000,
        )
    show(["The same, GARCH, `horizon=21`"], own_momentum, 1_000, "GARCH", 1_000, 21)
    for kind in ("zeros when calm", "whole ticks", "two values", "a drift"):
        show([f"Volatility features; a target with {kind}"], awkward_target, 1_000, kind, 1_000)
    columns("The lead / any other lag, n = 2,000", "`significant`", "`direction`")
    show(["A lead of one row under shared volatility"], buried_lead, 200)


SECTIONS = [directions]
