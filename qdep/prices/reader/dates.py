"""Dates as people write them. One spelling of the day must fit every row of a table."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

import numpy as np
import pandas as pd

from qdep.prices.reader.vocabulary import english_months, tidy
from qdep.wording import option

_EPOCHS = {"epoch_s": 1, "epoch_ms": 10**3, "epoch_us": 10**6, "epoch_ns": 10**9}  # per second
_COUNTS = ("excel", *_EPOCHS)
_YEAR, _MONTH = r"(?:1[7-9]|2[01])\d\d", r"(?:0[1-9]|1[0-2])"
_DIGIT_FORMATS = {
    _YEAR: "%Y",
    _YEAR + _MONTH: "%Y%m",
    _YEAR + _MONTH + r"[0-3]\d": "%Y%m%d",
    r"(?:19|20)\d\d" + _MONTH + r"[0-3]\d{5}": "%Y%m%d%H%M",
    r"(?:19|20)\d\d" + _MONTH + r"[0-3]\d{7}": "%Y%m%d%H%M%S",
    r"[3-6]\d{4}(?:[.,]\d+)?": "excel",  # from 1982, clear of SAS and Stata's count from 1960
    r"-?\d{9,10}(?:\.\d+)?": "epoch_s",
    r"-?\d{12,13}(?:\.0)?": "epoch_ms",
    r"\d{15,16}": "epoch_us",
    r"\d{18,19}": "epoch_ns",
}
_DIGITS = re.compile("|".join(f"({pattern})" for pattern in _DIGIT_FORMATS))
# The orders in which the parts of a day may come, in strptime's letters.
_ORDERS = "Ymd dmY mdY dmy mdy ymd Ybd dbY bdY dby bdy Ym mY Yb bY by"
_SHAPES = str.maketrans("dmy", "nnn")  # each is a number of one or two digits
_NAME = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_PART = re.compile(rf"(?P<Y>{_YEAR})(?!\d)|(?P<n>\d\d?)(?!\d)|(?P<b>{_NAME})|(?P<other>\d+)")
_BETWEEN_PARTS = re.compile(r"(?:[-/., M年月日년월일]| de )*")
CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
_OFFSET = r" ?(?:(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?|Z|UTC|GMT)$"
_STAMP = re.compile(
    rf"(?P<day>.+?)(?:(?P<gap>T|,? )(?:{CLOCK}|\d{{6}}|\d\d-[AP]M)(?P<offset>{_OFFSET})?)?"
)
_CLOCKS = "%H:%M:%S|%H:%M|%H:%M:%S.%f|%I:%M %p|%I:%M:%S %p|%I:%M%p|%I-%p|%H%M%S"
# pandas makes a Python string of each cell that it parses, so it gets a block at a time.
_BLOCK = 100_000
_EXAMPLE = datetime(2001, 2, 3, tzinfo=UTC)


def check_format(date_format: str | None) -> None:
    if date_format is None or date_format in _COUNTS:
        return
    # Without a year, strptime would put every row in 1900.
    with suppress(ValueError, TypeError, re.error):
        if datetime.strptime(_EXAMPLE.strftime(date_format), date_format).year == _EXAMPLE.year:
            return
    kinds = f'a strptime format with a year, such as "%d/%m/%Y", or one of {", ".join(_COUNTS)}'
    raise ValueError(f"{option('date_format')} must be {kinds}, got {date_format!r}")


@lru_cache(maxsize=4096)
def possible_formats(cell: str, date_format: str | None = None) -> list[str]:
    """Return the formats that the day in a cell may have, judged by its shape."""
    if date_format in _COUNTS:
        return [date_format] if re.fullmatch(r"-?\d+([.,]\d+)?", cell) else []
    if date_format is not None:
        with suppress(ValueError):
            datetime.strptime(cell, date_format)
            return [date_format]
        return [date_format] if possible_formats(cell) else []

    stamp = _STAMP.fullmatch(english_months(cell)) if len(cell) < 64 else None
    if stamp is None:
        return []
    if digits := _DIGITS.fullmatch(day := stamp["day"]):
        return [list(_DIGIT_FORMATS.values())[digits.groups().index(day)]]
    before, *after = re.split(rf"\d+|{_NAME}", day)
    if before or not all(map(_BETWEEN_PARTS.fullmatch, after)) or day.count(",") > 1:
        return []
    shape = "".join(str(part.lastgroup) for part in _PART.finditer(day))
    orders = [order for order in _ORDERS.split() if order.translate(_SHAPES) == shape]
    return ["".join(map("%{}{}".format, order, after)) for order in orders]


def readings(
    cells: pd.Series, first: str, date_format: str | None, excel_origin: str = "1899-12-30"
) -> tuple[dict[str, pd.Series], pd.Series | None]:
    """Parse a column in each format that fits best, with NaT where a cell does not fit.

    Returns the local times by format, and the UTC offsets if the `first` cell has one.
    """
    formats = possible_formats(first, date_format)
    if cells.dtype.kind == "M":
        stamps = pd.DatetimeIndex(cells).to_series(cells.index)  # also from Arrow's types
        local = stamps.dt.tz_localize(None)
        return {formats[0]: local}, local - stamps.dt.tz_convert(None) if stamps.dt.tz else None
    if formats[0] in _COUNTS:
        stamps = _from_count(cells, formats[0], excel_origin, guessed=date_format is None)
        return {formats[0]: stamps}, None

    cells = cells.astype(str)
    if "%b" in formats[0] and date_format is None:
        cells = _map_distinct(cells, lambda cell: english_months(tidy(cell)))
    if formats[0] == "%Y.%m" and cells.str.contains(r"\.0\d$").any():
        cells = cells.str.replace(r"\.1$", ".10", regex=True)  # beside 1990.01, 1990.1 is October
    stamp = _STAMP.fullmatch(english_months(first))
    offsets = None
    if stamp and stamp["offset"]:
        offsets = _map_distinct(cells.str[-8:], _offset_of).astype("timedelta64[s]")
        cells = cells.str.replace(_OFFSET, "", regex=True).where(offsets.notna(), "")
    gap = stamp["gap"] if stamp else None

    sample = cells.iloc[:: len(cells) // 500 + 1]
    misfits = {day: _parse(sample, day, gap).isna().sum() for day in formats}
    best = [day for day in formats if misfits[day] == min(misfits.values())]
    return {day: _parse(cells, day, gap) for day in best}, offsets


def _map_distinct(cells: pd.Series, function: Callable[[str], object]) -> pd.Series:
    positions, distinct = pd.factorize(cells.fillna(""))
    return pd.Series([function(cell) for cell in distinct]).take(positions).set_axis(cells.index)


def _offset_of(ending: str) -> timedelta | None:
    offset = re.search(r"([+-]([01]\d|2[0-3]):?([0-5]\d)?|Z|UTC|GMT) *$", ending)
    return pd.Timestamp(f"2000-01-01 00:00 {offset[1]}").utcoffset() if offset else None


def _from_count(cells: pd.Series, kind: str, excel_origin: str, *, guessed: bool) -> pd.Series:
    if kind == "excel":
        days = pd.to_numeric(cells.astype(str).str.replace(",", "."), errors="coerce")
        days = days[days.between(1000 if guessed else -100_000, 100_000)]
        stamps = pd.to_datetime(days, unit="D", origin=excel_origin)
        return stamps.dt.round("s").reindex(cells.index)
    counts = pd.to_numeric(cells, errors="coerce")
    if counts.max() / 100 > counts.min() >= 1e9:
        # A vendor has changed the unit. Since 2001, the number of digits tells each row's.
        scales = 1000 ** (np.log10(counts.dropna()) // 3 - 3).clip(upper=3).astype("int64")
        if (counts / scales).max() < 4e9:
            kind = next(name for name, scale in _EPOCHS.items() if scale == scales.max())
            counts = counts * (scales.max() // scales)
    # A count with far fewer digits is cut short, unless the dates pass through 1970.
    high = 9e9 * _EPOCHS[kind]
    fits = counts.between(high / 100 if guessed and counts.min() >= 0 else -high, high)
    return pd.to_datetime(counts[fits], unit=kind.removeprefix("epoch_")).reindex(cells.index)


def _parse(cells: pd.Series, day: str, gap: str | None) -> pd.Series:
    """Parse one spelling of the day. Writers drop zero seconds or midnight, so the clock varies."""
    day = day.removesuffix("%z").rstrip()
    clocks = [] if "%H" in day or "%I" in day else _CLOCKS.split("|")
    timed = [f"{day}{gap or ' '}{clock}" for clock in clocks]
    formats = [*timed, day] if gap else [day, *timed]

    stamps = _strptime(cells, formats[0])
    left = cells[stamps.isna()].dropna().map(tidy)
    for spelling in formats:
        if left.empty:
            break
        found = _strptime(left, spelling).dropna()
        stamps.loc[found.index] = found
        left = left.drop(found.index)

    if "%y" in day:
        future = stamps.dt.year > date.today().year + 1
        stamps = stamps.mask(future, stamps - pd.DateOffset(years=100))
    return stamps


def _strptime(cells: pd.Series, spelling: str) -> pd.Series:
    stamps = pd.concat(
        pd.to_datetime(cells.iloc[start : start + _BLOCK], format=spelling, errors="coerce")
        for start in range(0, len(cells), _BLOCK)
    ).astype("datetime64[us]")
    # strptime would take 2020113 for a whole date, and October, as the number 2020.1, for January.
    if spelling in (*_DIGIT_FORMATS.values(), "%Y.%m"):
        return stamps.where(cells.str.len() == len(_EXAMPLE.strftime(spelling)))
    return stamps


def settle_format(options: Mapping[str, pd.Series], cells: pd.Series) -> str:
    """Return the one format that fits every cell."""
    fitting = {day: stamps for day, stamps in options.items() if stamps.notna().all()}
    if not fitting:
        day = min(options, key=lambda day: options[day].isna().sum())
        line = options[day].isna().idxmax()
        raise not_a_date(str(cells[line]), line, day)
    # 15/01/20 also reads year first, but then the year changes with every row.
    if len(fitting) > 1:
        years = {day: stamps.dt.year.nunique() for day, stamps in fitting.items()}
        fitting = {d: fitting[d] for d in years if years[d] == min(years.values()) or d[:2] != "%y"}

    (day, stamps), *others = fitting.items()
    for rival, other in others:
        if not stamps.equals(other):
            line = (stamps != other).idxmax()
            fault = f"{cells[line]!r} may be {stamps[line]:%Y-%m-%d} or {other[line]:%Y-%m-%d}"
            remedy = f"pass {option('date_format', day)} or {option('date_format', rival)}"
            raise ValueError(f"line {line}: {fault}, and no other date tells; {remedy}")
    if "%y" in day and (leaps := stamps.dt.year.diff().abs() > 50).any():
        raise ValueError(f"line {leaps.idxmax()}: two-digit years span a century; save four digits")
    return day


def not_a_date(cell: str, line: int, day: str | None = None) -> ValueError:
    fault = f"{cell[:40]!r} is not a date" + (f" of the form {day}" if day else "")
    return ValueError(f"line {line}: {fault}; correct the line or pass {option('date_format')}")


def parse_clocks(cells: pd.Series) -> pd.Series:
    """Return a column of times of day, such as 9:30, 09:30:00 or 093000, as time spans."""
    positions, distinct = pd.factorize(cells.fillna(""))
    clocks = pd.Series([tidy(str(cell)) for cell in distinct], dtype=object)
    digits = clocks.str.isdigit()
    width = 6 if clocks[digits].str.len().max() > 4 else 4
    clocks[digits] = clocks[digits].str.zfill(width).str.replace(r"(..)(?=.)", r"\1:", regex=True)
    spans = _parse("2000-01-01 " + clocks, "%Y-%m-%d", " ") - pd.Timestamp("2000-01-01")
    spans = spans.mask(clocks == "").take(positions).set_axis(cells.index)
    if spans.isna().any():
        line = spans.isna().idxmax()
        raise ValueError(f"line {line}: {cells[line]!r} is not a time of day; correct the line")
    return spans
