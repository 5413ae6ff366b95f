"""Does y respond to the size of a move in x, to its sign, or only to shared volatility?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Data, join, name_of, require_pairs, warn_if_prices
from qdep.jobs import Runner
from qdep.kernels.jit import Floats, Ints
from qdep.measures.table import MEASURES, find
from qdep.nulls import pvalues
from qdep.nulls.nearby import nearby_partners
from qdep.nulls.periods import find_periods
from qdep.nulls.resampling import NullOptions
from qdep.studies import response_fits
from qdep.studies.family import Column, Member, resample, run_tests, statistics
from qdep.studies.result import Section, TableResult, level, pair_words, pairs_used

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MIN_NOBS = 50
_PAIRS_A_BIN = 5
_FINDINGS = {
    "size": "{y} is related to the size of a move in {x}, beyond what the signed move explains.",
    "sign": "{y} differs between up and down moves in {x} of equal size, so sign matters.",
    "spread": "The spread of {y}, though not its mean, varies with the size of a move in {x}.",
}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MagnitudeResult(TableResult):
    """`to_frame()` has rows for the move, its size and its sign.

    Those rows overlap, so `effects` names what survives beside the others: any of "size", "sign"
    and "spread". `pvalue_asymmetry` tests that the two `slopes` differ in size.
    """

    effects: tuple[str, ...]
    pvalue_asymmetry: float
    nobs: int
    n_dropped: int
    lag: int
    names: tuple[str, str]
    _is_dependent: bool
    _curve: pd.DataFrame
    _slopes: pd.DataFrame
    _intercept: float

    @property
    def curve(self) -> pd.DataFrame:
        """By quantile bin of x: y's `mean`, a band from `lower` to `upper`, and `spread` (s.d.)."""
        return self._curve.copy()

    @property
    def slopes(self) -> pd.DataFrame:
        """The slope of y in x for up and for down moves; a V has opposite signs."""
        return self._slopes.copy()

    def plot(self, ax: Any = None) -> "Axes":
        """y's mean with the fitted slopes and, in a second panel, its spread."""
        from qdep.plots.response import plot_response

        return plot_response(
            self._curve,
            self._slopes["slope"],
            self._intercept,
            names=self.names,
            level=level(1 - self.alpha),
            title=pair_words(self.names, self.lag),
            ax=ax,
        )

    def _findings(self) -> str:
        x, y = self.names
        if not self._is_dependent:
            return f"No response was found at {level(self.alpha)}."
        if not self.effects:
            return (
                "The series are dependent, but neither size nor sign stands out beside the other."
            )
        sentences = [_FINDINGS[effect].format(x=x, y=y) for effect in self.effects]
        if self.effects == ("sign",):
            return f"{sentences[0]} Size adds nothing beyond the signed move."
        if "sign" not in self.effects:
            sentences.append("Its sign makes no clear difference.")
        if self._frame.loc["size", "pvalue_nearby"] <= self.alpha:
            sentences.append(
                "The link with size is stronger at this lag than at the next two, which slow "
                "shared volatility does not explain."
            )
        else:
            sentences.append(
                "The link with size is no stronger at this lag than at the next two, so it may be "
                "slow shared volatility alone, or a response that lasts."
            )
        return " ".join(sentences)

    def _sections(self) -> list[Section]:
        up, down = self._slopes["slope"]
        return [
            f"Magnitude response: {pair_words(self.names, self.lag)}",
            self._findings(),
            self._frame,
            f"Slope {up:.3g} for up moves and {down:.3g} for down moves; that their sizes differ: "
            f"p = {self.pvalue_asymmetry:.2g} (HAC). These are associations: they show no cause "
            "and no direction to trade.",
            f"Estimator: {MEASURES[self.measure].estimator}, on "
            f"{pairs_used(self.nobs, self.n_dropped)}",
            "Null for pvalue: the processes are independent. For pvalue_nearby: this lag is no "
            "stronger than the next two.",
            self._resampling.describe(self.names[1]),
        ]


def magnitude_response(
    x: Data,
    y: Data,
    *,
    lag: int = 1,
    response: str = "given",
    measure: str = "dcor",
    bins: int = 10,
    null: str = "shift",
    n_resamples: int = 999,
    block_size: int | None = None,
    period: int | str | None = None,
    alpha: float = 0.05,
    rng: Any = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> MagnitudeResult:
    """Relate y, `lag` rows later, to the move in x, its size and its sign.

    `pvalue` tests independence, which slow shared volatility is enough to reject.
    `pvalue_nearby` asks whether this lag is stronger than the next two, and so finds a response
    that fades within days but not one that lasts.

    Parameters
    ----------
    x, y : Series or array_like
        x must have both up and down moves.
    response : {"given", "size"}
        Study y as given, or its absolute value.
    bins : int
        Quantile bins of x for the response curve.

    Other options are as for `independence_test`.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).standard_normal((2, 1000))
    >>> qd.magnitude_response(x, np.roll(abs(x), 1) + noise, rng=0).effects
    ('size',)
    """
    chosen, runner = find(measure), Runner(workers, progress)
    options = NullOptions(null, n_resamples, block_size, period, alpha, rng)
    lag = checks.integer("lag", lag)
    joined, names = join({"x": x, "y": y}), (name_of(x, "x"), name_of(y, "y"))
    warn_if_prices(*joined.arrays)
    moves, outcomes = joined.arrays
    if checks.choice("response", response, ("given", "size")) == "size":
        outcomes, names = np.abs(outcomes), (names[0], f"|{names[1]}|")
    joined = joined._replace(arrays=[moves, outcomes])
    (x_paired, y_paired), _, dropped = joined.complete(lag)
    nobs = len(x_paired)
    _require_variation(x_paired, y_paired)
    bins = checks.integer("bins", bins, least=2, most=min(nobs // _PAIRS_A_BIN, 100))

    target = Column(outcomes)
    views = {"move": moves, "size": np.abs(moves), "sign": np.sign(moves)}
    members = [Member(measure, Column(view), target, lag) for view in views.values()]
    outcome = run_tests(members, options, find_periods(joined.labels(), period), runner)
    marginal = outcome.to_frame(pd.Index(views, name="x"), "max")

    def nearby(member: Member, start: int, stop: int) -> Iterator[Ints]:
        key = outcome.resampling.key
        return nearby_partners(member.rows(), target.present, lag, key, start, stop)

    _, nearby_null = resample(dict(enumerate(members)), 3, nearby, int(n_resamples), 1, runner)
    frame = marginal[["statistic", "pvalue"]].assign(
        pvalue_nearby=pvalues.pvalues(outcome.evidence, nearby_null)
    )
    frame.insert(1, "pearson", statistics([m._replace(measure="pearson") for m in members], runner))

    is_dependent = bool((marginal["pvalue_adjusted"] <= alpha).any())
    slopes, intercept, pvalue_asymmetry = response_fits.slopes(x_paired, y_paired)
    return MagnitudeResult(
        measure=chosen.name,
        alpha=alpha,
        _resampling=outcome.resampling,
        _frame=frame,
        effects=_effects(x_paired, y_paired, frame, alpha) if is_dependent else (),
        pvalue_asymmetry=pvalue_asymmetry,
        nobs=nobs,
        n_dropped=dropped,
        lag=lag,
        names=names,
        _is_dependent=is_dependent,
        _curve=response_fits.binned_curve(x_paired, y_paired, bins, alpha),
        _slopes=slopes,
        _intercept=intercept,
    )


def _require_variation(x: Floats, y: Floats) -> None:
    require_pairs(len(x), MIN_NOBS, "a magnitude response")
    if not x.min() < 0 < x.max():
        raise ValueError(
            f"x must have both up and down moves, but lies from {x.min():g} to {x.max():g}; "
            "pass returns, such as qd.returns(prices)"
        )
    if y.min() == y.max():
        raise ValueError(f"y must vary to show a response, but is always {y[0]:g}")


def _effects(x: Floats, y: Floats, frame: pd.DataFrame, alpha: float) -> tuple[str, ...]:
    conditional = response_fits.effect_pvalues(x, y)
    found = {name for name, pvalue in conditional.items() if pvalue <= alpha / len(conditional)}
    if not frame.loc["size", "pvalue"] <= alpha:
        found -= {"size", "spread"}
    if "size" in found:
        found -= {"spread"}
    return tuple(name for name in conditional if name in found)
