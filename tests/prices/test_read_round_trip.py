"""Prices saved in other dialects and containers read back as they were."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qdep.prices.reader import read_prices

DATA = Path(__file__).parents[2] / "data"
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%b %d, %Y", "%d-%b-%y"]


@pytest.fixture(params=["wti.csv", "ecb_euro_rates.csv"])
def sample(request):
    prices = pd.read_csv(DATA / request.param, index_col=0, parse_dates=True, nrows=200)
    return prices.rename_axis("date")


def to_workbook(prices, path):
    with pd.ExcelWriter(path) as workbook:
        pd.DataFrame({"Contents": ["Prices are on the next sheet"]}).to_excel(workbook)
        prices.to_excel(workbook, sheet_name="Data", startrow=2, startcol=1)


SAVERS = {
    "plain.csv": lambda prices, path: prices.to_csv(path),
    "windows.csv": lambda prices, path: prices.to_csv(path, lineterminator="\r\n"),
    "mac.csv": lambda prices, path: prices.to_csv(path, lineterminator="\r"),
    "marked.csv": lambda prices, path: prices.to_csv(path, encoding="utf-8-sig"),
    "unicode.txt": lambda prices, path: prices.to_csv(path, sep="\t", encoding="utf-16"),
    "german.csv": lambda prices, path: prices.to_csv(
        path, sep=";", decimal=",", date_format="%d.%m.%Y"
    ),
    "numbered.csv": lambda prices, path: prices.reset_index().to_csv(path),
    "reversed.csv": lambda prices, path: prices[::-1].to_csv(path, date_format="%m/%d/%y"),
    "packed.csv.gz": lambda prices, path: prices.to_csv(path),
    "packed.csv.zip": lambda prices, path: prices.to_csv(path),
    "packed.zip": lambda prices, path: prices.to_csv(path),
    "book.xlsx": to_workbook,
}


@pytest.mark.parametrize("name", SAVERS)
def test_sample_saved_again(tmp_path, sample, name):
    SAVERS[name](sample, tmp_path / name)
    pd.testing.assert_frame_equal(read_prices(tmp_path / name), sample, check_exact=True)


def two_levels(prices):
    return pd.concat({"Close": prices, "Open": prices + 1}, axis=1, names=["Price", "Ticker"])


@pytest.mark.parametrize(
    "reshape",
    [
        lambda prices: prices,
        lambda prices: prices.reset_index(),
        lambda prices: prices.tz_localize("Asia/Tokyo"),
        lambda prices: prices.set_axis(prices.index.date),
        lambda prices: prices.reset_index().melt("date", var_name="ticker"),
        lambda prices: prices.reset_index().melt("date", var_name="tic").set_index(["tic", "date"]),
        two_levels,
    ],
)
def test_parquet(tmp_path, sample, reshape):
    pytest.importorskip("pyarrow")
    reshape(sample).to_parquet(tmp_path / "prices.parquet")
    pd.testing.assert_frame_equal(read_prices(tmp_path / "prices.parquet"), sample)


def test_workbook_with_merged_header_cells(tmp_path, sample):
    two_levels(sample).to_excel(tmp_path / "book.xlsx")
    pd.testing.assert_frame_equal(read_prices(tmp_path / "book.xlsx"), sample)


def test_workbook_numbers_are_not_read_with_the_mark_of_its_text(tmp_path):
    cells = pd.DataFrame({"Datum": ["13.01.2020", "14.01.2020"], "A": [1.234, "2,5"]})
    cells.to_excel(tmp_path / "book.xlsx", index=False)
    assert read_prices(tmp_path / "book.xlsx")["A"].tolist() == [1.234, 2.5]


@pytest.mark.parametrize("sheet", ["second", 1])
def test_sheet_is_picked_by_name_or_position(tmp_path, sample, sheet):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as workbook:
        (sample + 1).to_excel(workbook, sheet_name="First")
        sample.to_excel(workbook, sheet_name="Second")
    pd.testing.assert_frame_equal(read_prices(tmp_path / "book.xlsx", sheet=sheet), sample)


@st.composite
def price_tables(draw):
    names = draw(st.lists(st.sampled_from(["A", "Nestlé", "^X", "B, C"]), min_size=1, unique=True))
    days = draw(st.sets(st.integers(0, 9000), max_size=12))
    cents = st.one_of(st.integers(-(10**5), 10**9), st.just(np.nan))
    rows = [[draw(cents) / 100 for _ in names] for _ in days - {12}]
    # The 13th tells the day from the month, and every asset has a price then.
    dates = pd.to_datetime("1999-01-01") + pd.to_timedelta([*days - {12}, 12], unit="D")
    index = pd.to_datetime(dates.strftime("%Y-%m-%d")).rename("date")
    return pd.DataFrame([*rows, [1.25] * len(names)], index, names)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    prices=price_tables(),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", " ")]),
    sign=st.sampled_from(["{}", "${}", "{} €", "£{}"]),
    missing=st.sampled_from(["", ".", "null", "N/A", "--"]),
    date_format=st.sampled_from(DATE_FORMATS),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    titles=st.sampled_from([[], [["Prices, daily"], []], [["Exported", "2024-05-06"]]]),
    footer=st.sampled_from([[], [[], ["Source: a test"]]]),
    long=st.booleans(),
)
def test_random_prices_in_random_dialects(
    tmp_path_factory,
    prices,
    separator,
    marks,
    sign,
    missing,
    date_format,
    quoting,
    line_end,
    encoding,
    titles,
    footer,
    long,
):
    def spell(value):
        number = f"{value:,.2f}".translate({ord("."): marks[0], ord(","): marks[1]})
        return missing if np.isnan(value) else sign.format(number)

    cells = prices.map(spell).set_axis(prices.index.strftime(date_format)).reset_index()
    if long:
        cells = cells.melt("date", var_name="Symbol", value_name="Close")
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows([*titles, cells.columns, *cells.to_numpy(), *footer])
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    path.write_bytes(text.getvalue().encode(encoding))

    pd.testing.assert_frame_equal(
        read_prices(path), prices.sort_index(), check_exact=True, check_freq=False
    )
