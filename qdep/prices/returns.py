"""From prices to returns that span the same interval in every column."""

from typing import Any

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Array, Data, is_dated, like, table, timestamps
from qdep.wording import label_text

_QUORUM = 0.9
_LONGEST_HOLIDAY = 20
_TOLERATED_LOSS = 0.1
# Months against quarters, the closest of the usual frequencies, differ by a factor of three.
_MIXED_SPACING = 2.5


def returns(prices: Data, *, kind: str = "log", calendar: str = "common") -> Any:
    """Returns on a shared calendar. Nothing is filled.

    Parameters
    ----------
    prices : DataFrame, Series or array_like
    kind : {"log", "simple", "diff"}
        "diff" is for prices that can reach zero, such as spreads and rates.
    calendar : {"common", "all"}
        "common" keeps the dates on which at least 90% of the listed columns have a price, so that
        one market's holiday lengthens that return for all. A column is unlisted before its first
        price, after its last, and inside a gap of over 20 rows. "all" keeps every date. Either
        way, a column that lacks a kept date is NaN there and on the next.

    Returns
    -------
    DataFrame or Series
        In date order, without the first date.

    Examples
    --------
    >>> prices = pd.DataFrame({"a": [100, 110, np.nan, 121], "b": [50, 60, np.nan, 30]})
    >>> qd.returns(prices, kind="simple").round(2)
         a    b
    1  0.1  0.2
    3  0.1 -0.5
    """
    checks.choice("kind", kind, ("log", "simple", "diff"))
    checks.choice("calendar", calendar, ("common", "all"))
    labels, joined = table("prices", prices)
    index, values = joined.labels(), np.column_stack(joined.arrays)
    known = ~np.isnan(values)
    if is_dated(index):
        _require_one_frequency(timestamps(index, "returns"), labels, known)
    if calendar == "common":
        listed = np.sum([_listed(column) for column in known.T], axis=0)
        kept = known.sum(axis=1) >= _QUORUM * listed - 1e-9
        kept &= _from_first_to_last(kept & known.any(axis=1))
        index, values = index[kept], values[kept]
    if not np.any(~np.isnan(values[1:] + values[:-1])):
        raise ValueError(
            "returns need prices on at least two shared dates in a row, but there are none; "
            "check that the columns are dated alike, such as all at the month's end"
        )
    if calendar == "common":
        _warn_of_losses(labels, known, kept)

    if kind != "diff" and len(bad := np.argwhere(values <= 0)):
        row, column = bad[0]
        raise ValueError(
            f"{kind} returns need positive prices, but {labels[column]!r} is "
            f'{values[row, column]:g} at {label_text(index[row])}; use kind="diff" for prices '
            "that reach zero, or skip this step if the data are returns already"
        )
    if kind == "simple":
        changes = values[1:] / values[:-1] - 1
    else:
        changes = np.diff(np.log(values) if kind == "log" else values, axis=0)
    return like(prices, changes, index[1:], labels)


def _from_first_to_last(flags: Array) -> Array:
    return np.logical_or.accumulate(flags) & np.logical_or.accumulate(flags[::-1])[::-1]


def _listed(known: Array) -> Array:
    gap_numbers = np.cumsum(known)
    gap_lengths = np.bincount(gap_numbers, weights=~known)[gap_numbers]
    return known | (_from_first_to_last(known) & (gap_lengths <= _LONGEST_HOLIDAY))


def _require_one_frequency(dates: pd.DatetimeIndex, labels: pd.Index, known: Array) -> None:
    spacings = {
        label: pd.Timedelta(np.median(np.diff(dates.asi8[column])), dates.unit)
        for label, column in zip(labels, known.T, strict=True)
        if column.sum() > 3
    }
    if spacings and max(spacings.values()) > _MIXED_SPACING * min(spacings.values()):
        fast, *_, slow = sorted(spacings, key=spacings.__getitem__)
        raise ValueError(
            f"prices mix frequencies: {fast!r} comes about every {label_text(spacings[fast])} "
            f"and {slow!r} every {label_text(spacings[slow])}; resample them to one frequency first"
        )


def _warn_of_losses(labels: pd.Index, known: Array, kept: Array) -> None:
    shares = known[~kept].sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    losses = [f"{labels[k]!r} ({shares[k]:.0%})" for k in np.flatnonzero(shares > _TOLERATED_LOSS)]
    if losses:
        checks.warn(
            f"prices on dates that other columns lack were left out of {', '.join(losses)}, so "
            'that each row\'s returns span one interval; calendar="all" keeps every date',
            checks.CalendarWarning,
        )
