"""Vendors' conventions that give wrong numbers when they are taken as written."""

import itertools
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font
from openpyxl.utils.datetime import MAC_EPOCH

from qdep.checks import QdepWarning
from qdep.prices.reader import inspect_prices, read_prices

pytestmark = pytest.mark.filterwarnings("ignore:.*left out")

WEEKDAYS = pd.bdate_range("2023-01-02", periods=250)


@pytest.fixture
def write(tmp_path):
    def write(content, name="file.csv", encoding="utf-8"):
        text = content if isinstance(content, str) else content.to_csv()
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def workbook(tmp_path):
    def workbook(epoch=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        book.epoch = epoch or book.epoch
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            sheet["F2"].font = Font(bold=True)  # a formatted blank is no formula
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook


def closes(stamps, name="Close"):
    return pd.DataFrame({name: 100.5 + np.arange(len(stamps))}, stamps).rename_axis("Date")


def days_of(prices):
    return prices.index.strftime("%Y-%m-%d %H:%M").str.removesuffix(" 00:00").tolist()


def lists(prices):
    return {name: column.dropna().tolist() for name, column in prices.items()}


ZONES = "Europe/Berlin Europe/London Asia/Tokyo Asia/Kolkata Pacific/Auckland America/New_York"


@pytest.mark.parametrize("zone", ZONES.split())
@pytest.mark.parametrize("as_epoch", [False, True])
def test_midnights_saved_in_utc_keep_their_date(write, zone, as_epoch):
    stamps = WEEKDAYS.tz_localize(zone).tz_convert("UTC")
    stamps = stamps.as_unit("s").asi8 if as_epoch else stamps
    assert read_prices(write(closes(stamps))).index.equals(WEEKDAYS)


@pytest.mark.parametrize(
    ("days", "hour", "zone"),
    [
        (WEEKDAYS, 16, "America/New_York"),
        (WEEKDAYS, 18, "America/New_York"),
        (pd.date_range("2023-01-02", periods=250), 16, "America/New_York"),
        (WEEKDAYS - pd.Timedelta(days=1), 15, "Asia/Riyadh"),
        (pd.date_range("2020", periods=40, freq="ME"), 16, "America/New_York"),
    ],
)
def test_closing_times_saved_in_utc_keep_their_date(write, days, hour, zone):
    stamps = (days + pd.Timedelta(hours=hour)).tz_localize(zone).tz_convert("UTC")
    assert read_prices(write(closes(stamps))).index.equals(days)


@pytest.mark.parametrize("stray", ["2020-01-21 23:29:55", "2020-01-22 23:29:55"])
def test_a_stray_time_takes_the_date_that_is_free(write, stray):
    days = pd.date_range("2020-01-01", periods=60)
    stamps = days.where(days != "2020-01-22", pd.Timestamp(stray)).tz_localize("UTC")
    prices = read_prices(write(closes(stamps)), write(closes(days), "daily.csv"))
    assert prices.index.equals(days)
    assert prices["file"].tolist() == prices["daily"].tolist()


def test_a_second_time_on_a_date_of_a_daily_file_is_named(write):
    stamps = pd.date_range("2020-01-01", periods=30).insert(30, pd.Timestamp("2020-01-30 14:32"))
    with pytest.raises(ValueError, match="line 32: a second time"):
        read_prices(write(closes(stamps)))


def test_daily_columns_with_hours_of_their_own_are_joined(write):
    both = closes(WEEKDAYS, "A").join(closes(WEEKDAYS + pd.Timedelta("5h"), "B"), how="outer")
    prices = read_prices(write(both))
    assert prices.index.equals(WEEKDAYS)
    assert prices["A"].tolist() == prices["B"].tolist()


def test_hourly_bars_stay_hourly(write):
    hours = pd.date_range("2020-01-13", periods=60, freq="h")
    assert read_prices(write(closes(hours, "A").assign(B=1.5))).index.equals(hours)


def test_epochs_pass_through_1970(write):
    prices = read_prices(write("time,close\n-600000000,1\n-86400,2\n86400,3\n1600000000,4"))
    assert days_of(prices) == ["1950-12-27", "1969-12-31", "1970-01-02", "2020-09-13"]


@pytest.mark.parametrize("date_format", [None, "epoch_ms", "epoch_us"])
@pytest.mark.parametrize("footer", ["", "\n\nEnd"])
def test_epochs_may_change_their_unit(write, date_format, footer):
    path = write("1735603200000,2,3,1,1.5\n1735689600000000,2,3,1,2.5" + footer)
    assert days_of(read_prices(path, date_format=date_format)) == ["2024-12-31", "2025-01-01"]


@pytest.mark.parametrize("date_format", [None, "%Y.%m"])
def test_october_written_as_a_number(write, date_format):
    path = write("Date,P\n1990.09,1.5\n1990.1,1.6\n1990.11,1.7\n")
    assert read_prices(path, date_format=date_format).index.month.tolist() == [9, 10, 11]


def test_the_remedy_for_ticks_works(write):
    top, ticks = "<TICKER>;<DATE>;<TIME>;<LAST>\n", ["095943;1.5", "095943;1.6", "095944;1.7"]
    rows = [f"A;20161027;{tick}\n" for tick in ticks]
    with pytest.raises(ValueError, match=r"lines 2 and 3.*keep one row for each time"):
        read_prices(write(top + "".join(rows)))
    assert lists(read_prices(write(top + "".join(rows[1:])))) == {"A": [1.6, 1.7]}


@pytest.mark.parametrize(
    ("label", "stated", "expected"),
    [
        ("RET", ["C", 0.01, 0.01], [100, 101, 102.01]),
        ("RETX", [-66, 0.01, 0.01], [100, 101, 102.01]),
        ("CFACPR", [4, 4, 1], [100, 101, 102.01]),
        ("RET", [0, 0.01, -99], [400, 404, 102.01]),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_prices_follow_stated_returns_and_factors(write, label, stated, expected, order):
    rows = zip((13, 14, 15), (400, -404, 102.01), stated, strict=True)
    lines = [f"1,202001{day},{price},{value}" for day, price, value in rows][::order]
    prices = read_prices(write("\n".join([f"PERMNO,date,PRC,{label}", *lines])))
    np.testing.assert_allclose(prices["1"], expected)


def test_a_stated_return_does_not_span_absent_rows(write):
    rows = "20200113,10,0\n20200114,11,0.1\n20200115,11,0\n20210113,20,0.01\n20210114,22,0.1"
    assert lists(read_prices(write("date,PRC,RET\n" + rows))) == {"file": [10, 11, 11, 20, 22]}


def test_returns_in_percent_are_not_followed(write):
    prices = closes(WEEKDAYS, "PRC")
    (report,) = inspect_prices(write(prices.assign(RET=100 * prices["PRC"].pct_change())))
    assert report.prices["file"].tolist() == prices["PRC"].tolist()
    assert "RET does not describe them" in report.headline()


def test_midpoints_and_return_codes(write):
    path = write("PERMNO,date,PRC\n1,20200113,10\n1,20200114,-10.25\n1,20200115,0\n1,20200116,10.5")
    np.testing.assert_array_equal(read_prices(path)["1"], [10, 10.25, np.nan, 10.5])
    path = write("PERMNO,date,PRC,RET\n1,20200113,10,C\n1,20200114,10.1,0.01\n1,20200115,9,-99.0")
    np.testing.assert_array_equal(read_prices(path, columns=["RET"])["1"], [np.nan, 0.01, np.nan])


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Date,A,,Date,B", ["A", "B"]),
        ("Date A,A,,Date B,B", ["A", "B"]),
        ("Date,Close,,Date,Close", ["file 1", "file 2"]),
        ("A Index,,,B Index,\nDate,PX_LAST,,Date,PX_LAST", ["A Index", "B Index"]),
    ],
)
@pytest.mark.parametrize("lengths", [(320, 330), (330, 320)])
def test_tables_side_by_side_keep_their_own_dates(write, header, names, lengths):
    days = pd.bdate_range("2020", periods=331)
    own = days[: lengths[0]], days.delete(310)[: lengths[1]]
    halves = ([f"{day:%F},{n}.5" for n, day in enumerate(dates)] for dates in own)
    rows = [",,".join(pair) for pair in itertools.zip_longest(*halves, fillvalue=",")]
    prices = read_prices(write("\n".join([header, *rows])))
    for name, dates in zip(names, own, strict=True):
        assert prices[name].dropna().to_dict() == {day: n + 0.5 for n, day in enumerate(dates)}


@pytest.mark.parametrize(
    "text",
    [
        "Date,Expiry,A\n2020-01-13,2020-03-20,1.5",
        "Date,A,Expiry\n2020-01-13,1.5,2020-03-20",
        "Date,Close,Paid,Volume\n2020-01-13,1.5,2020-03-20,9",
        "Date,Close,Date,Volume\n2020-01-13,1.5,2020-01-13,9",
        "Date,Ticker,Size,Date Due,Close\n2020-01-13,A,9,2020-03-20,1.5",
        "A,Date,B,Date\n1.5,2020-01-13,,2020-01-13",
    ],
)
def test_other_dates_do_not_date_the_prices(write, text):
    prices = read_prices(write(text)).dropna(axis=1)
    assert (days_of(prices), prices.to_numpy().tolist()) == (["2020-01-13"], [[1.5]])


@pytest.mark.parametrize("encoding", ["gbk", None])
def test_another_code_page(write, encoding):
    text = "日期,开盘价,最高价,最低价,收盘价\n2020-01-13,10,12,9,11\n2020-01-14,11,13,10,12"
    assert lists(read_prices(write(text, encoding="gbk"), encoding=encoding)) == {"file": [11, 12]}


def test_encoding_spells_the_names_or_is_refused(write):
    path = write("Дата,Газпром\n2020-01-13,1.5", encoding="cp1251")
    assert lists(read_prices(path, encoding="cp1251")) == {"Газпром": [1.5]}
    with pytest.raises(ValueError, match=r"can't decode.*encoding"):
        read_prices(path, encoding="utf-8")


@pytest.mark.parametrize("order", ["ohlc", "chlo", "lhoc", "ochl"])
@pytest.mark.parametrize("step", [1, -1])
def test_bars_are_one_asset_whatever_their_labels(write, order, step):
    path = 100 * np.exp(np.random.default_rng(0).normal(0, 0.003, 2500).cumsum()).reshape(250, 10)
    bars = {"o": path[:, 1], "h": path[:, 1:].max(1), "l": path[:, 1:].min(1), "c": path[:, -1]}
    table = pd.DataFrame({f"x{n}": bars[field] for n, field in enumerate(order)}, WEEKDAYS)
    assert lists(read_prices(write(table[::step]))) == {"file": bars["c"].tolist()}


@pytest.mark.parametrize("levels", [(50, 100, 10, 60), (100, 103, 97, 100.2)])
def test_assets_that_keep_their_ranks_are_not_bars(write, levels):
    rng = np.random.default_rng(0)
    market = np.exp(rng.normal(0, 0.01, (250, 1)).cumsum(axis=0))
    prices = pd.DataFrame(market * levels + rng.normal(0, 0.1, (250, 4)), WEEKDAYS, list("WXYZ"))
    assert read_prices(write(prices)).columns.tolist() == list("WXYZ")


@pytest.mark.parametrize(
    ("header", "columns", "expected"),
    [
        ("AAA.Open,AAA.Close,AAA.Volume", None, {"AAA": [2]}),
        ("VIX Open,VIX Close,VIX High", None, {"VIX": [2]}),
        ("BRK.B.Close,BRK.B.Adjusted,mavg", None, {"BRK.B": [2]}),
        ("Open_A,Close_A,Close_B", None, {"A": [2], "B": [3]}),
        ("A.Open,A.Close,SPX", ["A", "SPX"], {"A": [2], "SPX": [3]}),
        ("A.Open,A.Close,SPX", "Open", {"A": [1]}),
        ("A.Open,A.Close,SPX", "A.Close", {"A.Close": [2]}),
        ("A Close,B Close,C", None, {"A Close": [1], "B Close": [2], "C": [3]}),
        ("Value,Vol,Momentum", None, {"Value": [1], "Vol": [2], "Momentum": [3]}),
    ],
)
def test_labels_that_join_an_asset_and_a_field(write, header, columns, expected):
    path = write(f"Date,{header}\n2020-01-13,1,2,3")
    assert lists(read_prices(path, columns=columns)) == expected


def test_no_column_is_left_out_without_a_word(write):
    path = write("Date,Open,Close,SPX\n2020-01-13,1,2,3")
    with pytest.warns(QdepWarning, match="left out SPX; pick with columns"):
        prices = read_prices(path)
    assert prices.attrs["read"] == [inspect_prices(path)[0].headline()]
    assert prices.attrs["read"][0].endswith("left out Open, SPX")
    with warnings.catch_warnings(action="error"):
        read_prices(path, columns="Close")
        read_prices(write("Date,Open,Close,Volume,Dividends\n2020-01-13,1,2,3,0"))


def test_sheet_needs_a_file_that_has_sheets(write, workbook):
    path, book = write("Date,A\n2020-01-13,1"), workbook(One=[["Date", "B"], ["2020-01-13", 2]])
    with pytest.raises(ValueError, match='has no sheets; leave out sheet="One"'):
        read_prices(path, sheet="One")
    assert lists(read_prices(path, book, sheet="One")) == {"A": [1], "B": [2]}


def test_errors_name_the_sheet_and_the_option(workbook):
    good = [["Date", "A"], ["2020-01-13", 1.5]]
    beside = [["Date", "B", None, "Date", "C"], ["2020-01-13", 1.5, None, "2020-02-13", 2.5]]
    with pytest.raises(ValueError, match='sheet="Good" or sheet="Other"'):
        read_prices(workbook(Good=good, Other=beside))
    with pytest.raises(ValueError, match='sheet="Bad": line 2'):
        read_prices(workbook(Good=good, Bad=[good[0], ["oops", 1], good[1]]))


def test_formulas_without_saved_values_are_refused_where_they_matter(workbook):
    path = workbook(Sheet=[["Date", "Close", "Adj Close"], ["2020-01-13", 100, "=B2/2"]])
    with pytest.raises(ValueError, match="'Adj Close': the formulas have no saved values"):
        read_prices(path)
    assert lists(read_prices(path, columns="Close")) == {"book": [100]}
    with pytest.raises(ValueError, match="'B': the formulas have no saved values"):
        read_prices(workbook(Sheet=[["Date", "A", "B"], ["2020-01-13", 100, "=B2/2"]]))


def test_serials_count_from_the_workbooks_own_origin(workbook):
    path = workbook(MAC_EPOCH, Sheet=[["Date", "Close"], [42381, 1.5]])
    assert days_of(read_prices(path)) == ["2020-01-13"]


def test_serials_beside_text_with_decimal_commas(workbook):
    rows = [["Date", "Close", "Chg"], [43843.25, 100.125, "1,5%"], [43843.5, 101.125, "1,5%"]]
    prices = read_prices(workbook(Sheet=rows))
    assert days_of(prices) == ["2020-01-13 06:00", "2020-01-13 12:00"]
    assert lists(prices) == {"book": [100.125, 101.125]}


@pytest.mark.parametrize("kind", ["date32", "date64", "timestamp[ms]", "timestamp[us, tz=UTC]"])
def test_parquet_with_arrow_types(tmp_path, kind):
    pytest.importorskip("pyarrow")
    dates = pd.Series(pd.to_datetime(["2020-01-13", "2020-01-14"]), dtype="timestamp[ms][pyarrow]")
    close = pd.Series([1.5, None], dtype="double[pyarrow]")
    table = pd.DataFrame({"date": dates.astype(f"{kind}[pyarrow]"), "close": close})
    table.to_parquet(tmp_path / "file.parquet")
    prices = read_prices(tmp_path / "file.parquet")
    assert (days_of(prices), lists(prices)) == (["2020-01-13", "2020-01-14"], {"file": [1.5]})


def test_a_folder_in_a_zip_is_no_sheet(tmp_path):
    with zipfile.ZipFile(tmp_path / "file.zip", "w") as archive:
        archive.mkdir("prices")
        archive.writestr("prices/a.csv", "Date,A\n2020-01-13,1.5")
        archive.writestr("prices/b.csv", "Date,B\n2020-01-13,2.5")
    assert lists(read_prices(tmp_path / "file.zip", sheet=0)) == {"A": [1.5]}
