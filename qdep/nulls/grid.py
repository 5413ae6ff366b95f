"""Which rows of y a null may move, and how they are grouped into the units that it moves."""

from dataclasses import dataclass

import numpy as np

from qdep.kernels.jit import Ints
from qdep.kernels.rearrange import look_up
from qdep.nulls.periods import Periods
from qdep.wording import option

# Below this, a resample would keep so few pairs that it says nothing about the whole sample.
_LEAST_MATCHED_SHARE = 0.5


class IrregularBarsError(ValueError):
    """The rows do not fall on a grid of periods."""


@dataclass(frozen=True)
class Grid:
    """The rows of y by unit and phase. A unit is a whole period or, without periods, one row.

    `cells` holds a row number of y, or -1 where a period lacks that bar. `units` and `phases` say
    which cell each row of x is paired with; a unit of -1 marks a row without a partner.
    """

    cells: Ints
    units: Ints
    phases: Ints
    is_identity: bool

    @classmethod
    def of(cls, n: int, x_rows: Ints, y_rows: Ints, pool: Ints, periods: Periods | None) -> "Grid":
        """For x[x_rows] paired with y[y_rows] among n rows; resamples draw on y[pool]."""
        if periods is None:
            pool_units, pool_phases = np.arange(len(pool)), np.zeros(len(pool), np.int64)
        else:
            pool_units = np.unique(periods.units[pool], return_inverse=True)[1]
            pool_phases = np.unique(periods.phases[pool], return_inverse=True)[1]
        shape = int(pool_units.max()) + 1, int(pool_phases.max()) + 1
        matched = np.mean(np.bincount(pool_phases)[pool_phases]) / shape[0]
        if matched < _LEAST_MATCHED_SHARE:
            raise IrregularBarsError(
                "moving whole periods needs bars at the same times in each, but only "
                f"{matched:.0%} would find a match; resample to regular bars, or pass "
                f"{option('period', 1)} if the series share no daily or weekly pattern"
            )
        cells = np.full(shape, -1, np.int32)
        cells[pool_units, pool_phases] = pool

        place_in_pool = np.empty(n, np.int64)
        place_in_pool[pool] = np.arange(len(pool))
        places = place_in_pool[y_rows]
        units, phases = np.full(n, -1, np.int32), np.zeros(n, np.int32)
        units[x_rows], phases[x_rows] = pool_units[places], pool_phases[places]
        return cls(cells, units, phases, periods is None and len(x_rows) == n)

    @classmethod
    def of_all_rows(cls, n: int, periods: Periods | None) -> "Grid":
        rows = np.arange(n)
        return cls.of(n, rows, rows, rows, periods)

    def partners(self, orders: Ints) -> Ints:
        """From new orders of the units to the row of y for each row of x."""
        return orders if self.is_identity else look_up(orders, self.cells, self.units, self.phases)
