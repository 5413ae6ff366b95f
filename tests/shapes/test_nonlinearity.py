import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import qdep as qd
from benchmarks.calibration.nonlinearity import PAIRS
from tests.support import close, daily, market_returns, noise

QUICK = {"n_resamples": 199, "rng": 0}
X, NOISE, OTHER = np.random.default_rng(0).standard_normal((3, 1000))


def run(x, y, **options):
    return qd.nonlinearity_test(x, y, **QUICK | options)


def text(result):
    return " ".join(result.summary().split())


def simulated(pair, n=2000):
    return PAIRS[pair](np.random.default_rng(0), n)


def test_a_line_is_nothing_more():
    result = run(X, X + NOISE)
    frame = result.to_frame()
    assert frame.index.tolist() == ["any", "curve", "spread", "downside"]
    assert frame.columns.tolist() == ["statistic", "pvalue", "pvalue_adjusted"]
    left = NOISE - np.polyval(np.polyfit(X, NOISE, 1), X)
    assert frame.at["any", "statistic"] == close(qd.dcor(X, left), 1e-8)
    assert (frame["pvalue_adjusted"] >= frame["pvalue"]).all()
    assert result.pvalue == frame["pvalue_adjusted"].min()
    assert result.kinds == []
    assert "Nothing beyond a straight line" in text(result)


def test_a_bend_gives_its_two_slopes():
    result = run(X, X + 0.4 * abs(X) + 0.3 * NOISE)
    assert "curve" in result.kinds
    assert "spread" not in result.kinds
    assert result.sizes[["slope_falls", "slope_rises"]].tolist() == close([0.6, 1.4], 0.06)
    assert f"{result.sizes.slope_falls:.3g} when x falls" in text(result)


def test_an_s_is_described_by_size_as_its_two_sides_agree():
    result = run(X, np.tanh(2 * X) + 0.2 * NOISE)
    assert result.kinds == ["curve"]
    assert result.sizes.slope_large < 0.3 * result.sizes.slope_ordinary
    assert "for ordinary moves" in text(result)


@pytest.mark.parametrize(("power", "word"), [(1, "more"), (-1, "less")])
def test_spread_is_named_with_its_direction(power, word):
    result = run(X, X + (1 + abs(X)) ** power * NOISE)
    assert result.kinds == ["spread"]
    assert result.sizes.spread_ratio**power == close(2.3, 0.4)
    assert f"{word} scatter in y" in text(result)


@pytest.mark.parametrize(
    ("x_sign", "y_sign", "words"),
    [
        (1, 1, ["closer ties when x falls", "lowest tenth, y is in its lowest"]),
        (1, -1, ["closer ties when x falls", "lowest tenth, y is in its highest"]),
        (-1, -1, ["closer ties when x rises"]),
    ],
)
def test_downside_is_named_with_its_direction(x_sign, y_sign, words):
    x, y = simulated("Clayton pair")
    result = run(x_sign * x, y_sign * y)
    assert "downside" in result.kinds
    assert x_sign * (result.sizes.together_worst - result.sizes.together_best) > 0.2
    assert all(phrase in text(result) for phrase in words)


@pytest.mark.parametrize("pair", ["Line + skewed noise", "x² + noise"])
def test_unequal_tails_alone_are_not_downside(pair):
    result = run(*simulated(pair))
    assert result.to_frame().at["downside", "pvalue"] < 0.05
    assert "downside" not in result.kinds
    assert "not counted as downside" in text(result)


def test_neither_an_exact_curve_nor_one_bad_value_is_spread():
    assert run(X, abs(X)).kinds == ["curve"]
    assert "spread" not in run(X, np.where(np.arange(1000) == 7, 1e9, X + NOISE)).kinds


def test_the_index_against_the_vix_is_curved():
    returns = market_returns("sp500", "vix")
    result = run(returns["sp500"], returns["vix"], n_resamples=999)
    assert "curve" in result.kinds
    assert result.sizes.slope_falls < result.sizes.slope_rises < 0


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-200, 1e-200), (1e200, 1e200), (0.01, -100)])
def test_units_do_not_matter(x_unit, y_unit):
    y = X + 0.2 * abs(X) + NOISE
    plain, scaled = run(X, y), run(x_unit * X, y_unit * y)
    assert scaled.to_frame().to_numpy() == close(plain.to_frame().to_numpy(), 1e-7)
    assert scaled.sizes.slope_falls * x_unit / y_unit == close(plain.sizes.slope_falls, 1e-7)


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [(0 * X, X, "x is constant"), (X, 0 * X + 0.1, "y is constant"), (X, 3 * X + 1, "exactly")],
)
def test_without_noise_there_is_nothing_to_find(x, y, words):
    result = run(x, y)
    assert (result.pvalue, result.kinds) == (1, [])
    assert words in text(result)
    assert run(x, y, window=100).pvalue == 1
    result.plot(Figure())


def test_two_values_of_x_cannot_show_a_curve():
    frame = run(np.sign(X), np.sign(X) + NOISE).to_frame()
    assert frame["pvalue"].isna().tolist() == [False, True, False, True]


@pytest.mark.parametrize("window", [None, 200])
def test_a_seed_repeats_on_any_number_of_workers(window):
    first = run(X, X + NOISE, window=window, rng=np.random.default_rng(1), workers=1)
    again = run(X, X + NOISE, window=window, rng=first.rng, workers=2)
    pd.testing.assert_frame_equal(first.to_frame(), again.to_frame(), check_exact=True)


def test_lags_and_gaps():
    x, y = daily(X.copy()), daily(np.roll(abs(X), 2) + NOISE)
    x.iloc[5] = np.nan
    result = run(x, y, lag=2)
    assert (result.nobs, result.n_dropped, result.lag) == (997, 1, 2)
    assert "curve" in result.kinds
    assert run(x, y).kinds == []


def test_a_control_explains_a_curve():
    x, y = OTHER + 0.5 * X, abs(OTHER) + 0.5 * NOISE
    assert "curve" in run(x, y).kinds
    assert run(x, y, control=OTHER).kinds == []


def test_sizes_do_not_follow_later_changes_to_the_data():
    x, y = X.copy(), X + NOISE
    result = run(x, y)
    y *= 5
    assert result.sizes.slope == close(1, 0.1)


def test_a_few_days_of_bars_can_still_reject():
    x, y = simulated("Line on intraday bars", 26 * 30)
    y = x + (y - x) * (0.2 + abs(x))
    result = run(x, y)
    assert (result.null, result.period) == ("block_permutation", "D")
    assert "spread" in result.kinds
    with pytest.warns(qd.ShortSampleWarning, match="four tests"):
        assert run(x, y, null="shift").to_frame().at["spread", "pvalue_adjusted"] > 0.05


@pytest.mark.parametrize("window", [None, 100])
def test_too_few_resamples_are_not_reported_as_a_straight_line(window):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = run(X, abs(X) + NOISE, n_resamples=9, window=window)
    assert [one.category for one in caught] == [qd.ShortSampleWarning]
    assert "too few distinct resamples" in text(result)


@pytest.mark.parametrize(
    ("n", "options", "message"),
    [
        (29, {}, "at least 30 complete pairs"),
        (100, {"window": 10}, "window must be at least 20"),
        (100, {"window": 250}, "the first window"),
        (100, {"step": 5}, "step would be ignored"),
        (100, {"min_periods": 50}, "min_periods would be ignored"),
        (100, {"null": "asymptotic"}, "null must be one of"),
    ],
)
def test_bad_options(n, options, message):
    with pytest.raises(ValueError, match=message):
        run(*noise(n), **options)


@pytest.mark.parametrize("window", [100, "140D"])
def test_a_curved_stretch_is_found_where_it_is(window):
    y = X + NOISE
    y[600:700] += 2 * abs(X[600:700])
    x, y = daily(X), daily(y)
    result = run(x, y, window=window)
    stretches, frame = result.stretches(), result.to_frame()
    assert result.pvalue < 0.05
    assert x.index[600] < stretches["start"].min() <= stretches["end"].max() < x.index[800]
    assert frame.index[-1] == x.index[-1]
    assert str(stretches["start"].min().date()) in text(result)


def test_a_step_picks_the_windows_as_in_rolling():
    frame = run(X, X + NOISE, window=100, step=70).to_frame()
    assert frame.index.tolist() == list(range(140, 1000, 70))
    x, left = X[41:141], NOISE[41:141]
    left = left - np.polyval(np.polyfit(x, left, 1), x)
    assert frame.at[140, "statistic"] == close(qd.dcor(x, left), 1e-8)


@pytest.mark.parametrize(("window", "panels"), [(None, 3), (100, 1)])
def test_figures_draw_with_awkward_names_and_on_one_axes(window, panels):
    result = run(daily(X, r"$SPX \nope$"), daily(abs(X) + NOISE, "$VIX"), window=window)
    figure = result.plot(Figure()).figure
    figure.draw_without_rendering()
    assert len(figure.axes) == panels
    figure, ax = plt.subplots()
    assert result.plot(ax) is ax
    plt.close(figure)
