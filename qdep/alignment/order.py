"""The one rule for which row comes first.

Labels that read as times are sorted. Row numbers, and names that are no times, keep the order of
their rows. Any other labels might be times, so they must ascend already wherever order matters.
"""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from qdep.wording import label_text

_DATED = (pd.DatetimeIndex, pd.PeriodIndex)
_YEAR, _MONTH = r"(1[6-9]|2[01])\d\d", r"(0[1-9]|1[0-2])"
_MONTH_NAME = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# The spellings that can be read in one way only. "01/02/2020" is not among them.
_SPELLINGS = {
    rf"{_YEAR}{_MONTH}": ["%Y%m"],
    rf"{_YEAR}{_MONTH}[0-3]\d": ["%Y%m%d"],
    rf"{_YEAR}{_MONTH}[0-3]\d[0-2]\d[0-5]\d": ["%Y%m%d%H%M"],
    rf"{_YEAR}{_MONTH}[0-3]\d[0-2]\d[0-5]\d[0-5]\d": ["%Y%m%d%H%M%S"],
    rf"{_YEAR}{_MONTH}[0-3]\d[ T]\d.*": ["ISO8601"],
    rf"{_YEAR}([-/]\d\d?\b|\.\d\d?\.\d).*": ["ISO8601"],
    rf"\d\d? {_MONTH_NAME} {_YEAR}": ["%d %b %Y", "%d %B %Y"],
    rf"\d\d?-{_MONTH_NAME}-{_YEAR}": ["%d-%b-%Y"],
    rf"{_MONTH_NAME} \d\d?, {_YEAR}": ["%b %d, %Y", "%B %d, %Y"],
    rf"{_MONTH_NAME} {_YEAR}": ["%b %Y", "%B %Y"],
}
_HAS_YEAR = re.compile(_YEAR)
_WITH_OFFSET = rf"({_YEAR}-\d\d-\d\d[ T][\d:.]+)[-+]\d\d:\d\d"
_QUARTER = re.compile(rf"{_YEAR}-?Q[1-4]")
_MAYBE_A_TIME = re.compile(
    rf"(?<!\d){_YEAR}|\d[-/.:]\d+[-/.:]\d|\d[/:]\d\d|{_MONTH_NAME}\W*\d|\d\W*{_MONTH_NAME}"
    r"|\bQ[1-4]\W+\d\d|\b[1-4]Q\d\d"
    rf"|^[0-3]\d[0-3]\d{_YEAR}$",
    re.IGNORECASE,
)
# Numbers from here on may be years or spreadsheet dates; smaller ones count rows.
_FIRST_YEAR = 1000
# Seconds since 1970 passed this in 1973, and no table may have as many rows.
_FIRST_EPOCH = 1e8
_EPOCH_UNITS = {"s": 1e11, "ms": 1e14, "us": 1e17, "ns": 9e18}


def is_dated(index: pd.Index | None) -> bool:
    return isinstance(index, _DATED)


def timestamps(index: pd.Index | None, purpose: str) -> pd.DatetimeIndex:
    if index is None or not is_dated(index):
        raise ValueError(f"{purpose} needs pandas data with an index of dates")
    return index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index


def read_labels(name: str, index: pd.Index) -> pd.Index:
    """The index with anything that spells dates read as dates, which must be known and unique."""
    if not (is_dated(index) or is_dated(index := _spelled_out(index))):
        return index
    if index.hasnans:
        raise ValueError(f"the index of {name} has a missing date (NaT)")
    require_unique(name, index)
    return index


def times_of(index: pd.Index | None) -> pd.DatetimeIndex | None:
    """When each row is, for labels from `read_labels`; None if they do not say."""
    if index is None or isinstance(index, pd.RangeIndex) or not len(index):
        return None
    if is_dated(index):
        return timestamps(index, "ordering")
    if isinstance(index, pd.MultiIndex):
        levels = (times_of(_spelled_out(level)) for level in _varying_levels(index))
        return next((times for times in levels if times is not None and times.is_unique), None)
    if isinstance(index, pd.TimedeltaIndex) and not index.hasnans:
        return pd.Timestamp(0) + index
    if _counts_from_1970(index):
        for unit, limit in _EPOCH_UNITS.items():
            if index.max() < limit:
                return pd.to_datetime(index, unit=unit)
    return None


def reads_as_times(labels: pd.Index) -> bool:
    return times_of(_spelled_out(labels)) is not None


def time_order(name: str, index: pd.Index) -> np.ndarray | None:
    """The rows from first to last, or None if they stay as they are. Doubt is an error."""
    times = index if is_dated(index) else times_of(index)
    if times is None:
        require_clear_order(name, index)
    elif not times.is_monotonic_increasing:
        require_unique(name, index)
        return times.argsort()
    return None


def require_clear_order(name: str, index: pd.Index) -> None:
    """Refuse labels that might be times, unless they are known to ascend."""
    if len(index) < 2:
        return
    if isinstance(index, pd.MultiIndex):
        return _require_one_row_a_time(name, index)
    if index.inferred_type == "string" and index.notna().any():
        return _require_text_in_order(name, index)
    if index.is_monotonic_increasing:
        return
    # Sorting a table by one of its columns leaves its row numbers in any order.
    if index.inferred_type == "integer" and 0 <= index.min() < _FIRST_YEAR:
        return
    raise ValueError(
        f"the labels of {name} ({label_text(index[0])}, {label_text(index[1])}, ...) do not "
        "ascend, so it is unclear which row is first; convert the index with pandas.to_datetime, "
        "or use sort_index() if the labels are times, or reset_index(drop=True) if the rows "
        "already run from oldest to newest"
    )


def require_unique(name: str, index: pd.Index) -> None:
    if not index.is_unique:
        kind = "date" if is_dated(index) else "label"
        raise ValueError(
            f"the index of {name} has the duplicate {kind} "
            f"{label_text(index[index.duplicated()][0])}; keep one row for each {kind}"
        )


def _spelled_out(index: pd.Index) -> pd.Index:
    """Dates held as text, digits, categories or objects, as dates; other labels as they are."""
    if is_dated(index) or isinstance(index, pd.MultiIndex) or not len(index):
        return index
    if isinstance(index, pd.CategoricalIndex):
        return _spelled_out(pd.Index(np.asarray(index), name=index.name))
    first = index[0]
    if (numeric := index.dtype.kind in "iuf") and not index.hasnans and first < _FIRST_YEAR:
        return index
    with suppress(TypeError, ValueError):  # require_clear_order reports those left unread
        if numeric:
            return _from_text(index, str(first).removesuffix(".0"))
        if isinstance(first, str):
            return _from_text(index, first.strip())
        if isinstance(first, pd.Period):
            return pd.PeriodIndex(index)
        if index.inferred_type in ("timedelta", "timedelta64"):
            return pd.TimedeltaIndex(index)
        if index.dtype.kind == "M" or index.inferred_type in ("date", "datetime", "datetime64"):
            return pd.DatetimeIndex(pd.to_datetime(index), name=index.name)
    return index


def _from_text(index: pd.Index, first: str) -> pd.Index:
    """Text or whole numbers as dates, if all are spelled as the first one is."""
    if not _HAS_YEAR.search(first):
        return index
    if _QUARTER.fullmatch(first):
        return pd.PeriodIndex(index, freq="Q")
    if re.fullmatch(_WITH_OFFSET, first) and index.str[-6:].nunique() > 1:
        return _from_changing_offsets(index)
    whole = index.dtype.kind == "f" and np.all(index.to_numpy() % 1 == 0)
    for pattern, spellings in _SPELLINGS.items():
        if not re.fullmatch(pattern, first, re.IGNORECASE):
            continue
        text = (index.astype(np.int64) if whole else index).astype(str).str.strip()
        for spelling in spellings:
            with suppress(ValueError):
                return pd.DatetimeIndex(pd.to_datetime(text, format=spelling), name=index.name)
    return index


def _from_changing_offsets(text: pd.Index) -> pd.Index:
    """Stamps whose offset changes with summer time: days stay days, and other times become UTC."""
    if not text.str.fullmatch(_WITH_OFFSET).all():
        return text
    clock = pd.to_datetime(text.str[:-6], format="ISO8601")
    if clock.is_normalized:
        return clock.tz_localize(pd.Timestamp(text.min()).tz)
    return pd.to_datetime(text, format="ISO8601", utc=True)


def _counts_from_1970(index: pd.Index) -> bool:
    if index.dtype.kind not in "iuf" or index.hasnans:
        return False
    # The first label alone settles it for row numbers, and is far quicker to get.
    return bool(index.values[0] >= _FIRST_EPOCH and index.min() >= _FIRST_EPOCH)


def _varying_levels(index: pd.MultiIndex) -> list[pd.Index]:
    levels = map(index.get_level_values, range(index.nlevels))
    return [level for level in levels if level.nunique() > 1]


def _require_text_in_order(name: str, index: pd.Index) -> None:
    first = str(index.dropna()[0])
    if first.isdecimal() and index.str.fullmatch("[0-9]+").all():
        numbers = pd.to_numeric(index)
        # Five to eight digits are often the codes of securities, but those seldom count down.
        if numbers.is_monotonic_decreasing or not index.str.fullmatch(r"\d{5,8}").any():
            return require_clear_order(name, numbers)
    if not _MAYBE_A_TIME.search(first):
        return
    # Text such as "2020-W05" sorts as its times do.
    sorts_as_time = re.match(rf"\D*{_YEAR}\D?[A-Z]?\d*$|\d\d:\d\d", first)
    if not (sorts_as_time and index.is_monotonic_increasing and _has_one_shape(index)):
        raise ValueError(
            f"the index of {name} looks like dates ({first!r}), but not of one kind that can be "
            "read in only one way; convert it with pandas.to_datetime, giving the format"
        )


def _has_one_shape(text: pd.Index) -> bool:
    return bool(text.str.replace(r"\d", "0", regex=True).nunique() == 1)


def _require_one_row_a_time(name: str, index: pd.MultiIndex) -> None:
    levels = _varying_levels(index)
    if len(levels) == 1:
        return require_clear_order(name, levels[0])
    kinds = [_spelled_out(level).inferred_type for level in levels]
    spells_one_time = set(kinds) <= {"integer"} or kinds == ["datetime64", "time"]
    if not (spells_one_time and index.is_monotonic_increasing):
        raise ValueError(
            f"the index of {name} has several levels, as in {index[0]!r}, so its rows are not one "
            "sequence in time; convert it to one of dates, with unstack() to give each asset a "
            "column"
        )
