"""From prices to returns that span the same interval in every column."""

from typing import Any

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Array, Data, like, stacked
from qdep.alignment.order import times_of
from qdep.prices import calendars
from qdep.prices.bad_prices import apparent_splits, find_bad_prices, placeholder_zeros
from qdep.wording import counted, label_text, listing, option

_COUNTED = (
    "closed_dates",
    "incomplete_dates",
    "long_gaps",
    "padded_prices",
    "zero_prices",
    "bad_prices",
    "apparent_splits",
)


def returns(
    prices: Data,
    *,
    kind: str = "log",
    calendar: str = "common",
    max_gap: Any = None,
    bad_prices: str = "raise",
) -> Any:
    """Returns on a shared calendar, without closed days, long gaps or placeholders.

    Nothing is filled, and all that is left out is counted in the result's ``attrs``. Pass all
    assets in one table: a padded holiday shows only as a date on which none of them moves.

    Parameters
    ----------
    prices : DataFrame, Series or array_like
        A column an asset; also a polars frame with a column of dates, an xarray array, or a list
        of Series. Dated rows may come in any order, and others run from oldest to newest.
    kind : {"log", "simple", "diff"}
        "diff" is for prices that can reach zero, such as spreads and rates. For the other two, a
        0 among positive prices is a missing price.
    calendar : {"common", "all"}
        "common" leaves out closed days, and keeps the dates on which at least 90% of the listed
        columns have a price, so that one market's holiday lengthens that return for all. "all"
        keeps every date. Either way, a column that lacks a kept date is NaN there and on the next.
    max_gap : str or timedelta, optional
        A return over a longer time than this, such as "30D", is NaN; "inf" keeps them all. The
        default is 4 usual steps (20 if the times are irregular), and at least 14 days, or 30
        minutes for intraday bars. So nights between bars go, and weekends in daily data stay.
    bad_prices : {"raise", "drop", "keep"}
        What to do about a price that jumps 50-fold or more and comes back within 5 rows, a rare
        negative price, and a move that looks like an unadjusted split. "raise" refuses the first
        two and warns of the third. "drop" makes the returns that they touch NaN, in that column
        alone. "keep" takes jumps and splits as real moves.

    Returns
    -------
    DataFrame or Series
        In time order, without the first date. ``attrs`` holds these counts:

        - ``closed_dates``: dates left out because a market was closed;
        - ``incomplete_dates``: dates left out because prices were missing;
        - ``long_gaps``: rows that are NaN because they span a gap;
        - ``padded_prices``, ``zero_prices``, ``bad_prices``: prices taken as missing;
        - ``apparent_splits``: moves that look like splits, kept unless ``bad_prices="drop"``.

    Warns
    -----
    SplitWarning
        If a price is divided or multiplied by about a whole number, far beyond its usual moves.
    CalendarWarning
        If a column loses over a tenth of its prices to the common calendar.

    See Also
    --------
    read_prices : Prices from files.
    devolatilize : Returns divided by their volatility.

    Notes
    -----
    Prices repeated over closed days give zeros that coincide, which any test takes for
    dependence. A column is closed on the weekdays, and at the times of day, at which it never
    moves. A date is also closed if no price changes on it, provided that such dates are over
    twice as common as each column's own zeros would make them. So illiquid stocks keep their
    chance zeros, since dropping those would create dependence too. Columns that share their
    zeros, as one market's do, are judged in the same way among themselves. Where only some
    columns are closed, their prices count as missing.

    A column is unlisted before its first price, after its last, and inside a gap of over 20 rows.
    A split of 3 for 2 cannot be told from a bad day, and is not reported.

    Examples
    --------
    >>> prices = pd.DataFrame({"a": [100, 110, np.nan, 121], "b": [50, 60, np.nan, 30]})
    >>> qd.returns(prices, kind="simple").round(2)
         a    b
    1  0.1  0.2
    3  0.1 -0.5

    Friday's price, repeated over the weekend, gives no returns:

    >>> padded = pd.Series([100, 110, 110, 110, 121], pd.date_range("2020-01-02", periods=5))
    >>> r = qd.returns(padded, kind="simple")
    >>> r.round(2).tolist(), r.attrs["closed_dates"]
    ([0.1, 0.1], 2)
    """
    return returns_with_notes(
        prices, kind=kind, calendar=calendar, max_gap=max_gap, bad_prices=bad_prices
    )[0]


def returns_with_notes(
    prices: Data,
    *,
    kind: str = "log",
    calendar: str = "common",
    max_gap: Any = None,
    bad_prices: str = "raise",
) -> tuple[Any, list[str]]:
    """`returns`, with sentences on what was taken, what was left out and any apparent splits."""
    checks.choice("kind", kind, ("log", "simple", "diff"))
    checks.choice("calendar", calendar, ("common", "all"))
    checks.choice("bad_prices", bad_prices, ("raise", "drop", "keep"))
    max_gap = calendars.parse_max_gap(max_gap)
    labels, every_date, values = stacked("prices", prices)
    counts = dict.fromkeys(_COUNTED, 0)

    if kind != "diff" and (zeros := placeholder_zeros(values)).any():
        values = np.where(zeros, np.nan, values)
        counts["zero_prices"] = int(zeros.sum())
    values, index = _on_calendar(values, every_date, labels, calendar, counts)

    if bad := find_bad_prices(values, labels, index, kind, bad_prices):
        values, index = _without(bad, values, index, calendar, counts)
    changes = _changes(values, kind)
    gaps = calendars.long_gaps(times_of(index), max_gap)
    changes[:, gaps], counts["long_gaps"] = np.nan, len(gaps)
    if (bad or len(gaps)) and np.isnan(changes).all():
        raise ValueError(
            f"no return is left: each touches a bad price or spans more than {option('max_gap')}"
        )

    splits = [] if bad_prices == "keep" else apparent_splits(changes, kind)
    counts["apparent_splits"] = len(splits)
    notes = _notes(kind, index, len(every_date), counts)
    if splits:
        moves = listing(split.describe(labels, index[1:]) for split in splits)
        if bad_prices == "drop":
            for split in splits:
                changes[split.asset, split.step] = np.nan
            notes.append(f"Left out {counted(len(splits), 'apparent split')}: {moves}.")
        else:
            doubt = (
                f"{moves}, which looks like an unadjusted split; unless that really happened, use "
                f"adjusted prices, or {option('bad_prices', 'drop')} to leave it out"
            )
            checks.warn(doubt, checks.SplitWarning)
            notes.append(f"Check the prices: {doubt}.")

    result = like(prices, changes.T, index[1:], labels)
    result.attrs = counts
    return result, notes


def _on_calendar(
    prices: Array, index: pd.Index, labels: pd.Index, calendar: str, counts: dict[str, int]
) -> tuple[Array, pd.Index]:
    times, known = times_of(index), ~np.isnan(prices)
    if times is not None and not known.all():
        calendars.require_one_frequency(times, labels, known)
    common = calendars.common_calendar(prices, times) if calendar == "common" else None
    if common is not None:
        prices = calendars.on_dates(common.prices, common.kept)
        index = index if common.kept.all() else index[common.kept]
        counts["closed_dates"] = int(common.closed.sum())
        counts["incomplete_dates"] = int(np.sum(~common.kept & ~common.closed))
        counts["padded_prices"] = common.padded_prices
    missing = np.isnan(prices)
    if np.all(missing[:, 1:] | missing[:, :-1]):
        raise calendars.no_shared_dates(times, labels, known)
    if common is not None:
        calendars.warn_of_losses(labels, common)
    return prices, index


def _without(
    bad: list[tuple[int, Array]],
    prices: Array,
    index: pd.Index,
    calendar: str,
    counts: dict[str, int],
) -> tuple[Array, pd.Index]:
    """Dropping prices after the calendar is settled costs the other columns nothing."""
    dropped = np.zeros(prices.shape, bool)
    for asset, rows in bad:
        dropped[asset, rows] = True
    prices = np.where(dropped, np.nan, prices)
    counts["bad_prices"] = int(dropped.sum())
    if calendar == "all":
        return prices, index
    emptied = dropped.any(axis=0) & np.isnan(prices).all(axis=0)
    counts["incomplete_dates"] += int(emptied.sum())
    return prices[:, ~emptied], index[~emptied]


def _changes(prices: Array, kind: str) -> Array:
    if kind == "simple":
        ratios = prices[:, 1:] / prices[:, :-1]
        return np.subtract(ratios, 1, out=ratios)
    return np.diff(np.log(prices) if kind == "log" else prices)


def _notes(kind: str, index: pd.Index, dates: int, counts: dict[str, int]) -> list[str]:
    notes = [
        f"Took {kind} returns, {label_text(index[1])} to {label_text(index[-1])}; dropped "
        f"{counts['incomplete_dates']:,} of {dates:,} dates on which a price was missing."
    ]
    if count := counts["closed_dates"]:
        notes.append(
            f"Left out {counted(count, 'date')} on which a market was closed and its last price "
            "was repeated."
        )
    if count := counts["long_gaps"]:
        notes.append(
            f"Left out the returns across {counted(count, 'long gap')}, such as a night between "
            f"bars or weeks of absent rows; {option('max_gap')} sets the longest to keep."
        )
    if count := counts["padded_prices"]:
        notes.append(f"Took {counted(count, 'price')} repeated over closed days as missing.")
    if count := counts["zero_prices"]:
        notes.append(f"Took {counted(count, 'price')} of 0 as missing.")
    if count := counts["bad_prices"]:
        notes.append(f"Dropped {counted(count, 'bad price')}: negative, or a huge jump undone.")
    return notes
