"""Read the rows of a table, find where it ends, and date them."""

import io
import re
import warnings
from dataclasses import dataclass
from itertools import islice
from textwrap import shorten

import numpy as np
import pandas as pd

from qdep.prices.reader import dates
from qdep.prices.reader.layout import Layout, split_rows
from qdep.prices.reader.numbers import is_number
from qdep.prices.reader.source import check_cells
from qdep.prices.reader.vocabulary import MISSING, SUMMARY_ROW, tidy

# Older pandas misses the last bit of a long decimal unless asked not to.
_ROUNDS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_PRECISION = {"float_precision": "round_trip"} if _ROUNDS else {}
_ISO_STAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?")
_EPOCH_STAMP = re.compile(r"1[0-8]\d{8}(\d{3}){0,2}")


@dataclass(frozen=True)
class DatedRows:
    cells: pd.DataFrame  # a row a line, a column a position
    index: pd.DatetimeIndex
    date_format: str
    notes: list[str]


def read_cells(
    layout: Layout, values: list[int], ticker: int | None, date_format: str | None
) -> pd.DataFrame:
    """Return the columns of dates, tickers and `values`, indexed by line number."""
    wanted = [
        p for p in dict.fromkeys([layout.date, layout.clock, ticker, *values]) if p is not None
    ]
    start, first_row = next(iter(layout.sample.items()))
    if layout.sheet.typed_rows is not None:
        return layout.sheet.typed_rows.loc[start:, wanted]

    text = layout.sheet.text
    line_count = text.count(b"\n") + (not text.endswith(b"\n"))
    footer = text[-4096:].split(b"\n")[-20:]
    width = 1 + max(len(first_row), *(line.count(layout.separator.encode()) for line in footer))
    check_cells(line_count, width)

    # With `usecols` pandas would let a row with too many cells pass, its prices shifted.
    # So every column is read, those that are not wanted as one byte a cell.
    dtypes: dict[int, object] = {p: "S1" for p in range(width) if p not in values}
    dtypes |= {p: str for p in values if layout.decimal is None}
    dtypes |= {p: str for p in wanted if p not in values}
    # The stamps of most large files are ones that pandas parses without making strings of them.
    iso = date_format is None and _ISO_STAMP.fullmatch(first_row[layout.date])
    if iso or _EPOCH_STAMP.fullmatch(first_row[layout.date]):
        del dtypes[layout.date]
    missing = {p: MISSING if p in values else {""} for p in wanted}
    missing[layout.date] = {"", "now", "today"}  # pandas would take these for the present

    stream = io.BytesIO(text)
    for _ in range(start - 1):
        stream.readline()
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            cells = pd.read_csv(
                stream,
                sep=layout.separator,
                names=range(width),
                index_col=False,
                dtype=dtypes,
                decimal=layout.decimal or ".",
                parse_dates=[layout.date] if iso else False,
                na_values=missing,
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                **_PRECISION,
            )
    except pd.errors.ParserError as error:
        _check_quotes(layout, start)
        long_row = re.search(r"in line (\d+)", str(error))
        if long_row is None:
            raise ValueError(f"a quote is left open: {tidy(str(error))}") from None
        raise _too_many_cells(int(long_row[1]) + start - 1) from None

    if len(cells) == line_count - start + 1:
        cells.index += start
    else:
        cells.index = _check_quotes(layout, start)
    extra = np.zeros(len(cells), dtype=bool)
    for position in range(len(layout.header), width):
        extra |= cells[position].to_numpy() != b""
    return cells[wanted].assign(overflows=extra)


def _check_quotes(layout: Layout, start: int) -> list[int]:
    """Return the line of each row, and refuse a quote that has swallowed rows of data."""
    lines = []
    for line, row in split_rows(layout.sheet.text, layout.separator):
        if line >= start:
            lines.append(line)
            for inner in (part for cell in row for part in cell.split("\n")[1:]):
                if any(map(is_number, inner.split(layout.separator)[1:])):
                    raise ValueError(f"line {line}: a quote is left open")
    return lines


def _too_many_cells(line: int) -> ValueError:
    return ValueError(
        f"line {line} has more cells than the header; quote numbers that contain the separator"
    )


def date_rows(layout: Layout, cells: pd.DataFrame, date_format: str | None) -> DatedRows:
    """Keep the rows of the first table, each with its date."""
    stamps = cells[layout.date]
    first = next(iter(layout.sample.values()))[layout.date]
    options, offsets = dates.readings(stamps, first, date_format)
    undated = np.logical_and.reduce([option.isna() for option in options.values()])
    notes: list[str] = []
    if undated.any():
        kept, notes = _first_table(layout, cells, undated, next(iter(options)))
        cells, stamps = cells[kept], stamps[kept]
        options = {day: option[kept] for day, option in options.items()}
        offsets = None if offsets is None else offsets[kept]
    if "overflows" in cells and cells["overflows"].any():
        raise _too_many_cells(cells["overflows"].idxmax())

    day = dates.settle_format(options, stamps)
    local = options[day]
    if layout.clock is not None:
        local = local + dates.parse_clocks(cells[layout.clock])
    index, date_notes = dates.to_index(local, offsets)
    return DatedRows(cells.drop(columns=layout.date), index, day, notes + date_notes)


def _first_table(
    layout: Layout, cells: pd.DataFrame, undated: np.ndarray, day: str
) -> tuple[np.ndarray, list[str]]:
    """Mark the rows to keep. An undated row must be blank, a header, or end the table."""
    stamps, lines = cells[layout.date], cells.index
    kept, notes = ~undated, []
    rows = _rows_at(layout, cells, lines[undated])
    for line, row in rows.items():
        if row[: len(layout.header)] == layout.header:
            notes.append(f"skipped the repeated header on line {line}")
            continue
        later = lines[kept & (lines > line)]
        between = [rows[n] for n in rows if line <= n and (later.empty or n < later[0])]
        header = next((n for n, other in enumerate(between) if _is_header(layout, other)), None)
        if any(_is_damaged(layout, other) for other in between[:header]):
            line = next(n for n in rows if n >= line and _is_damaged(layout, rows[n]))
            raise dates.not_a_date(rows[line][layout.date], line, day)
        if not later.empty:
            if header is None:
                raise dates.not_a_date(row[layout.date], line, day)
            same_columns = between[header][: len(layout.header)] == layout.header
            set_apart = header > 0 or line - 1 not in lines[kept]
            dates_restart = stamps[lines < line].eq(stamps[later[0]]).any()
            if not set_apart or (same_columns and not dates_restart):
                raise ValueError(f"line {line}: the table goes on below this text; delete the line")
        start = shorten(" ".join(row), 40, placeholder="...")
        return kept & (lines < line), [*notes, f"skipped line {line} ({start!r}) to the end"]
    return kept, notes


def _rows_at(layout: Layout, cells: pd.DataFrame, lines: pd.Index) -> dict[int, list[str]]:
    """Return all the cells of those of the `lines` that are not blank."""
    filled = cells.loc[lines].drop(columns="overflows", errors="ignore").notna().any(axis=1)
    if layout.sheet.typed_rows is not None and filled.any():
        raise ValueError(f"line {filled.idxmax()} has a price but no date that fits the others")
    text = layout.sheet.text
    rows = {}
    stream, position = io.BytesIO(text), 1
    for line in lines[filled]:
        content = next(islice(stream, line - position, None))
        position = line + 1
        row = [tidy(cell) for cell in next(split_rows(content, layout.separator))[1]]
        if any(cell not in MISSING for cell in row):
            rows[line] = row + [""] * (len(layout.header) - len(row))
    return rows


def _is_header(layout: Layout, row: list[str]) -> bool:
    labels = [cell for p, cell in enumerate(row) if p != layout.date and cell not in MISSING]
    dated = any(character.isdigit() for character in row[layout.date])
    return bool(labels) and not dated and not any(map(is_number, labels))


def _is_damaged(layout: Layout, row: list[str]) -> bool:
    """Tell a row of data whose date is wrong from a footer or a row of totals."""
    stamp = row[layout.date]
    if re.fullmatch(r"\d[\d\W]*", stamp):
        return True
    priced = any(is_number(row[column.position]) for column in layout.columns)
    return priced and not any(SUMMARY_ROW.match(cell) for cell in (stamp, row[0]))
