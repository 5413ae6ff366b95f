"""Printing a report or a complaint, safely on any terminal."""

import json
import math
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qdep.cli.report import Report, facts
from qdep.engine.result import Result
from qdep.wording import escaped, label_text


def show(report: Report, written: Iterable[Path], *, as_json: bool) -> None:
    if as_json:
        document = {"read": report.read, "summary": report.summary, **report.facts}
        _print([json.dumps(_jsonable(document | {"table": report.table}))], sys.stdout)
        return
    lines = report.summary.split("\n")
    if report.read:
        lines = [*report.read, "", *lines]
    if receipts := [f"Wrote {path}" for path in written]:
        lines += ["", *receipts]
    _print(lines, sys.stdout)


def complain(kind: str, message: object) -> None:
    _print([f"qdep: {kind}: {message}".strip().replace("\n", " ")], sys.stderr)


def _print(lines: list[str], stream: Any) -> None:
    """Control characters, and any that the stream's encoding lacks, come out as escapes."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    text = "\n".join(map(escaped, lines)).encode(encoding, "backslashreplace").decode(encoding)
    print(text, file=stream, flush=True)


def _jsonable(value: Any) -> Any:
    if isinstance(value, Result):
        value = facts(value)
    if isinstance(value, pd.DataFrame):
        # A series may itself be called "x", like the index of a matrix.
        names = [f"_{name}" if name in value else name for name in value.index.names]
        value = value.reset_index(names=names).to_dict("records")
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict | pd.Series):
        return {key: _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_jsonable, value))
    if value is pd.NaT or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return label_text(value) if isinstance(value, pd.Timestamp | pd.Timedelta) else value
