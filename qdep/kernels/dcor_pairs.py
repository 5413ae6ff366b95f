"""The tree of `dcor` for many pairs of series that have the same rows, each prepared once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qdep.kernels.dcor import centred_product, cross_sums, fill_margin, squared_correlation
from qdep.kernels.jit import Floats, Ints, kernel
from qdep.kernels.prefix_tree import Tree, room_needed
from qdep.kernels.ranks import Ranked


class Prepared(NamedTuple):
    """For each series: its rank on each row, its table by rank, and its a·· and dVar²."""

    rank_of_row: Ints
    tables: Floats
    margins: Floats


def prepare(series: Sequence[Ranked], n: int, unbiased: bool) -> Prepared:
    count = len(series)
    out = Prepared(
        np.empty((count, n), np.int32), np.empty((count, n + 1, 2)), np.empty((count, 2))
    )
    for position, ranked in enumerate(series):
        _prepare(*ranked, unbiased, position, *out)
    return out


def squared_correlations(
    x: Ranked, position: int, others: Ints, prepared: Prepared, unbiased: bool
) -> Floats:
    """dCor² of x, which is at `position` in `prepared`, with the series at each of `others`."""
    room = np.empty(room_needed(len(x.rows) + 1), np.complex128)
    return _squared_correlations(x.rows, x.ranks, position, others, *prepared, unbiased, room)


@kernel
def _prepare(
    rows: Ints,
    ranks: Ints,
    ordered: Floats,
    unbiased: bool,
    position: int,
    rank_of_row: Ints,
    tables: Floats,
    margins: Floats,
) -> None:
    counts = np.empty(len(rows) + 1, np.int32)
    _, total, variance = fill_margin(ranks, ordered, unbiased, counts, tables[position])
    margins[position, 0], margins[position, 1] = total, variance
    for k in range(len(rows)):
        rank_of_row[position, np.uint32(rows[k])] = ranks[k]


@kernel
def _squared_correlations(
    x_rows: Ints,
    x_ranks: Ints,
    x: int,
    others: Ints,
    rank_of_row: Ints,
    tables: Floats,
    margins: Floats,
    unbiased: bool,
    room: Tree,
) -> Floats:
    n = len(x_rows)
    out, y_ranks = np.empty(len(others)), np.empty(n, np.int32)
    for place, y in enumerate(others):
        for k in range(n):
            y_ranks[k] = rank_of_row[y, np.uint32(x_rows[k])]
        pairs, rows = cross_sums(x_ranks, y_ranks, tables[x], tables[y], room)
        covariance = centred_product(pairs, rows, margins[x, 0] * margins[y, 0], n, unbiased)
        out[place] = squared_correlation(covariance, margins[x, 1], margins[y, 1])
    return out
