"""Commands that pass returns to a function of the library."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from qdep.cli import inputs
from qdep.cli.inputs import Given
from qdep.cli.options import STUDY
from qdep.cli.report import Report
from qdep.engine.result import Result
from qdep.nulls.table import SCHEMES
from qdep.wording import listing

# The fewest and the most series, by the words for them.
_COUNTS = {"two": (2, 2), "one or two": (1, 2), "at least two": (2, math.inf)}


@dataclass(frozen=True)
class Study:
    """Calls `function` with a series an argument; a subclass may override `report` to differ.

    The command has each option in `STUDY` that is a keyword of `function`, and `more_options`.
    """

    words: str
    function: Callable[..., Result]
    series: str = "two"
    more_nulls: tuple[str, ...] = ()
    more_options: tuple[str, ...] = ()

    @cached_property
    def defaults(self) -> dict[str, Any]:
        parameters = inspect.signature(self.function).parameters.values()
        return {one.name: one.default for one in parameters if one.kind is one.KEYWORD_ONLY}

    def takes(self, name: str) -> bool:
        return name not in STUDY or name in self.defaults or name in self.more_options

    def run(self, given: Given) -> Report:
        table, controls, read = inputs.read_table(given)
        self._require_series(given["command"], table.columns)
        together = pd.DataFrame(dict(table.items()) | controls)  # so that all share a calendar
        returns, notes = inputs.as_returns(together, given)
        settings = inputs.picked(given, STUDY)
        if "control" in given:
            past = [inputs.PAST] if inputs.PAST in given["control"] else []
            settings["control"] = [*(returns[name] for name in controls), *past]
        return self.report(returns[table.columns], settings)._replace(read=[*read, *notes])

    def report(self, returns: pd.DataFrame, settings: Given) -> Report:
        return self.call(*(series for _, series in returns.items()), **settings)

    def call(self, *data: Any, **settings: Any) -> Report:
        if "rng" in self.defaults and settings.get("null") != "asymptotic":
            settings.setdefault("rng", 0)  # so that a command repeats
        return Report.of(self.function(*data, **settings))

    @property
    def nulls(self) -> list[str]:
        return [*SCHEMES, *self.more_nulls]

    def _require_series(self, command: str, names: pd.Index) -> None:
        fewest, most = _COUNTS[self.series]
        if not fewest <= len(names) <= most:
            remedy = "pick with --columns" if len(names) > most else "add a file or a column"
            found = f"{len(names)} ({listing(names, 20)})" if len(names) else "only controls"
            raise ValueError(f"{command} needs {self.series} series, but has {found}; {remedy}")


class Lags(Study):
    def report(self, returns: pd.DataFrame, settings: Given) -> Report:
        if ends := settings.get("lags"):
            settings["lags"] = range(min(ends), max(ends) + 1)
        return super().report(returns, settings)


class Change(Study):
    def run(self, given: Given) -> Report:
        if "window" in given and "plot" not in given:
            raise ValueError("--window would be ignored without --plot: it shapes only the figure")
        if "between" in given:
            inputs.refuse_ignored(given, ("n_resamples", "rng"), "with --between")
        return super().run(given)

    def report(self, returns: pd.DataFrame, settings: Given) -> Report:
        if dates := settings.get("between"):
            settings["between"] = dates[:2], dates[2:]
        window = settings.pop("window", None)
        report = super().report(returns, settings)
        return report._replace(plot=report.plot and partial(report.plot, window=window))


class Screen(Study):
    def report(self, returns: pd.DataFrame, settings: Given) -> Report:
        name = settings.pop("target", returns.columns[-1])
        target = inputs.column_named(name, returns, "target")
        return self.call(returns.drop(columns=target), returns[target], **settings)
