"""Writing a report's files, whole or not at all."""

import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from qdep.cli.report import Report
from qdep.libraries import importing

_DPI = 200
# A program that opens a file of such a name would not expect CSV in it.
_NOT_CSV = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".pq", ".feather", ".h5"}
_NOT_CSV |= {".pkl", ".json", ".html", ".pdf", ".png", ".svg"}


def require_writable(outputs: dict[str, Path], inputs: Sequence[Path]) -> None:
    """Fail before the work rather than after it, by writing a trial of each file."""
    if len(set(map(os.path.realpath, outputs.values()))) < len(outputs):
        raise ValueError(f"--csv and --plot both name {outputs['csv']}")
    trial = Report("", pd.DataFrame(), {}, _trial_plot)
    for kind, path in outputs.items():
        with _naming(path):
            _require_replaceable(path, inputs)
            with _draft(path) as draft:
                _WRITERS[kind](trial, draft)


def write_files(report: Report, outputs: dict[str, Path]) -> None:
    """Draft every file beside its target, then move them all into place."""
    with ExitStack() as folders:
        drafts = {}
        for kind, path in outputs.items():
            with _naming(path):
                drafts[path] = folders.enter_context(_draft(path))
                _WRITERS[kind](report, drafts[path])
        for path, draft in drafts.items():
            with _naming(path):
                if path.exists():
                    shutil.copymode(path, draft)
                os.replace(draft, os.path.realpath(path))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, ImportError, RuntimeError) as error:  # the last is from TeX
        reason = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot write {path}: {reason}") from error


def _require_replaceable(path: Path, inputs: Sequence[Path]) -> None:
    folder = os.path.dirname(os.path.realpath(path) if path.is_symlink() else path)
    if folder and not os.path.isdir(folder):
        raise ValueError(f"there is no folder {folder}")
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return
    if not stat.S_ISREG(mode):
        raise ValueError("it is not a regular file")
    if any(os.path.exists(one) and path.samefile(one) for one in map(os.path.expanduser, inputs)):
        raise ValueError("it is one of the input files")
    if not os.access(path, os.W_OK):
        raise ValueError("it is read-only")


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """The same name in a new folder beside the target.

    The folder is not tempfile's: that is private, and a file can keep its folder's access rights.
    """
    folder = Path(os.path.realpath(path)).with_name(f".qdep-{secrets.token_hex(8)}")
    folder.mkdir()
    try:
        yield folder / path.name
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _write_csv(report: Report, path: Path) -> None:
    if path.suffix.lower() in _NOT_CSV:
        raise ValueError(f"--csv writes CSV text, not {path.suffix}; end the name in .csv")
    table = report.table.rename(index=_as_text, columns=_as_text)
    text_columns = [name for name, column in table.items() if column.dtype.kind == "O"]
    table[text_columns] = table[text_columns].map(_as_text)
    table.to_csv(path, errors="backslashreplace")


def _as_text(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a label as a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) else cell


def _write_plot(report: Report, path: Path) -> None:
    with importing():
        from qdep.plots.canvas import blank_figure

    figure = blank_figure()
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise ValueError("a figure's name must end in .png, .pdf, .svg or the like")
    assert report.plot is not None
    report.plot(ax=figure)
    figure.savefig(path, dpi=_DPI)


def _trial_plot(ax: Any) -> None:
    ax.set_size_inches(0.5, 0.5)
    ax.text(0, 0, "x")  # some formats need TeX only for their text


_WRITERS = {"csv": _write_csv, "plot": _write_plot}
