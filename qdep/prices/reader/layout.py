"""Find, from the top of a sheet, where its table starts and what the columns mean."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from qdep.prices.reader.dates import CLOCK, possible_formats
from qdep.prices.reader.numbers import (
    is_number,
    is_word,
    stated_missing_codes,
    to_float,
    vote_on_decimal,
)
from qdep.prices.reader.source import SAMPLE_ROWS, Sheet
from qdep.prices.reader.vocabulary import (
    DATE_FIELDS,
    INITIALS,
    PRICE_FIELDS,
    TICKER_FIELDS,
    field_of,
    fold,
    tidy,
)
from qdep.wording import listing

_SEPARATORS = "\t;|,"  # the comma is last, since it also occurs inside numbers
_SAMPLE_CELLS = 20_000
_BAR = ("open", "high", "low", "close")

Rows = dict[int, list[str]]  # cells by line number


class NoTableError(ValueError):
    """The sheet holds nothing that looks like dated prices."""


@dataclass(frozen=True)
class Column:
    position: int
    label: str
    asset: str | None = None  # None if the rows' tickers, or else the file, name it


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    separator: str
    decimal: str | None  # None if the top of the sheet leaves it open
    missing_codes: list[str]
    notes: list[str]
    header: list[str]  # up to the table's last column
    sample: Rows  # the first rows of data
    date: int
    clock: int | None
    ticker: int | None
    columns: list[Column]  # all others
    wide: bool  # whether each of them is an asset, and not a field such as Open


def split_rows(text: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its first line."""
    lines = (line.decode() for line in io.BytesIO(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f"line {line}: a cell does not end; is a quote left open?") from None


def find_layout(sheet: Sheet, stem: str, date_format: str | None, decimal: str | None) -> Layout:
    separator = max(_SEPARATORS, key=lambda mark: _fitness(sheet.text, mark))
    rows = _top_rows(sheet.text, separator)
    date = _date_column(rows, date_format)
    start = _first_data_line(rows, date, date_format)
    above = {line: row for line, row in rows.items() if line < start}
    sample = {
        line: row
        for line, row in rows.items()
        if line >= start and possible_formats(row[date], date_format)
    }
    cells = [list(filter(None, column)) for column in zip(*sample.values(), strict=True)]

    header_line = _header_line(above, date, cells)
    _check_no_data_above(above, header_line, date)
    header_lines, header, assets = _read_header(above, header_line, date, cells)
    if fold(header[date]) == "year" and "month" in map(fold, header):
        raise ValueError("has the year and the month in separate columns; save them as one date")
    clock = _clock_column(header, cells, date)
    ticker = _ticker_column(header, cells, date, clock)
    positions = [
        position
        for position, label in enumerate(header)
        if position not in (date, clock, ticker)
        and not _is_bookkeeping(label, cells[position], before_date=position < date)
    ]
    if not positions:
        raise NoTableError("has dates but no prices")
    decimal = decimal or _decimal_mark([c for p in positions for c in cells[p]], separator)

    labels = {position: header[position] for position in positions}
    if header_line is None:
        labels |= _bar_labels(sample.values(), [p for p in positions if p > date], decimal or ".")
    wide = ticker is None and not any(assets) and not _are_fields(list(labels.values()))
    if wide:
        _check_one_calendar(sample, date, positions)
        alone = len(positions) == 1
        assets = [name or (stem if alone else f"{stem} {p + 1}") for p, name in enumerate(header)]
    codes = stated_missing_codes(" ".join(row) for row in above.values())
    notes = [f"read {listing(codes)} as missing"] if codes else []
    if skipped := [line for line in above if line not in header_lines]:
        lines = "lines" if len(skipped) > 1 else "line"
        notes.append(f"skipped {lines} {listing(skipped)} above the table")
    return Layout(
        sheet=sheet,
        separator=separator,
        decimal=decimal,
        missing_codes=codes,
        notes=notes,
        header=header,
        sample=sample,
        date=date,
        clock=clock,
        ticker=ticker,
        columns=[Column(p, labels[p] or f"column {p + 1}", assets[p] or None) for p in positions],
        wide=wide,
    )


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(possible_formats(cell))


def _fitness(text: bytes, separator: str) -> int:
    """Count the dates and numbers, up to two a line, that a separator sets apart."""
    lines = (line[:500].decode(errors="ignore") for line in islice(io.BytesIO(text), 200))
    rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
    values = (filter(_is_value, map(tidy, row)) for row in rows if len(row) > 1)
    return sum(len(list(islice(row, 2))) for row in values)


def _top_rows(text: bytes, separator: str) -> Rows:
    """Return the first rows that are not blank, padded to one length."""
    rows: Rows = {}
    for line, row in split_rows(text, separator):
        cells = [tidy(cell) for cell in row]
        if set("ohlc") <= set(cells):
            cells = [INITIALS.get(cell, cell) for cell in cells]
        if "".join(cells).strip(_SEPARATORS):
            rows[line] = cells
        if len(rows) >= min(SAMPLE_ROWS, 100 + _SAMPLE_CELLS // max(len(row), 1)):
            break
    if not rows:
        raise NoTableError("is empty")
    width = max(map(len, rows.values()))
    return {line: row + [""] * (width - len(row)) for line, row in rows.items()}


def _date_column(rows: Rows, date_format: str | None) -> int:
    """Prefer dates finer than years, then those headed or spelled as dates, then the leftmost."""
    data = [row for row in rows.values() if any(map(_is_value, row))][:100]
    ranks = {}
    for position, column in enumerate(zip(*rows.values(), strict=True)):
        heading = next((f for f in map(field_of, column[:100]) if f in DATE_FIELDS), None)
        cells = [row[position] for row in data] or column
        # Any number fits a stated epoch, so prefer the column that has its shape.
        stated = date_format in possible_formats(cells[0])
        if not heading and not stated and position > 0 and any(map(is_number, cells[-3:])):
            continue  # a price or a volume can look like 2015 or 20150102
        dates = [cell for cell in cells if possible_formats(cell, date_format)]
        if not heading and not date_format:  # five digits are as likely a price
            dates = [cell for cell in dates if possible_formats(cell) != ["excel"]]
        if dates and (heading or 2 * len(dates) >= len(cells)):
            finer = possible_formats(dates[-1]) != ["%Y"]
            ranks[position] = (
                finer,
                heading == "date",
                bool(heading),
                stated,
                is_word(dates[-1]),
                -position,
            )
    if not ranks:
        line = next((line for line, row in rows.items() if any(map(is_number, row))), max(rows))
        raise NoTableError(
            f"has no rows of a date and a price (line {line} starts {rows[line][0][:40]!r}); "
            "if dates are spelled unusually, pass date_format="
        )
    return max(ranks, key=ranks.__getitem__)


def _first_data_line(rows: Rows, date: int, date_format: str | None) -> int:
    """Return the first line of the first run of dated rows that holds a number."""
    start = None
    for line, row in rows.items():
        if not possible_formats(row[date], date_format):
            start = None
            continue
        start = start or line
        if _has_number(row, date):
            break
    return start or next(n for n, row in rows.items() if possible_formats(row[date], date_format))


def _has_number(row: list[str], date: int) -> bool:
    return any(is_number(cell) for position, cell in enumerate(row) if position != date)


def _header_line(above: Rows, date: int, cells: list[list[str]]) -> int | None:
    """Tell the header from titles, metadata and rows of units."""
    ranks = {}
    for line, row in above.items():
        headed, blank = field_of(row[date]) in DATE_FIELDS, not row[date]
        labels = [label for p, label in enumerate(row) if label and p != date]
        if not headed and not blank:  # only there is 7203 a ticker, and not a price
            labels = [label for label in labels if not _is_value(label)]
        labels = [label for label in labels if is_number(label) or not possible_formats(label)]
        used = sum(map(bool, cells)) - 1
        covers = 2 * len(labels) >= used
        if labels and (headed or covers):
            # Central banks put the series' code first and its descriptions below.
            ranks[line] = (covers, headed, min(len(labels), used), blank, -line if blank else line)
    return max(ranks, key=ranks.__getitem__, default=None)


def _check_no_data_above(above: Rows, header_line: int | None, date: int) -> None:
    """Refuse to skip, as metadata, a first row whose date is damaged."""
    # Under an unheaded date column, a row such as "Decimals,4" describes the series.
    described = header_line is not None and not above[header_line][date]
    for line in [n for n in above if n > header_line] if header_line else list(above)[-1:]:
        stamp = above[line][date]
        is_label = stamp.endswith(":") or (described and re.fullmatch(r"\D+", stamp))
        if _has_number(above[line], date) and not is_label and field_of(stamp) != "ticker":
            raise ValueError(
                f"line {line}: {stamp[:40]!r} is not a date; correct the line or pass date_format="
            )


def _read_header(
    above: Rows, line: int | None, date: int, cells: list[list[str]]
) -> tuple[list[int], list[str], list[str]]:
    """Return the header's lines, each column's label, and its ticker if a row gives those."""
    width = max(position for position, column in enumerate(cells) if column) + 1
    if levels := _field_and_ticker_rows(above, date):
        return list(above)[-3:], *levels
    if line is None:
        return [], [""] * width, [""] * width
    header = above[line]
    width = max(date, *(position for position, label in enumerate(header) if label)) + 1
    return [line], header[:width], [""] * width


def _field_and_ticker_rows(above: Rows, date: int) -> tuple[list[str], list[str]] | None:
    """Read the two levels of header that pandas writes for yfinance, in either order."""
    rows = list(above.values())[-3:]
    closed = bool(rows) and not any(rows[-1][date + 1 :])  # by the row "Date,,,"
    if len(rows) == 3 and not closed and all(_are_fields(row[date + 1 :]) for row in rows[1:]):
        del rows[1]  # Bloomberg describes each field above its code
    rows = rows[:-1] if closed else rows[-2:]
    if len(rows) < 2:
        return None
    upper, lower = (row[date + 1 :] for row in rows)
    while upper and not upper[-1] and not lower[-1]:
        del upper[-1], lower[-1]
    for position in range(1, len(upper)):  # a workbook merges equal neighbours
        upper[position] = upper[position] or upper[position - 1]
    if not upper or not upper[0] or not lower[0]:
        return None
    for fields, tickers, row in ((upper, lower, rows[1]), (lower, upper, rows[0])):
        # Without one of these signs, the other row is a title or holds units.
        told = closed or len(set(fields)) < len(fields) or field_of(row[0]) == "ticker"
        if told and _are_fields(fields):
            # A column that the user added has its name above and nothing below.
            pairs = [
                (fields[p], tickers[p]) if lower[p] else (upper[p], tickers[0])
                for p in range(len(upper))
            ]
            margin = [""] * (date + 1)
            return margin + [field for field, _ in pairs], margin + [name for _, name in pairs]
    return None


def _are_fields(labels: list[str]) -> bool:
    """Tell Open, Close and so on from assets, which may be called OPEN, LOW or NAV."""
    fields = [field_of(label) for label in labels]
    price = next((field for field in PRICE_FIELDS if field in fields), None)
    if price is None or (set(fields) == {price} and len(set(labels)) > 1):
        return False  # as with "Close (A)" beside "Close (B)"
    known = sum(field is not None for field in fields)
    return "close" in price or known >= min(len(fields) // 2 + 1, max(4, len(fields) // 4))


def _clock_column(header: list[str], cells: list[list[str]], date: int) -> int | None:
    if any(re.search(CLOCK, cell) and "00:00:00" not in cell for cell in cells[date]):
        return None
    for position, label in enumerate(header):
        named = field_of(label) == "time"
        if position != date and cells[position] and (named or position == date + 1):
            pattern = rf"{CLOCK}|\d{{1,6}}" if named else CLOCK
            if re.fullmatch(pattern, cells[position][0]):
                return position
    return None


def _ticker_column(
    header: list[str], cells: list[list[str]], date: int, clock: int | None
) -> int | None:
    others = [p for p in range(len(header)) if p not in (date, clock) and cells[p]]
    for field in TICKER_FIELDS:
        for position in (p for p in others if field_of(header[p]) == field):
            # A wide file may have an asset called STOCK or TIC, but not with codes for cells.
            numbers = [cell for cell in cells[position] if is_number(cell)]
            coded = field != "name" and all(map(str.isdigit, numbers))
            if coded or not numbers:
                return position
    # Under an unknown label, words are tickers if dates repeat or if they open a bare row.
    words = [p for p in others if all(is_word(c) and not _is_value(c) for c in cells[p][:20])]
    repeats = clock is None and len(set(cells[date])) <= len(cells[date]) * 2 / 3
    return words[0] if words and (repeats or (not any(header) and words[0] < date)) else None


def _is_bookkeeping(label: str, cells: list[str], *, before_date: bool) -> bool:
    """Tell padding, pandas' row numbers and further dates from what may be prices."""
    if not cells:
        return not label
    if before_date and re.fullmatch(r"|index|Unnamed: [\d.]+", label):
        return all(map(str.isdigit, cells))
    if field_of(label) in DATE_FIELDS:  # but DAY is also a ticker
        return not any(is_number(cell) and not cell.isdigit() for cell in cells)
    return all(map(_is_spelled_date, cells))


def _is_spelled_date(cell: str) -> bool:
    return is_word(cell) and bool(possible_formats(cell))


def _decimal_mark(cells: list[str], separator: str) -> str | None:
    if decimal := vote_on_decimal(cells):
        return decimal
    # Only cells such as 1.234 are left. A point does not group thousands where commas
    # separate the cells, or in a file that leaves its larger numbers ungrouped.
    ungrouped = separator != ";" and any(cell.isdigit() and len(cell) > 3 for cell in cells)
    commas = any("," in cell and is_number(cell) for cell in cells)
    return "." if (separator == "," or ungrouped) and not commas else None


def _bar_labels(rows: Iterable[list[str]], positions: list[int], decimal: str) -> dict[int, str]:
    """Label unheaded columns as open, high, low and close if their values behave so."""
    bars = [[to_float(row[p], decimal) for p in positions[:4]] for row in rows]
    consistent = sum(len(bar) == 4 and bar[1] == max(bar) and bar[2] == min(bar) for bar in bars)
    return dict(zip(positions, _BAR, strict=False)) if consistent > 0.9 * len(bars) else {}


def _check_one_calendar(sample: Rows, date: int, positions: list[int]) -> None:
    """Refuse tables side by side, whose prices would be given the first table's dates."""
    for position in set(range(positions[0], positions[-1])) - set(positions):
        for line, row in sample.items():
            if row[position] != row[date] and possible_formats(row[position]):
                raise ValueError(
                    f"line {line}: column {position + 1} has dates of its own; "
                    "save tables that stand side by side as separate files"
                )
