"""In which windows are two series more dependent than chance?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Data, join, name_of, warn_if_prices
from qdep.jobs import Runner
from qdep.kernels.jit import Floats, Ints
from qdep.measures.gaussian import gaussian_dcor
from qdep.measures.measure import Measure
from qdep.measures.table import MEASURES, find
from qdep.measures.windows import Bounds, Window, plan, roll
from qdep.nulls import pvalues
from qdep.nulls.layout import Layout
from qdep.nulls.periods import find_periods
from qdep.nulls.resampling import NullOptions, Resampling
from qdep.studies.family import piece_size
from qdep.studies.result import Section, TableResult, level, pair_words, pairs_used
from qdep.wording import counted, label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STRETCHES_SHOWN = 3


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RollingResult(TableResult):
    """`pvalue` is for the whole path: is any window dependent?

    `to_frame()` has each window's `statistic`, `pearson` and `pvalue`, the `threshold` for that
    window alone, and the `path_threshold`, which independent series cross anywhere with
    probability `alpha`. For a signed measure the thresholds apply to its absolute value.
    """

    pvalue: float
    nobs: int
    n_dropped: int
    lag: int
    names: tuple[str, str]
    _window: Window
    _sizes: Ints

    def stretches(self) -> pd.DataFrame:
        """Runs of windows above the whole-path threshold, by their last dates, strongest first."""
        frame, evidence = self._frame, self._evidence()
        edges = np.flatnonzero(np.diff(self._above(), prepend=False, append=False))
        starts, stops = edges[::2], edges[1::2]
        peaks = np.array([a + evidence[a:b].argmax() for a, b in edges.reshape(-1, 2)], int)
        table = {
            "start": frame.index[starts],
            "end": frame.index[stops - 1],
            "windows": stops - starts,
            "peak": frame["statistic"].to_numpy()[peaks],
            "peak_at": frame.index[peaks],
        }
        return self._strongest_first(pd.DataFrame(table), "peak").reset_index(drop=True)

    def plot(self, ax: Any = None) -> "Axes":
        """The path with its thresholds and, for dCor, a second panel with the Gaussian reference.

        `ax` may also be a pair of Axes; one Axes gets the upper panel alone.
        """
        from qdep.plots.rolling import plot_rolling_test

        measure, frame = MEASURES[self.measure], self._frame.assign(above=self._above())
        if self.measure == "dcor":
            frame["gaussian"] = gaussian_dcor(frame["pearson"], nobs=self._sizes)
        title = f"{pair_words(self.names, self.lag)}, {self._window}"
        return plot_rolling_test(
            frame,
            label=measure.label,
            signed=measure.signed,
            level=level(self.alpha),
            title=f"{title}: whole-path p = {self.pvalue:.2g}",
            ax=ax,
        )

    def _evidence(self) -> Floats:
        return MEASURES[self.measure].evidence(self._frame["statistic"].to_numpy())

    def _above(self) -> np.ndarray:
        return pvalues.lowered(self._evidence()) > self._frame["path_threshold"].to_numpy()

    def _sections(self) -> list[Section]:
        measure, stretches = MEASURES[self.measure], self.stretches()
        dates = self._frame.index[self._frame["statistic"].notna()]
        span = f", ending {label_text(dates[0])} to {label_text(dates[-1])}" if len(dates) else ""
        if len(stretches):
            finding = (
                f"{stretches['windows'].sum():,} of them are above the whole-path threshold, which "
                f"independent series cross anywhere in {level(self.alpha)} of samples. "
                f"The strongest of {counted(len(stretches), 'run')} of such windows:"
            )
        else:
            finding = f"None is above the whole-path threshold at {level(self.alpha)}."
        strongest = [
            f"  {label_text(run.start)} to {label_text(run.end)}: "
            f"{measure.label} peaks at {run.peak:.3f} on {label_text(run.peak_at)}"
            for run in stretches.head(_STRETCHES_SHOWN).itertuples()
        ]
        return [
            f"Rolling {measure.label}: {pair_words(self.names, self.lag)}",
            f"Whole-path p = {self.pvalue:.3g}, over {len(dates):,} {self._window}{span}. "
            + finding,
            *strongest,
            f"Estimator: {measure.estimator}, on {pairs_used(self.nobs, self.n_dropped)}",
            f"Null: the two processes are independent, and {self.names[1]} is stationary. "
            "Estimates use only the past; thresholds use the whole sample.",
            self._resampling.describe(self.names[1]),
        ]


def rolling_test(
    x: Data,
    y: Data,
    *,
    window: Any = 250,
    measure: str = "dcor",
    null: str = "shift",
    step: int = 1,
    min_periods: int | None = None,
    lag: int = 0,
    n_resamples: int = 999,
    block_size: int | None = None,
    period: int | str | None = None,
    alpha: float = 0.05,
    rng: Any = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> RollingResult:
    """A rolling measure with thresholds for each window and for the whole path.

    Each resample rearranges the whole of y and rolls along it. Estimates use only the past, but
    thresholds and p-values use the whole sample, so they are no trading signal. Options are as
    for `rolling` and `independence_test`.

    Examples
    --------
    >>> x, y = np.random.default_rng(0).standard_normal((2, 600))
    >>> y[400:500] += 2 * abs(x[400:500])
    >>> result = qd.rolling_test(x, y, window=100, rng=0)
    >>> result.pvalue < 0.05
    True
    """
    chosen, runner = find(measure), Runner(workers, progress)
    options = NullOptions(null, n_resamples, block_size, period, alpha, rng)
    windows = Window.parse(window, min_periods, step, chosen.min_nobs)
    joined = join({"x": x, "y": y})
    (x_values, y_values), rows, dropped = joined.complete(checks.integer("lag", lag))
    n, index = len(x_values), joined.labels()[rows]
    bounds, full = windows.every_step(index)
    index, sizes = index[:: windows.step], bounds.stops - bounds.starts
    warn_if_prices(x_values, y_values)

    periods, every_row = find_periods(joined.labels(), period, rows), np.arange(n)
    layout = Layout.of(n, every_row, every_row, every_row, periods)
    resampling = Resampling.settle(options, layout, periods, [y_values])
    resampling.warn_if_powerless()
    paths = _null_paths(chosen, x_values, y_values, bounds, layout, resampling, runner)
    statistics = roll(chosen, x_values, y_values, bounds, runner)
    evidence = chosen.evidence(statistics)
    # Short windows are noisier and would own the maximum, unless each is put on its own scale.
    pvalue, path_threshold = pvalues.family_threshold(
        evidence, paths, alpha, standardise=windows.count is None
    )
    columns = {
        "statistic": statistics,
        "pearson": roll(MEASURES["pearson"], x_values, y_values, bounds, runner),
        "pvalue": pvalues.pvalues(evidence, paths),
        "threshold": pvalues.thresholds(paths, alpha),
        "path_threshold": path_threshold,
    }
    values, every_size = np.full((len(index), 5), np.nan), np.full(len(index), sizes[0])
    values[full], every_size[full] = np.column_stack(list(columns.values())), sizes
    return RollingResult(
        measure=measure,
        alpha=alpha,
        _resampling=resampling,
        _frame=pd.DataFrame(values, index, list(columns)),
        pvalue=pvalue,
        nobs=n,
        n_dropped=dropped,
        lag=int(lag),
        names=(name_of(x, "x"), name_of(y, "y")),
        _window=windows,
        _sizes=every_size,
    )


def _null_paths(
    measure: Measure,
    x: Floats,
    y: Floats,
    bounds: Bounds,
    layout: Layout,
    resampling: Resampling,
    runner: Runner,
) -> Floats:
    """A row a window and a column a resample."""
    count, seconds = resampling.count, plan(measure, x, y, bounds)[1]
    paths = pvalues.new_null(len(bounds.starts), count, "use a larger step or fewer n_resamples")

    def path(partners: Ints) -> Floats:
        if layout.is_identity:
            return roll(measure, x, y[partners], bounds)
        kept = partners >= 0  # a bar with no match in the period moved onto it drops out
        before = np.concatenate([[0], np.cumsum(kept)])
        shrunk = Bounds(before[bounds.starts], before[bounds.stops], bounds.step)
        return roll(measure, x[kept], y[partners[kept]], shrunk)

    def work(piece: slice) -> Floats:
        groups = resampling.partners(layout, piece.start, piece.stop)
        return measure.evidence(np.array([path(rows) for group in groups for rows in group]))

    size = piece_size(seconds, count, resampling.group)
    pieces = [slice(start, min(start + size, count)) for start in range(0, count, size)]
    runner.run(work, pieces, paths.T.__setitem__, seconds * count)
    return paths
