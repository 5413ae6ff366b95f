"""Pick the columns that were asked for, and turn them into a column an asset."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from qdep.prices.reader.layout import Column, Layout
from qdep.prices.reader.numbers import decide_decimal, is_number, is_word, parse_numbers
from qdep.prices.reader.report import FileReport, Origin
from qdep.prices.reader.rows import DatedRows, date_rows, read_cells
from qdep.prices.reader.source import check_cells
from qdep.prices.reader.vocabulary import PRICE_FIELDS, TICKER_FIELDS, field_of, fold, tidy
from qdep.wording import counted, label_text, listing


@dataclass
class PriceFile:
    """A file whose layout is known and whose rows are yet to be read."""

    path: Path
    stem: str
    layout: Layout
    date_format: str | None

    @cached_property
    def assets(self) -> list[str]:
        """The names on offer. For a long file this costs a pass over its rows."""
        ticker = self.layout.ticker
        if ticker is None:
            return list(dict.fromkeys(column.asset or self.stem for column in self.layout.columns))
        return [tidy(str(name)) for name in self._rows([], ticker).cells[ticker].dropna().unique()]

    @property
    def fields(self) -> list[str]:
        return [] if self.layout.wide else list(dict.fromkeys(c.label for c in self.layout.columns))

    def field_named(self, name: str) -> str | None:
        """Return the label that `name` spells, or else the first that means the same."""
        spelled = [label for label in self.fields if fold(label) == fold(name)]
        meant = [label for label in self.fields if field_of(label) == (field_of(name) or "")]
        return next(iter(spelled + meant), None)

    def read(self, assets: list[str], fields: list[str]) -> FileReport:
        """Read these assets, or else all, and of each these fields, or else the price."""
        layout, wanted = self.layout, {fold(name) for name in assets}
        columns, ticker = layout.columns, layout.ticker
        if wanted and ticker is None:
            columns = [column for column in columns if fold(column.asset or self.stem) in wanted]
        if columns and not layout.wide:
            columns, ticker = self._pick_fields(columns, fields)
        rows = self._rows(columns, ticker)
        notes = layout.notes + rows.notes

        text = [
            c for c in columns if layout.wide and not wanted and _is_text(rows.cells[c.position])
        ]
        if 0 < len(text) < len(columns):
            notes.append(f"skipped text in {listing(column.label for column in text)}")
            columns = [column for column in columns if column not in text]
        tickers = None
        if ticker is not None:
            rows, tickers = _rows_of_tickers(rows, ticker, wanted)
        decimal = layout.decimal or decide_decimal([rows.cells[c.position] for c in columns])

        parts, origins, repeats = [], [], 0
        for column in columns:
            cells = rows.cells[column.position].rename(column.label)
            values = parse_numbers(cells, decimal, layout.missing_codes)
            part, repeated = _by_date(values, rows.index, tickers, column.asset or self.stem)
            parts.append(part)
            origins += [Origin(asset, column.label) for asset in part.columns]
            repeats = max(repeats, repeated)
        if repeats:
            notes.append(f"merged {counted(repeats, 'repeated row')}")
        prices = pd.concat(parts, axis=1) if parts else pd.DataFrame(index=rows.index[:0])
        if not wanted and prices.isna().all(axis=None):
            raise ValueError("has dates but no prices")
        if not layout.wide and prices.columns.has_duplicates:
            prices.columns = [" ".join(origin) for origin in origins]

        read = {column.label for column in columns}
        return FileReport(
            path=self.path,
            prices=prices,
            origins=tuple(origins),
            layout="wide" if layout.wide else "fields" if ticker is None else "long",
            sheet=layout.sheet.name,
            separator=layout.separator,
            decimal=decimal,
            date_format=rows.date_format,
            unused=tuple(dict.fromkeys(c.label for c in layout.columns if c.label not in read)),
            notes=tuple(notes),
        )

    def _rows(self, columns: list[Column], ticker: int | None) -> DatedRows:
        cells = read_cells(
            self.layout, [column.position for column in columns], ticker, self.date_format
        )
        return date_rows(self.layout, cells, self.date_format)

    def _pick_fields(
        self, columns: list[Column], fields: list[str]
    ) -> tuple[list[Column], int | None]:
        """Return the columns of prices and the column of tickers, which a field may replace."""
        ticker, picked = self.layout.ticker, []
        for name in fields:
            label = self.field_named(name)
            if label is None:
                raise ValueError(
                    f"has no field {name!r} for columns=; it has {listing(self.fields)}"
                )
            named = [column for column in columns if column.label == label]
            if named and self._names_assets(named[0]):
                ticker = named[0].position
            else:
                picked += [column for column in named if column not in picked]
        if picked:
            return picked, ticker

        by_asset = defaultdict(list)
        for column in columns:
            if column.position != ticker:
                by_asset[column.asset].append(column)
        return [self._price_among(group) for group in by_asset.values()], ticker

    def _sample(self, column: Column) -> list[str]:
        return [row[column.position] for row in self.layout.sample.values()]

    def _names_assets(self, column: Column) -> bool:
        is_key = field_of(column.label) in TICKER_FIELDS
        return is_key or all(re.match(r"[^\W\d]", c) and is_word(c) for c in self._sample(column))

    def _price_among(self, columns: list[Column]) -> Column:
        # yfinance leaves a column of adjusted closes empty for a ticker that has none.
        numeric = [column for column in columns if any(map(is_number, self._sample(column)))]
        matches = (
            [column for column in group if field_of(column.label) == field]
            for group in (numeric, columns)
            for field in PRICE_FIELDS
        )
        best = next(filter(None, matches), numeric)
        if len(best) != 1:
            labels = listing(column.label for column in best or columns)
            raise ValueError(f"cannot tell which of {labels} is the price; name it with columns=")
        return best[0]


def _is_text(cells: pd.Series) -> bool:
    """Tell a column of remarks, or of other dates, from prices with a stray word among them."""
    if cells.dtype.kind in "fiu":
        return False
    words = [tidy(str(cell)) for cell in cells.dropna().unique()]
    numeric = (is_number(word) or re.match(r"[-+]?[\d.,]+ ?[^\W\d]*$", word) for word in words)
    return any(map(is_word, words)) and not any(numeric)


def _rows_of_tickers(
    rows: DatedRows, ticker: int, wanted: set[str]
) -> tuple[DatedRows, pd.Categorical]:
    """Keep the rows of the wanted tickers, which come back in their order of appearance."""
    positions, spellings = pd.factorize(rows.cells[ticker])
    spelled = [tidy(str(name)) for name in spellings] + [""]
    names = [n for n in dict.fromkeys(spelled) if n and (not wanted or fold(n) in wanted)]
    blank = np.array([not name for name in spelled])[positions]
    if blank.any():
        raise ValueError(
            f"line {rows.cells.index[blank.argmax()]} has no ticker; "
            "fill it in, or name another column of tickers with columns="
        )
    codes = pd.Index(names).get_indexer(spelled)[positions]
    kept = codes >= 0
    rows = DatedRows(rows.cells[kept], rows.index[kept], rows.date_format, rows.notes)
    return rows, pd.Categorical.from_codes(codes[kept], names)


def _by_date(
    values: pd.Series, dates: pd.DatetimeIndex, tickers: pd.Categorical | None, name: str
) -> tuple[pd.DataFrame, int]:
    """Return a column an asset on ascending dates, and how many rows only repeated others."""
    if tickers is None and dates.is_monotonic_increasing and dates.is_unique:
        return pd.DataFrame({name: values.to_numpy()}, index=dates), 0

    names: Iterable[str] = [name] if tickers is None else tickers.categories
    rows, index = dates.factorize(sort=True)
    width = 1 if tickers is None else len(tickers.categories)
    check_cells(len(index), width)
    slots = rows if tickers is None else rows * width + tickers.codes
    known = values.notna().to_numpy()
    slots, values = slots[known], values[known]

    table = np.full(len(index) * width, np.nan)
    table[slots] = values
    conflicts = table[slots] != values.to_numpy()
    if conflicts.any():
        slot = slots[conflicts.argmax()]
        (line, value), (other_line, other) = values[slots == slot].drop_duplicates().head(2).items()
        raise ValueError(
            f"lines {line} and {other_line} give {list(names)[slot % width]!r} two prices, {value} "
            f"and {other}, for {label_text(index[slot // width])}; "
            "delete one, or name the column of tickers with columns="
        )
    prices = pd.DataFrame(table.reshape(len(index), width), index.rename("date"), list(names))
    return prices, len(slots) - int(np.count_nonzero(~np.isnan(table)))
