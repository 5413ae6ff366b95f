"""The command line's grammar, built from the tables of commands and options."""

from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import NoReturn

import qdep
from qdep.cli.commands import COMMANDS, Command
from qdep.cli.options import GROUPS
from qdep.cli.printing import complain


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain("error", f"{message} (see {self.prog} --help)")
        self.exit(2)


def parser() -> ArgumentParser:
    """Options are left unset unless given, so that the functions' own defaults apply."""
    top = _Parser(prog="qdep", description="Nonlinear dependence between financial returns.")
    top.add_argument("--version", action="version", version=f"qdep {qdep.__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        sub = commands.add_parser(
            name, help=command.words, description=command.words, argument_default=SUPPRESS
        )
        sub.add_argument("files", nargs="+", type=Path, metavar="FILE", help="price files")
        _add_options(sub, command)
    return top


def flags(command: Command) -> dict[str, str]:
    """The flag of each option that the command takes."""
    options = (item for group in GROUPS.values() for item in group.items())
    return {name: option.flag for name, option in options if command.takes(name)}


def _add_options(sub: ArgumentParser, command: Command) -> None:
    for title, options in GROUPS.items():
        group = sub.add_argument_group(title)
        for name in filter(command.takes, options):
            option, default = options[name], command.defaults.get(name)
            words = option.words if default is None else f"{option.words} ({default})"
            parsing = dict(option.parsing)
            if name == "null":
                parsing["choices"] = command.nulls
            group.add_argument(option.flag, dest=name, help=words, **parsing)
