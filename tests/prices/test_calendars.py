"""Closed days, long gaps and bad prices."""

import json

import numpy as np
import pandas as pd
import pytest

import qdep as qd
from benchmarks.calibration.calendars import vendor_prices
from qdep.alignment import padding_note
from qdep.checks import SplitWarning
from qdep.prices.returns import returns_with_notes
from tests.support import close, daily

pytestmark = pytest.mark.filterwarnings("error::qdep.checks.QdepWarning")
EVERYTHING = {"weekends": True, "nights": True, "holidays": True}


def vendor(seed=0, **padding):
    return vendor_prices(np.random.default_rng(seed), **padding)


def same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_freq=False)


def plain(prices):
    return np.log(prices).diff()[1:]


def note(moves):
    return padding_note(moves.index, *moves.to_numpy().T)


@pytest.mark.parametrize("hourly", [False, True])
@pytest.mark.parametrize("padding", [{"weekends": True}, {"holidays": True}, EVERYTHING])
def test_padded_prices_give_the_returns_of_the_days_that_traded(hourly, padding):
    padded, traded = vendor(hourly=hourly, **padding), vendor(hourly=hourly)
    padded = padded[traded.index[0] :]
    result = qd.returns(padded)
    same(result, qd.returns(traded))
    assert result.attrs["closed_dates"] == len(padded) - len(traded) > 0
    assert f"{len(padded) - len(traded):,} of the {len(padded) - 1:,} rows" in note(plain(padded))
    assert note(result) == ""
    assert len(qd.returns(padded, calendar="all")) == len(padded) - 1


def test_closed_days_are_found_without_dates():
    padded = vendor(**EVERYTHING)
    np.testing.assert_array_equal(qd.returns(padded.to_numpy()), qd.returns(vendor()))
    assert padding_note(None, plain(padded).to_numpy())


@pytest.mark.parametrize("days_earlier", [0, 1])
def test_a_single_series_loses_its_weekends_wherever_they_fall(days_earlier):
    padded, traded = (
        vendor(zeros=0.35, weekends=pad)[["x"]].shift(-days_earlier, freq="D")
        for pad in (True, False)
    )
    same(qd.returns(padded), plain(traded))


def test_illiquid_bars_lose_their_holidays_and_keep_their_chance_zeros():
    traded = vendor(hourly=True, zeros=0.35)
    padded = vendor(hourly=True, zeros=0.35, **EVERYTHING)[traded.index[0] :]
    same(qd.returns(padded), qd.returns(traded))
    assert len(qd.returns(traded)) == len(traded) - 1


def test_a_special_weekend_session_stays():
    padded = vendor(weekends=True)[["x"]]
    padded.loc["2020-02-01":] *= 1.01
    assert list(qd.returns(padded).query("index.dt.day_of_week > 4").index) == [
        pd.Timestamp("2020-02-01")
    ]


def test_padding_beside_an_asset_that_trades_every_day():
    stocks = vendor(weekends=True)[:"2021-12-01"]
    prices = stocks.assign(coin=np.linspace(100, 200, len(stocks)))
    with pytest.warns(qd.CalendarWarning, match="'coin'.*one interval$"):
        same(qd.returns(prices), plain(prices[prices.index.day_of_week < 5]))


@pytest.mark.parametrize("dated", [True, False])
def test_two_padded_markets_give_the_returns_that_blanks_would(dated):
    markets = [vendor(seed).add_suffix(str(seed)) for seed in (0, 1)]
    blank = pd.concat(markets, axis=1, sort=True)["2020-01-07":"2021-12-01"].asfreq("D")
    blank = blank if dated else blank.reset_index(drop=True)
    padded = blank.ffill()
    same(qd.returns(padded), qd.returns(blank))
    assert note(plain(padded[blank.notna().any(axis=1)]))


def test_a_markets_few_holidays_are_found_among_its_own_rare_zeros():
    rng = np.random.default_rng(0)
    moves = rng.normal(0, 0.01, (2500, 3)) * (rng.random((2500, 3)) > 0.01)
    holidays = np.arange(2500) % 100 == 50
    moves[holidays, :2] = 0
    prices = pd.DataFrame(np.exp(moves.cumsum(axis=0)), pd.bdate_range("2010", periods=2500))
    r = qd.returns(prices)
    assert r.index.intersection(prices.index[holidays]).empty
    assert note(r[[0, 1]]) == ""


def test_strategies_that_sit_in_cash_together_are_no_closed_market():
    market = vendor()
    invested = np.arange(len(market) - 1) // 10 % 3 > 0
    values = np.exp(plain(market).mul(invested, axis=0).cumsum())
    prices = values.join(market.x.rename("market"))
    same(qd.returns(prices), plain(prices))


def test_chance_zeros_stay_in_a_wide_table():
    rng = np.random.default_rng(0)
    moves = rng.normal(0, 0.01, (400, 200)) * (rng.random((400, 200)) > np.linspace(0, 0.6, 200))
    assert not any(qd.returns(np.exp(moves.cumsum(axis=0))).attrs.values())


@pytest.mark.parametrize("zeros", [0.02, 0.35, 0.9])
def test_chance_zeros_stay(zeros):
    for seed in range(20):
        prices = vendor(seed, zeros=zeros)
        same(qd.returns(prices), plain(prices))
        assert note(plain(prices)) == ""


def test_zeros_that_were_common_only_in_early_years_stay():
    rng = np.random.default_rng(0)
    moves = rng.normal(0, 0.01, (4000, 2))
    moves[:800] *= rng.random((800, 2)) > 0.35
    assert len(qd.returns(np.exp(moves.cumsum(axis=0)))) == 3999


def test_related_yields_that_rest_together_on_their_grid_stay():
    rng = np.random.default_rng(0)
    moves = rng.multivariate_normal([0, 0], [[1, 0.97], [0.97, 1]], 3000)
    yields = (5 + 0.03 * moves.cumsum(axis=0)).round(2)
    assert len(qd.returns(yields, kind="diff")) == 2999


def test_a_constant_column_closes_nothing():
    prices = vendor(zeros=0.35)[["x"]].assign(cash=1.0)
    same(qd.returns(prices), plain(prices))


def test_features_that_are_zero_by_design_are_not_called_padding():
    moves = plain(vendor())
    x, related = moves.x, moves.x + moves.y / 2
    for pair in [
        (x.clip(lower=0), related.clip(lower=0)),
        (x.clip(upper=0), related.clip(upper=0)),
        ((x > 0) * 1.0, (related > 0) * 1.0),
        (x * (x.index.day_of_week == 3), moves.y),
        (pd.Series(x.index.day_of_week * 1.0, x.index), moves.y),
    ]:
        assert note(pd.concat(pair, axis=1)) == ""


def test_series_made_from_one_asset_share_their_zeros_without_padding():
    prices = vendor(zeros=0.05)
    prices["adjusted"] = prices.x * 0.9
    same(qd.returns(prices), plain(prices))
    x, y = plain(prices).x, plain(prices).y
    assert note(pd.concat([x, x.abs()], axis=1)) == ""
    assert note(pd.concat([x, x**2, qd.devolatilize(x), y], axis=1)) == ""


def test_a_test_of_padded_returns_says_so_first():
    moves = plain(vendor(**EVERYTHING))
    for x, y in (moves.x, moves.y), (moves.x.abs(), moves.y.abs()):
        _title, first, *_ = qd.independence_test(x, y, n_resamples=19).summary().splitlines()
        assert first.startswith("Do not rely")


def test_months_of_absent_rows_are_no_return_but_a_weeks_holiday_is():
    prices = vendor()
    prices = prices.drop(prices["2020-04-06":"2020-04-10"].index)
    prices = prices.drop(prices["2020-09":"2020-12"].index)
    after = prices["2021":].index[0]
    for calendar in "common", "all":
        result = qd.returns(prices, calendar=calendar)
        same(result, plain(prices).drop(after).reindex(prices.index[1:]))
        assert result.attrs["long_gaps"] == 1
    assert qd.returns(prices, max_gap="7D").attrs["long_gaps"] == 2
    for no_limit in "inf", np.inf, pd.Timedelta(days=200):
        same(qd.returns(prices, max_gap=no_limit), plain(prices))


def test_the_night_between_bars_is_no_return():
    result = qd.returns(vendor(hourly=True))
    assert list(result.x.isna()) == list(result.index.hour == 10)


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2000", periods=200, freq="BME"),
        pd.period_range("2000", periods=200, freq="Q"),
        pd.date_range("2020", periods=201, freq="W").delete(50),
        pd.date_range("2020", periods=210, freq="min").delete(range(50, 60)),
        pd.to_datetime(np.random.default_rng(0).exponential(5, 200).cumsum(), unit="h"),
    ],
)
def test_ordinary_spacings_have_no_gaps(times):
    assert qd.returns(pd.Series(np.linspace(100, 110, 200), times)).notna().all()


@pytest.mark.parametrize("max_gap", [5, "5", "soon", "-1D", 2.5, True, [1]])
def test_max_gap_must_be_a_time_span(max_gap):
    with pytest.raises(ValueError, match="max_gap must be a positive time span"):
        qd.returns(daily([10, 11, 12]), max_gap=max_gap)


def test_max_gap_needs_dates_and_must_leave_something():
    with pytest.raises(ValueError, match="labelled with dates"):
        qd.returns([10, 11, 12], max_gap="5D")
    with pytest.raises(ValueError, match="no return is left"):
        qd.returns(daily([10, 11, 12]), max_gap="1h")


def test_a_zero_among_positive_prices_is_missing():
    prices = daily([10, 0, 10.5])
    result = qd.returns(prices, kind="simple")
    assert (list(result), result.attrs["zero_prices"]) == (close([0.05]), 1)
    assert list(qd.returns(prices, kind="diff")) == [-10, 10.5]


@pytest.mark.parametrize(
    ("factor", "kind"),
    [(100, "log"), (0.01, "simple"), (1000, "log"), (100, "diff"), (-2, "log")],
)
@pytest.mark.parametrize("rows", [[100], [100, 101], [100, 102, 300]])
def test_bad_prices_are_refused_or_dropped_from_their_column_alone(factor, kind, rows):
    prices = vendor()
    expected = qd.returns(prices, kind=kind)
    expected.iloc[[*rows, *np.subtract(rows, 1)], 0] = np.nan
    prices.iloc[rows, 0] *= factor
    with pytest.raises(ValueError, match=f"'x'.* at {prices.index[100].date()}.*bad_prices=.drop"):
        qd.returns(prices, kind=kind)
    result = qd.returns(prices, kind=kind, bad_prices="drop")
    same(result, expected)
    assert result.attrs["bad_prices"] == len(rows)


def test_a_spike_can_be_kept_and_a_rate_near_zero_has_none():
    assert list(qd.returns([2, 200, 2], kind="simple", bad_prices="keep")) == close([99, -0.99])
    assert qd.returns([0.3, 0.1, 0.001, 0.09, 0.2], kind="diff").notna().all()


@pytest.mark.parametrize("bad_prices", ["raise", "drop"])
@pytest.mark.parametrize(
    ("values", "remedy"),
    [
        ([10, -10.25, -10.3, 10.5], r"midpoint.*prices.abs\(\)$"),
        ([0.01, -0.02, 0.005, -0.03], 'kind="diff".*returns already$'),
        ([0, 0, 0], 'kind="diff"'),
    ],
)
def test_many_prices_below_zero_get_the_remedy_that_fits(values, remedy, bad_prices):
    with pytest.raises(ValueError, match=remedy):
        qd.returns(values, bad_prices=bad_prices)


@pytest.mark.parametrize("kind", ["log", "simple"])
@pytest.mark.parametrize("factor", [1 / 2, 1 / 7, 10, 1 / 100])
def test_an_apparent_split_is_named_and_kept_unless_dropped(kind, factor):
    prices = vendor()
    expected, date = qd.returns(prices, kind=kind), prices.index[100]
    prices.loc[date:, "y"] *= factor
    with pytest.warns(SplitWarning, match=f"'y' .* at {date.date()}"):
        kept, notes = returns_with_notes(prices, kind=kind)
    assert f"at {date.date()}" in notes[-1]
    same(kept, qd.returns(prices, kind=kind, bad_prices="keep"))
    expected.loc[date, "y"] = np.nan
    same(qd.returns(prices, kind=kind, bad_prices="drop"), expected)


@pytest.mark.parametrize("name", ["sp500", "nasdaq", "wti", "vix"])
def test_real_crashes_and_calendars_are_left_alone(name):
    prices = qd.load_markets()[[name]].dropna()
    same(qd.returns(prices), plain(prices))


def test_columns_stamped_at_different_hours_name_them_and_the_remedy_works():
    x, y = vendor().x, vendor().y.shift(5, freq="h")
    prices = pd.concat([x, y], axis=1, sort=True)
    with pytest.raises(ValueError, match=r"time of day \('x' at 00:00:00, 'y' at 05:00:00\)"):
        qd.returns(prices)
    mended = prices.groupby(prices.index.date).last()
    np.testing.assert_array_equal(qd.returns(mended), plain(vendor()))


@pytest.mark.parametrize("prices", [[], [np.nan] * 3, daily([]), daily([np.nan, 1, np.nan])])
def test_too_few_prices(prices):
    with pytest.raises(ValueError, match="at least two shared dates"):
        qd.returns(prices)


def test_everything_left_out_is_counted_told_and_saved(tmp_path):
    prices = vendor(weekends=True)
    prices = prices.drop(prices["2020-09":"2020-12"].index)
    prices.loc["2020-03-04", "x"] = 0
    prices.loc["2020-06-10", "y"] *= 100
    before = prices.copy()
    result, notes = returns_with_notes(prices, bad_prices="drop")
    same(prices, before)

    counts = json.loads(json.dumps(result.attrs))
    assert len(result) + 1 + counts["closed_dates"] + counts["incomplete_dates"] == len(prices)
    for phrase in "dropped 1 of", "was closed", "1 long gap", "1 price of 0", "1 bad price":
        assert phrase in " ".join(notes)
    result.to_parquet(tmp_path / "returns.parquet")
    assert pd.read_parquet(tmp_path / "returns.parquet").attrs == counts
    assert pd.concat([result.x, result.y], axis=1).attrs == counts
