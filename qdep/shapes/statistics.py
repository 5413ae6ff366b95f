"""The four ways of asking whether there is more than a line, as statistics for the engine."""

from dataclasses import dataclass

import numpy as np

from qdep import checks
from qdep.engine.statistics import Statistic
from qdep.fits.shapes import Curve, Spread, unit_sized
from qdep.kernels.jit import Floats, Ints
from qdep.kernels.leftover import SortedWindows, leftover_dcor, sort_windows
from qdep.kernels.ranks import pair_up, rank
from qdep.measures.windows import Bounds
from qdep.wording import option

# A tail is this share of the rows, each weighted by how far into it that row lies.
_TAIL = 0.2


@dataclass(frozen=True, eq=False)
class Leftover(Statistic):
    """In each window, the dCor of x and what that window's own line leaves of the noise."""

    x: Floats
    noise: Floats
    windows: SortedWindows

    @classmethod
    def of(cls, x: Floats, noise: Floats, bounds: Bounds | None = None) -> "Leftover":
        """Without `bounds`, the whole sample is one window."""
        starts, stops, _ = bounds or (np.array([0]), np.array([len(x)]), 1)
        size = 4 * int(np.sum(stops - starts))
        checks.fits_in_memory("the sorted windows", size, f"use a larger {option('step')}")
        return cls(unit_sized(x), noise, sort_windows(x, starts, stops))

    @property
    def outputs(self) -> int:
        return len(self.windows.edges) - 1

    def observed(self) -> Floats:
        return self.evaluate(np.arange(len(self.x), dtype=np.int32)[None])[0]

    def evaluate(self, draws: Ints) -> Floats:
        return leftover_dcor(self.x, self.noise, self.windows, draws)

    def seconds(self) -> float:
        return len(self.windows.rows) * 15e-9


@dataclass(frozen=True, eq=False)
class FlippedCurve(Statistic):
    """A `Curve` under `SignFlips` of the same blocks."""

    curve: Curve
    blocks: Ints

    def observed(self) -> Floats:
        return self.curve.evaluate()

    def evaluate(self, draws: Floats) -> Floats:
        first_rows = self.blocks.searchsorted(np.arange(self.blocks[-1] + 1))
        return self.curve.evaluate(draws[:, first_rows])

    def seconds(self) -> float:
        return 2e-6 + len(self.blocks) * 1e-9


@dataclass(frozen=True, eq=False)
class RearrangedSpread(Statistic):
    spread: Spread
    nobs: int

    def observed(self) -> Floats:
        return self.spread.evaluate()

    def evaluate(self, draws: Ints) -> Floats:
        return self.spread.evaluate(draws)

    def seconds(self) -> float:
        return self.nobs * 4e-9


class TailAsymmetry(Statistic):
    """The correlation of how deep x and y lie in their lowest fifths, less that in their highest.

    Its draws may leave rows out, but must not rearrange them. Ranks are taken afresh in each.
    """

    def __init__(self, x: Floats, y: Floats) -> None:
        self._ranked = rank(x), rank(y)

    def observed(self) -> Floats:
        return self.evaluate(None)

    def evaluate(self, draws: Ints | None) -> Floats:
        x_ranks, y_ranks, sizes = pair_up(*self._ranked, draws)
        out = np.empty(len(sizes))
        for b, n in enumerate(sizes):
            u, v = _shares(x_ranks[b, :n]), _shares(y_ranks[b, :n])
            out[b] = _tail_correlation(u, v) - _tail_correlation(1 - u, 1 - v)
        return out

    def seconds(self) -> float:
        return 5e-5 + len(self._ranked[0].rows) * 4e-8


def _shares(ranks: Ints) -> Floats:
    """For each point, the share of these points that rank below it, with ties counting half."""
    counts = np.bincount(ranks)
    return ((counts.cumsum() - counts / 2) / len(ranks))[ranks]


def _tail_correlation(u: Floats, v: Floats) -> float:
    a, b = np.maximum(_TAIL - u, 0), np.maximum(_TAIL - v, 0)
    a_sum, b_sum, n = a.sum(), b.sum(), len(a)
    if not (a_sum and b_sum):
        return np.nan
    squares = (a @ a - a_sum**2 / n) * (b @ b - b_sum**2 / n)
    return float((a @ b - a_sum * b_sum / n) / np.sqrt(squares))
