"""Are two series independent?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Complete, Data, join, name_of, require_pairs, warn_if_prices
from qdep.jobs import Runner
from qdep.kernels.jit import Floats
from qdep.measures.measure import Measure
from qdep.measures.table import MEASURES, find, find_all
from qdep.nulls import asymptotic, pvalues
from qdep.nulls.periods import find_periods
from qdep.nulls.resampling import NullOptions
from qdep.nulls.schemes import SCHEMES
from qdep.studies.family import Column, Member, Outcome, run_tests
from qdep.studies.result import Result, Section, level, pair_words, pairs_used

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DEFAULT_RESAMPLES = 999


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class IndependenceResult(Result):
    """`null_distribution` holds the resampled values: absolute ones for a signed measure."""

    statistic: float
    pvalue: float
    nobs: int
    n_dropped: int
    lag: int
    names: tuple[str, str]
    null_distribution: Floats

    def to_frame(self) -> pd.DataFrame:
        row = {"statistic": self.statistic, "pvalue": self.pvalue, "nobs": self.nobs}
        return pd.DataFrame(row, pd.Index([self.measure], name="measure"))

    def plot(self, ax: Any = None) -> "Axes":
        """The null distribution and the observed value."""
        from qdep.plots.null import plot_null

        measure = MEASURES[self.measure]
        if self._resampling:
            null: Any = self.null_distribution
        else:
            null = asymptotic.density(self.measure, self.nobs)
        return plot_null(
            null,
            abs(self.statistic) if measure.signed else self.statistic,
            self.pvalue,
            label=f"|{measure.label}|" if measure.signed else measure.label,
            title=pair_words(self.names, self.lag),
            ax=ax,
        )

    def _sections(self) -> list[Section]:
        measure = MEASURES[self.measure]
        if np.isnan(self.pvalue):
            verdict = "The statistic is undefined, as a series is constant."
        elif self.pvalue <= self.alpha:
            verdict = (
                f"Independence is rejected at {level(self.alpha)}. That shows dependence of some "
                "kind, which may be shared volatility alone; it shows no cause or direction."
            )
        else:
            verdict = f"Independence is not rejected at {level(self.alpha)}."
        if self._resampling:
            how = self._resampling.describe(self.names[1])
        else:
            how = "The p-value is from the limit law for i.i.d. continuous data, and has no floor."
        sides = " (two-sided)" if measure.signed else ""
        return [
            f"Independence test: {pair_words(self.names, self.lag)}",
            f"{measure.label} = {self.statistic:.4g}, p = {self.pvalue:.3g}{sides}. {verdict}",
            f"Estimator: {measure.estimator}, on {pairs_used(self.nobs, self.n_dropped)}",
            f"Null: the two processes are independent, and {self.names[1]} is stationary.",
            how,
        ]


def independence_test(
    x: Data,
    y: Data,
    *,
    measure: str = "dcor",
    null: str = "shift",
    lag: int = 0,
    n_resamples: int = _DEFAULT_RESAMPLES,
    block_size: int | None = None,
    period: int | str | None = None,
    alpha: float = 0.05,
    rng: Any = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> IndependenceResult:
    """Test that two processes are independent, by holding x fixed and rearranging y.

    Parameters
    ----------
    x, y : Series, DataFrame or array_like
        Returns, not prices. Tables are accepted by the two distance measures.
    measure : str
        "dcor", "dcor_squared_unbiased", "xi", "tau_star", "tau_star_normalized", "hoeffding_d",
        "bkr_r", or, tested on both sides, "pearson", "spearman" or "kendall".
    null : str
        "shift", "block_permutation", "moving_block", "circular_block" and "stationary" keep y's
        serial dependence. "iid" and "asymptotic" are valid only without it.
    lag : int
        Pair x with y this many rows later; positive means that x leads.
    n_resamples : int
    block_size : int, optional
        In rows, for the four block nulls; by default chosen from y.
    period : int, "D" or "W", optional
        Move y only by whole periods of this many rows, whole days or whole weeks. By default
        "D" on an intraday index; 1 turns that off.
    alpha : float
        The level that the summary judges by.
    rng : int or Generator, optional
        The same seed gives the same result for any `workers`.
    workers : int, optional
        Threads; by default all usable cores.
    progress : bool, optional
        By default a bar appears in a terminal or notebook once the job has run for a second.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).standard_normal((2, 200))
    >>> qd.independence_test(x, abs(x) + noise / 2, rng=0).pvalue
    0.005
    """
    chosen, runner = find(measure), Runner(workers, progress)
    checks.choice("null", null, [*SCHEMES, "asymptotic"])
    if null == "asymptotic":
        unused = {"block_size": block_size, "period": period, "rng": rng}
        unused["n_resamples"] = None if n_resamples == _DEFAULT_RESAMPLES else n_resamples
        for name in (name for name, value in unused.items() if value is not None):
            raise ValueError(f'{name} would be ignored by null="asymptotic"; leave it out')
        pairs = join({"x": x, "y": y}).complete(checks.integer("lag", lag))
        asymptotic.require_covered(measure, *pairs.arrays)
        statistic = chosen.value(pairs.arrays[0], pairs.arrays[1], runner)
        pvalue = asymptotic.pvalue(measure, statistic, len(pairs.arrays[0]))
        values, resampling = np.empty(0), None
    else:
        options = NullOptions(null, n_resamples, block_size, period, alpha, rng)
        pairs, outcome = _test_pair(x, y, [chosen], lag, options, runner)
        statistic = outcome.statistics.item()
        pvalue = pvalues.pvalues(outcome.evidence, outcome.null).item()
        values, resampling = outcome.null[0], outcome.resampling
    values.flags.writeable = False
    return IndependenceResult(
        measure=measure,
        alpha=checks.fraction("alpha", alpha),
        _resampling=resampling,
        statistic=statistic,
        pvalue=pvalue,
        nobs=len(pairs.arrays[0]),
        n_dropped=pairs.dropped,
        lag=int(lag),
        names=(name_of(x, "x"), name_of(y, "y")),
        null_distribution=values,
    )


def compare(
    x: Data,
    y: Data,
    *,
    measures: str | Sequence[str] | None = None,
    null: str = "shift",
    lag: int = 0,
    n_resamples: int = _DEFAULT_RESAMPLES,
    block_size: int | None = None,
    period: int | str | None = None,
    alpha: float = 0.05,
    rng: Any = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Every measure side by side, with p-values from the same resamples.

    Options are as for `independence_test`. The p-values are not adjusted for trying several
    measures. ``attrs`` records `nobs`, `n_dropped`, `null`, `n_resamples`, `block_size` and `rng`.

    Examples
    --------
    >>> x = np.random.default_rng(0).standard_normal(200)
    >>> (qd.compare(x, x**2, measures=["xi", "spearman"], rng=0)["pvalue"] < 0.05).to_dict()
    {'xi': True, 'spearman': False}
    """
    chosen = find_all(MEASURES if measures is None else measures)
    options = NullOptions(null, n_resamples, block_size, period, alpha, rng)
    pairs, outcome = _test_pair(x, y, chosen, lag, options, Runner(workers, progress))
    frame = pd.DataFrame(
        {
            "statistic": outcome.statistics,
            "pvalue": pvalues.pvalues(outcome.evidence, outcome.null),
        },
        pd.Index([measure.name for measure in chosen], name="measure"),
    )
    frame.attrs = {
        "nobs": len(pairs.arrays[0]),
        "n_dropped": pairs.dropped,
        "null": null,
        "n_resamples": outcome.resampling.count,
        "block_size": outcome.resampling.block_size,
        "rng": outcome.resampling.rng,
    }
    return frame


def _test_pair(
    x: Data, y: Data, measures: list[Measure], lag: int, options: NullOptions, runner: Runner
) -> tuple[Complete, Outcome]:
    joined = join({"x": x, "y": y}, vectors=all(measure.takes_vectors for measure in measures))
    pairs = joined.complete(checks.integer("lag", lag))
    least = min(measure.min_nobs for measure in measures)
    require_pairs(len(pairs.arrays[0]), least, "a test")
    warn_if_prices(*pairs.arrays)
    periods = find_periods(joined.labels(), options.period, pairs.rows)
    x_column, y_column = map(Column, pairs.arrays)
    members = [Member(measure.name, x_column, y_column) for measure in measures]
    return pairs, run_tests(members, options, periods, runner, least=least)
