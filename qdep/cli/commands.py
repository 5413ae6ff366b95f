"""From parsed arguments to a report."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any

import pandas as pd

import qdep
from qdep.cli.output import Report
from qdep.engine.result import Result
from qdep.measures.table import MEASURES
from qdep.prices.reader import join_prices
from qdep.wording import label_text, listing

_READING = ("columns", "date_format", "decimal", "sheet")
_NOT_FOR_STUDIES = {*_READING, "command", "files", "csv", "json", "plot"}
_NOT_FOR_STUDIES |= {"input", "returns", "calendar"}
_FACTS = (
    "nobs",
    "n_dropped",
    "lag",
    "names",
    "null",
    "n_resamples",
    "block_size",
    "period",
    "min_pvalue",
    "rng",
    "significant",
)
_OF_TWO_SERIES: dict[str, Callable[..., Result]] = {
    "rolling": qdep.rolling_test,
    "test": qdep.independence_test,
    "response": qdep.magnitude_response,
    "lags": qdep.lag_profile,
}


def run(options: Namespace) -> Report:
    files = qdep.inspect_prices(*options.files, **{k: getattr(options, k) for k in _READING})
    if options.command == "inspect":
        table = pd.concat({str(file.path): file.to_frame() for file in files}, names=["file"])
        return Report([], "\n\n".join(file.summary() for file in files), table, {}, None)

    data = join_prices(files, options.columns)
    _require_columns(options.command, data.columns)
    series, note = _as_returns(data, options)
    read = [*(f"Read {file.headline()}" for file in files), note]
    settings = {k: v for k, v in vars(options).items() if k not in _NOT_FOR_STUDIES}
    if options.command == "matrix" and not settings.pop("test", False):
        return _matrix(read, series, settings)

    if settings.get("null") != "asymptotic":
        settings.setdefault("rng", 0)
    if "lags" in settings:
        settings["lags"] = range(min(settings["lags"]), max(settings["lags"]) + 1)
    if options.command == "matrix":
        result: Result = qdep.pairwise_test(series, **settings)
    else:
        result = _OF_TWO_SERIES[options.command](*(s for _, s in series.items()), **settings)
    return Report(read, result.summary(), result.to_frame(), _facts(result), result.plot)


def _require_columns(command: str, names: pd.Index) -> None:
    counts = {"lags": (1, 2), "matrix": range(2, len(names) + 1)}.get(command, (2,))
    if len(names) not in counts:
        wanted = {"lags": "one or two", "matrix": "at least two"}.get(command, "two")
        remedy = "pick with --columns" if len(names) > 2 else "add a file or a column"
        found = f"{len(names)} ({listing(names, 20)})"
        raise ValueError(f"{command} needs {wanted} series, but has {found}; {remedy}")


def _as_returns(data: pd.DataFrame, options: Namespace) -> tuple[pd.DataFrame, str]:
    if options.input == "returns":
        if options.returns or options.calendar:
            raise ValueError("--returns and --calendar would be ignored with --input returns")
        return data, "Taken as returns."
    kind = options.returns or "log"
    series = qdep.returns(data, kind=kind, calendar=options.calendar or "common")
    first, last = map(label_text, series.index[[0, -1]])
    return series, (
        f"Took {kind} returns, {first} to {last}; dropped {len(data) - len(series) - 1:,} of "
        f"{len(data):,} dates on which a price was missing."
    )


def _matrix(read: list[str], series: pd.DataFrame, settings: dict[str, Any]) -> Report:
    settings.pop("rng", None)
    if set(settings) - {"measure", "workers"}:
        raise ValueError("options of the null would be ignored without --test")
    measure, table = MEASURES[settings.get("measure", "dcor")], qdep.pairwise(series, **settings)
    summary = (
        f"Each row against each column: {measure.estimator}.\n"
        f"{table.to_string(float_format='{:.3g}'.format)}\nAdd --test for p-values."
    )
    plot = partial(qdep.plot_matrix, table, label=measure.label)
    return Report(read, summary, table.rename_axis("x"), {"measure": measure.name}, plot)


def _facts(result: Result) -> dict[str, Any]:
    names = [field.name for field in fields(result) if not field.name.startswith("_")]
    names += [name for name in (*_FACTS, "slopes", "curve") if hasattr(result, name)]
    facts = {name: getattr(result, name) for name in names if name != "null_distribution"}
    if isinstance(result, qdep.RollingResult):
        facts["stretches"] = result.stretches().rename_axis("rank")
    return facts
