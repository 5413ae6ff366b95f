"""One rule for time order, in every container and spelling of dates."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import qdep as qd
from qdep.alignment import join, name_of, table
from tests.support import close

A, E = np.random.default_rng(0).standard_normal((2, 300))
DATES = pd.bdate_range("2020", periods=300)


def text(spelling):
    return lambda dates: dates.strftime(spelling)


SPELLINGS = {
    "dates": lambda dates: dates,
    "zoned": lambda dates: dates.tz_localize("Asia/Tokyo"),
    "date objects": lambda dates: pd.Index(dates.date),
    "arrow": lambda dates: pd.Index(dates.date, dtype="date32[pyarrow]"),
    "periods": lambda dates: dates.to_period("D"),
    "period objects": lambda dates: dates.to_period("D").astype(object),
    "categories": lambda dates: pd.CategoricalIndex(dates, categories=dates.sort_values()[::-1]),
    "categories of text": lambda dates: pd.CategoricalIndex(dates.strftime("%d %b %Y")),
    "integers": lambda dates: dates.strftime("%Y%m%d").astype(int),
    "integers with minutes": lambda dates: dates.strftime("%Y%m%d1630").astype(int),
    "floats": lambda dates: dates.strftime("%Y%m%d").astype(float),
    "epoch seconds": lambda dates: pd.Index(dates.as_unit("s").asi8),
    "epoch milliseconds": lambda dates: pd.Index(dates.as_unit("ms").asi8.astype(float)),
    "timedeltas": lambda dates: dates - pd.Timestamp(0),
    "ticker and date": lambda dates: pd.MultiIndex.from_product([["AAA"], dates]),
} | {
    spelling: text(spelling)
    for spelling in (
        *("%Y%m%d", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d 16:00", "%Y%m%d 16:00:00"),
        *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
    )
}


def as_polars(frame):
    return pl.from_pandas(frame.rename_axis("when").reset_index())


CONTAINERS = {
    "pandas with a column": lambda frame: frame.rename_axis("when").reset_index(),
    "polars": as_polars,
    "polars dates": lambda frame: as_polars(frame).with_columns(pl.col("when").dt.date()),
    "polars zoned": lambda frame: as_polars(frame.tz_localize("Asia/Tokyo")),
    "polars text": lambda frame: as_polars(frame.set_axis(frame.index.strftime("%Y-%m-%d"))),
    "polars integers": lambda frame: as_polars(
        frame.set_axis(SPELLINGS["integers"](frame.index))
    ).rename({"when": "Date"}),
    "xarray": lambda frame: xr.DataArray(frame, dims=["time", "asset"]),
    "xarray by asset": lambda frame: xr.DataArray(frame, dims=["time", "asset"]).T,
    "xarray dataset": lambda frame: frame.rename_axis("time").to_xarray(),
    "list": lambda frame: [frame[name] for name in frame],
    "dict": lambda frame: dict(frame.items()),
}
FORMS = CONTAINERS | {
    name: lambda frame, spell=spell: frame.set_axis(spell(frame.index))
    for name, spell in SPELLINGS.items()
}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=6, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 2**32), lag=st.integers(-3, 3), pad=st.booleans())
def test_the_same_prices_give_the_same_results_in_any_order_and_form(form, seed, lag, pad):
    rng = np.random.default_rng(seed)
    dates = pd.bdate_range(pd.Timestamp("1990") + pd.Timedelta(days=seed % 12_000), periods=120)
    prices = pd.DataFrame(np.exp(rng.normal(0, 0.01, (120, 2)).cumsum(0)), dates, ["a", "b"])
    prices = prices.asfreq("D").ffill() if pad else prices
    prices = prices.drop(prices.index[40:70]).mask(lambda frame: rng.random(frame.shape) < 0.02)

    def disguised(frame):
        return FORMS[form](frame.sample(frac=1, random_state=rng))

    expected, found = qd.returns(prices), qd.returns(disguised(prices))
    np.testing.assert_array_equal(found, expected)
    assert (list(found), found.attrs) == (["a", "b"], expected.attrs)
    assert found.attrs["long_gaps"] == 1

    x, y = expected[["a"]][2:], expected[["b"]][:-3]
    pairs = pd.concat([x, y], axis=1, sort=True).assign(b=lambda both: both.b.shift(-lag)).dropna()
    lagged = qd.rolling(disguised(x), disguised(y), window=len(pairs), lag=lag, measures="pearson")
    assert list(lagged["pearson"].dropna()) == close([pairs.a.corr(pairs.b)])


@pytest.mark.parametrize(
    "labels",
    [
        ["20200106", "20200103", "20200102"],
        ["06 Jan 2020", "03 Jan 2020", "02 Jan 2020"],
        ["2020Q3", "2020Q2", "2020Q1"],
        ["Jun 2020", "May 2020", "Apr 2020"],
        pd.RangeIndex(202003, 202000, -1),
        pd.to_timedelta([3, 2, 1], "min").astype(object),
    ],
)
def test_times_that_come_newest_first_are_sorted(labels):
    assert list(qd.returns(pd.Series([121, 110, 100], labels), kind="simple")) == close([0.1, 0.1])


@pytest.mark.parametrize(
    "labels",
    [
        [2022, 2021, 2020],
        pd.RangeIndex(2022, 2019, -1),
        ["2022", "2021", "2020"],
        [43836, 43833, 43832],
        [2020.5, 2020.25, 2020.0],
        [0.3, 0.2, 0.1],
        [-100, -200, -300],
        ["01/06/2020", "01/03/2020", "01/02/2020"],
        ["01/02/20", "02/01/20", "03/01/19"],
        ["Q1 2021", "Q3 2020", "Q4 2019"],
        ["2020-W03", "2020-W02", "2020-W01"],
        ["2020-01-06", "soon", "2020-01-02"],
        pd.MultiIndex.from_tuples([(2020, 3), (2020, 2), (2019, 12)]),
        pd.MultiIndex.from_arrays([["A", "A", "B"], DATES[[0, 1, 0]]]),
    ],
)
def test_an_unclear_order_is_an_error_only_where_it_matters(labels):
    prices = pd.Series([121.0, 110, 100], labels)
    with pytest.raises(ValueError, match="convert"):
        qd.returns(prices)
    assert list(join({"x": prices, "y": prices}, ordered=False).arrays[0]) == [121, 110, 100]
    assert len(join({"x": prices, "y": prices.iloc[::-1]}, ordered=False).arrays[0]) == 3


@pytest.mark.parametrize(
    "labels",
    [
        [2020, 2021, 2022],
        [0.1, 0.2, 0.3],
        [2, 0, 1],
        ["open", "noon", "close"],
        ["t1998", "t1999", "t2000"],
        ["2020-W01", "2020-W02", "2020-W03"],
        pd.MultiIndex.from_tuples([(2019, 12), (2020, 1), (2020, 2)]),
    ],
)
def test_row_numbers_names_and_ascending_labels_keep_their_rows(labels):
    result = qd.returns(pd.Series([100, 110, 121], labels), kind="simple")
    assert (list(result), list(result.index)) == (close([0.1, 0.1]), list(labels[1:]))


def test_shuffled_labels_that_settle_no_order_are_refused():
    x = pd.Series(A, np.random.default_rng(0).permutation(300))
    y = x.shift()
    for pair in (x.drop(x.index[::9]), y.drop(y.index[4::9])), (x, y.sort_index()):
        with pytest.raises(ValueError, match="do not settle one order"):
            qd.independence_test(*pair, lag=1, measure="pearson")


def test_a_polars_column_of_dates_is_the_index():
    x, y = (pl.DataFrame({"date": DATES, "r": values}) for values in (A, E))
    assert (
        qd.dcor(x, y) == qd.dcor(x, y.reverse()) == qd.dcor(x.reverse(), E[::-1]) == qd.dcor(A, E)
    )
    assert name_of(x, "x") == "r"
    assert list(qd.pairwise(x.with_columns(s=E))) == ["r", "s"]
    with pytest.raises(ValueError, match=r"several columns of dates \('date', 'settled'\)"):
        qd.dcor(x.with_columns(settled=pl.col("date")), y)


def test_a_table_without_dates_is_all_data():
    frame = pl.DataFrame({"time": A, "r": E})
    assert qd.dcor(frame, pd.Series(A, DATES)) == qd.dcor(np.column_stack([A, E]), A)


def test_xarray_joins_on_its_coordinate_or_else_pairs_by_position():
    x, y = xr.DataArray(A[5:], {"time": DATES[5:]}), xr.DataArray(A[:-5], {"time": DATES[:-5]})
    beside = xr.DataArray(A[:-5], {"day": ("row", DATES[:-5])}, "row")
    assert [qd.pearson(x, other) for other in (y, beside, pd.Series(A, DATES))] == close([1, 1, 1])
    with pytest.raises(ValueError, match="equally long"):
        qd.pearson(xr.DataArray(A), xr.DataArray(A[1:]))


def test_a_list_of_series_is_a_table_of_columns():
    x, y = pd.Series(A, DATES, name="x"), pd.Series(E, DATES, name="y")
    pd.testing.assert_frame_equal(qd.pairwise([x, y[9:]]), qd.pairwise(x.to_frame().join(y[9:])))
    assert list(qd.pairwise([x, y.rename("x")])) == [0, 1]
    assert qd.pairwise([pl.Series(A), pl.Series(E)]).shape == (2, 2)
    assert qd.dcor(A, [x, y]) == qd.dcor(A, np.column_stack([A, E]))
    _, joined = table("features", [x[::-1], y[::-1]], target=A[::-1])
    np.testing.assert_array_equal(joined.arrays, [A, E, A])


@pytest.mark.parametrize("sign", [1, -1])
def test_a_huge_integer_is_refused_in_one_short_line(sign):
    with pytest.raises(ValueError, match=r"^lag is out of range.{,50}$"):
        qd.independence_test(A, E, lag=sign * 10**5000)


@pytest.mark.parametrize(
    "zones",
    [
        ("UTC", "Europe/London"),
        ("America/New_York", "Asia/Tokyo"),
        ("America/Sao_Paulo", "Europe/Berlin"),  # where some Sundays had no midnight
    ],
)
def test_daily_data_from_two_time_zones_join_by_date(zones):
    x, y, z = np.random.default_rng(0).standard_normal((3, 400))
    days = pd.bdate_range("2015", periods=400)
    first, second = (days.tz_localize(zone) for zone in zones)
    zoned = pd.Series(x, first), pd.Series(y, second)
    close(qd.pearson(*zoned), qd.pearson(x, y))
    lagged = qd.confidence_interval(*zoned, lag=1, control=pd.Series(z, second))
    close(lagged.statistic, qd.confidence_interval(x, y, lag=1, control=z).statistic)
    every_day = pd.Series(x, pd.date_range("2015", periods=400, tz=zones[1]))
    assert len(join({"x": zoned[0][:200], "y": every_day}).labels()) == 400


@pytest.mark.parametrize("hour", [0, 16])
def test_text_stamps_whose_offset_changes_with_summer_time_are_sorted(hour):
    days = pd.bdate_range("2020", periods=200)
    stamps = (days + pd.Timedelta(hours=hour)).tz_localize("Europe/Berlin")
    prices = pd.Series(np.arange(200.0), stamps.astype(str))
    changes = qd.returns(prices[::-1], kind="diff")
    assert changes.tolist() == [1] * 199
    assert changes.index.date.tolist() == days[1:].date.tolist()


def test_an_error_names_the_key_of_a_dict():
    with pytest.raises(TypeError, match=r"data\['b'\] must hold real numbers"):
        qd.pairwise({"a": [1, 2, 3], "b": ["x", "y", "z"]})


@pytest.mark.parametrize(
    "labels",
    [["991231", "991230", "991229"], ["43836", "43833", "43832"], ["02022020", "31012020"]],
)
def test_digits_as_text_that_may_be_dates_newest_first_are_refused(labels):
    with pytest.raises(ValueError, match="to_datetime"):
        qd.returns(pd.Series(100.0 + np.arange(len(labels)), labels))


def test_a_column_of_times_is_never_data():
    stamps = pd.date_range("2020", periods=4, freq="25h")
    values = {"a": [1.0, 3, 2, 5], "b": [2.0, 1, 4, 3]}
    digits = stamps.strftime("%Y%m%d").astype(int).tolist()
    assert qd.pairwise(pl.DataFrame({"trade_date": digits, **values})).shape == (2, 2)
    with pytest.raises(TypeError, match="column 'clock' of data must hold real numbers"):
        qd.pairwise(pl.DataFrame({"clock": stamps.time.tolist(), **values}))
