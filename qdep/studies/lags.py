"""At what lag are two series related, or one series to its own past?"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Data, require_pairs
from qdep.engine.family import MIN_PAIRS, run_family
from qdep.engine.panel import Panel
from qdep.engine.result import Section, TableResult, left_out, percent
from qdep.engine.statistics import Pair, Variable
from qdep.jobs import Runner
from qdep.measures.table import MEASURES, find
from qdep.nulls.resampling import NullOptions
from qdep.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_LAGS = 10_000
_ROWS_SHOWN = 10


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LagResult(TableResult):
    """`to_frame()` is by lag; its `threshold` is the band that holds for all lags at once."""

    names: tuple[str, str]
    is_one_series: bool

    @property
    def significant(self) -> list[int]:
        """The lags found after adjustment."""
        return list(map(int, self._frame.index[self._frame["pvalue_adjusted"] <= self.alpha]))

    def plot(self, ax: Any = None) -> "Axes":
        from qdep.plots.families import plot_lags

        measure, (x, y) = MEASURES[self.measure], self.names
        return plot_lags(
            self._frame.assign(found=self._frame.index.isin(self.significant)),
            label=measure.label,
            signed=measure.signed,
            level=percent(self.alpha),
            title=self._subject(),
            xlabel="Lag (rows)" if self.is_one_series else f"Lag (rows; positive: {x} leads {y})",
            ax=ax,
        )

    def _subject(self) -> str:
        x, y = self.names
        return f"{x} against its own past" if self.is_one_series else f"{x} and {y}"

    def _sections(self) -> list[Section]:
        frame, found, (x, y) = self._frame, self.significant, self.names
        strongest = self._strongest_first(frame.loc[found or frame.index])
        tested = frame["statistic"].count()
        finding = (
            f"Dependence at {'lag' if len(found) == 1 else 'lags'} {_runs(found)}"
            if found
            else "No lag shows dependence"
        )
        if self.is_one_series:
            note = "Volatility clustering alone makes returns depend on their past."
            null = f"{x} is independent of its own past"
        else:
            note = (
                f"A positive lag means that {x} leads {y}. Markets with different closing hours "
                "can show a one-day lead that is no prediction, and shared volatility can show at "
                "every lag."
            )
            null = f"the two processes are independent, and {y} is stationary"
        return [
            f"Lag profile: {self._subject()}",
            f"{finding}, at {percent(self.alpha)} for all {counted(tested, 'lag')} at once. "
            "The strongest:",
            strongest.head(_ROWS_SHOWN if found else 3),
            left_out(len(frame) - tested, "lag"),
            note,
            f"Estimator: {MEASURES[self.measure].estimator}. Null: {null}.",
            self._resampling.describe(y),
        ]


def _runs(lags: list[int]) -> str:
    runs = np.split(lags, np.flatnonzero(np.diff(lags) > 1) + 1)
    words = (f"{run[0]:+}" + f" to {run[-1]:+}" * (len(run) > 1) for run in runs)
    return ", ".join(words).replace("+0", "0")


def lag_profile(
    x: Data,
    y: Data | None = None,
    *,
    lags: Iterable[int] | None = None,
    measure: str = "dcor",
    null: str = "auto",
    n_resamples: int = 999,
    block_size: int | None = None,
    period: int | str | None = None,
    alpha: float = 0.05,
    rng: Any = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> LagResult:
    """A measure at each lag, with p-values and a band that hold for all lags at once.

    Parameters
    ----------
    x, y : Series or array_like
        Without y, x is tested against its own past.
    lags : iterable of int, optional
        Positive means that x leads. By default -20 to 20, or 1 to 20 for one series.
    null : str
        "auto" is "iid" for one series. For two it is a block permutation of y run backward in
        time, which unlike a shift cannot carry a real peak to another lag.

    Other options are as for `independence_test`.

    Examples
    --------
    >>> x, y = np.random.default_rng(0).standard_normal((2, 500))
    >>> y[3:] += abs(x[:-3])
    >>> qd.lag_profile(x, y, lags=range(-5, 6), rng=0).significant
    [3]
    """
    find(measure)
    null = "iid" if y is None and null == "auto" else null
    options = NullOptions(null, n_resamples, block_size, alpha, rng, allow_auto=True)
    chosen = _checked_lags(lags, one_series=y is None)
    panel = Panel.of(x, period=period) if y is None else Panel.of(x, y, period=period)
    data, variables = panel.describe(), [Variable(array) for array in panel.arrays]
    leading, following = variables[0], variables[-1]

    # All lags share one rearrangement of y, as they share y itself.
    x_rows, pool = np.flatnonzero(leading.present), np.flatnonzero(following.present)
    require_pairs(min(len(x_rows), len(pool)), MIN_PAIRS, "a test")
    pool = pool[(pool >= x_rows[0] + chosen[0]) & (pool <= x_rows[-1] + chosen[-1])]
    pairs = [Pair(measure, leading, following, lag, pool) for lag in chosen]
    family = run_family(pairs, options, panel.periods, Runner(workers, progress))
    frame = family.to_frame(pd.Index(chosen, name="lag"), "max")
    return LagResult(
        measure=measure,
        alpha=alpha,
        names=(panel.names[0], panel.names[-1]),
        is_one_series=y is None,
        _data=data,
        _resampling=family.resampling,
        _frame=frame.assign(threshold=family.thresholds()),
    )


def _checked_lags(lags: Any, *, one_series: bool) -> list[int]:
    if lags is None:
        lags = range(1, 21) if one_series else range(-20, 21)
    if not np.iterable(lags):
        raise TypeError(f"lags must be a sequence of integers such as range(1, 21), not {lags!r}")
    chosen = sorted({checks.integer("each of lags", k) for k in islice(lags, MAX_LAGS + 1)})
    if not 0 < len(chosen) <= MAX_LAGS:
        raise ValueError(f"lags must hold from 1 to {MAX_LAGS:,} lags")
    if one_series and chosen[0] < 1:
        raise ValueError(f"lags must be positive for one series, but include {chosen[0]}")
    return chosen
