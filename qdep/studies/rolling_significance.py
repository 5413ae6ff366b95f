"""In which windows are two series more dependent than chance?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qdep.alignment import Data
from qdep.engine import reducers
from qdep.engine.draws import Rearrangements
from qdep.engine.panel import Panel
from qdep.engine.resample import Task, resample
from qdep.engine.result import PairResult, Section, TableResult, percent
from qdep.engine.statistics import RollingPath
from qdep.jobs import Runner
from qdep.kernels.jit import Floats, Ints
from qdep.measures.gaussian import gaussian_dcor
from qdep.measures.table import MEASURES, find
from qdep.measures.windows import Window, roll
from qdep.nulls.resampling import NullOptions
from qdep.wording import counted, label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STRETCHES_SHOWN = 3


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RollingResult(TableResult, PairResult):
    """`pvalue` is for the whole path: is any window dependent?

    `to_frame()` has each window's `statistic`, `pearson` and `pvalue`, the `threshold` for that
    window alone, and the `path_threshold`, which independent series cross anywhere with
    probability `alpha`. For a signed measure the thresholds apply to its absolute value.
    """

    pvalue: float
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
        title = f"{self._data.subject()}, {self._window}"
        return plot_rolling_test(
            frame,
            label=measure.label,
            signed=measure.signed,
            level=percent(self.alpha),
            title=f"{title}: whole-path p = {self.pvalue:.2g}",
            ax=ax,
        )

    def _evidence(self) -> Floats:
        return MEASURES[self.measure].evidence(self._frame["statistic"].to_numpy())

    def _above(self) -> np.ndarray:
        return reducers.lowered(self._evidence()) > self._frame["path_threshold"].to_numpy()

    def _sections(self) -> list[Section]:
        measure, stretches = MEASURES[self.measure], self.stretches()
        dates = self._frame.index[self._frame["statistic"].notna()]
        span = f", ending {label_text(dates[0])} to {label_text(dates[-1])}" if len(dates) else ""
        if len(stretches):
            finding = (
                f"{stretches['windows'].sum():,} of them are above the whole-path threshold, which "
                f"independent series cross anywhere in {percent(self.alpha)} of samples. "
                f"The strongest of {counted(len(stretches), 'run')} of such windows:"
            )
        else:
            finding = f"None is above the whole-path threshold at {percent(self.alpha)}."
        strongest = [
            f"  {label_text(run.start)} to {label_text(run.end)}: "
            f"{measure.label} peaks at {run.peak:.3f} on {label_text(run.peak_at)}"
            for run in stretches.head(_STRETCHES_SHOWN).itertuples()
        ]
        return [
            f"Rolling {measure.label}: {self._data.subject()}",
            f"Whole-path p = {self.pvalue:.3g}, over {len(dates):,} {self._window}{span}. "
            + finding,
            *strongest,
            f"Estimator: {measure.estimator}, on {self._data.pairs_used()}",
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
    options = NullOptions(null, n_resamples, block_size, alpha, rng)
    windows = Window.parse(window, min_periods, step, chosen.min_nobs)
    panel = Panel.of(x, y, period=period).paired(lag)
    bounds, full = windows.every_step(panel.index)
    data, draws = panel.describe(), Rearrangements.of(panel, options)

    path = RollingPath(measure, panel.x, panel.y, bounds)
    statistics, paths = resample([Task(path, draws)], runner)
    evidence, paths = chosen.evidence(statistics), np.abs(paths, out=paths, where=chosen.signed)
    # Short windows are noisier and would own the maximum, unless each is put on its own scale.
    pvalue, path_threshold = reducers.family_threshold(
        evidence, paths, alpha, standardise=windows.count is None
    )
    columns = {
        "statistic": statistics,
        "pearson": roll(MEASURES["pearson"], panel.x, panel.y, bounds, runner),
        "pvalue": reducers.pvalues(evidence, paths),
        "threshold": reducers.thresholds(paths, alpha),
        "path_threshold": path_threshold,
    }
    index, sizes = panel.index[:: windows.step], bounds.stops - bounds.starts
    values, every_size = np.full((len(index), len(columns)), np.nan), np.full(len(index), sizes[0])
    values[full], every_size[full] = np.column_stack(list(columns.values())), sizes
    return RollingResult(
        measure=measure,
        alpha=alpha,
        pvalue=pvalue,
        _data=data,
        _resampling=draws.resampling,
        _frame=pd.DataFrame(values, index, list(columns)),
        _window=windows,
        _sizes=every_size,
    )
