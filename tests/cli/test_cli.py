import csv
import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import qdep as qd
from qdep.cli import main
from qdep.cli.commands import COMMANDS
from tests.support import ROOT, close

FILES = [str(ROOT / "data" / name) for name in ("ecb_euro_rates.csv", "wti.csv")]
QUICK = ["--resamples", "39"]


def test_the_main_job(tmp_path, capsys):
    plot, table = tmp_path / "out.png", tmp_path / "out.csv"
    arguments = ["--columns", "CAD", "WTI", "--window", "250", "--plot", plot, "--csv", table]
    assert main(["rolling", *FILES, *map(str, arguments)]) == 0
    r = qd.returns(qd.read_prices(*FILES, columns=["CAD", "WTI"]))
    expected, written = qd.rolling_report(r.CAD, r.WTI, rng=0), pd.read_csv(table, index_col=0)
    np.testing.assert_allclose(written, expected.to_frame())
    np.testing.assert_allclose(written.iloc[:, :5], qd.rolling_test(r.CAD, r.WTI, rng=0).to_frame())
    assert plot.read_bytes().startswith(b"\x89PNG")
    printed = capsys.readouterr().out
    assert expected.summary() in printed
    assert "dropped 190 of 10,486 dates" in printed
    assert sorted(tmp_path.iterdir()) == [table, plot]


@pytest.mark.parametrize(
    "command",
    [
        ["rolling", "--window", "200D", "--step", "5", "--measure", "xi", *QUICK],
        ["change", "--window", "100", *QUICK],
        ["change", "--between", "2020", "2020-06", "2020Q4", "2021-03-15"],
        ["nonlinear", *QUICK],
        ["nonlinear", "--window", "100", *QUICK],
        ["test", "--null", "stationary", "--block-size", "9", "--lag", "-1", *QUICK],
        ["test", "--null", "asymptotic", "--measure", "tau_star"],
        ["response", "--response", "size", "--returns", "simple", *QUICK],
        ["lags", "--lags", "-3", "3", *QUICK],
        ["lags", "--columns", "@x", *QUICK],
        ["matrix"],
        ["matrix", "--test", "--adjust", "holm", *QUICK],
        ["matrix", "--window", "100", "--step", "20", "--measure", "xi"],
        ["screen", "--lag", "2", *QUICK],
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


def test_the_change_command_and_the_report_give_the_same_breaks(capsys):
    arguments = [FILES[0], "--columns", "JPY", "AUD", "--from", "2004", "--to", "2009", "--json"]
    documents = []
    for command in ("change", "rolling"):
        assert main([command, *arguments]) == 0
        documents.append(json.loads(capsys.readouterr().out))
    change, report = documents
    assert change["breaks"] == report["change"]["breaks"] != []
    assert change["table"] == report["change"]["regimes"]
    assert {"pvalue", "stretches", "nobs", "n_dropped", "lag", "names", "null", "rng"} < set(report)

    assert main(["change", *arguments, "--between", "2004", "2005", "2008", "2009"]) == 0
    spans = json.loads(capsys.readouterr().out)
    assert spans["low"] < spans["difference"] < spans["high"]
    assert [row["end"] for row in spans["table"]] == ["2005-12-30", "2009-12-31"]
    assert main(["change", *arguments, "--window", "100"]) == 1
    assert "without --plot" in capsys.readouterr().err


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
        (["test", "p.csv", "--block-size", "5"], "--block-size would be ignored by --null shift"),
        (["matrix", "p.csv", "--null", "iid"], "--null would be ignored without --test"),
        (["matrix", "p.csv", "--seed", "1"], "--seed would be ignored without --test"),
        (["matrix", "p.csv", "--step", "5"], "--step would be ignored without --window"),
        (["matrix", "p.csv", "--window", "99", "--test"], "--window would be ignored with --test"),
        (["test", "p.csv", "--input", "returns", "--max-gap", "9D"], "--max-gap would be ignored"),
        (["test", "p.csv", "--seed", "-1"], "--seed must be a non-negative integer"),
        (["test", "p.csv", "--resamples", "0"], "--resamples must be at least 1"),
        (["test", "date_format.csv"], "date_format.csv"),
        (["test", "p.csv", "--columns", "n_resamples", "step=1"], "'n_resamples'"),
        (["test", "p.csv", "--control", "none"], "--control none is not among the series"),
        (["test", "p.csv", "--columns", "=1+1", "@x", "--control", "@x"], "a control is @x itself"),
        (["screen", "p.csv", "--target", "none"], "--target none is not among the series"),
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
        if self.axes:  # the small trial before the work still fits
            raise OSError("No space left on device")

    monkeypatch.setattr(Figure, "savefig", fill_the_disk)
    (tmp_path / "out.csv").write_text("earlier")
    assert main(["test", "p.csv", "--csv", "out.csv", "--plot", "out.png"]) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "p.csv"]
    assert (tmp_path / "out.csv").read_text() == "earlier"


@pytest.mark.parametrize("number", [10**18, -(10**18), 2**63 - 1, 10**30, 10**400], ids=range(5))
@pytest.mark.parametrize(
    "arguments",
    [
        "rolling --window {}",
        "rolling --step {}",
        "rolling --window expanding --min-periods {}",
        "rolling --window={}D",
        "test --lag {}",
        "test --resamples {}",
        "test --period {}",
        "test --null stationary --block-size {}",
        "response --bins {}",
        "lags --lags 0 {}",
        "lags --lags {0} {0}",
        "screen --lag {}",
        "matrix --window {}",
    ],
)
def test_huge_integers_give_one_line(arguments, number, prices, capsys):
    command, *options = arguments.format(number).split()
    try:
        status = main([command, "p.csv", *options])
    except SystemExit as exit:
        status = exit.code
    (line,) = capsys.readouterr().err.splitlines()
    assert status in (1, 2)
    assert line.startswith("qdep: error: ")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_is_plain_ascii_and_offers_dates_and_an_encoding(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    words = capsys.readouterr().out
    assert words.isascii()
    assert all(flag in words for flag in ("--from", "--to", "--encoding"))


@pytest.mark.parametrize("columns", [[], ["--columns", "a", "b"]])
def test_controls_are_read_beside_the_series(columns, market, run_json):
    r = qd.returns(market)
    expected = qd.independence_test(r.a, r.b, control=[r.M, "past"], rng=0)
    document = run_json("test", "m.csv", *columns, "--control", "m", "past")
    assert [document["statistic"], document["pvalue"]] == close(
        [expected.statistic, expected.pvalue]
    )
    matrix = run_json("matrix", "m.csv", *columns, "--control", "M")
    assert matrix["table"][0]["b"] == close(qd.pairwise(r[["a", "b"]], control=r.M).loc["a", "b"])
    assert "controlling for M" in matrix["summary"]


def test_screen_takes_the_last_series_or_the_one_named_as_its_target(market, run_json):
    r = qd.returns(market)
    for arguments, features, target in (
        ([], ["M", "a"], "b"),
        (["--target", "m"], ["a", "b"], "M"),
        (["--columns", "b", "--target", "a"], ["b"], "a"),
    ):
        expected = qd.screen(r[features], r[target], n_resamples=39, rng=0).to_frame()
        table = pd.DataFrame(run_json("screen", "m.csv", *arguments, *QUICK)["table"])
        assert list(table["feature"]) == list(expected.index)
        assert list(table["statistic"]) == close(list(expected["statistic"]))


def test_matrix_through_time(market, run_json):
    r = qd.returns(market)
    document = run_json("matrix", "m.csv", "--window", "100", "--step", "7")
    table = pd.DataFrame(document["table"])
    expected = qd.mean_pairwise(r, window=100, step=7)
    np.testing.assert_allclose(table[["dcor", "pearson"]], expected)
    assert document["latest"][0]["a"] == close(qd.dcor(r.M.tail(100), r.a.tail(100)), 1e-9)
    assert f"{expected.dcor.iloc[-1]:.3f} in the window ending 2021-07-13" in document["summary"]


@pytest.mark.parametrize("flag", ["--seed", "--resamples"])
def test_two_spans_are_compared_without_resamples(prices, capsys, flag):
    spans = ["--between", "2020", "2020-06", "2020-07", "2021"]
    assert main(["change", "p.csv", *spans, flag, "99"]) == 1
    assert f"{flag} would be ignored with --between" in capsys.readouterr().err


@pytest.mark.parametrize("window", [[], ["--window", "100"]])
def test_a_matrix_of_padded_returns_says_so_first(prices, run_json, window):
    prices.asfreq("D").ffill().to_csv("padded.csv")
    command = ["matrix", "padded.csv", *window]
    assert run_json(*command, "--calendar", "all")["summary"].startswith("Do not rely")
    assert "Do not rely" not in run_json(*command)["summary"]
