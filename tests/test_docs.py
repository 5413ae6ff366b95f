"""The README, the manual and the notebooks run as written."""

import inspect
import re
import shlex
import shutil

import matplotlib.pyplot as plt
import nbformat
import pytest
from nbclient import NotebookClient

import qdep as qd
from qdep.cli import main
from tests.support import ROOT

PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
COMMANDS = re.findall(r"(?:^|/bin/)qdep (\w+ data/.*)", "\n".join(PAGES.values()), re.MULTILINE)


@pytest.fixture
def _beside_the_data(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("_beside_the_data")
@pytest.mark.filterwarnings("error::qdep.QdepWarning")
@pytest.mark.parametrize("page", sorted(name for name in PAGES if "```python" in PAGES[name]))
def test_python_examples(page):
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL)), names)
    plt.close("all")
    assert names["qd"] is qd


@pytest.mark.usefixtures("_beside_the_data")
@pytest.mark.parametrize("command", sorted(COMMANDS))
def test_command_examples(command, capsys):
    assert main(shlex.split(command)) == 0
    assert capsys.readouterr().err == ""


def test_the_api_page_names_every_public_name_and_option():
    for name in qd.__all__:
        assert f"`{name}" in PAGES["api.md"]
        if inspect.isfunction(function := getattr(qd, name)):
            for option in inspect.signature(function).parameters:
                assert re.search(rf"\b{option}\b", PAGES["api.md"]), (name, option)


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_are_stored_with_outputs_and_run(path, monkeypatch):
    def shown():
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
        return [output.output_type for output in outputs if output.output_type != "stream"]

    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(path, 4)
    stored = shown()
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    assert shown() == stored != []
