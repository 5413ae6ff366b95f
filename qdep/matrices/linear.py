"""Pearson's and Spearman's correlations as matrix products."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qdep.alignment import Array
from qdep.kernels.all_pairs import mid_ranks, unit_rows
from qdep.kernels.jit import Floats
from qdep.matrices.products import TERM_SECONDS, Products
from qdep.matrices.tiles import scaled, sides, without_gaps
from qdep.measures.windows import Bounds

# Centring that leaves less than this share of a sum of squares has lost too many digits.
_LEAST_SHARE = 1e-4
_LEAST_SQUARES = 1e-100


@dataclass(frozen=True)
class LinearProducts(Products):
    """Each window afresh: the products of columns that are centred and of length 1."""

    ranked: bool
    side = 512
    run_length = 1

    def matrices(
        self, columns: Floats, shape: tuple[int, int], bounds: Bounds
    ) -> Iterator[tuple[Floats, Array]]:
        accurate = np.ones(len(columns), bool)
        for units in self._units(columns, bounds):
            x, y = sides(units, shape)
            matrix = x @ y.T
            yield matrix.clip(-1, 1, out=matrix), accurate

    def totals(
        self, columns: Floats, shape: tuple[int, int], bounds: Bounds, wanted: Array
    ) -> Iterator[tuple[float, int, Array]]:
        """The sum of all the products is the product of the sums, so no matrix is needed."""
        for taken, units in zip(wanted, self._units(columns, bounds), strict=True):
            defined = taken & ~np.isnan(units[:, 0])
            units[~defined] = 0
            x_sum, y_sum = (side.sum(axis=0) for side in sides(units, shape))
            x_count, y_count = map(np.count_nonzero, sides(defined, shape))
            total, count = float(x_sum @ y_sum), int(x_count * y_count)
            if len(columns) == shape[0]:  # each column is there with itself, and each pair twice
                total, count = (total - x_count) / 2, (count - int(x_count)) // 2
            yield total, count, taken

    def seconds(self, columns: int, bounds: Bounds) -> float:
        rows, windows = float(np.sum(bounds.stops - bounds.starts)), len(bounds.stops)
        a_value = 1.2e-9 * math.log2(2 + rows / windows) if self.ranked else 1e-9
        a_row = columns * a_value + columns**2 / 2 * TERM_SECONDS
        return rows * a_row + windows * (2e-5 + columns**2 * 1e-9)

    def _units(self, columns: Floats, bounds: Bounds) -> Iterator[Floats]:
        for start, stop in zip(bounds.starts.tolist(), bounds.stops.tolist(), strict=True):
            units = np.empty((len(columns), stop - start))
            if self.ranked:
                window = np.ascontiguousarray(columns[:, start:stop])
                mid_ranks(window, window.argsort(axis=1), units)
                unit_rows(units, 0, stop - start, units)
            else:
                unit_rows(columns, start, stop, units)
            yield units


def pearson_with_gaps(columns: Floats, shape: tuple[int, int]) -> tuple[Floats, Array]:
    """A tile's correlations on each pair's own rows, and which of them are accurate.

    With 0 in the gaps, a product with the other column's mask sums over the rows that they share.
    """
    present = ~np.isnan(columns)
    values = scaled(without_gaps(columns, present))
    values -= values[:, :1].copy()
    varies = np.any(values, axis=1)
    values -= values.sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True).clip(1)
    values *= present
    (x, y), (x_mask, y_mask) = sides(values, shape), sides(present.astype(float), shape)

    counts, x_sums, x_squares = x_mask @ y_mask.T, x @ y_mask.T, (x * x) @ y_mask.T
    if len(columns) == len(x):
        y_sums, y_squares = x_sums.T, x_squares.T
    else:
        y_sums, y_squares = x_mask @ y.T, x_mask @ (y * y).T
    with np.errstate(divide="ignore", invalid="ignore"):
        xx, yy = x_squares - x_sums**2 / counts, y_squares - y_sums**2 / counts
        matrix = (x @ y.T - x_sums * y_sums / counts) / np.sqrt(xx * yy)

    accurate = xx > np.maximum(_LEAST_SHARE * x_squares, _LEAST_SQUARES)
    accurate &= yy > np.maximum(_LEAST_SHARE * y_squares, _LEAST_SQUARES)
    undefined = (counts < 2) | ~np.logical_and.outer(*sides(varies, shape))
    return np.where(undefined, np.nan, matrix.clip(-1, 1)), accurate | undefined
