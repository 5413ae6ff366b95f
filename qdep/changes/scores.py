"""How much each block of time adds to the dependence of a stretch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qdep.engine.draws import LeftOutBlocks, time_blocks
from qdep.engine.jackknife import unbiased
from qdep.engine.resample import Task, resample
from qdep.engine.statistics import Pair, Variable
from qdep.jobs import Runner
from qdep.kernels.jit import Floats, Ints
from qdep.measures.measure import Measure
from qdep.nulls.periods import Periods

_BLOCKS, _FEWEST_BLOCK_ROWS = 100, 10
# With fewer whole periods, a pattern cannot be told from a change.
_FEWEST_PERIODS = 3
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Stretch:
    """Consecutive rows of two steadied series, cut into about 100 blocks."""

    measure: Measure
    x: Floats
    y: Floats
    periods: Periods | None
    runner: Runner

    def __len__(self) -> int:
        return len(self.x)

    def part(self, start: int, stop: int) -> "Stretch":
        rows = slice(start, stop)
        periods = self.periods and self.periods.at(rows)
        return Stretch(self.measure, self.x[rows], self.y[rows], periods, self.runner)

    @property
    def edges(self) -> Ints:
        """The first row of each block, and the end of the last."""
        return self._blocks[0]

    @property
    def parts_of_day(self) -> Ints:
        """Which part of its period each block is; all 0 unless periods are cut into parts."""
        return self._blocks[1]

    @cached_property
    def scores(self) -> Floats:
        """A row a measure and a column a block, centred, and with a spread of 1."""
        return self._centred / self._spreads

    def finer_scores(self, edges: Ints) -> Floats:
        """On the scale of `scores`, for the blocks between these edges, but not centred."""
        all_edges = np.unique([0, *edges, len(self)])
        first = int(edges[0] > 0)
        return self._contributions(all_edges)[:, first : first + len(edges) - 1] / self._spreads

    def _contributions(self, edges: Ints) -> Floats:
        """How far each measure falls when each block is left out, times the rows that remain.

        Measuring each short block by itself would have a third of the power. A measure without a
        sign is joined by Pearson's, as it cannot see a correlation turn into its opposite.
        """
        names = [unbiased(self.measure).name, *([] if self.measure.signed else ["pearson"])]
        draws = LeftOutBlocks(np.repeat(np.arange(len(edges) - 1), np.diff(edges)))
        tasks = [Task(Pair(name, *self._variables), draws) for name in names]
        whole, without = resample(tasks, self.runner)
        falls = np.nan_to_num(whole[:, None] - without)
        return np.where(abs(falls) > _ROUNDING, falls, 0) * (len(self) - np.diff(edges))

    @cached_property
    def _centred(self) -> Floats:
        scores, sizes = self._contributions(self.edges), np.diff(self.edges)
        for part in np.unique(self.parts_of_day):
            alike = self.parts_of_day == part
            mean_of_a_row = scores[:, alike].sum(axis=1, keepdims=True) / sizes[alike].sum()
            scores[:, alike] -= mean_of_a_row * sizes[alike]
        return scores

    @cached_property
    def _spreads(self) -> Floats:
        spreads = self._centred.std(axis=1, keepdims=True)
        return np.where(spreads > _ROUNDING * len(self), spreads, np.inf)

    @cached_property
    def _variables(self) -> tuple[Variable, Variable]:
        return Variable(self.x), Variable(self.y)

    @cached_property
    def _blocks(self) -> tuple[Ints, Ints]:
        """Blocks hold whole periods, or the same parts of each, so that a pattern is no change."""
        n = len(self)
        count = min(_BLOCKS, n // _FEWEST_BLOCK_ROWS)
        blocks, parts = time_blocks(n, count, self.periods), np.zeros(n, np.int64)
        if self.periods is not None:
            units = np.unique(self.periods.units, return_inverse=True)[1]
            if _FEWEST_PERIODS <= units[-1] + 1 < count:
                each = count // (units[-1] + 1)
                phases = self.periods.phases
                parts = np.sort(phases).searchsorted(phases) * each // n
                blocks = units * each + parts
        starts = np.flatnonzero(np.diff(blocks, prepend=-1))
        return np.append(starts, n), parts[starts]
