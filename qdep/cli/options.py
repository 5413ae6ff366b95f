"""The table of options, under the names that the Python functions give them."""

from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from qdep.cli import span
from qdep.measures.table import MEASURES

_LARGEST_INTEGER = 10**18  # a row number can be added to it within 64 bits


class Option:
    """A flag, its help, and further keywords for argparse's ``add_argument``."""

    def __init__(self, flag: str, words: str, **parsing: Any) -> None:
        self.flag, self.words, self.parsing = flag, words, parsing


def _integer(text: str) -> int:
    try:
        value = int(text)
    except ValueError:
        raise ArgumentTypeError(f"{text[:40]!r} is not a whole number") from None
    if abs(value) > _LARGEST_INTEGER:
        raise ArgumentTypeError("the number is too large")
    return value


def _count_or_text(text: str) -> int | str:
    return _integer(text) if text.lstrip("-").isdecimal() else text


READING = {
    "columns": Option("--columns", "the series to use, in order", nargs="+", metavar="NAME"),
    "date_format": Option("--date-format", "such as %%d/%%m/%%Y", metavar="FORMAT"),
    "decimal": Option("--decimal", "the decimal mark: . or ,", choices=[".", ","], metavar="MARK"),
    "sheet": Option(
        "--sheet", "worksheet or zip member, by name or position from 0", type=_count_or_text
    ),
    "encoding": Option("--encoding", "the code page of text files, such as gbk", metavar="NAME"),
}
DATES = {
    "first": Option(
        "--from", "the first date: 2008, 2008-09 or 2008-09-15", type=span.parse, metavar="DATE"
    ),
    "last": Option(
        "--to", "the last date; a year or month is kept whole", type=span.parse, metavar="DATE"
    ),
}
RETURNS = {
    "input": Option("--input", "what the files hold (prices)", choices=["prices", "returns"]),
    "kind": Option("--returns", "how to take returns (log)", choices=["log", "simple", "diff"]),
    "calendar": Option("--calendar", "which dates to keep (common)", choices=["common", "all"]),
    "max_gap": Option(
        "--max-gap",
        "the longest time that a return may span, such as 30D, or inf (automatic)",
        metavar="SPAN",
    ),
    "bad_prices": Option(
        "--bad-prices",
        "what to do about spikes, negative prices and apparent splits (raise)",
        choices=["raise", "drop", "keep"],
    ),
}
# The help of each of these ends with the default of the function that the command calls.
STUDY = {
    "window": Option("--window", 'pairs, a span such as 365D, or "expanding"', type=_count_or_text),
    "step": Option("--step", "keep every STEP-th window", type=_integer),
    "min_periods": Option(
        "--min-periods", "fewest pairs in a span or expanding window (30)", type=_integer
    ),
    "lag": Option("--lag", "rows by which the first series leads", type=_integer),
    "lags": Option(
        "--lags",
        "(-20 20, or 1 20 for one series)",
        type=_integer,
        nargs=2,
        metavar=("FIRST", "LAST"),
    ),
    "between": Option(
        "--between",
        "compare two spans of dates, in place of a search",
        nargs=4,
        metavar=("FROM", "TO", "FROM", "TO"),
        type=span.checked,
    ),
    "response": Option("--response", "study y as given, or |y|", choices=["given", "size"]),
    "bins": Option("--bins", "bins of the response curve", type=_integer),
    "target": Option("--target", "the series to foretell (the last)", metavar="NAME"),
    "horizon": Option("--horizon", "rows of the target to add up", type=_integer, metavar="ROWS"),
    "keep": Option(
        "--keep", "test only the N best by xi, on later rows (test all)", type=_integer, metavar="N"
    ),
    "split": Option("--split", "with --keep, the share of rows to rank on (0.5)", type=float),
    "control": Option(
        "--control", 'series to take out of the others first, or "past"', nargs="+", metavar="NAME"
    ),
    "test": Option("--test", "test every pair too", action="store_true"),
    "adjust": Option("--adjust", "max, or a statsmodels method such as fdr_bh"),
    "measure": Option("--measure", ", ".join(MEASURES), choices=MEASURES, metavar="NAME"),
    "null": Option("--null", "%(choices)s", metavar="NAME"),
    "n_resamples": Option("--resamples", "how many to draw", type=_integer, metavar="N"),
    "block_size": Option(
        "--block-size", "for a block null (automatic)", type=_integer, metavar="ROWS"
    ),
    "period": Option(
        "--period", "move whole periods: rows, D or W (D if intraday)", type=_count_or_text
    ),
    "alpha": Option("--alpha", "significance level", type=float),
    "rng": Option("--seed", "of the resamples (0)", type=int, metavar="SEED"),
    "workers": Option("--workers", "threads (all usable cores)", type=_integer),
}
OUTPUT = {
    "csv": Option("--csv", "write the table", type=Path, metavar="FILE"),
    "json": Option("--json", "print JSON in place of the summary", action="store_true"),
    "plot": Option("--plot", "write the figure: .png, .pdf or .svg", type=Path, metavar="FILE"),
}
GROUPS = {"reading": READING | DATES, "returns": RETURNS, "study": STUDY, "output": OUTPUT}
