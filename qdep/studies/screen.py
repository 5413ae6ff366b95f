"""Which features are related to a target?"""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Data, require_pairs
from qdep.engine.family import MIN_PAIRS, run_family
from qdep.engine.panel import Panel
from qdep.engine.reducers import ADJUSTMENTS
from qdep.engine.resample import observe
from qdep.engine.result import Section, TableResult, adjustment_words, left_out, percent
from qdep.engine.statistics import Pair, Variable
from qdep.jobs import Runner
from qdep.measures.table import MEASURES, find
from qdep.nulls.resampling import NullOptions
from qdep.wording import counted, label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_SHOWN, _ROWS_DRAWN = 10, 25


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ScreenResult(TableResult):
    """`to_frame()` is by feature, in the order given; NaN marks one that was not tested."""

    target: str
    lag: int
    adjust: str
    split_at: Any

    @property
    def significant(self) -> list[Any]:
        """The features found after adjustment, strongest first."""
        ranked = self._ranked()
        return list(ranked.index[ranked["pvalue_adjusted"] <= self.alpha])

    def plot(self, ax: Any = None) -> "Axes":
        """The strongest features, with xi beside them."""
        from qdep.plots.families import plot_screen

        frame = self._ranked().head(_ROWS_DRAWN)
        return plot_screen(
            frame.assign(found=frame["pvalue_adjusted"] <= self.alpha),
            label=MEASURES[self.measure].label,
            level=percent(self.alpha),
            title=f"Strongest features for {self.target} at lag {self.lag}",
            ax=ax,
        )

    def _ranked(self) -> pd.DataFrame:
        return self._strongest_first(self._frame).sort_values("pvalue_adjusted", kind="stable")

    def _sections(self) -> list[Section]:
        ranked, notes = self._ranked(), []
        if self.split_at is not None:
            notes.append(
                f"Features were ranked by xi before {label_text(self.split_at)}, and the best were "
                "tested from there on. A cut on xi can lose features that predict volatility."
            )
        notes.append(left_out(int(self._frame["xi"].isna().sum()), "feature"))
        return [
            f"Screen of {counted(len(self._frame), 'feature')} for {self.target} at lag {self.lag}",
            f"Related to the target at {percent(self.alpha)}, {adjustment_words(self.adjust)}: "
            f"{len(self.significant):,} of {len(ranked):,} tested. The strongest:",
            ranked.head(_ROWS_SHOWN),
            *notes,
            f"Estimator: {MEASURES[self.measure].estimator}. Null: each feature is independent of "
            f"{self.target}, which is stationary.",
            self._resampling.describe(self.target),
        ]


def screen(
    features: Data,
    target: Data,
    *,
    lag: int = 1,
    measure: str = "tau_star",
    keep: int | None = None,
    split: float | None = None,
    adjust: str = "max",
    null: str = "auto",
    n_resamples: int = 999,
    block_size: int | None = None,
    period: int | str | None = None,
    alpha: float = 0.05,
    rng: Any = None,
    workers: int | None = None,
    progress: bool | None = None,
    executor: Executor | None = None,
) -> ScreenResult:
    """Test each feature against the target `lag` rows later, and show xi beside it.

    Parameters
    ----------
    features : DataFrame or 2-D array_like
        A column a feature. One that is constant or has under 20 pairs gives a NaN row.
    target : Series or array_like
    keep : int, optional
        Rank by xi on the earlier part of the sample, and test this many on the later part only.
        By default all are tested, because a cut on xi throws away volatility predictors.
    split : float, optional
        With `keep`, the earlier part's share of the pairs; a half by default.
    adjust : str
        "max", the step-down maximum over shared resamples, or a method of statsmodels'
        ``multipletests`` such as "fdr_bh".
    null : str
        "auto" is a block permutation of the target run backward in time, which cannot line it up
        with a feature made from its own past.
    executor : concurrent.futures.Executor, optional
        Run there instead of on local threads, with the same result.

    Other options are as for `independence_test`.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).standard_normal((3, 500))
    >>> qd.screen(pd.DataFrame({"a": a, "b": b}), np.roll(abs(b), 1) + noise, rng=0).significant
    ['b']
    """
    find(measure)
    checks.choice("adjust", adjust, ADJUSTMENTS)
    options = NullOptions(null, n_resamples, block_size, alpha, rng, allow_auto=True)
    runner, lag = Runner(workers, progress, executor), checks.integer("lag", lag)
    labels, panel = Panel.of_table("features", features, period=period, target=target)
    *columns, goal = map(Variable, panel.arrays)
    if len(np.unique(goal.known_values())) < 2:
        raise ValueError("target must vary, but is constant or empty")

    earlier = later = goal
    split_at = None
    if keep is not None:
        checks.integer("keep", keep, least=1)
        rows = np.unique(np.concatenate([Pair("xi", c, goal, lag).rows() for c in columns])) + lag
        require_pairs(len(rows), 2 * MIN_PAIRS, "a screen with keep")
        cut = rows[int(len(rows) * (0.5 if split is None else checks.fraction("split", split)))]
        is_later, split_at = np.arange(len(goal.present)) >= cut, panel.index[cut]
        earlier, later = (Variable(np.where(m, np.nan, panel.y)) for m in (is_later, ~is_later))
    elif split is not None:
        raise ValueError("split would be ignored without keep; leave it out, or pass keep")

    xi = pd.Series(np.nan, range(len(labels)))
    usable = _usable("xi", dict(enumerate(columns)), earlier, lag)
    xi[list(usable)] = observe(list(usable.values()), runner)
    best = usable if keep is None else sorted(xi.dropna().nlargest(keep).index)
    pairs = _usable(measure, {k: columns[k] for k in best}, later, lag)
    if not pairs:
        raise ValueError(
            f"no feature can be tested: none varies over at least {MIN_PAIRS} complete pairs "
            "with the target"
        )

    family = run_family(list(pairs.values()), options, panel.periods, runner)
    frame = family.to_frame(pd.Index(list(pairs)), adjust).reindex(xi.index)
    frame.insert(0, "xi", xi)
    frame["nobs"] = [Pair(measure, column, later, lag).nobs() for column in columns]
    return ScreenResult(
        measure=measure,
        alpha=alpha,
        _resampling=family.resampling,
        _frame=frame.set_axis(labels if labels.nlevels > 1 else labels.rename("feature")),
        target=panel.names[-1],
        _data=panel.describe(prices_allowed=True),
        lag=lag,
        adjust=adjust,
        split_at=split_at,
    )


def _usable(
    measure: str, columns: dict[int, Variable], target: Variable, lag: int
) -> dict[int, Pair]:
    """Pairs for the features that vary over enough pairs."""
    pairs = {}
    for position, column in columns.items():
        pair = Pair(measure, column, target, lag)
        values = column.sample.values[pair.rows()]
        if len(values) >= MIN_PAIRS and values.min() < values.max():
            pairs[position] = pair
    return pairs
