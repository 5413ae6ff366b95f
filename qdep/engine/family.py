"""Testing one or many pairs of series against the same rearrangements."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import require_pairs
from qdep.engine import reducers
from qdep.engine.draws import Rearrangements
from qdep.engine.resample import Task, resample
from qdep.engine.statistics import Pair
from qdep.jobs import Runner
from qdep.kernels.jit import Floats, Ints
from qdep.measures.table import MEASURES
from qdep.nulls.periods import Periods
from qdep.nulls.resampling import NullOptions, Resampling
from qdep.wording import option

# Among many tests, one with fewer pairs than this gives a row of NaN.
MIN_PAIRS = 20


class Family(NamedTuple):
    """The outcome of tests that ran together, with a value for each.

    `tested` are the positions of those that were long enough. The rows of `evidence`, `resampled`
    and `floors` are theirs alone, and hold absolute values for a signed measure.
    """

    statistics: Floats
    nobs: Ints
    tested: Ints
    evidence: Floats
    resampled: Floats
    floors: Floats
    resampling: Resampling

    def pvalues(self) -> Floats:
        return self._for_all(reducers.pvalues(self.evidence, self.resampled, self.floors))

    def adjusted(self, method: str) -> Floats:
        self._warn_if_powerless(method)
        alpha = self.resampling.alpha
        return self._for_all(
            reducers.adjusted(self.evidence, self.resampled, method, alpha, self.floors)
        )

    def thresholds(self) -> Floats:
        """The band that holds for all the tests at once."""
        alpha = self.resampling.alpha
        return self._for_all(reducers.family_threshold(self.evidence, self.resampled, alpha)[1])

    def to_frame(self, index: pd.Index, adjust: str) -> pd.DataFrame:
        columns = {
            "statistic": self.statistics,
            "pvalue": self.pvalues(),
            "pvalue_adjusted": self.adjusted(adjust),
            "nobs": self.nobs,
        }
        return pd.DataFrame(columns, index)

    def _for_all(self, values: Floats) -> Floats:
        return _spread(values, self.tested, len(self.nobs))

    def _warn_if_powerless(self, adjust: str) -> None:
        tests, resampling = np.count_nonzero(~np.isnan(self.evidence)), self.resampling
        smallest = resampling.min_pvalue
        if adjust != "max" and smallest <= resampling.alpha < tests * smallest:
            checks.warn(
                f"{option('adjust', adjust)} cannot find a lone effect among {tests:,} tests with "
                f"{resampling.count:,} resamples; use {option('adjust', 'max')}, or raise "
                f"{option('n_resamples')} to at least {math.ceil(tests / resampling.alpha):,}",
                checks.ShortSampleWarning,
            )


def run_family(
    pairs: Sequence[Pair],
    options: NullOptions,
    periods: Periods | None,
    runner: Runner,
    *,
    least: int = MIN_PAIRS,
) -> Family:
    """Test each pair of series that has at least `least` complete rows; the others are NaN."""
    nobs = np.array([pair.nobs() for pair in pairs])
    require_pairs(nobs.max(), least, "a test")
    longest = pairs[int(nobs.argmax())]
    longest.require_feasible(options.n_resamples)
    moved = (y.known_values() for y in {pair.y for pair in pairs} if y.present.any())
    resampling = Resampling.settle(options, longest.grid(periods), periods, moved)

    units = [pair.units(periods) for pair in pairs]
    tested = [k for k in range(len(pairs)) if nobs[k] >= least and resampling.can_test(units[k])]
    tasks = [
        Task(pairs[k], Rearrangements(resampling, units[k], partial(pairs[k].grid, periods)))
        for k in tested
    ]
    observed, resampled = resample(tasks, runner)

    is_signed = np.array([MEASURES[pairs[k].measure].signed for k in tested])
    return Family(
        statistics=_spread(observed, np.array(tested), len(pairs)),
        nobs=nobs,
        tested=np.array(tested),
        evidence=np.where(is_signed, np.abs(observed), observed),
        resampled=np.abs(resampled, out=resampled, where=is_signed[:, None]),
        floors=np.array([resampling.floor(units[k]) for k in tested]),
        resampling=resampling,
    )


def _spread(values: Floats, positions: Ints, length: int) -> Floats:
    spread = np.full(length, np.nan)
    spread[positions] = values
    return spread
