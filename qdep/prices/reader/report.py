"""What was read from a file, what was skipped, and how the prices look."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from qdep.wording import counted, label_text, listing

_MOVES_SHOWN = 3
_COVERAGE = ("field", "values", "first", "last", "missing", "longest_gap", "gap_ends")
_STATISTICS = (*_COVERAGE, "not_positive", "zero_returns", "largest_move", "move_date")


@dataclass(frozen=True, repr=False, eq=False)
class FileReport:
    """The prices in one file, and the choices made in reading them.

    Attributes
    ----------
    path : Path
    prices : DataFrame
        As `read_prices` returns them. It has no columns if none was asked for from this file.
    origins : tuple of (asset, field)
        For each column of `prices`, its asset and the label of its column in the file.
    layout : {"wide", "fields", "long"}
        A column an asset; a column a field such as Open or Close; or a row a date and ticker.
    sheet : str or None
        The worksheet, or the member of the zip.
    separator, decimal, date_format : str
    unused : tuple of str
        The labels of the columns that were not read.
    notes : tuple of str
        Lines that were skipped, and anything else that was not taken as written.
    """

    path: Path
    prices: pd.DataFrame
    origins: tuple[tuple[str, str], ...]
    layout: str
    sheet: str | None
    separator: str
    decimal: str
    date_format: str
    unused: tuple[str, ...]
    notes: tuple[str, ...]

    def headline(self) -> str:
        """Say in one line what was read, and what was left out or changed.

        Returns
        -------
        str
        """
        if self.prices.empty:
            return f"{self.path}: nothing picked"
        read = listing(self.prices.columns)
        if self.layout != "wide":
            read += f" from {listing(dict.fromkeys(field for _, field in self.origins))}"
        first, last = map(label_text, self.prices.index[[0, -1]])
        rows = f"{self.path}: {read}; {counted(len(self.prices), 'row')}, {first} to {last}"
        left_out = [f"left out {listing(self.unused)}"] if self.unused else []
        return "; ".join([rows, *left_out, *self.notes])

    def to_frame(self) -> pd.DataFrame:
        """Describe each column of prices in a row.

        Returns
        -------
        DataFrame
            ``field``; the number of ``values``; the ``first`` and ``last`` date that has one;
            the rows ``missing`` between those; the ``longest_gap`` between two values and the
            date on which that ``gap_ends``; the number of values that are ``not_positive``;
            the share of ``zero_returns``; and the ``largest_move``, as a simple return from a
            positive price, with its ``move_date``.
        """
        columns = zip(self.origins, self.prices.items(), strict=True)
        rows = [{"field": field, **_describe(prices)} for (_, field), (_, prices) in columns]
        return pd.DataFrame(rows, index=self.prices.columns.rename("column"), columns=_STATISTICS)

    def summary(self) -> str:
        """Give the headline, the choices, `to_frame` and the largest moves as text.

        Returns
        -------
        str
        """
        sheet = "" if self.sheet is None else f"sheet {self.sheet!r}, "
        marks = f"separator {self.separator!r}, decimal mark {self.decimal!r}"
        choices = f"Read as: {sheet}{self.layout} layout, dates {self.date_format}, {marks}"
        lines = [self.headline(), choices]
        if self.unused:
            lines.append(f"Columns not read: {', '.join(self.unused)}")
        if self.prices.empty:
            return "\n".join(lines)

        table = self.to_frame().drop(columns=["field", "largest_move", "move_date"])
        for column in ("first", "last", "longest_gap", "gap_ends"):
            table[column] = table[column].map(label_text).where(table[column].notna())
        table["zero_returns"] = table["zero_returns"].map("{:.1%}".format, na_action="ignore")
        lines += ["", table.to_string(na_rep="-", index_names=False), "", "Largest moves"]
        for name, prices in self.prices.items():
            moves = _largest_moves(prices.dropna()).items()
            shown = ", ".join(f"{move:+.1%} on {label_text(date)}" for date, move in moves)
            lines.append(f"  {name}: {shown or '-'}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()


def _largest_moves(prices: pd.Series) -> pd.Series:
    moves = (prices / prices.where(prices > 0).shift() - 1).dropna()
    return moves[moves.abs().nlargest(_MOVES_SHOWN).index]


def _describe(column: pd.Series) -> dict[str, object]:
    prices = column.dropna()
    facts = {"values": len(prices), "missing": 0, "not_positive": (prices <= 0).sum()}
    if len(prices) > 0:
        first, last = prices.index[[0, -1]]
        facts |= {"first": first, "last": last, "missing": column[first:last].isna().sum()}
    if len(prices) > 1:
        gaps = prices.index.to_series().diff()
        facts |= {"longest_gap": gaps.max(), "gap_ends": gaps.idxmax()}
        facts["zero_returns"] = (prices.diff().iloc[1:] == 0).mean()
    for date, move in _largest_moves(prices).head(1).items():
        facts |= {"largest_move": move, "move_date": date}
    return facts
