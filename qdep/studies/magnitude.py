"""Does y respond to the size of a move in x, to its sign, or only to shared volatility?"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Data, require_pairs
from qdep.engine import reducers
from qdep.engine.draws import NearbyLags
from qdep.engine.family import run_family
from qdep.engine.panel import Panel
from qdep.engine.resample import Task, observe, resample
from qdep.engine.result import PairResult, Section, TableResult, percent
from qdep.engine.statistics import Pair, Variable
from qdep.fits.scale import alike_in_every_phase
from qdep.jobs import Runner
from qdep.kernels.jit import Floats
from qdep.measures.table import MEASURES, find
from qdep.nulls.resampling import NullOptions
from qdep.nulls.seeds import Seed
from qdep.studies import response_fits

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
class MagnitudeResult(TableResult, PairResult):
    """`to_frame()` has rows for the move, its size and its sign.

    Those rows overlap, so `effects` names what survives beside the others: any of "size", "sign"
    and "spread". `pvalue_asymmetry` tests that the two `slopes` differ in size.
    """

    effects: tuple[str, ...]
    pvalue_asymmetry: float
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
            level=percent(1 - self.alpha),
            title=self._data.subject(),
            ax=ax,
        )

    def _findings(self) -> str:
        x, y = self.names
        if not self._is_dependent:
            return f"No response was found at {percent(self.alpha)}."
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
            f"Magnitude response: {self._data.subject()}",
            self._findings(),
            self._frame,
            f"Slope {up:.3g} for up moves and {down:.3g} for down moves; that their sizes differ: "
            f"p = {self.pvalue_asymmetry:.2g} (HAC). These are associations: they show no cause "
            "and no direction to trade.",
            f"Estimator: {MEASURES[self.measure].estimator}, on {self._data.pairs_used()}",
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
    options = NullOptions(null, n_resamples, block_size, alpha, rng)
    panel = Panel.of(x, y, period=period)
    if checks.choice("response", response, ("given", "size")) == "size":
        names = panel.names[0], f"|{panel.names[1]}|"
        panel = replace(panel, names=names, arrays=[panel.x, np.abs(panel.y)])
    paired = panel.paired(lag)
    data = paired.describe()
    _require_variation(paired.x, paired.y)
    bins = checks.integer("bins", bins, least=2, most=min(len(paired) // _PAIRS_A_BIN, 100))

    target, views = (
        Variable(panel.y),
        {"move": panel.x, "size": abs(panel.x), "sign": np.sign(panel.x)},
    )
    pairs = [Pair(measure, Variable(view), target, paired.lag) for view in views.values()]
    family = run_family(pairs, options, panel.periods, runner)
    columns = {
        "statistic": family.statistics,
        "pearson": observe([replace(pair, measure="pearson") for pair in pairs], runner),
        "pvalue": family.pvalues(),
        "pvalue_nearby": _nearby(pairs, panel, family.resampling.seed, int(n_resamples), runner),
    }
    frame = pd.DataFrame(columns, pd.Index(views, name="x"))

    is_dependent = bool((family.adjusted("max") <= alpha).any())
    slopes, intercept, pvalue_asymmetry = response_fits.slopes(paired.x, paired.y)
    return MagnitudeResult(
        measure=chosen.name,
        alpha=alpha,
        effects=_effects(paired.x, paired.y, frame, alpha) if is_dependent else (),
        pvalue_asymmetry=pvalue_asymmetry,
        _data=data,
        _resampling=family.resampling,
        _frame=frame,
        _is_dependent=is_dependent,
        _curve=response_fits.binned_curve(paired.x, paired.y, bins, alpha),
        _slopes=slopes,
        _intercept=intercept,
    )


def _nearby(pairs: list[Pair], panel: Panel, seed: Seed, count: int, runner: Runner) -> Floats:
    """P-values for "this lag is no stronger than the next two"."""
    if panel.phases is not None:
        target = Variable(alike_in_every_phase(panel.y, panel.phases))
        pairs = [replace(pair, y=target) for pair in pairs]
    first = pairs[0]
    draws = NearbyLags(first.rows(), first.y.present, first.lag, seed, count)
    outcome = resample([Task(pair, draws) for pair in pairs], runner)
    return reducers.pvalues(*map(MEASURES[first.measure].evidence, outcome))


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
