import numpy as np
import pandas as pd
import polars as pl
import pytest

import qdep as qd
from tests.support import FUNCTIONS, close, daily, every_measure, noise

X, Y = (daily(values, name) for values, name in zip(noise(60), "ab", strict=True))


@every_measure
def test_pandas_inputs_join_on_their_index(measure):
    x, y = X[5:].sample(frac=1, random_state=0), Y[:-7][::-1]
    assert FUNCTIONS[measure](x, y) == close(FUNCTIONS[measure](X.values[5:-7], Y.values[5:-7]))


@pytest.mark.parametrize(
    "convert",
    [
        lambda index: index,
        lambda index: index.date,
        lambda index: index.strftime("%Y-%m-%d"),
        lambda index: index.strftime("%Y%m%d").astype(int),
        lambda index: pd.period_range("2020", periods=60, freq="M").astype(str),
        lambda index: index.to_period("D"),
        lambda index: index.tz_localize("Asia/Tokyo"),
    ],
)
def test_any_index_of_dates_is_put_in_ascending_order(convert):
    x, y = (series.set_axis(convert(series.index))[::-1] for series in (X, Y))
    expected = qd.dcor(X.values[:-1], Y.values[1:])
    assert qd.independence_test(x, y, lag=1).statistic == close(expected)
    assert qd.independence_test(x, y.to_numpy(), lag=1).statistic == close(expected)


def test_a_range_of_dates_inside_another_joins_on_its_own_dates():
    result = qd.independence_test(X[10:50], Y)
    assert result.statistic == close(qd.dcor(X.values[10:50], Y.values[10:50]))
    assert result.n_dropped == 20


def test_zones_and_resolutions_join_by_instant():
    x = X.tz_localize("UTC")
    y = Y.tz_localize("UTC").tz_convert("America/New_York")
    assert qd.dcor(x, y.set_axis(y.index.as_unit("s"))[3:]) == qd.dcor(X[3:], Y[3:])


@pytest.mark.parametrize("lag", [-2, 0, 3])
def test_lag_counts_joined_rows_before_any_are_dropped(lag):
    x, y = X.drop(X.index[10]), Y.mask(Y.index == Y.index[30])
    pairs = pd.concat([x.reindex(X.index), y.shift(-lag)], axis=1).dropna()
    result = qd.independence_test(x, y, lag=lag)
    assert result.statistic == close(qd.dcor(*pairs.to_numpy().T))
    assert (result.nobs, result.n_dropped) == (len(pairs), 2)


@pytest.mark.parametrize(
    "x",
    [
        [1, None, 0, 1, 0, 0, 1],
        pd.Series([1, None, 0, 1, 0, 0, 1], dtype="Int64"),
        pd.Series([1, None, 0, 1, 0, 0, 1], dtype="boolean"),
        pd.Series([1, pd.NA, 0, 1, 0, 0, 1], dtype=object),
        pd.DataFrame({"only": [1, None, 0, 1, 0, 0, 1]}),
        pl.Series([1, None, 0, 1, 0, 0, 1]),
        np.array([1, np.nan, 0, 1, 0, 0, 1], np.float32),
        np.array([1, np.nan, 0, 1, 0, 0, 1], ">f8"),
        np.ma.array([1, 9, 0, 1, 0, 0, 1], mask=[0, 1, 0, 0, 0, 0, 0]),
    ],
)
def test_every_kind_of_column_is_computed_in_float64(x):
    assert qd.dcor(x, range(7)) == qd.dcor([1.0, 0, 1, 0, 0, 1], [0.0, 2, 3, 4, 5, 6])


def test_inputs_are_never_changed():
    x, y = noise(80, decimals=0)
    before = x.copy(), y.copy()
    qd.compare(x, y, n_resamples=19)
    qd.rolling(x, y, window=20, measures=list(FUNCTIONS))
    assert np.array_equal((x, y), before)


@pytest.mark.parametrize(
    ("x", "y", "error", "message"),
    [
        ([1, 2, 3], [1, 2], ValueError, "equally long, not of lengths 3 and 2"),
        ([1, np.inf, 3], [1, 2, 3], ValueError, "x is infinite at position 1"),
        (X, Y.mask(Y.index == "2020-01-03", np.inf), ValueError, "y is infinite at 2020-01-03"),
        (X.iloc[[0, 0, 1]], Y.iloc[[0, 0, 1]], ValueError, "duplicate date 2020-01-01"),
        (X[:9], Y[20:], ValueError, "do not overlap"),
        (X, Y.tz_localize("UTC"), ValueError, "aware and naive"),
        (X, Y.reset_index(drop=True), ValueError, "DatetimeIndex and RangeIndex"),
        (X.set_axis(X.index.where(X.index > X.index[0])), Y, ValueError, "missing date"),
        (X.set_axis(X.index.strftime("%m/%d/%Y")), Y, ValueError, "convert it with pandas"),
        (["1", "2"], [1, 2], TypeError, "x must hold real numbers, not string"),
        (X.astype(str), Y, TypeError, "not string"),
        ([1, 2], [1j, 2], TypeError, "y must hold real numbers, not complex"),
        (X.index, Y, TypeError, "not datetime"),
        (3, 4, TypeError, "series of numbers, not int"),
        (np.ones((3, 2)), [1, 2, 3], ValueError, "one series here, not 2 columns"),
        (np.ones((3, 2, 2)), [1, 2, 3], ValueError, "not of shape"),
        ([[1, 2], [3]], [1, 2], ValueError, "rows of one length"),
        ([], [], ValueError, "have 0"),
    ],
)
def test_bad_input_names_its_cause(x, y, error, message):
    with pytest.raises(error, match=message):
        qd.xi(x, y)


def test_price_levels_warn_from_the_callers_line(recwarn):
    prices = qd.load_markets()
    with pytest.warns(qd.PriceLevelWarning, match="qd.returns") as caught:
        qd.independence_test(prices.sp500, prices.wti, n_resamples=19)
    assert caught[0].filename == __file__

    moves = qd.returns(prices[["sp500", "wti"]])
    qd.independence_test(prices.sp500, moves.wti, n_resamples=19)
    qd.independence_test(moves.sp500.abs() + 1, moves.wti.abs() + 1, n_resamples=19)
    qd.screen(prices[["nasdaq", "wti"]], moves.sp500, n_resamples=19)
    assert not [w for w in recwarn if w.category is qd.PriceLevelWarning]


@pytest.mark.parametrize("labels", [np.arange(60)[::-1], np.arange(60) * 7 % 60])
def test_other_labels_keep_the_order_of_their_rows(labels):
    x, y = X.set_axis(labels), Y.set_axis(labels)
    expected = qd.dcor(X.values[3:-1], Y.values[4:])
    assert qd.independence_test(x.iloc[3:], y, lag=1).statistic == close(expected)
