"""Small invented files in the layouts that vendors use."""

import numpy as np
import pandas as pd
import pytest

from qdep.prices.reader import inspect_prices, join_prices, read_prices

DAYS = ["2020-01-13", "2020-01-14"]
MONTHS = ["2020-03-01", "2020-10-01"]
MINUTES = ["2020-01-13 09:30", "2020-01-13 09:31"]
ONE = {"file": [1.5, 2.5]}
TWO = {"A": [1.5, 2.5], "B": [3.5, 4.5]}

LONG = """date,symbol,low,close
2020-01-13,LOW,1.25,1.5
2020-01-14,LOW,2.25,2.5
2020-01-13,NA,3.25,3.5
2020-01-14,NA,4.25,4.5"""
BARS = """Date,Open,High,Low,Close,Adj Close,Volume
2020-01-13,5,9,1,7,1.5,100
2020-01-14,6,9,1,8,2.5,oops"""

LAYOUTS = {
    "bars": (BARS, DAYS, ONE),
    "ragged": ("Date,Close,Volume\n2020-01-13,1.5\n2020-01-14,2.5,7", DAYS, ONE),
    "newest first, trailing commas": (
        "Date,A,B,\n2020-01-14,2.5,4.5,\n2020-01-13,1.5,3.5,",
        DAYS,
        TWO,
    ),
    "dates last": ("A,B,Date\n1.5,3.5,2020-01-13\n2.5,4.5,2020-01-14", DAYS, TWO),
    "row numbers": (",Date,A,B\n0,2020-01-13,1.5,3.5\n1,2020-01-14,2.5,4.5", DAYS, TWO),
    "row numbers saved twice": (
        ",Unnamed: 0,Date,A,B\n0,0,2020-01-13,1.5,3.5\n1,1,2020-01-14,2.5,4.5",
        DAYS,
        TWO,
    ),
    "unnamed series": (",0\n2020-01-13,1.5\n2020-01-14,2.5", DAYS, {"0": [1.5, 2.5]}),
    "numbers for tickers": (
        "Date,7203,2020\n2020-01-13,1.5,3.5\n2020-01-14,2.5,4.5",
        DAYS,
        {"7203": [1.5, 2.5], "2020": [3.5, 4.5]},
    ),
    "tickers that look like fields": (
        "Date,LOW,NAV,HD,F\n2020-01-13,1,2,3,4",
        DAYS[:1],
        {"LOW": [1], "NAV": [2], "HD": [3], "F": [4]},
    ),
    "assets called Stock and Day": (
        "Date,Stock,Day\n2020-01-13,100,3.5\n2020-01-14,100,4.5",
        DAYS,
        {"Stock": [100, 100], "Day": [3.5, 4.5]},
    ),
    "years beside stamps": ("Year,Time,Close\n2020,2020-01-13,1.5\n2020,2020-01-14,2.5", DAYS, ONE),
    "statistical series": (
        "KEY,TIME_PERIOD,OBS_VALUE,DECIMALS\nA,2020-01-13,1.5,4\nA,2020-01-14,2.5,4",
        DAYS,
        {"A": [1.5, 2.5]},
    ),
    "minutes with a gap and a footer": (
        "Date,Close\n2020-01-13 09:30,1.5\n\n2020-01-13 09:31:00,2.5\nSource: a test",
        MINUTES,
        ONE,
    ),
    "remarks": ("Date,A,Note,B\n2020-01-13,1.5,,3.5\n2020-01-14,2.5,revised,4.5", DAYS, TWO),
    "titles, units, blanks and totals": (
        "sep=,\nPrices\nDate:,2021-05-05\nRows,2\n\nDate,A,B\n,USD,USD\n2020-01-13,1.5,3.5\n"
        "\n,,\n   \n2020-01-14,2.5,4.5\nTotal,4,8\nSource: us, them, and, all, others",
        DAYS,
        TWO,
    ),
    "files put end to end": (
        "Date,A,B\n2020-01-13,1.5,3.5\nDate,A,B\n2020-01-13,1.5,3.5\n2020-01-14,2.5,4.5",
        DAYS,
        TWO,
    ),
    "stacked tables with stated codes": (
        "Made for a test, and no more.\nMissing data are indicated by -99.99 or -999.\n\n"
        "  Value Weighted\n,A,B\n202003,  1.5, -99.99\n202010, -999,  4.5\n\n"
        "  Equal Weighted\n,A,B\n202003, 7, 7\n202010, 7, 7\n\n Annual\n,A,B\n  2020, 9, 9",
        MONTHS,
        {"A": [1.5, np.nan], "B": [np.nan, 4.5]},
    ),
    "central bank": (
        '"";FX.D;FX.D_FLAGS\n"";A long description;\nEinheit;USD;\nDezimalstellen;4;\n'
        "Stand vom;05.05.2021 16:00:00 Uhr;\n2020-01-13;1,5;\n2020-01-14;.;Kein Wert vorhanden\n"
        '"";"Bemerkung: zwei\nZeilen";',
        DAYS,
        {"FX.D": [1.5, np.nan]},
    ),
    "metadata of a download program": (
        '"Series Description","Rate"\n"Multiplier:","1"\n"Time Period","R"\n'
        "2020-01-13,ND\n2020-01-14,2.5",
        DAYS,
        {"R": [np.nan, 2.5]},
    ),
    "vintages": (
        "realtime_start,realtime_end,date,value\n2021-05-05,2021-05-05,2020-01-13,1.5\n"
        "2021-05-05,2021-05-05,2020-01-14,2.5",
        DAYS,
        ONE,
    ),
    "long": (LONG, DAYS, {"LOW": [1.5, 2.5], "NA": [3.5, 4.5]}),
    "long with a research database's names": (
        "PERMNO,date,TICKER,COMNAM,PRC,RET\n10001,20200113,A,A INC,1.5,C\n"
        "10001,20200114,A,A INC,2.5,0.666667\n10002,20200113,B,B CO,3.5,0.1\n"
        "10002,20200114,B,B CO,4.5,0.285714",
        DAYS,
        TWO,
    ),
    "long with unknown names": (
        "Tag,Papier,Stand\n2020-01-13,A,1.5\n2020-01-13,B,3.5\n2020-01-14,A,2.5\n2020-01-14,B,4.5",
        DAYS,
        TWO,
    ),
    "long with leading zeros": (
        "date,code,close\n2020-01-13,0005,1.5\n2020-01-14,0005,2.5",
        DAYS,
        {"0005": [1.5, 2.5]},
    ),
    "three header rows": (
        "Price,Close,Close,Open,Open\nTicker,A,B,A,B\nDate,,,,\n"
        "2020-01-13,1.5,3.5,9,9\n2020-01-14,2.5,4.5,9,9",
        DAYS,
        TWO,
    ),
    "three header rows by ticker": (
        "Ticker,A,A,B,B\nPrice,Open,Close,Open,Close\nDate,,,,\n"
        "2020-01-13,9,1.5,9,3.5\n2020-01-14,9,2.5,9,4.5",
        DAYS,
        TWO,
    ),
    "three header rows and an added column": (
        "Price,Close,Close,Spread\nTicker,A,B,\nDate,,,\n"
        "2020-01-13,1.5,3.5,2\n2020-01-14,2.5,4.5,2",
        DAYS,
        TWO,
    ),
    "two header rows after reset_index": (
        "Date,Close,Close,Open,Open\n,A,B,A,B\n2020-01-13,1.5,3.5,9,9\n2020-01-14,2.5,4.5,9,9",
        DAYS,
        TWO,
    ),
    "two header rows with row numbers": (
        "Price,Date,Close,Open\nTicker,,A,A\n0,2020-01-13,1.5,9\n1,2020-01-14,2.5,9",
        DAYS,
        {"A": [1.5, 2.5]},
    ),
    "tickers in angle brackets": (
        "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<CLOSE>\nA.US,5,20200113,093000,9,1.5\n"
        "A.US,5,20200113,093100,9,2.5",
        MINUTES,
        {"A.US": [1.5, 2.5]},
    ),
    "terminal export with tabs": (
        "<DATE>\t<TIME>\t<OPEN>\t<CLOSE>\t<TICKVOL>\n2020.01.13\t09:30:00\t109.100\t109.380\t1234\n"
        "2020.01.13\t09:31:00\t109.380\t109.400\t99",
        MINUTES,
        {"file": [109.38, 109.4]},
    ),
    "no header, date and time": (
        "2020.01.13,09:30,2,3,1,1.5,70\n2020.01.13,09:31,2,3,1,2.5,80",
        MINUTES,
        ONE,
    ),
    "no header, microseconds": (
        "1578907800000000,2,3,1,1.5,70,1578907859999999,0\n"
        "1578907860000000,2,3,1,2.5,80,1578907919999999,0",
        MINUTES,
        ONE,
    ),
    "no header, one price": ("2020-01-13,1.5\n2020-01-14,2.5", DAYS, ONE),
    "no header, no bars": (
        "2020-01-13,1,2,3,4",
        DAYS[:1],
        {"file 2": [1], "file 3": [2], "file 4": [3], "file 5": [4]},
    ),
    "exchange klines": (
        "open_time,open,close,close_time\n1578907800000,9,1.5,1578907859999\n"
        "1578907860000,9,2.5,1578907919999",
        MINUTES,
        ONE,
    ),
    "link above stamps and dates": (
        "https://example.org\nunix,date,symbol,close,Volume BTC\n"
        "1578960000000,2020-01-14 00:00:00,X/Y,2.5,9\n1578873600,2020-01-13,X/Y,1.5,9",
        DAYS,
        {"X/Y": [1.5, 2.5]},
    ),
    "coin history": (
        "snapped_at,price,market_cap,total_volume\n2020-01-13 00:00:00 UTC,1.5,9,9\n"
        "2020-01-14 00:00:00 UTC,2.5,,9",
        DAYS,
        ONE,
    ),
    "camel case": (
        "date,close,adjClose\n2020-01-13T00:00:00.000Z,9,1.5\n2020-01-14T00:00:00.000Z,9,2.5",
        DAYS,
        ONE,
    ),
    "numbered fields": (
        "timestamp,1. open,4. close,5. adjusted close\n2020-01-13,9,9,1.5\n2020-01-14,9,9,2.5",
        DAYS,
        ONE,
    ),
    "dollars and spaces": (
        "Date, Close/Last, Open\n01/14/20, $2.5, $9\n01/13/20, $1.5, $9",
        DAYS,
        ONE,
    ),
    "thousands told by another column": (
        '"Fecha","Último","Apertura","% var."\n"14.01.2020","119.380","119.000","-0,11%"\n'
        '"13.01.2020","119.510","119.000","0,20%"',
        DAYS,
        {"file": [119510, 119380]},
    ),
    "Chinese": ("日期,收盘,开盘\n2020年1月13日,1.5,9\n2020年1月14日,2.5,9", DAYS, ONE),
}


def table(dates, columns):
    return pd.DataFrame(columns, pd.to_datetime(dates).rename("date"), dtype="float64")


@pytest.fixture
def write(tmp_path):
    def write(text, name="file.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize(("text", "dates", "columns"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(write, text, dates, columns):
    prices = read_prices(write(text))
    pd.testing.assert_frame_equal(prices, table(dates, columns), check_exact=True)


@pytest.mark.parametrize(
    ("first", "second", "dates"),
    [
        ("13/01/2020", "14/01/2020", DAYS),
        ("1/13/2020", "1/14/2020", DAYS),
        ("13.01.20", "14.01.20", DAYS),
        ("13 Jan 20", "14 Jan 20", DAYS),
        ("13-JAN-2020", "14-JAN-2020", DAYS),
        ("Monday, January 13, 2020", "Tuesday, January 14, 2020", DAYS),
        ("13 de enero de 2020", "14 de enero de 2020", DAYS),
        ("43843", "43844", DAYS),
        ("1578873600", "1578960000", DAYS),
        ("1/13/2020 16:00:00", "1/14/2020 13:00:00", DAYS),
        ("2020-01-13 00:00:00+08:00", "2020-01-14 00:00:00+08:00", DAYS),
        ("2020-01-13 00:00:00+00:00", "2020-01-13 23:00:00+00:00", DAYS),
        ("20200113 093000", "20200113 093100", MINUTES),
        ("2020-01-13T09:30:00", "2020-01-13T09:31:00", MINUTES),
        ("März 2020", "Okt. 2020", MONTHS),
        ("Mar-20", "Oct-20", MONTHS),
        ("2020-03", "2020-10", MONTHS),
        ("2020M03", "2020M10", MONTHS),
        ("1/13/2020 9:30 AM", "1/13/2020 9:31 AM", MINUTES),
        ("20200113 09:30", "20200113 09:31:00", MINUTES),
        ("202001130930", "202001130931", MINUTES),
        ("2019", "2020", ["2019-01-01", "2020-01-01"]),
        ("12/31/62", "01/02/63", ["1962-12-31", "1963-01-02"]),
        ("01/01/2019", "01/01/2020", ["2019-01-01", "2020-01-01"]),
    ],
)
def test_date_spelling(write, first, second, dates):
    prices = read_prices(write(f"Date;Close\n{first};1.5\n{second};2.5"))
    pd.testing.assert_frame_equal(prices, table(dates, ONE))


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\N{NO-BREAK SPACE}234,5 €", 1234.5),
        ("CHF 1'234.5", 1234.5),
        ("1,23,456.5", 123456.5),
        ("1.234.567", 1234567),
        ("0,123", 0.123),
        ("-$1.5", -1.5),
        ("($1.5)", -1.5),
        ("\N{MINUS SIGN}1,5", -1.5),
        ("1,5E-3", 0.0015),
        ("4.25%", 4.25),
        ("0.000000012345678901234567", 1.2345678901234567e-08),
        *((code, np.nan) for code in ["", ".", "null", "N/A", "#N/A", "ND", "--", "n/a "]),
    ],
)
def test_number_spelling(write, cell, value):
    prices = read_prices(write(f"Date;A\n2020-01-13;{cell}\n2020-01-14;7"))
    np.testing.assert_array_equal(prices["A"], [value, 7])


def test_decimal_mark_may_show_only_far_down(write):
    dates = pd.date_range("2000", periods=3000)
    rows = [f"{day:%F};1.234" for day in dates[:-1]] + [f"{dates[-1]:%F};999,5"]
    assert read_prices(write("\n".join(rows)))["file"].tolist() == [1234] * 2999 + [999.5]


def test_missing_codes_and_signs_may_show_only_far_down(write):
    rows = [f"{1578907800 + second},1.5" for second in range(300_000)]
    prices = read_prices(write("\n".join([*rows, "1600000000,$2.5", "1600000001,n/a ", "End"])))
    np.testing.assert_array_equal(prices["file"], [1.5] * 300_000 + [2.5, np.nan])


def test_day_order_may_show_in_one_row_only(write):
    rows = [f"01/02/2020 {minute // 60}:{minute % 60:02},1.5" for minute in range(1403)]
    prices = read_prices(write("\n".join([*rows, "13/02/2020 0:00,1.5"])))
    assert prices.index[0] == pd.Timestamp("2020-02-01")


@pytest.mark.parametrize(
    ("text", "options", "dates", "columns"),
    [
        (BARS, {"columns": "open"}, DAYS, {"file": [5, 6]}),
        (BARS, {"columns": ["FILE", "Close"]}, DAYS, {"file": [7, 8]}),
        (BARS, {"columns": ["Open", "Close"]}, DAYS, {"file Open": [5, 6], "file Close": [7, 8]}),
        (LONG, {"columns": ["na", "LOW"]}, DAYS, {"NA": [3.5, 4.5], "LOW": [1.5, 2.5]}),
        (LONG, {"columns": ["NA", "low"]}, DAYS, {"NA": [3.25, 4.25]}),
        (
            LAYOUTS["long with a research database's names"][0],
            {"columns": "permno"},
            DAYS,
            {"10001": [1.5, 2.5], "10002": [3.5, 4.5]},
        ),
        (LAYOUTS["three header rows"][0], {"columns": ["B", "Open"]}, DAYS, {"B": [9, 9]}),
        ("Data,Otwarcie,Zamkniecie\n2020-01-13,1,2", {"columns": "Open"}, DAYS[:1], {"file": [1]}),
        ("Date,A,B\n2020-01-13,1,2\n2020-01-14,3,oops", {"columns": "a"}, DAYS, {"A": [1, 3]}),
        ("Date,Close\n01/03/2020,1.5\n01/10/2020,2.5", {"date_format": "%d/%m/%Y"}, MONTHS, ONE),
        ("Date,Close\n2020_013,1.5\n2020_014,2.5", {"date_format": "%Y_%j"}, DAYS, ONE),
        ("Date,Close\n200113,1.5\n200114,2.5", {"date_format": "%y%m%d"}, DAYS, ONE),
        ("43843,1.5\n43844,2.5", {"date_format": "excel"}, DAYS, ONE),
        ("0,1.5\n86400,2.5", {"date_format": "epoch_s"}, ["1970-01-01", "1970-01-02"], ONE),
        ("Date;A\n2020-01-13;1.234", {"decimal": ","}, DAYS[:1], {"A": [1234]}),
        ("Date;A\n2020-01-13;1.234", {"decimal": "."}, DAYS[:1], {"A": [1.234]}),
    ],
)
def test_override(write, text, options, dates, columns):
    pd.testing.assert_frame_equal(read_prices(write(text), **options), table(dates, columns))


def test_files_join_on_the_local_date_in_the_order_asked(write):
    east = write("Date,Close\n2020-01-13 00:00:00+08:00,1\n2020-01-14 00:00:00+08:00,2", "hk.csv")
    west = write("Date,Close\n2020-01-14 00:00:00-05:00,3", "ny.csv")
    unused = write("Date,Z\n1999-01-04,1")
    prices = read_prices(east, unused, west, columns=["NY", "HK"])
    pd.testing.assert_frame_equal(prices, table(DAYS, {"ny": [np.nan, 3], "hk": [1, 2]}))


def test_intraday_stamps_keep_their_instant_when_clocks_change(write):
    zoned = write("Date,A\n2020-11-01 01:30-04:00,1.5\n2020-11-01 01:00-05:00,2.5")
    epoch = write("time,B\n1604208600,3.5\n1604210400,4.5", "b.csv")
    expected = table(["2020-11-01 05:30Z", "2020-11-01 06:00Z"], TWO)
    pd.testing.assert_frame_equal(read_prices(zoned, epoch), expected)


def test_report_tells_what_was_chosen_and_skipped(write):
    path = write(
        "A title\nDate,Open,Close\n2020-01-13,9,100\n2020-01-14,9,100\n2020-01-14,9,100\n"
        "2020-01-15,9,null\n2020-01-20,9,50\n2020-01-21,9,55\nSource: a test"
    )
    (report,) = inspect_prices(path)
    assert report.headline() == (
        f"{path}: file from Close; 5 rows, 2020-01-13 to 2020-01-21; left out Open; "
        "skipped line 1 above the table; "
        "skipped line 9 ('Source: a test') to the end; merged 1 repeated row"
    )
    assert report.to_frame().loc["file"].to_dict() == {
        "field": "Close",
        "values": 4,
        "first": pd.Timestamp("2020-01-13"),
        "last": pd.Timestamp("2020-01-21"),
        "missing": 1,
        "longest_gap": pd.Timedelta(days=6),
        "gap_ends": pd.Timestamp("2020-01-20"),
        "not_positive": 0,
        "zero_returns": 1 / 3,
        "largest_move": -0.5,
        "move_date": pd.Timestamp("2020-01-20"),
    }
    assert "Columns not read: Open" in repr(report)
    assert "-50.0% on 2020-01-20, +10.0% on 2020-01-21" in report.summary()
    pd.testing.assert_frame_equal(join_prices([report]), read_prices(path))


def test_report_of_empty_columns_and_unused_files(write):
    paths = write("Date,A,B\n2020-01-13,1,N/A"), write("Date,Z\n2020-01-13,1", "z.csv")
    used, unused = inspect_prices(*paths, columns=["A", "B"])
    assert used.to_frame()["values"].to_dict() == {"A": 1, "B": 0}
    assert "B: -" in used.summary()
    assert "nothing picked" in unused.summary()
    assert unused.to_frame().empty
