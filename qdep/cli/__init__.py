"""The `qdep` command: arguments in, files out, and no statistics."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from qdep import wording
from qdep.cli.arguments import flags, parser
from qdep.cli.commands import COMMANDS
from qdep.cli.files import require_writable, write_files
from qdep.cli.inputs import picked
from qdep.cli.printing import complain, show


def command() -> NoReturn:
    """The process's entry point."""
    # Garbage collection would spend a fifth of a short run on the libraries' own objects.
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    given = vars(parser().parse_args(argv))
    chosen = COMMANDS[given["command"]]
    outputs = picked(given, ("csv", "plot"))
    try:
        with warnings.catch_warnings(), wording.command_line(flags(chosen)):
            warnings.showwarning = lambda message, *_, **__: complain("warning", message)
            require_writable(outputs, given["files"])
            report = chosen.run(given)
            write_files(report, outputs)
            show(report, outputs.values(), as_json="json" in given)
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, TypeError, OverflowError, OSError, ImportError) as error:
        complain("error", error)
        return 1
    except MemoryError as error:
        complain("error", str(error) or "out of memory")
        return 1
    except KeyboardInterrupt:
        complain("error", "interrupted")
        return 130
    return 0
