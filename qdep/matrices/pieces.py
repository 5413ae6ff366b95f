"""One tile through a run of windows: the piece of work that a thread or an executor is given."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qdep.jobs import check_stop
from qdep.kernels.jit import Floats, Ints
from qdep.matrices import blas
from qdep.matrices.calendar import Schedule
from qdep.matrices.routes import PRODUCTS
from qdep.matrices.tiles import Tile, sides, without_gaps
from qdep.measures.table import MEASURES
from qdep.measures.windows import Window, roll


@dataclass(frozen=True, eq=False)
class Piece:
    """The tile holds only the rows that the run needs, and `index` and `ends` count from those.

    `dates` is the run's place among all the dates of the job.
    """

    measure: str
    by_products: bool
    tile: Tile
    index: pd.Index
    window: Window
    ends: range
    dates: slice

    def blocks(self) -> Floats:
        """The tile's values on each date, as `Tile.store` takes them."""
        directions = 1 if MEASURES[self.measure].symmetric else 2
        blocks = np.full((directions, len(self.ends), *self.tile.shape), np.nan)
        work = _Work(self)
        for date, matrix in work.matrices():
            blocks[0, date] = matrix
        for i, j, dates, paths in work.paths():
            for block, path in zip(blocks, paths, strict=True):
                block[:, i, j][dates] = path
        return blocks

    def totals(self) -> Floats:
        """Two rows: by date, the sum and the count of the values off the diagonal.

        Each pair counts once, with the mean of its two directions.
        """
        totals, work = np.zeros((2, len(self.ends))), _Work(self)
        for date, total, count in work.totals():
            totals[:, date] = total, count
        for i, j, dates, paths in work.paths():
            if i != j or not self.tile.on_diagonal:
                defined = ~np.isnan(paths)
                totals[0, dates] += np.where(defined, paths, 0).sum(axis=0) / len(paths)
                totals[1, dates] += defined.sum(axis=0) / len(paths)
        return totals


class _Work:
    """First `matrices`, for the columns that share a window; then `paths`, for what is left."""

    def __init__(self, piece: Piece) -> None:
        self.piece, self.schedule = piece, Schedule.of(piece.window, piece.index, piece.ends)
        self.present = ~np.isnan(piece.tile.columns())
        self.coverage = self.schedule.coverage(self.present)
        self.done = np.zeros_like(self.coverage.regular)
        self.by_products = piece.by_products and self.coverage.regular.any()

    def matrices(self) -> Iterator[tuple[int, Floats]]:
        """A date and the tile's values on it, with NaN for the columns that are left."""
        if not self.by_products:
            return
        _, regular, _, dates, bounds = self.coverage
        shape = self.piece.tile.shape
        matrices = PRODUCTS[self.piece.measure].matrices(self._common_columns(), shape, bounds)
        with blas.one_thread():
            for date, (matrix, accurate) in zip(dates.tolist(), matrices, strict=True):
                check_stop()
                done = self.done[:, date] = regular[:, date] & accurate
                if not done.all():
                    x_done, y_done = sides(done, shape)
                    matrix[~x_done] = matrix[:, ~y_done] = np.nan
                yield date, matrix

    def totals(self) -> Iterator[tuple[int, float, int]]:
        """In place of `matrices`: a date, and the sum and the count of those values."""
        if not self.by_products:
            return
        _, regular, _, dates, bounds = self.coverage
        totals = PRODUCTS[self.piece.measure].totals(
            self._common_columns(), self.piece.tile.shape, bounds, regular.T[dates]
        )
        with blas.one_thread():
            for date, (total, count, done) in zip(dates.tolist(), totals, strict=True):
                check_stop()
                self.done[:, date] = done
                yield date, total, count

    def paths(self) -> Iterator[tuple[int, int, Ints, list[Floats]]]:
        """A pair, the dates that it still needs, and a path for each direction."""
        piece, measure, shape = self.piece, MEASURES[self.piece.measure], self.piece.tile.shape
        possible, _, common_rows, common_dates, common_bounds = self.coverage
        x_possible, y_possible = sides(possible, shape)
        x_done, y_done = sides(self.done, shape)
        wanted = np.logical_or.outer(*sides(np.any(possible & ~self.done, axis=1), shape))
        # These columns have every row and need every date, so their windows are known already.
        plain = np.all(self.present, axis=1) & ~np.any(self.done, axis=1)
        plain &= len(common_rows) == len(piece.index)
        both_plain = np.logical_and.outer(*sides(plain, shape))
        x_group, y_group = piece.tile.x, piece.tile.y

        for i, j in piece.tile.pairs(wanted):
            x, y = x_group.values[i], y_group.values[j]
            bounds, dates = common_bounds, common_dates
            if not both_plain[i, j]:
                needed = np.flatnonzero(x_possible[i] & y_possible[j] & ~(x_done[i] & y_done[j]))
                if not len(needed):
                    continue
                rows = np.flatnonzero(x_group.present[i] & y_group.present[j])
                bounds, dates = self.schedule.windows(rows, needed)
                x, y = x[rows], y[rows]
            orders = [(x, y)] if measure.symmetric else [(x, y), (y, x)]
            yield i, j, dates, [roll(measure, *order, bounds) for order in orders]

    def _common_columns(self) -> Floats:
        columns, rows = self.piece.tile.columns(), self.coverage.rows
        if self.present.all():
            return np.ascontiguousarray(columns)
        return without_gaps(columns[:, rows], self.present[:, rows])
