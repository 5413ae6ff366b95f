"""Run the manual's examples, and store what they show: python docs/refresh.py [FILE...]

In a Markdown page, a ``text`` block straight after a ``python`` block holds its output, which is
what it prints and then the value of its last line. An image after either is its figure.
"""

import ast
import base64
import contextlib
import io
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
from matplotlib.artist import Artist
from nbclient import NotebookClient
from PIL import Image

from qdep.cli import main

ROOT = Path(__file__).resolve().parent.parent
# The examples of extending.md add files to the package, so the tests run them on a copy.
PAGES = [ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {ROOT / "docs/extending.md"})]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
EXAMPLE = re.compile(
    r"^```python\n(?P<code>.*?)^```\n"
    r"(\n```text\n(?P<output>.*?)^```\n)?"
    r"(\n!\[[^\]]*\]\((?P<figure>figures/\w+\.png)\))?",
    re.DOTALL | re.MULTILINE,
)
MAIN_JOB = re.compile(r"bin/qdep (rolling data/.*)")
PROGRESS = re.compile(r"(qdep +\d+%\|[^\r\n]*|\s)*")
_DOTS_AN_INCH, _COLOURS = 80, 256


def run_example(code: str, names: dict[str, Any]) -> str:
    """What a notebook would show for this code, apart from figures."""
    statements, printed = ast.parse(code).body, io.StringIO()
    last = statements.pop().value if isinstance(statements[-1], ast.Expr) else ast.Constant(None)
    with (
        contextlib.redirect_stdout(printed),
        pd.option_context("display.width", 100, "display.max_columns", None),
    ):
        exec(compile(ast.Module(statements, []), "example", "exec"), names)
        value = eval(ast.unparse(last), names)
        if value is not None and not isinstance(value, Artist):
            print(repr(value))
    return "".join(f"{line.rstrip()}\n" for line in printed.getvalue().splitlines())


def run_page(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each example in turn with its fresh output, while its figure is still open."""
    names = {"__name__": "__main__"}
    for example in EXAMPLE.finditer(text):
        yield example, run_example(example["code"], names)
        plt.close("all")


def run_notebook(path: Path) -> nbformat.NotebookNode:
    notebook = nbformat.read(path, 4)
    # The kernel picks its inline backend only if none is set.
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    client = NotebookClient(
        notebook,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    )
    client.execute(env=environment)
    for cell in notebook.cells:
        if "outputs" in cell:  # whether a progress bar appears depends on the machine
            cell.outputs = [
                one for one in cell.outputs if not PROGRESS.fullmatch(one.get("text", "-"))
            ]
    return notebook


def shrink(png: Any, target: Any) -> None:
    """A palette takes a third of the room, and a chart looks the same."""
    image = Image.open(png).convert("RGB")
    image.quantize(_COLOURS, Image.Quantize.FASTOCTREE).save(target, "png", optimize=True)


def refresh_page(path: Path) -> None:
    text, pieces, done = path.read_text(encoding="utf-8"), [], 0
    for example, output in run_page(text):
        if example["output"] is not None:
            pieces += [text[done : example.start("output")], output]
            done = example.end("output")
        if example["figure"]:
            figure = path.parent / example["figure"]
            plt.savefig(figure, dpi=_DOTS_AN_INCH)
            shrink(figure, figure)
    path.write_text("".join([*pieces, text[done:]]), encoding="utf-8")
    if job := MAIN_JOB.search(text):
        refresh_main_figure(shlex.split(job[1]))


def refresh_main_figure(arguments: list[str]) -> None:
    arguments = [str(ROOT / word) if word.startswith("data/") else word for word in arguments]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        if main(arguments):
            sys.exit("the README's main job failed")
        shrink("rolling.png", ROOT / "docs/rolling.png")


def refresh_notebook(path: Path) -> None:
    notebook = run_notebook(path)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if png := output.get("data", {}).get("image/png"):
                small = io.BytesIO()
                shrink(io.BytesIO(base64.b64decode(png)), small)
                output.data["image/png"] = base64.b64encode(small.getvalue()).decode()
    nbformat.write(notebook, path)


if __name__ == "__main__":
    plt.switch_backend("Agg")
    paths = [Path(name).resolve() for name in sys.argv[1:]] or [*PAGES, *NOTEBOOKS]
    os.chdir(ROOT)
    for path in paths:
        print(path.relative_to(ROOT), flush=True)
        if path.suffix == ".ipynb":
            refresh_notebook(path)
        else:
            refresh_page(path)
