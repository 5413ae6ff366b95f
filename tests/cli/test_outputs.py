import io
import os
import stat
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from qdep.cli import main

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [("cp1252", ["\\u8305", "²"]), ("cp1251", ["\\xb2"]), ("ascii", []), ("utf-16", ["茅", "²"])],
)
def test_any_encoding_of_standard_output(encoding, expected, prices, monkeypatch):
    prices.set_axis(["茅台", "平安"], axis=1).to_csv("p.csv")
    output, errors = (io.TextIOWrapper(io.BytesIO(), encoding) for _ in range(2))
    monkeypatch.setattr(sys, "stdout", output)
    monkeypatch.setattr(sys, "stderr", errors)
    assert main(["test", "p.csv", "--measure", "dcor_squared_unbiased"]) == 0
    assert main(["test", "p.csv", "--columns", "无"]) == 1
    printed = output.buffer.getvalue().decode(encoding)
    assert all(text in printed for text in [*expected, "399 complete pairs"])
    assert errors.buffer.getvalue().decode(encoding).startswith("qdep: error")


@pytest.mark.parametrize("command", ["test", "matrix", "inspect", "lags"])
def test_control_characters_in_labels_are_escaped(command, prices, capsys):
    prices.set_axis(["a\x1b[2Jb", "c\x07\x9b\u202ed"], axis=1).to_csv("p.csv")
    plot = [] if command == "inspect" else ["--plot", "out.svg"]
    assert main([command, "p.csv", *plot]) == 0
    assert main([command, "p.csv", "--columns", "none"]) == 1
    for text in capsys.readouterr():
        assert text.replace("\n", "").isprintable()
        assert r"a\x1b[2Jb" in text
    if plot:
        assert ElementTree.parse("out.svg").getroot().tag.endswith("svg")


@posix_only
@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--plot", "o.pgf"], "not found"),
        (["--csv", "o.xlsx"], "--csv writes CSV text"),
        (["--csv", "o.PARQUET"], "--csv writes CSV text"),
        (["--csv", "loop"], "symbolic links"),
        (["--csv", "dangling"], "there is no folder"),
        (["--csv", "link"], "one of the input files"),
        (["--csv", "."], "not a regular file"),
        (["--csv", "o" * 300], "too long"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unwritable_output_fails_before_the_work(arguments, reason, prices, capsys, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no TeX
    monkeypatch.setattr("qdep.inspect_prices", lambda *_, **__: pytest.fail("the work began"))
    for name, target in {"loop": "loop", "dangling": "no/o.csv", "link": "p.csv"}.items():
        os.symlink(target, name)
    before = sorted(os.listdir())
    assert main(["test", "p.csv", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"qdep: error: cannot write {arguments[1]}: ")
    assert reason in line
    assert sorted(os.listdir()) == before


@posix_only
def test_a_new_output_is_made_as_any_file_would_be_and_an_old_one_keeps_its_mode(prices):
    before = os.umask(0o027)
    try:
        Path("old.png").touch(0o600)
        assert main(["test", "p.csv", "--csv", "new.csv", "--plot", "old.png"]) == 0
    finally:
        os.umask(before)
    assert [stat.S_IMODE(os.stat(name).st_mode) for name in ("new.csv", "old.png")] == [
        0o640,
        0o600,
    ]


@posix_only
def test_a_link_is_written_through_and_a_name_may_ask_for_compression(prices):
    os.symlink("real.csv.gz", "link.csv.gz")
    assert main(["matrix", "p.csv", "--csv", "link.csv.gz"]) == 0
    assert os.path.islink("link.csv.gz")
    assert pd.read_csv("real.csv.gz", index_col=0).shape == (2, 2)
