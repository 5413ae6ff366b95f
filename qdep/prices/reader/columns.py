"""What the columns of a table mean: dates, tickers, fields such as Close, or whole assets."""

import re
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from qdep.prices.reader.dates import CLOCK, possible_formats, readings
from qdep.prices.reader.numbers import is_number, is_word, to_float
from qdep.prices.reader.vocabulary import DATE_FIELDS, PRICE_FIELDS, TICKER_FIELDS, field_of, fold

_BAR = ("open", "high", "low", "close")
Cells = list[list[str]]  # the top of each column, without its blanks


class Column(NamedTuple):
    position: int
    label: str
    date: int  # the position of its dates
    field: str | None
    asset: str  # unless the rows have tickers
    whole: bool = False  # whether it is an asset by itself, and not one of an asset's fields


def are_fields(labels: list[str]) -> bool:
    """Tell Open, Close and so on from assets, which may be called OPEN, LOW or NAV."""
    fields = [field_of(label) for label in labels]
    price = next((field for field in PRICE_FIELDS if field in fields), None)
    if price is None or (set(fields) == {price} and len(set(labels)) > 1):
        return False  # as with "Close (A)" beside "Close (B)"
    if price == "price" and "value" in map(fold, labels) and None in fields:
        return False  # factors: Value, Vol, Momentum
    known = sum(field is not None for field in fields)
    return "close" in price or known >= min(len(fields) // 2 + 1, max(4, len(fields) // 4))


def clock_column(header: list[str], cells: Cells, date: int) -> int | None:
    if any(re.search(CLOCK, cell) and "00:00:00" not in cell for cell in cells[date]):
        return None
    for position in (*range(date + 1, len(header)), *range(date)):
        named = field_of(header[position]) == "time"
        pattern = rf"{CLOCK}|\d{{1,6}}" if named else CLOCK
        first = cells[position][0] if cells[position] else ""
        if (named or position == date + 1) and re.fullmatch(pattern, first):
            return position
    return None


def ticker_column(header: list[str], cells: Cells, date: int, clock: int | None) -> int | None:
    others = [p for p in range(len(header)) if p not in (date, clock) and cells[p]]
    for field in TICKER_FIELDS:
        for position in (p for p in others if field_of(header[p]) == field):
            # A wide file may have an asset called STOCK or TIC, but not with codes for cells.
            numbers = [cell for cell in cells[position] if is_number(cell)]
            if not numbers or (field != "name" and all(map(str.isdigit, numbers))):
                return position
    # Under an unknown label, words are tickers if dates repeat or if they open a bare row.
    words = [p for p in others if all(is_word(c) and not _is_date(c) for c in cells[p][:20])]
    repeats = clock is None and len(set(cells[date])) <= len(cells[date]) * 2 / 3
    return words[0] if words and (repeats or (not any(header) and words[0] < date)) else None


def is_bookkeeping(label: str, cells: list[str], *, before_date: bool) -> bool:
    """Tell padding, pandas' row numbers and further dates from what may be prices."""
    if not cells:
        return not label
    if before_date and re.fullmatch(r"|index|Unnamed: [\d.]+", label):
        return all(map(str.isdigit, cells))
    if field_of(label) in DATE_FIELDS:  # but DAY is also a ticker
        return not any(is_number(cell) and not cell.isdigit() for cell in cells)
    return all(map(_is_date, cells))


def _is_date(cell: str) -> bool:
    return is_word(cell) and bool(possible_formats(cell))


def dates_of(positions: list[int], header: list[str], cells: Cells, date: int) -> list[int]:
    """Return the column that dates each position. Tables side by side have one each."""
    has_fields = are_fields([header[position] for position in positions])
    others = set(range(max(date, positions[0]) + 1, len(header))) - set(positions)
    starts, words = [date], [re.split(r"[ ._]", label)[0] for label in header]
    for p in sorted(p for p in others if cells[p]):
        repeated = header[p] and header[p] == header[date] and possible_formats(cells[p][0])
        if has_fields:
            starts += [p] if repeated and are_fields(header[p + 1 :]) else []
        elif repeated or (_is_date(cells[p][0]) and (words[p] == words[date] or not cells[p - 1])):
            starts.append(p)
        elif _is_date(cells[p][0]) and cells[p] != cells[date] and p < positions[-1]:
            raise ValueError(
                f"column {p + 1} has other dates; head it {header[date]!r} or delete it"
            )
    if positions[0] < date and positions[-1] < starts[-1]:  # each table ends in its dates
        return [min(start for start in starts if start > p) for p in positions]
    return [max((start for start in starts if start < p), default=date) for p in positions]


def split_labels(columns: list[Column]) -> list[Column]:
    """Return the fields in labels such as AAPL.Close or Close_AAPL, if an asset has several."""
    found: dict[bool, dict[int, Column]] = {True: {}, False: {}}
    for column in columns:
        for mark in re.finditer(r"[ ._:|-]+", column.label):
            left, right = column.label[: mark.start()], column.label[mark.end() :]
            for field_last, label, asset in ((True, right, left), (False, left, right)):
                field = field_of(label)
                if asset and field in (*_BAR, "volume", *PRICE_FIELDS) and fold(label) != "value":
                    split = column._replace(label=label, field=field, asset=asset)
                    found[field_last].setdefault(column.position, split)
    fields = max(found.values(), key=len).values()
    priced = {column.asset for column in fields if column.field in PRICE_FIELDS}
    splits = [column for column in fields if column.asset in priced]
    return splits if len({(c.asset, c.field) for c in splits}) > len(priced) else []


def find_bars(
    columns: list[Column], rows: list[list[str]], decimal: str, date_format: str | None
) -> dict[int, str]:
    """Return the fields of four neighbouring columns that behave as open, high, low and close."""
    date = columns[0].date
    positions = [c.position for c in columns[:8] if c.date == date]
    values = np.array([[to_float(row[p], decimal) for p in positions] for row in rows[:40]])
    for start in range(len(positions) - 3):
        bars = values[np.isfinite(values[:, start : start + 4]).all(axis=1), start : start + 4]
        highs, lows = bars.max(axis=1), bars.min(axis=1)
        for first, high, low, last in permutations(range(4)):
            if np.sum((bars[:, high] == highs) & (bars[:, low] == lows)) <= 0.9 * len(bars):
                continue
            usual = (first, high, low, last) == (0, 1, 2, 3) and positions[start] > date
            if usual and columns[start].label == f"column {positions[start] + 1}" and start <= 1:
                return dict(zip(positions[start:], _BAR, strict=False))
            if _carry_on(bars[:, first], bars[:, last], highs, lows):
                days = pd.Series([row[date] for row in rows])
                stamps = next(iter(readings(days, days[0], date_format)[0].values()))
                if stamps.diff().median() < pd.Timedelta(0):
                    first, last = last, first
                places = (positions[start + place] for place in (first, high, low, last))
                return dict(zip(places, _BAR, strict=True))
    return {}


def _carry_on(first: np.ndarray, last: np.ndarray, highs: np.ndarray, lows: np.ndarray) -> bool:
    """A bar opens where the one before closed; an asset stays nearest to its own last price."""
    if len(first) < 2 or np.median(2 * lows - highs) <= 0:
        return False
    move = np.median(np.abs(np.diff(first)))
    gap = np.median(np.abs(first[1:] - last[:-1]))
    gap_reversed = np.median(np.abs(last[1:] - first[:-1]))
    return gap < min(0.8 * move, gap_reversed) and np.median(highs - lows) < 6 * move
