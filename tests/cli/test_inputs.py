import numpy as np
import pandas as pd
import pytest

import qdep as qd
from qdep.cli import main
from qdep.cli.commands import COMMANDS
from tests.support import ROOT, close

FILES = [str(ROOT / "data" / name) for name in ("ecb_euro_rates.csv", "wti.csv")]
PEARSON = ["--measure", "pearson", "--resamples", "39"]


def quick(command):
    return [] if command in ("matrix", "inspect") else ["--resamples", "39"]


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("2008", "2008"),
        ("2008-09", "2009-02"),
        ("2008-09-02", "2008-12"),  # the day after a holiday of one market
        ("20081229", None),
        (None, "1999-06"),
        ("1000", "9999"),
    ],
)
def test_a_span_keeps_the_returns_that_pandas_would(first, last, run_json):
    r = qd.returns(qd.read_prices(*FILES, columns=["CAD", "WTI"]))
    r = r.dropna() if first == "1000" else r.loc[first:last].dropna()
    ends = [*(["--from", first] if first else []), *(["--to", last] if last else [])]
    document = run_json("test", *FILES, "--columns", "CAD", "WTI", *ends, *PEARSON)
    assert document["nobs"] == len(r)
    assert document["statistic"] == close(qd.pearson(r.CAD, r.WTI))


def test_a_span_that_starts_after_a_padded_weekend_keeps_its_monday(prices, run_json):
    prices.asfreq("D").ffill().to_csv("padded.csv")
    document = run_json("test", "padded.csv", "--from", "2020-06-01", *PEARSON)
    assert document["nobs"] == len(prices.loc["2020-06-01":])


def test_a_span_of_returns_and_of_times_in_a_zone(prices, run_json):
    hours = pd.date_range("2020-01-01", periods=399, freq="h", tz="UTC", name="Date")
    qd.returns(prices).set_axis(hours).to_csv("r.csv")
    arguments = ["test", "r.csv", "--input", "returns", "--period", "1", *PEARSON]
    assert run_json(*arguments, "--from", "2020-01-02", "--to", "2020-01-04")["nobs"] == 72
    assert run_json(*arguments, "--from", "2020-01-02T06:00", "--to", "2020-01-04")["nobs"] == 66
    assert run_json(*arguments, "--to", "2020-01-03 00:00")["nobs"] == 49


def test_a_quarter(prices, run_json):
    document = run_json("test", "p.csv", "--from", "2020Q2", "--to", "2020Q3", *PEARSON)
    assert document["nobs"] == len(prices.loc["2020-04":"2020-09"])


def test_inspect_describes_the_span(prices, run_json):
    row = run_json("inspect", "p.csv", "--from", "2020-02", "--to", "2020-03")["table"][0]
    assert (row["first"], row["last"], row["values"]) == ("2020-02-03", "2020-03-31", 42)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("ends", "message"),
    [
        (["--from", "2021", "--to", "2020-12"], "--from 2021 is after --to 2020-12"),
        (["--from", "2030"], "leaves no prices; the dates run from 2020-01-01 to 2021-07-13"),
    ],
)
def test_empty_and_reversed_spans(command, ends, message, prices, capsys):
    assert main([command, "p.csv", *ends]) == 1
    assert message in capsys.readouterr().err


def test_a_span_without_returns_says_why(prices, capsys):
    assert main(["test", "p.csv", "--to", "2020-01-01"]) == 1
    assert "only the first prices" in capsys.readouterr().err
    prices.loc[:"2020", "@x"] = np.nan
    prices.to_csv("late.csv")
    assert main(["test", "late.csv", "--to", "2020"]) == 1
    assert "no prices of @x; the dates run from 2021-01-01" in capsys.readouterr().err


@pytest.mark.parametrize("text", ["01/02/2020", "2020-13", "2020-02-30", "08", "now", ""])
def test_a_date_must_start_with_its_year(text, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["test", "p.csv", "--from", text])
    assert "is not a date such as 2008" in capsys.readouterr().err


def test_a_bad_price_is_refused_unless_dropped_or_outside_the_span(prices, run_json, capsys):
    prices.loc["2020-03-02", "@x"] *= 100
    prices.to_csv("p.csv")
    assert main(["test", "p.csv"]) == 1
    assert "--bad-prices drop" in capsys.readouterr().err
    dropped = run_json("test", "p.csv", "--bad-prices", "drop", *PEARSON)
    assert dropped["nobs"] == 397
    assert any("1 bad price" in line for line in dropped["read"])
    later = run_json("test", "p.csv", "--from", "2020-03-04", *PEARSON)
    assert later["nobs"] == len(prices.loc["2020-03-04":])


def test_a_long_gap_is_left_out_and_said_so_unless_allowed(prices, run_json):
    prices.drop(prices.index[100:150]).to_csv("p.csv")
    document = run_json("test", "p.csv", *PEARSON)
    assert document["nobs"] == 348
    assert any("1 long gap" in line and "--max-gap" in line for line in document["read"])
    assert run_json("test", "p.csv", "--max-gap", "inf", *PEARSON)["nobs"] == 349


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_points_out_an_apparent_split(command, prices, capsys):
    prices.loc["2020-08-31":, "@x"] /= 4
    prices.to_csv("p.csv")
    assert main([command, "p.csv", *quick(command)]) == 0
    assert "'@x' fell 75% at 2020-08-31" in capsys.readouterr().out


def test_the_encoding_of_a_file(prices, run_json):
    prices.set_axis(["茅台", "平安"], axis=1).to_csv("gbk.csv", encoding="gbk")
    assert run_json("test", "gbk.csv", "--encoding", "gbk", *PEARSON)["names"] == ["茅台", "平安"]
