"""Daily and weekly patterns, which a null must keep in phase."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import is_dated, timestamps
from qdep.kernels.jit import Ints
from qdep.wording import option

_HOUR = 3600 * 10**9
_DAY = 24 * _HOUR
_WORDS = {
    "D": "whole days, matched by time of day",
    "W": "whole weeks, matched by weekday and time of day",
}


@dataclass(frozen=True)
class Periods:
    """For each row, which period it is in and where in that period it falls."""

    period: int | str
    units: Ints
    phases: Ints

    def at(self, rows: Any) -> "Periods":
        return Periods(self.period, self.units[rows], self.phases[rows])

    def typical_rows(self) -> int:
        return int(np.median(np.unique(self.units, return_counts=True)[1]))


def describe(period: int | str) -> str:
    return _WORDS[period] if isinstance(period, str) else f"whole periods of {period:,} rows"


def find_periods(index: pd.Index, period: Any) -> Periods | None:
    """The periods that the option asks for; by default days on an intraday index, else None."""
    if isinstance(period, str):
        return _on_calendar(index, checks.choice("period", period, _WORDS))
    if period is not None and checks.integer("period", period, least=1) == 1:
        return None
    if is_dated(index) and len(index):
        # Counting rows loses the phase at the first holiday, so use the calendar if that is meant.
        for name in _WORDS if period else ["D"]:
            periods = _on_calendar(index, name)
            rows = periods.typical_rows()
            if rows > 1 and period in (None, rows):
                return periods
    if period is None:
        return None
    return Periods(int(period), *np.divmod(np.arange(len(index)), int(period)))


def _on_calendar(index: pd.Index, period: str) -> Periods:
    wall_clock = timestamps(index, option("period", period)).tz_localize(None)
    days, times = np.divmod(wall_clock.as_unit("ns").asi8, _DAY)
    times = times - _clock_changes(days, times)
    if period == "D":
        return Periods(period, days, times)
    weeks, weekdays = np.divmod(days + 4, 7)  # day 0 is a Thursday; currencies open on Sunday
    return Periods(period, weeks, weekdays * _DAY + times)


def _clock_changes(days: Ints, times: Ints) -> Ints:
    """For each row, the hour by which its whole session is off the usual one, or 0.

    In UTC stamps an exchange's session moves with daylight saving, and its pattern moves too.
    """
    _, firsts, counts = np.unique(days, return_index=True, return_counts=True)
    opens, closes = times[firsts], times[firsts + counts - 1]
    usual = np.lexsort((closes, opens))[len(opens) // 2]
    late_open, late_close = opens - opens[usual], closes - closes[usual]
    moved = (np.abs(late_open) == _HOUR) & (late_open == late_close)
    return np.repeat(np.where(moved, late_open, 0), counts)
