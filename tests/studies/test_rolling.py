import numpy as np
import pandas as pd
import pytest

import qdep as qd
from tests.support import FUNCTIONS, close, daily, every_measure, every_null, market_returns, noise


def plain(measure, x, y, window, ends):
    return [FUNCTIONS[measure](x[t + 1 - window : t + 1], y[t + 1 - window : t + 1]) for t in ends]


def test_sp500_against_wti():
    r = market_returns("sp500", "wti")
    path = qd.rolling(r.sp500, r.wti, window=250)["dcor"].dropna()
    assert len(path) == 4762
    assert (round(path.min(), 4), path.idxmin()) == (0.0771, pd.Timestamp("2006-05-30"))
    assert (round(path.max(), 4), path.idxmax()) == (0.5864, pd.Timestamp("2012-08-07"))
    assert round(path.iloc[-1], 6) == 0.224115


@every_measure
@pytest.mark.parametrize("decimals", [0, 12])
def test_short_windows_equal_the_plain_function(measure, decimals):
    x, y = noise(50, decimals=decimals)
    path = qd.rolling(x, y, window=7, measures=measure)[measure]
    assert list(path) == close([np.nan] * 6 + plain(measure, x, y, 7, range(6, 50)), 1e-9)


@every_measure
@pytest.mark.parametrize(("window", "step"), [(70, 1), (70, 13), (40, 90), (1100, 700)])
def test_steps_equal_the_plain_function(measure, window, step):
    x, y = noise(2600, decimals=2)
    path = qd.rolling(x, y, window=window, step=step, measures=measure)[measure]
    assert list(path.index) == list(range(0, 2600, step))
    checked = path.dropna()[:: 37 if step == 1 else 1]
    assert list(checked) == close(plain(measure, x, y, window, checked.index), 1e-9)


@every_measure
@pytest.mark.parametrize("window", ["30D", pd.Timedelta(days=30), "expanding"])
def test_time_spans_and_expanding_windows(measure, window):
    x, y = (daily(values).drop(daily(values).index[60:95]) for values in noise(160, decimals=1))
    path = qd.rolling(x, y, window=window, min_periods=10, measures=measure)[measure]
    windows = x.expanding() if window == "expanding" else x.rolling(window)
    expected = [FUNCTIONS[measure](w, y[w.index]) if len(w) >= 10 else np.nan for w in windows]
    assert list(path) == close(expected, 1e-9)


@pytest.mark.parametrize("measure", ["dcor", "dcor_squared_unbiased", "pearson"])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e9), (1e-150, 0), (1e150, 0)])
def test_outliers_and_flat_stretches_leave_no_trace(measure, scale, offset):
    x, y = noise(700)
    x[100], y[103], y[480] = 1e12, -1e12, 1e5
    x[200:290], y[260:350], x[550:] = 1.1, 0, x[550:] * 1e-9
    x, y = x * scale + offset, y * scale + offset
    path = qd.rolling(x, y, window=40, measures=measure)[measure][39:]
    assert list(path) == close(plain(measure, x, y, 40, path.index), 1e-9)


def test_no_drift_after_a_million_steps():
    x, y = noise(1_000_100)
    x[1000::50_000] = y[999_990] = 1e12
    frame = qd.rolling(x, y, window=60).tail(120)
    for measure, path in frame.items():
        assert list(path) == close(plain(measure, x, y, 60, path.index), 1e-9)


def test_inputs_that_other_packages_get_wrong():
    a, b = np.array([1, 2, 3, 4, 5]) + 1e9, np.array([1, 2, 9, 4, 4]) + 1e9
    assert round(qd.rolling(a, b, window=5)["pearson"][4], 5) == 0.41039
    assert qd.rolling(a, [1, 5, 2, 3, 4], window=3, measures="spearman")["spearman"][2] == 0.5


@pytest.mark.parametrize(("window", "step"), [(50, 1), (50, 7), ("100D", 1), ("expanding", 400)])
def test_appending_rows_changes_no_bit_of_earlier_estimates(window, step):
    x, y = map(daily, noise(5000, decimals=2))
    x.iloc[-1] = 1e15
    options = {"window": window, "step": step, "measures": list(FUNCTIONS)}
    early = qd.rolling(x[:2500], y[:2500], workers=1, **options)
    later = qd.rolling(x, y, workers=3, **options)
    pd.testing.assert_frame_equal(early, later[: len(early)], check_exact=True)


def test_windows_count_complete_pairs_and_lagged_pairs_take_the_later_date():
    x, y = map(daily, noise(30))
    frame = qd.rolling(x.mask(x.index == x.index[25]), y, window=10, lag=2)
    rows = np.delete(np.arange(28), 25)[-10:]
    assert frame.index[-1] == x.index[-1]
    assert frame["dcor"].iloc[-1] == close(qd.dcor(x.values[rows], y.values[rows + 2]))
    assert frame.attrs["n_dropped"] == 1


def test_vectors():
    x, y = noise(60, 3).T, noise(60, seed=1)[0]
    frame = qd.rolling(x, y, window=20)
    assert list(frame) == ["dcor"]
    assert list(frame["dcor"][19:]) == close(plain("dcor", x, y, 20, range(19, 60)))


@pytest.mark.parametrize("function", [qd.rolling, qd.rolling_test])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 1}, "window must be at least 2"),
        ({"window": 2.5}, "window must be an integer"),
        ({"window": 51}, "needs at least 51 complete pairs, but the data have 50"),
        ({"window": "250"}, "fixed time span"),
        ({"window": "6m"}, "fixed time span"),
        ({"window": "1Y"}, "fixed time span"),
        ({"window": "30D"}, "index of dates"),
        ({"window": 9, "step": 0}, "step must be at least 1"),
        ({"window": 9, "min_periods": 5}, "min_periods would be ignored"),
        ({"window": 9, "workers": 0}, "workers must be at least 1"),
    ],
)
def test_bad_options(function, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(*noise(50), **options)


@every_measure
def test_thresholds_equal_those_from_rolling_every_shift(measure):
    x, y = noise(60, decimals=1)
    result = qd.rolling_test(x, y, window=25, measure=measure, alpha=0.1)
    paths = [qd.rolling(x, np.roll(y, k), window=25, measures=measure)[measure] for k in range(60)]
    paths = np.array(paths)[:, 24:]
    if measure in ("pearson", "spearman", "kendall"):
        paths = abs(paths)
    frame, peaks = result.to_frame()[24:], paths.max(axis=1)
    assert list(frame) == ["statistic", "pearson", "pvalue", "threshold", "path_threshold"]
    assert list(frame["pvalue"]) == close(list(np.mean(paths >= paths[0] - 1e-12, axis=0)))
    assert list(frame["threshold"]) == close(list(np.sort(paths[1:], axis=0)[-6]))
    assert list(frame["path_threshold"]) == close([np.sort(peaks[1:])[-6]] * 36)
    assert result.pvalue == close(np.mean(peaks >= peaks[0] - 1e-12))


@every_null
@pytest.mark.parametrize("window", [100, "140D", "expanding"])
def test_a_dependent_stretch_is_found(null, window):
    x, y = map(daily, noise(700))
    y.iloc[400:560] += 3 * x.iloc[400:560]
    options = {"window": window, "null": null, "n_resamples": 99, "rng": 0, "step": 2}
    result = qd.rolling_test(x, y, **options)
    assert result.pvalue <= 0.05
    assert x.index[400] <= result.stretches()["peak_at"][0] <= x.index[660]
    assert qd.rolling_test(x, y, workers=1, **options).to_frame().equals(result.to_frame())
    assert "thresholds use the whole sample" in " ".join(result.summary().split())


def test_constant_series_are_never_significant():
    result = qd.rolling_test(np.full(80, 1.1), noise(80)[0], window=20)
    assert result.pvalue == 1
    assert result.stretches().empty
    assert np.isnan(qd.rolling_test(noise(80)[0], np.ones(80), window=20, measure="xi").pvalue)


def test_too_many_null_values_are_refused_with_a_pointer_to_step():
    with pytest.raises(ValueError, match=r"GiB.*step"):
        qd.rolling_test(*noise(1_000_000))


def test_a_span_that_never_fills_names_min_periods():
    x, y = map(daily, noise(200))
    for function, data in (qd.rolling, (x, y)), (qd.rolling_test, (x, y)), (qd.pairwise, [x]):
        with pytest.raises(ValueError, match="lower min_periods"):
            function(*data, window="30D")
