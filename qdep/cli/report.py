"""What a command has to show."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from qdep.engine.result import Result
from qdep.studies.change_results import ChangeResult

_TOO_LONG_FOR_JSON = {"null_distribution"}


class Report(NamedTuple):
    """`facts` go into the JSON. `read` is lines on the files, and on how returns were taken."""

    summary: str
    table: pd.DataFrame
    facts: dict[str, Any]
    plot: Callable[..., Any] | None = None
    read: Sequence[str] = ()

    @classmethod
    def of(cls, result: Result) -> "Report":
        return cls(result.summary(), result.to_frame(), facts(result), result.plot)


def facts(result: Result) -> dict[str, Any]:
    """The result's public attributes."""
    names = [field.name for field in fields(result)]
    members = inspect.getmembers(type(result))
    names += [name for name, member in members if isinstance(member, property | cached_property)]
    public = [name for name in names if not name.startswith("_") and name not in _TOO_LONG_FOR_JSON]
    found = {name: getattr(result, name) for name in public}
    if isinstance(result, ChangeResult):
        found["regimes"] = result.to_frame()
    if hasattr(result, "stretches"):
        found["stretches"] = result.stretches().rename_axis("rank")
    return found
