"""The magnitude response."""

import numpy as np

import qdep as qd
from benchmarks.calibration.harness import ALPHA, columns, options
from benchmarks.processes import (
    intraday_pair,
    slow_volatility,
)


def nearby(rng, kind, same_day=0.0, n=2_000):
    volatility, (shock, other) = slow_volatility(rng, n), rng.standard_normal((2, n))
    x, y = volatility * shock, volatility * (same_day * shock + np.sqrt(1 - same_day**2) * other)
    if kind == "planted":
        y = y * (1 + 0.15 * abs(np.roll(shock, 1)))
    result = qd.magnitude_response(x, x if kind == "itself" else y, response="size", **options(rng))
    return result.to_frame().loc["size", ["pvalue", "pvalue_nearby"]].to_numpy() <= ALPHA


def intraday_nearby(rng, shares_volatility, days=60):
    x, y = intraday_pair(rng, days)
    volatility = slow_volatility(rng, len(x)) if shares_volatility else 1
    result = qd.magnitude_response(x * volatility, y * volatility, response="size", **options(rng))
    return result.to_frame().loc["size", ["pvalue", "pvalue_nearby"]].to_numpy() <= ALPHA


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
    columns("Size row, n = 2,000", "Same-day correlation", "`pvalue`", "`pvalue_nearby`")
    for kind, label in ("shared", "Shared volatility alone"), ("planted", "Planted response"):
        for same_day in (0, 0.5):
            show([label, same_day], nearby, 1_000, kind, same_day)
    show(["One series against itself", ""], nearby, 1_000, "itself")
    show(["60 days of 26 bars, a shared daily pattern", 0], intraday_nearby, 1_000, False)
    show(["The same, with shared volatility", 0], intraday_nearby, 1_000, True)
    columns("y is noise plus", "x, n = 1,000", "size", "sign", "spread")
    for response in ("abs(x)", "x", "nothing"):
        for moves in ("normal", "skewed", "50% zeros"):
            show([response, moves], named_effects, 300, moves, response)


SECTIONS = [magnitude]
