"""Which columns of a table have a window on each date, and which share it with the rest."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from qdep.alignment import Array
from qdep.kernels.jit import Ints
from qdep.measures.windows import Bounds, Window


class Coverage(NamedTuple):
    """The masks have a row a column, and a column for each date on which a window ends.

    `possible` marks the columns whose own window is full. `regular` marks those whose window is
    the common one: `bounds`, counted along `rows`, for the dates `dates`.
    """

    possible: Array
    regular: Array
    rows: Ints
    dates: Ints
    bounds: Bounds


def own_windows(window: Window, index: pd.Index, rows: Ints, ends: Ints) -> tuple[Bounds, Ints]:
    """The full windows of a series that has only `rows`, and which of `ends` they end on."""
    places = rows.searchsorted(ends)
    dates = np.flatnonzero(np.append(rows, -1)[places] == ends)
    bounds, full = window.bounds(index[rows] if window.span else index, places[dates])
    return bounds, dates[full]


def coverage(present: Array, index: pd.Index, window: Window, ends: Ints) -> Coverage:
    # One asset that trades at weekends must not make gaps of them in all the others.
    rows = np.flatnonzero(2 * present.sum(axis=0) > listed(present).sum(axis=0))
    bounds, dates = own_windows(window, index, rows, ends)
    regular = np.zeros((len(present), len(ends)), bool)
    if present.all():
        regular[:, dates] = True
        return Coverage(regular.copy(), regular, rows, dates, bounds)

    differs = present.copy()
    differs[:, rows] = ~present[:, rows]
    # A time span may reach back past the window's first common row, up to the one before it.
    reach = np.append(-1, rows)[bounds.starts] + 1
    regular[:, dates] = _count_between(differs, reach, ends[dates] + 1) == 0

    widest, full = window.bounds(index, ends)
    starts = widest.starts if window.span else np.zeros_like(widest.starts)
    possible = np.zeros_like(regular)
    possible[:, full] = _count_between(present, starts, widest.stops) >= window.min_periods
    return Coverage(possible & present[:, ends], regular, rows, dates, bounds)


def listed(present: Array) -> Array:
    """The rows from each column's first value to its last."""
    begun = np.logical_or.accumulate(present, axis=1)
    return begun & np.logical_or.accumulate(present[:, ::-1], axis=1)[:, ::-1]


def first_row_needed(gaps: Array, index: pd.Index, window: Window, end: int) -> int:
    """A row that no pair's window reaches back past, among those that end on `end` or later.

    `gaps` marks the rows that a column lacks while it is listed. A count of pairs reaches back
    further for each gap in either of its columns.
    """
    if window.span:
        return int(window.bounds(index, np.arange(end, len(index)))[0].starts[:1].sum())
    if window.count is None:
        return 0
    length = window.count
    while length <= end:
        worst_two = np.sort(gaps[:, end + 1 - length : end + 1].sum(axis=1))[-2:]
        if length >= (needed := window.count + int(worst_two.sum())):
            return end + 1 - length
        length = max(needed, length + length // 16)
    return 0


def _count_between(marks: Array, starts: Ints, stops: Ints) -> Ints:
    running = np.zeros((len(marks), marks.shape[1] + 1), np.int32)
    np.cumsum(marks, axis=1, out=running[:, 1:])
    return running[:, stops] - running[:, starts]
