"""What is ambiguous or damaged is refused, in one line that says where and what to do."""

import gzip
import io
import re
import zipfile

import pytest

from qdep.prices.reader import read_prices, source

TOP = "Date,A\n2020-01-13,1.5\n"
END = "\n2020-01-15,3.5"


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.csv", text)
    return content.getvalue()


BAD_FILES = {
    "empty": ("", "is empty"),
    "blank": ("\n,,\n", "is empty"),
    "binary": (bytes(range(256)), "binary"),
    "NUL in a number": (TOP + "2020-01-14,2\x005", "binary"),
    "web page": ("<html><body>Too many requests</body></html>", "no rows of a date and a price"),
    "header only": ("Date,A\n", "no rows of a date and a price"),
    "no dates": ("A,B\n1.5,2.5\n3.5,4.5", "line 2.*date_format"),
    "no prices": ("Date,A\n2020-01-13,null", "no prices"),
    "day or month first": (
        "Date,A\n01/02/2020,1\n01/03/2020,2",
        'line 2.*date_format="%d/%m/%Y" or date_format="%m/%d/%Y"',
    ),
    "day and month first": ("Date,A\n13/01/2020,1\n01/14/2020,2", "line 3.*date_format"),
    "a century of two digits": ("Date,A\n12/31/99,1\n01/13/00,1\n01/13/20,1\n01/13/65,1", "four"),
    "two spellings": (TOP + "14.01.2020,2.5" + END, "line 3: '14.01.2020'.*date_format"),
    "epoch cut short": ("time,A\n1578873600000,1\n15789600,2\n1579046400000,3", "line 3"),
    "date in pieces": ("Year,Month,A\n2019,5,1.5\n2020,6,2.5", "two columns"),
    "no such day": (TOP + "2020-02-30,2.5", "line 3: '2020-02-30'"),
    "date cut short": ("Date,A\n20200113,1.5\n2020011", "line 3: '2020011'"),
    "damaged first date": ("Date,A\n2020-01-1x,1.5" + END, "line 2: '2020-01-1x'"),
    "damaged first date, no header": ("oops,1.5" + END, "line 1: 'oops'"),
    "damaged last date": (TOP + "oops,2.5", "line 3: 'oops'"),
    "today": (TOP + "today,2.5", "line 3: 'today'"),
    "no date": (TOP + ",2.5" + END, "line 3: ''"),
    "damaged stamp": ("Date,A\n2020-01-13 09:00,1\n2020-01,2\n2020-01-13 09:02,3", "line 3"),
    "now": ("Date,A\n2020-01-13 09:00,1\nnow,2", "line 3: 'now'"),
    "one offset": ("Date,A\n2020-01-13 09:00,1\n2020-01-13 10:00+01:00,2", "line 3"),
    "no offset": ("Date,A\n2020-01-13 09:00+01:00,1\n2020-01-13 10:00,2", "line 3"),
    "no such time": ("Date,Time,A\n2020-01-13,09:30,1\n2020-01-13,25:00,2", "line 3: '25:00'"),
    "text amid the rows": (TOP + "holiday" + END, "line 3: 'holiday'"),
    "words amid the rows": (TOP + "holiday,closed" + END, "line 3: the table goes on"),
    "page break": (TOP + "\nPage two\nDate,A" + END, "line 4: the table goes on"),
    "stray word": (TOP + "2020-01-14,oops", "line 3, column 'A': 'oops'.*columns"),
    "stray word first": ("Date,A\n2020-01-13,oops" + END, "line 2, column 'A': 'oops'"),
    "line after a two-line cell": (
        'Date,A,Note\n2020-01-13,1,"two\nlines"\n2020-01-14,oops,',
        "line 4, column 'A'",
    ),
    "unknown unit": ("Date,A,B\n2020-01-13,1.5,2 bbl", "line 2, column 'B'"),
    "infinity": (TOP + "2020-01-14,inf", "line 3, column 'A': 'inf'"),
    "truth value": ("Date,Close\n2020-01-13,True", "line 2, column 'Close': 'True'"),
    "decimal or thousands": ("Date;A\n2020-01-13;1.234", "line 2.*'1.234'.*decimal="),
    "quoted decimal or thousands": ('Date,A\n2020-01-13,"1,234"', "line 2.*decimal="),
    "two decimal marks": (TOP + '2020-01-14,"2,5"' + END, "line 3.*'2,5'.*pass decimal"),
    "unquoted thousands": (TOP + "2020-01-14,1,234.5" + END, "line 3 has more cells"),
    "long row far down": (
        TOP + "2020-01-13,1.5\n" * 2000 + "2020-01-14,1,2,3,4" + END * 50,
        "2003",
    ),
    "open quote": (TOP + '2020-01-14,"2.5' + END, "line 3: a quote is left open"),
    "quotes that swallow a row": (
        'Date,Close,Note\n2020-01-13,1,"a\n2020-01-14,2,b"\n2020-01-15,3,c',
        "line 2: a quote is left open",
    ),
    "two prices for a date": (TOP + "2020-01-13,2.5", "lines 2 and 3.*1.5 and 2.5, for 2020-01-13"),
    "two prices for a ticker": (
        "date,ticker,price\n2020-01-13,A,1\n2020-01-13,B,2\n2020-01-13,B,3",
        "lines 3 and 4 give 'B'",
    ),
    "no ticker": ("date,ticker,price\n2020-01-13,A,1\n2020-01-14,,2", "line 3 has no ticker"),
    "no known price": ("date,ticker,bid,ask\n2020-01-13,A,1,2", "bid, ask.*columns"),
    "two closes": ("Date,Open,Close,Close\n2020-01-13,1,2,3", "Close, Close"),
    "one name twice": ("Date,A,a\n2020-01-13,1,2", "two columns are named 'a'"),
    "dates among the prices": (
        "Date,A,Paid,B\n2020-01-13,1,2020-01-14,2",
        "column 3 has other dates",
    ),
    "gzip cut short": (gzip.compress(TOP.encode())[:-9], "cannot be unpacked"),
    "zip cut short": (zipped(a=TOP)[:-9], "cannot be unpacked"),
    "two tables in a zip": (zipped(a=TOP, b=TOP), 'sheet="a.csv" or sheet="b.csv"'),
}


@pytest.mark.parametrize(("content", "message"), BAD_FILES.values(), ids=BAD_FILES)
def test_bad_file(tmp_path, content, message):
    path = tmp_path / "bad.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(ValueError, match=f"^{re.escape(str(path))}: .*{message}") as caught:
        read_prices(path)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"columns": "B"}, ValueError, "'B' is in no file; .*good.zip has A"),
        ({"columns": []}, ValueError, "columns must give one or more"),
        ({"columns": ["A", "a"]}, ValueError, "each once"),
        ({"columns": 1}, TypeError, "columns must be"),
        ({"decimal": ";"}, ValueError, "decimal must be"),
        ({"decimal": ","}, ValueError, "line 2.*'1.5'.*pass decimal"),
        ({"date_format": "DD/MM/YYYY"}, ValueError, "date_format must be"),
        ({"date_format": "%d/%m/%Y"}, ValueError, "line 2.*%d/%m/%Y"),
        ({"encoding": "klingon"}, ValueError, "unknown encoding.*pass another encoding"),
        ({"sheet": "b.csv"}, ValueError, r"not one of \['a.csv'\]"),
    ],
)
def test_bad_option(tmp_path, options, error, message):
    path = tmp_path / "good.zip"
    path.write_bytes(zipped(a=TOP))
    with pytest.raises(error, match=message):
        read_prices(path, **options)


@pytest.mark.parametrize(
    ("paths", "error", "message"),
    [
        ((), TypeError, "at least one"),
        ((["a.csv"],), TypeError, "got list"),
        (("no such file.csv",), FileNotFoundError, "no such file.csv"),
        (("file:///prices.csv",), ValueError, "only local files"),
    ],
)
def test_bad_path(paths, error, message):
    with pytest.raises(error, match=message):
        read_prices(*paths)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (TOP, "a.csv and .*b.csv: two columns are named 'A'"),
        ("Date,B\n2020-01-13 09:30Z,1\n2020-01-13 09:31Z,2", "b.csv has times with a UTC offset"),
    ],
)
def test_files_that_cannot_be_joined(tmp_path, other, message):
    (tmp_path / "a.csv").write_text(TOP)
    (tmp_path / "b.csv").write_text(other)
    with pytest.raises(ValueError, match=message):
        read_prices(tmp_path / "a.csv", tmp_path / "b.csv")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda content: zipped(a=content)])
def test_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(source, "MAX_BYTES", 1000)
    (tmp_path / "big").write_bytes(pack(TOP.encode() * 100))
    with pytest.raises(ValueError, match="limit of 1,000 bytes"):
        read_prices(tmp_path / "big")


def test_cell_limit_counts_the_table_that_a_long_file_makes(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_CELLS", 200)
    rows = [f"2020-01-{day:02},T{day},1.5" for day in range(1, 21)]
    (tmp_path / "sparse.csv").write_text("\n".join(["date,ticker,price", *rows]))
    with pytest.raises(ValueError, match="20 rows by 20 are past the limit"):
        read_prices(tmp_path / "sparse.csv")
