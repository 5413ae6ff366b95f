"""From the files that a command names to its returns."""

from collections.abc import Collection
from typing import Any, TypeAlias

import pandas as pd

import qdep
from qdep.cli.options import READING, RETURNS
from qdep.cli.span import Span
from qdep.prices.reader import join_prices
from qdep.prices.reader.report import FileReport
from qdep.prices.reader.vocabulary import fold
from qdep.prices.returns import returns_with_notes
from qdep.wording import counted, label_text, listing, option

# The arguments on the command line, by their Python names.
Given: TypeAlias = dict[str, Any]

PAST = "past"


def picked(given: Given, names: Collection[str]) -> Given:
    return {name: value for name, value in given.items() if name in names}


def refuse_ignored(given: Given, names: Collection[str], reason: str) -> None:
    if ignored := picked(given, names):
        raise ValueError(f"{' and '.join(map(option, ignored))} would be ignored {reason}")


def span_of(given: Given) -> Span:
    return Span(given.get("first"), given.get("last"))


def read_files(given: Given, columns: list[str] | None) -> list[FileReport]:
    settings: Given = picked(given, READING) | {"columns": columns}
    return qdep.inspect_prices(*given["files"], **settings)


def read_table(given: Given) -> tuple[pd.DataFrame, dict[str, pd.Series], list[str]]:
    """The series to study, the columns named as controls, and a line on each file.

    A target or a control is read whether or not it is among the `columns`.
    """
    control_names = [name for name in given.get("control", []) if name != PAST]
    target_names = [given["target"]] if "target" in given else []
    chosen = given.get("columns", [])
    listed = set(map(fold, chosen))
    others = {fold(name): name for name in target_names + control_names if fold(name) not in listed}
    columns = [*chosen, *others.values()] if chosen else None

    files = read_files(given, columns)
    table = join_prices(files, columns)
    labels = [column_named(name, table, "control") for name in control_names]
    # A control that was also asked for as a series stays one, for the study to refuse.
    wanted = listed | set(map(fold, target_names))
    series = table.drop(columns=[label for label in labels if fold(label) not in wanted])
    read = [f"Read {file.headline()}" for file in files]
    return series, {label: table[label] for label in labels}, read


def column_named(name: str, table: pd.DataFrame, role: str) -> str:
    """The label that `name` stands for, in any letter case."""
    for label in table.columns:
        if fold(label) == fold(name):
            return str(label)
    raise ValueError(f"{option(role, name)} is not among the series: {listing(table.columns, 20)}")


def as_returns(table: pd.DataFrame, given: Given) -> tuple[pd.DataFrame, list[str]]:
    """The returns dated within the span, and sentences on how they were taken."""
    span, settings = span_of(given), picked(given, RETURNS)
    if settings.pop("input", "prices") == "returns":
        refuse_ignored(settings, RETURNS, f"with {option('input', 'returns')}")
        _require_span(span, table, "returns")
        returns, notes = table, ["Taken as returns."]
    else:
        _require_span(span, table, "prices")
        returns, notes = returns_with_notes(span.with_base(table) if span else table, **settings)
    if span:
        span.require_values([returns], "returns")
        returns = span.of(returns)
        first, last = map(label_text, returns.index[[0, -1]])
        notes.append(f"Used {counted(len(returns), 'date')}, {first} to {last}, for {span}.")
    return returns, notes


def _require_span(span: Span, table: pd.DataFrame, what: str) -> None:
    """Among many series some may be empty, but neither of two."""
    span.require_values([table], what)
    if table.shape[1] <= 2:
        for name in table:
            span.require_values([table[[name]]], f"{what} of {name}")
