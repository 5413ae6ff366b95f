"""The `qdep` command: arguments in, files out, and no statistics."""

import gc
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from qdep.cli.arguments import parser
from qdep.cli.commands import run
from qdep.cli.output import require_writable, show, write_files

# Library messages name options as Python spells them.
_SPELLINGS = {
    r'kind="diff"': "--returns diff",
    r"skip this step": "pass --input returns",
    r"test qd\.returns\(prices\) instead": "leave out --input returns",
    r'calendar="all"': "--calendar all",
    r"rng must be .*, not": "--seed must be a non-negative integer, not",
    r"\bn_resamples\b": "--resamples",
    r"\b(block_size|min_periods|date_format)\b=?": lambda m: f"--{m[1].replace('_', '-')} ",
    r"\b(null|period|adjust|alpha|step|columns|decimal|sheet)=": r"--\1 ",
}


def command() -> NoReturn:
    """The process's entry point. Collecting the libraries' objects would add a quarter to a run."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    options = parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _complain("warning", message)
            require_writable(options)
            report = run(options)
            write_files(report, options)
            show(report, options)
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        _complain("error", error)
        return 1
    except KeyboardInterrupt:
        _complain("error", "interrupted")
        return 130
    return 0


def _complain(kind: str, message: object) -> None:
    text = str(message)
    for python, flag in _SPELLINGS.items():
        text = re.sub(python, flag, text)  # type: ignore[call-overload]
    print(f"qdep: {kind}: {' '.join(text.split())}", file=sys.stderr)
