import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import qdep as qd
from tests import naive
from tests.support import FUNCTIONS, close, daily, every_measure, noise


def linked(n, decimals=12, seed=0):
    x, y = noise(n, seed=seed)
    return x.round(decimals), (x + y).round(decimals)


def without_each_eighth(function, x, y):
    twenty_fourths = np.arange(len(x)) * 24 // len(x)
    kept = [(twenty_fourths - first) % 24 >= 3 for first in range(24)]
    return np.array([function(x[rows], y[rows]) for rows in kept])


def test_a_signed_interval_equals_its_definition():
    x, y = linked(100)
    error = np.sqrt(7 * np.arctanh(without_each_eighth(naive.pearson, x, y)).var())
    ends = np.tanh(np.arctanh(naive.pearson(x, y)) + stats.t(7).ppf([0.05, 0.95]) * error)
    interval = qd.confidence_interval(x, y, measure="pearson", level=0.9)
    assert [interval.low, interval.high] == close(list(ends))


def test_dcors_interval_equals_its_definition():
    x, y = linked(100)
    unbiased = naive.DEFINITIONS["dcor_squared_unbiased"]
    offset = 1.2 * max(naive.dcor_squared(x, y) - unbiased(x, y), 1.5 / 100)
    centre = np.sqrt(unbiased(x, y) + offset)
    variance = 7 * np.sqrt(without_each_eighth(unbiased, x, y) + offset).var()
    error = np.sqrt(variance + (0.35 * offset / (2 * centre)) ** 2)
    ends = np.sqrt((centre + stats.t(7).ppf([0.025, 0.975]) * error) ** 2 - offset)
    interval = qd.confidence_interval(x, y)
    assert [interval.low, interval.high] == close(list(ends))


@every_measure
@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(30, 300), st.sampled_from([0, 12]), st.sampled_from([0, -1, 30]))
def test_an_interval_holds_its_statistic_and_widens_with_the_level(measure, n, decimals, slope):
    x, y = noise(n, seed=n, decimals=decimals)
    y = y + slope * x
    narrow, wide = (qd.confidence_interval(x, y, measure=measure, level=k) for k in (0.8, 0.99))
    assert narrow.statistic == close(FUNCTIONS[measure](x, y))
    assert -1 <= wide.low <= narrow.low <= narrow.statistic <= narrow.high <= wide.high <= 1
    assert wide.low < wide.high


@every_measure
@pytest.mark.parametrize(("window", "decimals"), [(40, 0), ("70D", 12), ("expanding", 1)])
def test_a_windows_band_equals_the_plain_function(measure, window, decimals):
    x, y = map(daily, linked(110, decimals))
    x.iloc[45] = 1e11
    frame = qd.rolling(x, y, window=window, measures=measure, interval=0.9, step=3).dropna()
    assert list(frame) == [measure, f"{measure}_low", f"{measure}_high"]
    assert len(frame) > 20
    for end, row in frame.iloc[::2].iterrows():
        rows = x[:end].index
        if window != "expanding":
            rows = rows[-40:] if window == 40 else rows[rows > end - pd.Timedelta(window)]
        plain = qd.confidence_interval(x[rows], y[rows], measure=measure, level=0.9)
        assert list(row) == close([plain.statistic, plain.low, plain.high], 1e-8)


@pytest.mark.parametrize("control", [None, "past"])
def test_a_band_uses_only_the_past(control):
    x, y = linked(400)
    options = {"window": 60, "interval": 0.95, "control": control}
    early = qd.rolling(x[:300], y[:300], **options)
    assert list(early) == [
        "dcor",
        "pearson",
        "dcor_low",
        "dcor_high",
        "pearson_low",
        "pearson_high",
    ]
    pd.testing.assert_frame_equal(early, qd.rolling(x, y, **options)[: len(early)], rtol=1e-11)


def test_a_band_moves_by_a_small_share_of_its_width_from_day_to_day():
    low, high = qd.rolling(*linked(2000), interval=0.95)[["dcor_low", "dcor_high"]].T.to_numpy()
    assert np.nanstd(np.diff(high - low)) < 0.07 * np.nanmean(high - low)


@every_measure
def test_a_constant_series_has_no_interval(measure):
    x, y = linked(90)
    x[:45] = 0.1
    interval = qd.confidence_interval(x[:45], y[:45], measure=measure)
    assert np.isnan([interval.low, interval.high]).all()
    assert "no interval" in interval.summary()
    low = qd.rolling(x, y, window=40, measures=measure, interval=0.95)[f"{measure}_low"]
    assert low[:45].isna().all()
    assert low[60:].notna().all()


def test_vectors_and_a_perfect_line():
    x = noise(60, 2).T
    interval = qd.confidence_interval(x, x**2)
    assert interval.low < qd.dcor(x, x**2) == close(interval.statistic)
    line = qd.confidence_interval(x[:, 0], -2 * x[:, 0], measure="pearson")
    assert [line.low, line.high] == close([-1, -1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: qd.confidence_interval(*noise(29)), "needs at least 30 complete pairs"),
        (lambda: qd.confidence_interval(*noise(99), level=95), "level must lie strictly between"),
        (lambda: qd.rolling(*noise(99), window=20, interval=0.9), "needs windows of at least 30"),
        (lambda: qd.rolling(*noise(99), window=50, interval=True), "interval must"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
