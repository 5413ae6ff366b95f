import csv
import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import qdep as qd
from qdep.cli import main
from tests.support import ROOT, close, daily, noise

FILES = [str(ROOT / "data" / name) for name in ("ecb_euro_rates.csv", "wti.csv")]
QUICK = ["--resamples", "39"]


@pytest.fixture
def prices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = np.exp(noise(400).cumsum(axis=1) / 100)
    frame = pd.DataFrame(values.T, daily(range(400)).index.rename("Date"), ["=1+1", "@x"])
    frame.to_csv("p.csv")
    return frame


def test_the_main_job(tmp_path, capsys):
    plot, table = tmp_path / "out.png", tmp_path / "out.csv"
    arguments = ["--columns", "CAD", "WTI", "--window", "250", "--plot", plot, "--csv", table]
    assert main(["rolling", *FILES, *map(str, arguments)]) == 0
    r = qd.returns(qd.read_prices(*FILES, columns=["CAD", "WTI"]))
    expected = qd.rolling_test(r.CAD, r.WTI, rng=0)
    np.testing.assert_allclose(pd.read_csv(table, index_col=0), expected.to_frame())
    assert plot.read_bytes().startswith(b"\x89PNG")
    printed = capsys.readouterr().out
    assert expected.summary() in printed
    assert "dropped 190 of 10,486 dates" in printed
    assert sorted(tmp_path.iterdir()) == [table, plot]


@pytest.mark.parametrize(
    "command",
    [
        ["rolling", "--window", "200D", "--step", "5", "--measure", "xi", *QUICK],
        ["test", "--null", "stationary", "--block-size", "9", "--lag", "-1", *QUICK],
        ["test", "--null", "asymptotic", "--measure", "tau_star"],
        ["response", "--response", "size", "--returns", "simple", *QUICK],
        ["lags", "--lags", "-3", "3", *QUICK],
        ["lags", "--columns", "@x", *QUICK],
        ["matrix"],
        ["matrix", "--test", "--adjust", "holm", *QUICK],
        ["inspect"],
    ],
    ids=" ".join,
)
def test_every_command_writes_strict_json_and_a_csv_without_formulas(command, prices, capsys):
    plot = [] if command == ["inspect"] else ["--plot", "out.svg"]
    assert main([command[0], "p.csv", *command[1:], "--json", "--csv", "out.csv", *plot]) == 0
    document = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    with open("out.csv", newline="") as file:
        rows = list(csv.reader(file))
    assert len(document["table"]) == len(rows) - 1 > 0
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "@"))]


def test_returns_as_input_and_the_default_seed(prices, capsys):
    r = qd.returns(prices)
    r.to_csv("r.csv")
    assert main(["test", "r.csv", "--input", "returns", "--null", "iid", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    expected = qd.independence_test(r["=1+1"], r["@x"], null="iid", rng=0)
    assert [document["statistic"], document["pvalue"]] == close(
        [expected.statistic, expected.pvalue]
    )
    assert main(["test", "r.csv"]) == 1
    assert "--returns diff" in capsys.readouterr().err
    assert main(["test", "p.csv", "--input", "returns"]) == 0
    assert capsys.readouterr().err.startswith("qdep: warning: the series are positive")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rolling", "none.csv"], "none.csv"),
        (["rolling", *FILES], "needs two series, but has 9"),
        (["rolling", "p.csv", "--window", "999"], "needs at least 999"),
        (["rolling", "p.csv", "--csv", "p.csv"], "one of the input files"),
        (["rolling", "p.csv", "--csv", "no/out.csv"], "no folder"),
        (["rolling", "p.csv", "--plot", "out.xyz"], "must end in .png"),
        (["test", "p.csv", "--block-size", "5"], "--block-size would be ignored by --null 'shift'"),
        (["matrix", "p.csv", "--null", "iid"], "without --test"),
    ],
)
def test_errors_are_one_line(arguments, message, prices, capsys):
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_usage_errors_are_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["rolling", "p.csv", "--step", "two"])
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_a_failed_write_leaves_earlier_files_alone(prices, tmp_path, monkeypatch):
    def fill_the_disk(self, path, **_):
        path.write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(Figure, "savefig", fill_the_disk)
    (tmp_path / "out.csv").write_text("earlier")
    assert main(["test", "p.csv", "--csv", "out.csv", "--plot", "out.png"]) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "p.csv"]
    assert (tmp_path / "out.csv").read_text() == "earlier"
