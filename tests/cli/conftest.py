import json

import numpy as np
import pandas as pd
import pytest

from qdep.cli import main
from tests.support import daily, noise


def saved(moves, names, path):
    dates = daily(moves[0]).index.rename("Date")
    frame = pd.DataFrame(np.exp(moves.cumsum(axis=1) / 100).T, dates, names)
    frame.to_csv(path)
    return frame


@pytest.fixture
def prices(tmp_path, monkeypatch):
    """In p.csv, under labels that a spreadsheet would run."""
    monkeypatch.chdir(tmp_path)
    return saved(noise(400), ["=1+1", "@x"], "p.csv")


@pytest.fixture
def market(tmp_path, monkeypatch):
    """In m.csv: an index, and two stocks that follow it."""
    monkeypatch.chdir(tmp_path)
    moves = noise(400, 3)
    moves[1:] += moves[0]
    return saved(moves, ["M", "a", "b"], "m.csv")


@pytest.fixture
def run_json(capsys):
    def run(*arguments):
        assert main([*arguments, "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out)

    return run
