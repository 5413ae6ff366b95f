"""The command line's grammar."""

from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any, NoReturn

import qdep
from qdep.measures.table import MEASURES
from qdep.nulls.table import SCHEMES


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"qdep: error: {message} (see {self.prog} --help)\n")


def parser() -> ArgumentParser:
    """Options of a study are left unset unless given, so that its own defaults apply."""
    top = _Parser(prog="qdep", description="Nonlinear dependence between financial returns.")
    top.add_argument("--version", action="version", version=f"qdep {qdep.__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, words: str) -> ArgumentParser:
        sub = commands.add_parser(name, help=words, description=words)
        _add_files(sub, plots=name != "inspect")
        return sub

    rolling = _study(command("rolling", "rolling dependence of two series, with null thresholds"))
    rolling(
        "--window", type=_count_or_text, help='pairs, a span such as 365D, or "expanding" (250)'
    )
    rolling("--step", type=int, help="keep every STEP-th window (1)")
    rolling("--min-periods", type=int, help="fewest pairs in a span or expanding window (30)")
    rolling("--lag", type=int, help="rows by which the first series leads (0)")

    test = _study(command("test", "test two series for independence"), "asymptotic")
    test("--lag", type=int, help="rows by which the first series leads (0)")

    response = _study(command("response", "the second series' response to moves in the first"))
    response("--lag", type=int, help="rows by which the first series leads (1)")
    response("--response", choices=["given", "size"], help="study y as given, or |y| (given)")
    response("--bins", type=int, help="bins of the response curve (10)")

    lags = _study(command("lags", "dependence by lag, of two series or one on its past"), "auto")
    lags("--lags", type=int, nargs=2, metavar=("FIRST", "LAST"), help="(-20 20, or 1 20 for one)")

    matrix = _study(command("matrix", "a measure for every pair of series"))
    matrix("--test", action="store_true", help="test every pair too")
    matrix("--adjust", help="with --test: max, or a statsmodels method such as fdr_bh (max)")

    command("inspect", "show how price files are read, and what is in them")
    return top


def _add_files(sub: ArgumentParser, *, plots: bool) -> None:
    sub.add_argument("files", nargs="+", type=Path, metavar="FILE", help="price files")
    add = sub.add_argument_group("reading").add_argument
    add("--columns", nargs="+", metavar="NAME", help="the series to use, in order")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--sheet", type=_count_or_text, help="worksheet or zip member, by name or position from 0")
    add = sub.add_argument_group("output").add_argument
    add("--csv", type=Path, metavar="FILE", help="write the table")
    add("--json", action="store_true", help="print JSON in place of the summary")
    if plots:
        add("--plot", type=Path, metavar="FILE", help="write the figure: .png, .pdf or .svg")
    sub.set_defaults(plot=None)


def _study(sub: ArgumentParser, *more_nulls: str) -> Any:
    """Add what all studies take, and return the means to add more."""
    add = sub.add_argument_group("returns").add_argument
    add("--input", choices=["prices", "returns"], default="prices", help="what the files hold")
    add("--returns", choices=["log", "simple", "diff"], help="how to take returns (log)")
    add("--calendar", choices=["common", "all"], help="which dates to keep (common)")
    add = sub.add_argument_group("study", argument_default=SUPPRESS).add_argument
    add("--measure", choices=MEASURES, metavar="NAME", help=f"{', '.join(MEASURES)} (dcor)")
    nulls = [*SCHEMES, *more_nulls]
    default = "auto" if "auto" in nulls else "shift"
    add("--null", choices=nulls, metavar="NAME", help=f"{', '.join(nulls)} ({default})")
    add("--resamples", type=int, dest="n_resamples", metavar="N", help="(999)")
    add("--block-size", type=int, metavar="ROWS", help="for a block null (automatic)")
    add("--period", type=_count_or_text, help="move whole periods: rows, D or W (D if intraday)")
    add("--alpha", type=float, help="significance level (0.05)")
    add("--seed", type=int, dest="rng", metavar="SEED", help="(0)")
    add("--workers", type=int, help="threads (all usable cores)")
    return add


def _count_or_text(text: str) -> int | str:
    return int(text) if text.lstrip("-").isdecimal() else text
