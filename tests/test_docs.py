"""The README, the manual and the notebooks run as written, and show what the code gives.

After a deliberate change of output, run: python docs/refresh.py
"""

import math
import os
import re
import shlex
import shutil
import subprocess
import sys

import matplotlib.pyplot as plt
import nbformat
import pytest

from docs import refresh
from qdep.cli import main
from qdep.cli.commands import COMMANDS
from tests.support import ROOT

TEXTS = {path: path.read_text(encoding="utf-8") for path in refresh.PAGES}
COMMAND_LINES = re.findall(r"(?:^|/bin/)qdep (\w+ data/.*)", "\n".join(TEXTS.values()), re.M)
# A date is one word, and so must match exactly.
WORD_OR_NUMBER = re.compile(r"(\d{4}-\d\d(?:-\d\d)?|[^\W\d]+)|(-?\d[\d,]*(?:\.\d+)?(?:e-?\d+)?)")
every_notebook = pytest.mark.parametrize("path", refresh.NOTEBOOKS, ids=lambda path: path.stem)


def tokens(text):
    """The words and the numbers, without the spacing and punctuation that pandas may change."""
    text = re.sub(r"(?<!\d),|,(?!\d)", " ", text)
    return [word or float(number.replace(",", "")) for word, number in WORD_OR_NUMBER.findall(text)]


def assert_says_the_same(fresh, stored):
    """Another processor or library may move a last digit, or a resample or two past a p-value."""

    def loosely(token):
        if isinstance(token, str) or (token.is_integer() and 1900 < token < 2100):
            return token
        last_digit = 0.01 if round(token, 2) == token else 0.003
        return pytest.approx(token, rel=0.02, abs=1.01 * last_digit)

    assert tokens(fresh) == [loosely(token) for token in tokens(stored)], f"now shows:\n{fresh}"


@pytest.mark.parametrize(
    "fresh",
    [
        "Rejected on 2008-09-19: p = 0.2, dCor 0.461",
        "Rejected on 2008-09-18: p = 0.031, dCor 0.461",
        "Rejected on 2008-09-19: p = 0.031, dCor -0.461",
        "Not rejected on 2008-09-19: p = 0.031, dCor 0.461",
    ],
)
def test_a_real_change_of_output_is_noticed(fresh):
    stored = "Rejected on 2008-09-19: p = 0.031, dCor 0.461"
    assert_says_the_same("Rejected  on 2008-09-19:\np = 0.032, dCor 0.462", stored)
    with pytest.raises(AssertionError):
        assert_says_the_same(fresh, stored)


@pytest.fixture
def _beside_the_data(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("_beside_the_data")
@pytest.mark.filterwarnings("error::qdep.QdepWarning")
@pytest.mark.parametrize(
    "path", [path for path in TEXTS if "```python" in TEXTS[path]], ids=lambda path: path.name
)
def test_python_examples(path):
    examples = 0
    for example, output in refresh.run_page(TEXTS[path]):
        examples += 1
        if example["output"] is not None:
            assert_says_the_same(output, example["output"])
        if example["figure"]:
            assert plt.get_fignums()
    assert examples == TEXTS[path].count("```python")


@pytest.mark.usefixtures("_beside_the_data")
@pytest.mark.parametrize("command", sorted(set(COMMAND_LINES)))
def test_command_examples(command, capsys):
    assert main(shlex.split(command)) == 0
    assert capsys.readouterr().err == ""


def test_every_command_has_an_example():
    assert {line.split()[0] for line in COMMAND_LINES} == set(COMMANDS)


def test_every_figure_is_drawn_by_an_example():
    examples = (example for text in TEXTS.values() for example in refresh.EXAMPLE.finditer(text))
    drawn = {ROOT / "docs" / example["figure"] for example in examples if example["figure"]}
    assert drawn == set(ROOT.glob("docs/figures/*"))


@pytest.mark.usefixtures("_beside_the_data")
def test_a_measure_a_null_and_a_study_are_added_as_the_manual_shows(tmp_path):
    shutil.copytree(ROOT / "qdep", "qdep", ignore=shutil.ignore_patterns("__pycache__"))
    page = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    edits = re.findall(r"```(python|diff)\n# (\S+)\n(.*?)```", page, re.DOTALL)
    assert [kind for kind, *_ in edits] == 3 * ["python", "diff"]
    for kind, name, code in edits:
        file = tmp_path / name
        assert file.exists() == (kind == "diff")
        text = patched(file.read_text(encoding="utf-8"), code) if kind == "diff" else code
        file.write_text(text, encoding="utf-8")
    sessions = re.findall(r"```pycon\n(.*?)```", page, re.DOTALL)
    (tmp_path / "sessions.txt").write_text("\n".join(sessions), encoding="utf-8")

    # A copy has no compiled kernels, and on so few rows plain Python is quicker.
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(tmp_path)}
    command = [sys.executable, "-m", "doctest", "-o", "ELLIPSIS", "sessions.txt"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("", 0)


def patched(text, diff):
    """Each hunk is one line of the file, and the lines to add after it."""
    for hunk in diff.split("...\n"):
        lines = [line[1:] for line in hunk.splitlines(keepends=True)]
        assert text.count(lines[0]) == 1
        text = text.replace(lines[0], "".join(lines))
    return text


def outputs_of(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def shown(notebook):
    """The text of each output, or "figure". What libraries say on stderr varies by machine."""
    contents = (
        output.get("data") or {"text/plain": output.text}
        for output in outputs_of(notebook)
        if output.get("name") != "stderr"
    )
    return ["figure" if "image/png" in data else data["text/plain"] for data in contents]


@every_notebook
def test_notebooks_show_what_they_give(path):
    stored = shown(nbformat.read(path, 4))
    assert "figure" in stored
    for fresh, old in zip(shown(refresh.run_notebook(path)), stored, strict=True):
        assert_says_the_same(fresh, old)


@every_notebook
def test_the_closing_sentences_quote_the_outputs(path):
    notebook = nbformat.read(path, 4)
    closing = notebook.cells[-1].source.partition("## To send on")[2]
    numbers = [token for token in tokens(" ".join(shown(notebook))) if isinstance(token, float)]
    quoted = re.findall(r"-?\d+\.\d+", closing)
    assert quoted
    for number in quoted:
        half_a_digit = 0.501 * 10 ** -len(number.partition(".")[2])
        assert any(math.isclose(float(number), one, abs_tol=half_a_digit) for one in numbers), (
            number
        )


@every_notebook
def test_notebooks_are_listed_and_hold_no_warning_or_path_of_a_machine(path):
    assert f"({path.name})" in (ROOT / "notebooks/README.md").read_text(encoding="utf-8")
    notebook = nbformat.read(path, 4)
    assert [output for output in outputs_of(notebook) if output.get("name") == "stderr"] == []
    assert not re.search(r"(?<![\w.])/\w+/|[A-Z]:\\", " ".join(shown(notebook)))
