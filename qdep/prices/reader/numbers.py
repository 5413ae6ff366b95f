"""Numbers as people write them: decimal marks, thousands marks, signs and missing codes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import SupportsFloat

import numpy as np
import pandas as pd

from qdep.prices.reader.vocabulary import MISSING, UNSAVED, tidy
from qdep.wording import option

_UNIT = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₿%]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|HKD|INR|SEK|NOK|PLN|kr|zł"
_UNITS = re.compile(rf" ?(?:{_UNIT}) ?")
_SPACERS = " '\N{RIGHT SINGLE QUOTATION MARK}"
_THOUSANDS = {".": "," + _SPACERS, ",": "." + _SPACERS}
_NUMBER = {
    # Groups of two before the last one are Indian: 1,23,456.
    decimal: re.compile(
        rf"[+-]?(?=[{decimal}]?\d)(?:\d*|[1-9]\d{{0,2}}(?:[{marks}]\d{{2,3}})*[{marks}]\d{{3}})"
        rf"(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for decimal, marks in _THOUSANDS.items()
}
_TO_PYTHON = {decimal: str.maketrans(decimal, ".", marks) for decimal, marks in _THOUSANDS.items()}


def _bare(cell: str) -> str:
    """Strip the currency or percent sign, and turn an accountant's brackets into a minus."""
    bare = _UNITS.sub("", cell).replace("\N{MINUS SIGN}", "-")
    return f"-{bare[1:-1]}" if bare.startswith("(") and bare.endswith(")") else bare


@lru_cache(maxsize=4096)
def _marks_that_fit(cell: str) -> str:
    bare = _bare(cell)
    return "".join(decimal for decimal, number in _NUMBER.items() if number.fullmatch(bare))


def is_number(cell: str) -> bool:
    return bool(_marks_that_fit(cell))


def is_word(cell: str) -> bool:
    return cell not in MISSING and not is_number(cell)


def is_text(cells: pd.Series) -> bool:
    """Tell a column of remarks, or of other dates, from prices with a stray word among them."""
    words = [] if cells.dtype.kind in "fiu" else [tidy(str(c)) for c in cells.dropna().unique()]
    numeric = (is_number(word) or re.match(r"[-+]?[\d.,]+ ?[^\W\d]*$", word) for word in words)
    return any(map(is_word, words)) and not any(numeric) and UNSAVED not in words


def vote_on_decimal(cells: Iterable[str]) -> str | None:
    """Return the mark that most of the telling cells use. ``1.234`` and ``12`` tell nothing."""
    votes = Counter(map(_marks_that_fit, set(cells)))
    return max(".,", key=votes.__getitem__) if votes["."] or votes[","] else None


def decide_decimal(columns: list[pd.Series]) -> str:
    """Return the decimal mark of whole columns of text, or raise if it matters and is open."""
    cells = (item for column in columns for item in column.drop_duplicates().items())
    lines = {tidy(cell): line for line, cell in cells if isinstance(cell, str)}
    if decimal := vote_on_decimal(lines):
        return decimal
    for cell, line in lines.items():
        if is_number(cell) and re.search("[.,]", cell):
            remedy = f"pass {option('decimal', '.')} or {option('decimal', ',')}"
            raise ValueError(f"line {line}: the mark in {cell!r} may group thousands; {remedy}")
    return "."


def stated_missing_codes(notes: Iterable[str]) -> list[str]:
    """Return the codes in a note such as "Missing data are indicated by -99.99 or -999"."""
    statements = re.findall(r"missing.*?(?:[:=]|\bby\b|\bas\b)(.*)", "\n".join(notes), re.I)
    # Any other number here is as likely a count of the missing values.
    return re.findall(r"-\d+(?:[.,]\d+)?|\b9{3,}(?:[.,]9+)?\b|\b[A-Z]+\b", " ".join(statements))


def to_float(cell: object, decimal: str, codes: Collection[str] = ()) -> float:
    """Return the value of a cell, NaN if it is missing, and infinity if it is no number."""
    if isinstance(cell, str):
        text = tidy(cell)
        bare = _bare(text)
        if _NUMBER[decimal].fullmatch(bare):
            return float(bare.translate(_TO_PYTHON[decimal]))
        return np.nan if text in MISSING or text in codes or bare == "-" else np.inf
    # pandas has parsed some stretches of a long column itself; Parquet may hold a Decimal.
    return float(cell) if isinstance(cell, SupportsFloat) and type(cell) is not bool else np.inf


def parse_numbers(cells: pd.Series, decimal: str, codes: Collection[str]) -> pd.Series:
    """Return a column, indexed by line and named by its label, as float64."""
    if cells.dtype.kind in "fiu":
        values = cells.astype("float64")
    else:
        positions, distinct = pd.factorize(cells)
        parsed = [to_float(cell, decimal, codes) for cell in distinct.tolist()]
        values = pd.Series(np.array([*parsed, np.nan])[positions], index=cells.index)

    if (stray := np.isinf(values)).any():
        cell = tidy(str(cells[stray.idxmax()]))
        fault = f"{cell[:40]!r} is not a number; correct it, or pick with {option('columns')}"
        if is_number(cell):
            fault = f"{cell!r} has another decimal mark; correct it, or pass {option('decimal')}"
        elif cell == UNSAVED:
            fault = "the formulas have no saved values; open the workbook in Excel and save it"
        raise ValueError(f"line {stray.idxmax()}, column {cells.name!r}: {fault}")
    return values.mask(values.isin([to_float(c, decimal) for c in codes])) if codes else values
