import numpy as np
import pandas as pd
import pytest

import qdep as qd
from qdep.engine.statistics import Pair, Variable
from qdep.nulls.block_size import automatic_block_size
from qdep.nulls.grid import Grid
from qdep.nulls.periods import find_periods
from qdep.nulls.resampling import NullOptions, Resampling
from tests.support import FUNCTIONS, close, every_measure, every_null, noise


def draws(null, index, *, block_size=None, period=None, count=300, pieces=1):
    n, periods = len(index), find_periods(index, period)
    grid = Grid.of_all_rows(n, periods)
    options = NullOptions(null, count, block_size, 0.05, 0, allow_auto=True)
    settled = Resampling.settle(options, grid, periods, [noise(n)[0]])
    edges = np.linspace(0, settled.count, pieces + 1).astype(int)
    parts = (settled.orders(settled.longest, *edges[k : k + 2]) for k in range(pieces))
    return np.vstack([grid.partners(group) for part in parts for group in part])


def ragged_bars(days=30, bars=12):
    """Half-hour bars with two half-days and a few gaps."""
    opens = pd.bdate_range("2021-03-01", periods=days) + pd.Timedelta(hours=10)
    index = opens.repeat(bars) + pd.to_timedelta(np.tile(np.arange(bars) * 30, days), "min")
    return index.delete([*range(bars + 6, 2 * bars), *range(9 * bars + 6, 10 * bars), 50, 200, 301])


@every_null
def test_resamples_do_not_depend_on_how_they_are_shared_out(null):
    assert np.array_equal(
        draws(null, pd.RangeIndex(2000)), draws(null, pd.RangeIndex(2000), pieces=7)
    )


def test_shifts_are_distinct_rotations():
    rows = draws("shift", pd.RangeIndex(400))
    assert np.all(np.diff(rows) % 400 == 1)
    assert len({0, *rows[:, 0]}) == 301


@pytest.mark.parametrize(
    "null", ["block_permutation", "moving_block", "circular_block", "stationary"]
)
def test_blocks_have_about_the_size_asked_for(null):
    rows = draws(null, pd.RangeIndex(403), block_size=20)
    assert np.mean(np.diff(rows) % 403 != 1) == close(1 / 20, 0.006)
    if null == "block_permutation":
        assert np.all(np.sort(rows) == np.arange(403))


def test_reversed_blocks_keep_neighbours_but_line_up_at_no_lag():
    rows = draws("auto", pd.RangeIndex(500), block_size=100)
    assert np.all(np.sort(rows) == np.arange(500))
    assert np.sum(np.diff(rows) % 500 != 499, axis=1).max() == 4
    assert max(np.bincount((row - np.arange(500)) % 500).max() for row in rows) <= 10


@every_null
def test_intraday_bars_keep_their_time_of_day_by_default(null):
    index = ragged_bars()
    for rows in draws(null, index, count=25):
        kept = rows >= 0
        assert kept.mean() > 0.75
        assert np.array_equal(index.time[rows[kept]], index.time[kept])
        assert pd.Series(index.date[rows[kept]]).groupby(index.date[kept]).nunique().max() == 1


def test_utc_stamps_keep_their_local_time_across_daylight_saving():
    local = ragged_bars().tz_localize("America/New_York").delete(range(12, 18))
    for rows in draws("shift", local.tz_convert("UTC"))[:5]:
        whole_days = (rows >= 0) & (local.day != 12) & (local.day[rows] != 12)
        assert np.array_equal(local.time[rows[whole_days]], local.time[whole_days])


@every_null
@pytest.mark.parametrize("period", [5, "W"])
def test_weeks_keep_their_weekdays_across_holidays(null, period):
    index = pd.bdate_range("2021-01-01", periods=300).delete([17, 100])
    rows = draws(null, index, period=period, count=20)
    assert np.all((index.day_of_week.to_numpy()[rows] == index.day_of_week.to_numpy()) | (rows < 0))


def test_a_period_of_rows_keeps_its_phase_and_one_turns_it_off():
    rows = draws("iid", pd.RangeIndex(100), period=7)
    assert np.all((rows % 7 == np.arange(100) % 7) | (rows < 0))
    assert draws("shift", ragged_bars(), period=1).min() == 0


def test_intraday_summaries_say_so_and_irregular_stamps_are_refused():
    index = ragged_bars()
    x, y = (pd.Series(values, index) for values in noise(len(index)))
    for result in (qd.independence_test(x, y), qd.rolling_test(x, y, window=50)):
        assert "whole days, matched by time of day" in " ".join(result.summary().split())
        assert (result.period, result.min_pvalue) == ("D", 1 / 30)
    ticks = index + pd.to_timedelta(np.arange(len(index)), "s")
    with pytest.raises(ValueError, match="period=1"):
        qd.independence_test(x.set_axis(ticks), y.set_axis(ticks))


@every_measure
@pytest.mark.parametrize("decimals", [0, 12])
def test_resamples_with_repeats_and_holes_equal_the_plain_function(measure, decimals):
    x, y = noise(60, decimals=decimals)
    x[0] = y[0] = 1e12
    partners = np.random.default_rng(0).integers(60, size=(7, 60), dtype=np.int32)
    partners[2, :9] = partners[3, -9:] = -1
    partners[6] = 5
    expected = [FUNCTIONS[measure](x[rows >= 0], y[rows[rows >= 0]]) for rows in partners]
    assert list(Pair(measure, Variable(x), Variable(y)).evaluate(partners)) == close(expected)


def test_automatic_blocks_see_volatility_and_survive_degenerate_series():
    calm = noise(20_000)[0]
    clustered = calm * np.repeat(np.exp(noise(200, seed=1)[0] / 3), 100)
    assert automatic_block_size(clustered) > 10 * automatic_block_size(calm)
    assert automatic_block_size(clustered[:500]) <= 100
    for values in (np.ones(50), np.arange(5.0), np.eye(50)[0], 1e200 * calm[:50]):
        assert 1 <= automatic_block_size(values) <= 10
