"""Prices that cannot be right, and moves that look like unadjusted splits.

`prices` and `changes` have a row for each asset and a column for each date.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from qdep.alignment import Array, present
from qdep.wording import advice, label_text, option

# Pence for pounds is a factor of 100, give or take the day's real move.
_SPIKE_FACTOR = 50
_LONGEST_SPIKE = 5
# More prices at or below zero than this share are a feature of the series, not bad prints.
_RARE = 0.02
_SPLIT_IN_TYPICAL_MOVES = 8
# How far a log move may be from a whole ratio. Falls get more room, as most splits are falls.
_LEAST_TOLERANCE, _MOST_TOLERANCE_UP, _MOST_TOLERANCE_DOWN = 0.05, 0.06, 0.15


class Split(NamedTuple):
    """The return at `changes[asset, step]`, in which the price was multiplied by `factor`."""

    asset: int
    step: int
    factor: float

    def describe(self, labels: pd.Index, index: pd.Index) -> str:
        size = f"fell {1 - self.factor:.0%}" if self.factor < 1 else f"rose {self.factor:.1f}-fold"
        return f"{labels[self.asset]!r} {size} at {label_text(index[self.step])}"


def placeholder_zeros(prices: Array) -> Array:
    """Vendors write 0 where an asset, positive on other dates, has no price."""
    zeros = prices == 0
    return zeros & np.any(prices > 0, axis=1, keepdims=True) if zeros.any() else zeros


def find_bad_prices(
    prices: Array, labels: pd.Index, index: pd.Index, kind: str, action: str
) -> list[tuple[int, Array]]:
    """Each asset that has prices to drop, with their positions. Unless asked to drop, raise."""
    lowest, highest = np.fmin.reduce(prices, axis=1), np.fmax.reduce(prices, axis=1)
    bad: list[tuple[int, Array]] = []
    for asset in np.flatnonzero((lowest <= 0) | (highest / _SPIKE_FACTOR > lowest)).tolist():
        series, label = prices[asset], labels[asset]
        if lowest[asset] <= 0:
            if kind == "diff":
                continue
            _require_droppable(series, label, index, kind, action)
            bad.append((asset, np.flatnonzero(series <= 0)))
        if action == "keep":
            continue
        rows = np.flatnonzero(series > 0)
        for spike in _spikes(series[rows], alone=kind == "diff"):
            if action == "raise":
                raise _spike_error(series[rows], spike, label, index[rows])
            bad.append((asset, rows[spike]))
    return bad


def apparent_splits(changes: Array, kind: str) -> list[Split]:
    """Moves by about a whole factor that dwarf the asset's other moves."""
    if kind == "diff":
        return []
    down, up = _MOST_TOLERANCE_DOWN - np.log(2), np.log(2) - _MOST_TOLERANCE_UP
    low, high = (down, up) if kind == "log" else np.expm1([down, up])
    large = (np.fmin.reduce(changes, axis=1) < low) | (np.fmax.reduce(changes, axis=1) > high)
    splits = []
    for asset in np.flatnonzero(large):
        moves = changes[asset]
        if kind == "simple":
            moves = np.log(np.maximum(1 + moves, np.finfo(float).tiny))
        sizes = np.abs(moves)
        typical = np.quantile(sizes[sizes > 0], 0.5, method="lower")
        for step in np.flatnonzero(sizes > max(-down, _SPLIT_IN_TYPICAL_MOVES * typical)):
            most = _MOST_TOLERANCE_DOWN if moves[step] < 0 else _MOST_TOLERANCE_UP
            ratio = np.exp(sizes[step])
            if abs(np.log(ratio / np.round(ratio))) < np.clip(3 * typical, _LEAST_TOLERANCE, most):
                splits.append(Split(int(asset), int(step), float(np.exp(moves[step]))))
    return splits


def _spikes(prices: Array, *, alone: bool) -> Iterator[slice]:
    """Short runs of positive prices that are entered by a huge jump and left by its opposite.

    With `alone`, only in a series that makes no other large move: a rate near 0 makes many.
    """
    levels = np.log(prices)
    moves = np.diff(levels)
    jumps = np.flatnonzero(np.abs(moves) > np.log(_SPIKE_FACTOR))
    if alone and np.count_nonzero(np.abs(moves) > np.log(1.5)) > len(jumps):
        return
    for start, end in pairwise(jumps):
        if end - start <= _LONGEST_SPIKE and abs(moves[start] + moves[end]) < np.log(2):
            # Sound prices between two spikes are entered and left in the same way.
            usual = np.median(levels[max(start - 20, 0) : end + 21])
            if abs(levels[start + 1] - usual) >= abs(levels[start] - usual) - np.log(2):
                yield slice(start + 1, end + 1)


def _spike_error(prices: Array, spike: slice, label: object, index: pd.Index) -> ValueError:
    before, during, after = prices[[spike.start - 1, spike.start, spike.stop]]
    return ValueError(
        f"{label!r} jumps from {before:g} to {during:g} at {label_text(index[spike.start])} and "
        f"straight back to {after:g}, as when a price is in the wrong unit; "
        f"{option('bad_prices', 'drop')} drops such prices from that column alone"
    )


def _require_droppable(
    series: Array, label: object, index: pd.Index, kind: str, action: str
) -> None:
    """Prices at or below zero need a remedy that depends on why they are there."""
    rows, values = np.flatnonzero(series <= 0), series[present(series)]
    rare = len(rows) <= max(1, _RARE * len(values)) and values.max() > 0
    if rare and action == "drop":
        return
    differences = option("kind", "diff")
    skip = advice(python="skip this step", command="pass --input returns")
    if _signs_mark_midpoints(values):
        sizes = advice(python="pass prices.abs()", command="remove the minus signs")
        remedy = f"the sign seems only to mark a bid-ask midpoint, as CRSP's does, so {sizes}"
    elif rare:
        remedy = (
            f"{option('bad_prices', 'drop')} drops such prices from that column alone. If it is "
            f"truly a spread or rate, use {differences}; if returns already, {skip}"
        )
    else:
        remedy = (
            f"use {differences} for a spread or rate that reaches zero, or {skip} if the data are "
            "returns already"
        )
    raise ValueError(
        f"{kind} returns need positive prices, but {label!r} is {series[rows[0]]:g} at "
        f"{label_text(index[rows[0]])}; {remedy}"
    )


def _signs_mark_midpoints(values: Array) -> bool:
    """Whether the size of the price hardly changes where its sign does."""
    flips = np.flatnonzero(np.sign(values[1:]) * np.sign(values[:-1]) < 0)
    changes = np.abs(np.log(np.abs(values[flips + 1] / values[flips])))
    near_zero = np.abs(values[flips]) < 0.1 * np.median(np.abs(values))
    return len(flips) > 0 and bool(np.mean((changes < 0.2) & ~near_zero) > 0.8)
