"""Which pairs of many series are dependent?"""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Array, Data, Joined, paired_rows, present, table
from qdep.engine.family import run_family
from qdep.engine.panel import Panel
from qdep.engine.reducers import ADJUSTMENTS
from qdep.engine.resample import observe
from qdep.engine.result import Section, TableResult, adjustment_words, left_out, percent
from qdep.engine.statistics import Pair, Variable
from qdep.jobs import Runner
from qdep.kernels.jit import Floats
from qdep.measures.measure import Measure
from qdep.measures.table import MEASURES, find
from qdep.measures.windows import Window, roll
from qdep.nulls.resampling import NullOptions
from qdep.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_COLUMNS = 2_000
_TILES_A_SIDE = 8
_ROWS_SHOWN = 10


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PairwiseResult(TableResult):
    """`to_frame()` has a row a pair (x, y); `matrix()` lays one of its columns out square."""

    adjust: str
    _labels: pd.Index

    @property
    def significant(self) -> list[tuple[Any, Any]]:
        """The pairs found after adjustment."""
        return list(self._frame.index[self._frame["pvalue_adjusted"] <= self.alpha])

    def matrix(self, column: str = "statistic") -> pd.DataFrame:
        """A column of `to_frame()` as a square table, with NaN on the diagonal."""
        values = self._frame[checks.choice("column", column, list(self._frame))].to_numpy()
        square = np.full((len(self._labels),) * 2, np.nan)
        rows, columns = self._frame.index.codes
        square[columns, rows] = values
        square[rows, columns] = values
        return pd.DataFrame(square, self._labels, self._labels)

    def plot(self, ax: Any = None) -> "Axes":
        """A clustered heat map, in which pairs not found after adjustment are hatched."""
        from qdep.plots.matrix import plot_matrix

        return plot_matrix(
            self.matrix(),
            ax=ax,
            label=MEASURES[self.measure].label,
            hatched=self.matrix("pvalue_adjusted") > self.alpha,
            title=f"Hatched: not significant at {percent(self.alpha)}, adjusted",
        )

    def _sections(self) -> list[Section]:
        tested = self._strongest_first(self._frame)
        return [
            f"All pairs of {len(self._labels):,} series",
            f"Dependent at {percent(self.alpha)}, {adjustment_words(self.adjust)}: "
            f"{len(self.significant):,} of {counted(len(tested), 'pair')}. The strongest:",
            tested.head(_ROWS_SHOWN),
            left_out(len(self._frame) - len(tested), "pair"),
            f"Estimator: {MEASURES[self.measure].estimator}, on each pair's own complete rows. "
            "Null: the two processes of a pair are independent, and the second is stationary.",
            self._resampling.describe("the second of each pair"),
        ]


def pairwise(
    data: Data,
    *,
    measure: str = "dcor",
    window: Any = None,
    step: int = 1,
    min_periods: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A measure for every pair of columns, each on that pair's own complete rows.

    Parameters
    ----------
    data : DataFrame or 2-D array_like
        Columns may start and end on different dates. A pair with too few rows is NaN.
    window, step, min_periods
        As in `rolling`. A pair is NaN on a date that either of its columns lacks.
    executor : concurrent.futures.Executor, optional
        Run there instead of on local threads, with the same result.

    Returns
    -------
    DataFrame
        ``[a, b]`` is ``measure(data[a], data[b])``. With `window`, a matrix a date under a
        MultiIndex, as from pandas' ``rolling().corr()``.

    Examples
    --------
    >>> x = np.arange(-4, 5)
    >>> qd.pairwise(pd.DataFrame({"x": x, "y": (x + 0.1) ** 2}), measure="xi")
          x       y
    x  0.70  0.4375
    y -0.35  0.7000
    """
    chosen, runner = find(measure), Runner(workers, progress, executor)
    labels, joined = _columns(data)
    pairs = _pairs(len(labels), chosen, diagonal=True)
    if window is not None:
        windows = Window.parse(window, min_periods, step, chosen.min_nobs)
        return _rolling_matrices(labels, joined, pairs, chosen, windows, runner)
    if step != 1 or min_periods is not None:
        raise ValueError("step and min_periods would be ignored without window")

    values = observe(_members(measure, joined, pairs), runner)
    square = np.empty((len(labels), len(labels)))
    square[pairs[:, 1], pairs[:, 0]] = values
    square[pairs[:, 0], pairs[:, 1]] = values
    return pd.DataFrame(square, labels, labels)


def pairwise_test(
    data: Data,
    *,
    measure: str = "dcor",
    adjust: str = "max",
    null: str = "shift",
    n_resamples: int = 999,
    block_size: int | None = None,
    period: int | str | None = None,
    alpha: float = 0.05,
    rng: Any = None,
    workers: int | None = None,
    progress: bool | None = None,
    executor: Executor | None = None,
) -> PairwiseResult:
    """Test every pair of columns, with p-values adjusted for testing them all.

    A pair with under 20 complete rows is NaN. `adjust` and `executor` are as for `screen`, and
    the other options as for `independence_test`.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).standard_normal((3, 300))
    >>> qd.pairwise_test(pd.DataFrame({"a": a, "b": b, "c": a**2 + noise}), rng=0).significant
    [('a', 'c')]
    """
    chosen, runner = find(measure), Runner(workers, progress, executor)
    checks.choice("adjust", adjust, ADJUSTMENTS)
    options = NullOptions(null, n_resamples, block_size, alpha, rng)
    labels, joined = _columns(data)
    panel = Panel(tuple(labels), joined, joined.arrays, period)
    if len(labels) < 2:
        raise ValueError("data must have at least two columns to pair, not one")
    description = panel.describe()
    pairs = _pairs(len(labels), chosen, diagonal=False)
    family = run_family(_members(measure, joined, pairs), options, panel.periods, runner)
    index = pd.MultiIndex([labels.to_flat_index()] * 2, list(pairs.T), names=["x", "y"])
    return PairwiseResult(
        measure=measure,
        alpha=alpha,
        _resampling=family.resampling,
        _frame=family.to_frame(index, adjust).iloc[np.lexsort(pairs.T[::-1])],
        adjust=adjust,
        _data=description,
        _labels=labels,
    )


def _columns(data: Data) -> tuple[pd.Index, Joined]:
    labels, joined = table("data", data)
    if len(labels) > MAX_COLUMNS:
        raise ValueError(
            f"data has {len(labels):,} columns, over the limit of {MAX_COLUMNS:,}; "
            "it should have a row a date and a column a series"
        )
    return labels, joined


def _pairs(count: int, measure: Measure, *, diagonal: bool) -> Array:
    """Positions (i, j), tile by tile, so that neighbouring pairs need few columns between them."""
    i, j = np.divmod(np.arange(count * count), count)
    wanted = (i < j) | ((i > j) & (not measure.symmetric)) | ((i == j) & diagonal)
    i, j, side = i[wanted], j[wanted], math.ceil(count / _TILES_A_SIDE)
    return np.column_stack([i, j])[np.lexsort((j // side, i // side))]


def _members(measure: str, joined: Joined, pairs: Array) -> list[Pair]:
    columns = [Variable(array) for array in joined.arrays]
    return [Pair(measure, columns[i], columns[j]) for i, j in pairs.tolist()]


def _rolling_matrices(
    labels: pd.Index, joined: Joined, pairs: Array, measure: Measure, window: Window, runner: Runner
) -> pd.DataFrame:
    index, arrays, count = joined.labels(), joined.arrays, len(labels)
    dates = index[:: window.step]
    checks.fits_in_memory(
        f"{len(dates):,} matrices of {count:,} by {count:,}",
        8 * len(dates) * count * count,
        "pass a larger step, or fewer columns",
    )
    window.every_step(index)
    cube = np.empty((len(dates), count, count))

    def store(item: tuple[int, int, Array, Array], path: Floats) -> None:
        cube[:, item[0], item[1]] = path
        if measure.symmetric:
            cube[:, item[1], item[0]] = path

    items = [(i, j, arrays[i], arrays[j]) for i, j in pairs.tolist()]
    each = len(dates) * measure.slide_seconds(window.count or len(index) // 2, window.step) + 1e-4
    runner.run(partial(_path, measure.name, index, window), items, store, each * len(items))
    rows = pd.MultiIndex.from_product([dates, labels.to_flat_index()])
    return pd.DataFrame(cube.reshape(-1, count), rows, labels, copy=False)


def _path(
    measure: str, index: pd.Index, window: Window, item: tuple[int, int, Array, Array]
) -> Floats:
    _, _, x, y = item
    rows = paired_rows(present(x), present(y), 0)
    ends = np.flatnonzero(rows % window.step == 0)
    bounds, full = window.bounds(index[rows], ends)
    path = np.full(math.ceil(len(index) / window.step), np.nan)
    path[rows[ends[full]] // window.step] = roll(MEASURES[measure], x[rows], y[rows], bounds)
    return path
