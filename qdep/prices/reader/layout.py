"""Find, from the top of a sheet, where its table starts and how it is laid out."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import groupby, islice

from qdep.prices.reader import columns as meaning
from qdep.prices.reader.columns import Cells, Column, are_fields
from qdep.prices.reader.dates import not_a_date, possible_formats
from qdep.prices.reader.numbers import is_number, is_word, stated_missing_codes, vote_on_decimal
from qdep.prices.reader.source import SAMPLE_ROWS, Options, Sheet
from qdep.prices.reader.vocabulary import DATE_FIELDS, INITIALS, field_of, fold, tidy
from qdep.wording import listing, option

_SEPARATORS = "\t;|,"  # the comma is last, since it also occurs inside numbers
_SAMPLE_CELLS = 20_000

Rows = dict[int, list[str]]  # cells by line number


class NoTableError(ValueError):
    """The sheet holds nothing that looks like dated prices."""


class Layout:
    """The table in a sheet, as far as its first rows, the `sample`, show it."""

    def __init__(self, sheet: Sheet, stem: str, options: Options) -> None:
        self.sheet, self.stem, self.date_format = sheet, stem, options.date_format
        self.separator = max(_SEPARATORS, key=lambda mark: _fitness(sheet.text, mark))
        rows = _top_rows(sheet.text, self.separator)
        self.date = date = _date_column(rows, self.date_format)
        dated = {n: row for n, row in rows.items() if possible_formats(row[date], self.date_format)}
        self.start = _first_data_line(rows, dated, date)
        above = {line: row for line, row in rows.items() if line < self.start}
        self.sample = [row for line, row in dated.items() if line >= self.start]
        self.cells = cells = [list(filter(None, top)) for top in zip(*self.sample, strict=True)]

        header_lines, header, assets = _read_header(above, date, cells)
        self.header = header  # up to the table's last column
        if fold(header[date]) == "year" and "month" in map(fold, header):
            raise ValueError("has the year and the month in two columns; save them as one date")
        clock = meaning.clock_column(header, cells, date)
        self.ticker = meaning.ticker_column(header, cells, date, clock)
        others = [p for p in range(len(header)) if p not in (date, clock, self.ticker)]
        positions = [p for p in others if meaning.may_be_prices(header[p], cells[p], p < date)]
        if not positions:
            raise NoTableError("has dates but no prices")
        numbers = [cell for position in positions for cell in cells[position]]
        self.decimal = options.decimal or sheet.decimal or _decimal_mark(numbers, self.separator)
        dates = [date] * len(positions)
        if self.ticker is None:
            dates = meaning.dates_of(positions, header, cells, date)
        self.clocks = {d: meaning.clock_column(header, cells, d) for d in sorted({date, *dates})}
        titles = {line: row for line, row in above.items() if line not in header_lines}
        columns = [
            Column(p, header[p] or f"column {p + 1}", d, field_of(header[p]), assets[p] or stem)
            for p, d in zip(positions, dates, strict=True)
        ]
        self.columns = columns if any(assets) else self._name_columns(columns, titles)
        self.wide = all(column.whole for column in self.columns)

        self.missing_codes = codes = stated_missing_codes(" ".join(row) for row in above.values())
        self.notes = [f"read {listing(codes)} as missing"] if codes else []
        if titles:
            lines = "lines" if len(titles) > 1 else "line"
            self.notes.append(f"skipped {lines} {listing(titles)} above the table")

    def _name_columns(self, columns: list[Column], titles: Rows) -> list[Column]:
        """Decide whether the columns are fields or whole assets, and of which asset each is."""
        if not are_fields([column.label for column in columns]):
            assets = []
            for column in columns:
                unnamed = f"{self.stem} {column.position + 1}" if len(columns) > 1 else self.stem
                name = self.header[column.position] or unnamed
                assets.append(column._replace(asset=name, whole=True))
            if self.ticker is None and (fields := meaning.split_labels(columns)):
                return fields + assets
            bars = meaning.find_bars(columns, self.sample, self.decimal or ".", self.date_format)
            if not bars and self.ticker is None:
                return assets
            columns = [bars.get(column, column) for column in columns]
        if len(self.clocks) == 1:
            return columns
        # Bars side by side are named by the title above each.
        title, names = titles[max(titles)] if titles else [], {}
        for number, date in enumerate(self.clocks, 1):
            names[date] = next(filter(None, title[date : date + 2]), f"{self.stem} {number}")
        return [column._replace(asset=names[column.date]) for column in columns]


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
        labels = (cell for cell in column[:100] if not cell[-1:].isdigit())
        heading = next((f for f in map(field_of, labels) if f in DATE_FIELDS), None)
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
            headed = (heading == "date", bool(heading))
            ranks[position] = (finer, headed, stated, is_word(dates[-1]), -position)
    if not ranks:
        line = next((line for line, row in rows.items() if any(map(is_number, row))), max(rows))
        fault = f"has no rows of a date and a price (line {line} starts {rows[line][0][:40]!r})"
        raise NoTableError(f"{fault}; if dates are spelled unusually, pass {option('date_format')}")
    return max(ranks, key=ranks.__getitem__)


def _first_data_line(rows: Rows, dated: Rows, date: int) -> int:
    """Return the first line of the first run of dated rows that holds a number."""
    runs = [list(run) for is_dated, run in groupby(rows, dated.__contains__) if is_dated]
    return next((run for run in runs if any(_has_number(rows[n], date) for n in run)), runs[0])[0]


def _has_number(row: list[str], date: int) -> bool:
    return any(is_number(cell) for position, cell in enumerate(row) if position != date)


def _header_line(above: Rows, date: int, cells: Cells) -> int | None:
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
            raise not_a_date(stamp, line)


def _read_header(above: Rows, date: int, cells: Cells) -> tuple[list[int], list[str], list[str]]:
    """Return the header's lines, each column's label, and its ticker if a row gives those."""
    line = _header_line(above, date, cells)
    _check_no_data_above(above, line, date)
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
    if len(rows) == 3 and not closed and all(are_fields(row[date + 1 :]) for row in rows[1:]):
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
        if told and are_fields(fields):
            # A column that the user added has its name above and nothing below.
            labels = [fields[p] if lower[p] else upper[p] for p in range(len(upper))]
            names = [tickers[p] if lower[p] else tickers[0] for p in range(len(upper))]
            return [""] * (date + 1) + labels, [""] * (date + 1) + names
    return None


def _decimal_mark(cells: list[str], separator: str) -> str | None:
    if decimal := vote_on_decimal(cells):
        return decimal
    # Only cells such as 1.234 are left. A point does not group thousands where commas
    # separate the cells, or in a file that leaves its larger numbers ungrouped.
    ungrouped = separator != ";" and any(cell.isdigit() and len(cell) > 3 for cell in cells)
    commas = any("," in cell and is_number(cell) for cell in cells)
    return "." if (separator == "," or ungrouped) and not commas else None
