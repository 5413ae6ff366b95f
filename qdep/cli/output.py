"""Printing a report, and writing its files whole or not at all."""

import json
import math
import os
import re
import shutil
import tempfile
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from qdep.wording import label_text

_DPI = 200


class Report(NamedTuple):
    read: list[str]
    summary: str
    table: pd.DataFrame
    facts: dict[str, Any]
    plot: Callable[..., Any] | None


def require_writable(options: Namespace) -> None:
    """Fail before the work rather than after it, and never overwrite the data."""
    outputs = [path for path in (options.csv, options.plot) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise ValueError(f"--csv and --plot both name {options.csv}")
    for path in outputs:
        if not path.parent.is_dir():
            raise ValueError(f"cannot write {path}: there is no folder {path.parent}")
        if not path.exists():
            continue
        if not path.is_file():
            raise ValueError(f"cannot write {path}: it is not a regular file")
        if any(source.exists() and path.samefile(source) for source in options.files):
            raise ValueError(f"cannot write {path}: it is one of the input files")
    if options.plot:
        from qdep.plots.canvas import require_format

        require_format(options.plot)


def write_files(report: Report, options: Namespace) -> None:
    """Draft every file beside its target, then move them all into place."""
    with ExitStack() as folders:
        drafts: dict[Path, Path] = {}

        def draft(path: Path) -> Path:
            target = path.resolve()
            folder = tempfile.TemporaryDirectory(prefix=".qdep-", dir=target.parent)
            drafts[target] = Path(folders.enter_context(folder), path.name)
            return drafts[target]

        if options.csv:
            table = report.table.rename(index=_as_text, columns=_as_text)
            text_columns = [name for name, column in table.items() if column.dtype.kind == "O"]
            table[text_columns] = table[text_columns].map(_as_text)
            table.to_csv(draft(options.csv))
        if options.plot and report.plot:
            from qdep.plots.canvas import blank_figure

            figure = blank_figure()
            report.plot(ax=figure)
            figure.savefig(draft(options.plot), dpi=_DPI)
        for target, path in drafts.items():
            if target.exists():
                shutil.copymode(target, path)
            os.replace(path, target)


def show(report: Report, options: Namespace) -> None:
    if options.json:
        document = {"read": report.read, "summary": report.summary, **report.facts}
        print(json.dumps(_jsonable(document | {"table": report.table})), flush=True)
        return
    written = [f"Wrote {path}" for path in (options.csv, options.plot) if path]
    parts = "\n".join(report.read), report.summary, "\n".join(written)
    print("\n\n".join(filter(None, parts)), flush=True)


def _as_text(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a label as a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) else cell


def _jsonable(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        # A series may itself be called "x", like the index of a matrix.
        names = [f"_{name}" if name in value else name for name in value.index.names]
        value = value.reset_index(names=names).to_dict("records")
    if isinstance(value, dict):
        return {key: _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_jsonable, value))
    if value is pd.NaT or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return label_text(value) if isinstance(value, pd.Timestamp | pd.Timedelta) else value
