"""Lags, features and pairs."""

import numpy as np
import pandas as pd
import pytest

import qdep as qd
from tests.support import FUNCTIONS, close, daily, every_measure, every_null, noise

QUICK = {"n_resamples": 199, "rng": 0}


def staggered(n=240, decimals=12):
    frame = pd.DataFrame(noise(n, 4, decimals=decimals).T, daily(range(n)).index, list("abcd"))
    frame["b"] += 2 * frame["a"].abs()
    frame.iloc[:50, 1] = frame.iloc[-70:, 2] = frame.iloc[:-65, 3] = frame.iloc[100, 0] = np.nan
    return frame


@every_measure
def test_each_lag_equals_the_plain_function(measure):
    a, b = staggered(decimals=1)[["a", "b"]].T.to_numpy()
    frame = qd.lag_profile(a, b, lags=[4, -3, 0], measure=measure, n_resamples=19).to_frame()
    expected = [FUNCTIONS[measure](a, pd.Series(b).shift(-lag)) for lag in (-3, 0, 4)]
    assert list(frame["statistic"]) == close(expected)
    assert list(frame["nobs"]) == [186, 189, 189]


@pytest.mark.parametrize("same_day", [0, 2])
def test_a_lead_of_three_days_is_found_at_plus_three(same_day):
    x, y = noise(500)
    y += same_day * x + 0.4 * (1 + same_day) * np.roll(x, 3)
    result = qd.lag_profile(x, y, **QUICK)
    assert result.significant == ([0, 3] if same_day else [3])
    frame = result.to_frame()
    assert list(frame.index[frame["statistic"] > frame["threshold"]]) == result.significant
    assert "closing hours" in " ".join(result.summary().split())


def test_one_series_against_its_own_past():
    x = noise(600)[0]
    x[2:] += 0.5 * x[:-2].copy()
    result = qd.lag_profile(x, **QUICK)
    assert (result.null, result.to_frame()["statistic"].idxmax()) == ("iid", 2)
    assert 2 in result.significant
    assert list(result.to_frame().index) == list(range(1, 21))


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        (2, {"block_size": 60}, "at least two blocks"),
        (2, {"lags": 5}, "sequence of integers"),
        (2, {"lags": []}, "from 1 to"),
        (2, {"lags": range(10**12)}, "from 1 to"),
        (2, {"lags": [500]}, "have 0"),
        (1, {"lags": [0, 1]}, "positive for one series"),
    ],
)
def test_bad_lags(series, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        qd.lag_profile(*noise(100, series), **options)


def test_one_real_feature_among_a_hundred():
    *features, target = noise(1000, 101)
    target += 0.5 * np.roll(abs(features[42]), 1)
    assert qd.screen(np.array(features).T, target, **QUICK).significant == [42]


def test_one_real_feature_among_sixty_lags_of_the_target():
    target = daily(noise(1000)[0])
    target += 0.35 * target.shift(8).fillna(0)
    features = pd.DataFrame({f"lag{k}": target.shift(k) for k in range(60)})
    assert qd.screen(features, target, **QUICK).significant == ["lag7"]


@pytest.mark.parametrize("adjust", ["max", "fdr_bh"])
def test_unusable_features_spoil_no_other(adjust):
    frame = staggered()
    target, good = frame.pop("b"), frame[["a", "c"]]
    bad = good.assign(flat=1.1, empty=np.nan, short=frame["d"].tail(9))
    alone, beside = (qd.screen(f, target, lag=0, adjust=adjust, **QUICK) for f in (good, bad))
    pd.testing.assert_frame_equal(beside.to_frame()[:2], alone.to_frame())
    assert beside.to_frame().iloc[2:, :4].isna().all(axis=None)
    assert beside.to_frame().loc["a", "xi"] == close(qd.xi(good.a, target))
    assert beside.to_frame().loc["c", "statistic"] == close(qd.tau_star(good.c, target))
    assert beside.significant == ["a"]


def test_keep_ranks_on_the_earlier_part_and_tests_on_the_later():
    *features, target = noise(601, 7)
    target[1:301] += 9 * features[0][:300] ** 2
    target[1:] += 4 * abs(features[1][:-1])
    frame = qd.screen(np.array(features).T, target, keep=2, **QUICK).to_frame()
    assert frame["xi"][0] == close(qd.xi(features[0][:300], target[1:301]))
    assert frame["statistic"][1] == close(qd.tau_star(features[1][300:-1], target[301:]))
    assert list(frame["pvalue_adjusted"].dropna() <= 0.05) == [False, True]


def test_a_negative_value_is_strong_only_for_a_signed_measure():
    x = np.arange(60.0)
    frame = pd.DataFrame({"x": x, "zigzag": (-1) ** x * (99 + x), "falling": noise(60)[0] * 30 - x})
    for measure, first in ("xi", "zigzag x"), ("pearson", "x falling"):
        table = qd.pairwise_test(frame, measure=measure).summary().split("strongest:")[1]
        assert " ".join(table.splitlines()[3].split()[:2]) == first
    assert qd.xi(x, frame["zigzag"]) < -0.4


def test_an_adjustment_that_cannot_reject_warns():
    with pytest.warns(qd.ShortSampleWarning, match="at least 400"):
        qd.screen(noise(100, 20).T, noise(100, seed=1)[0], adjust="holm", **QUICK)


@pytest.mark.parametrize(
    ("features", "options", "message"),
    [
        (np.ones((100, 2)), {}, "no feature can be tested"),
        (pd.DataFrame(noise(100).T, columns=["a", "a"]), {}, "two columns named 'a'"),
        (pd.DataFrame({"a": noise(100)[0], "b": "text"}), {}, "column 'b' of features"),
        (noise(100).T, {"adjust": "bh"}, "adjust must be one of"),
        (noise(100).T, {"split": 0.3}, "split would be ignored"),
        (noise(100).T, {"keep": 0}, "keep must be at least 1"),
    ],
)
def test_bad_screens(features, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        qd.screen(features, noise(100)[0], **options)


@every_measure
def test_pairwise_equals_the_plain_function_on_each_pairs_own_rows(measure):
    frame = staggered()
    matrix = qd.pairwise(frame, measure=measure)
    for a in frame:
        for b in frame:
            expected = np.nan if {a, b} == {"c", "d"} else FUNCTIONS[measure](frame[a], frame[b])
            assert matrix.loc[a, b] == close(expected)


@every_measure
@pytest.mark.parametrize("window", [40, "60D"])
def test_rolling_pairwise_equals_rolling(measure, window):
    frame = staggered()
    matrices = qd.pairwise(frame, measure=measure, window=window, step=3)
    assert matrices.index.equals(pd.MultiIndex.from_product([frame.index[::3], frame.columns]))
    for a, b in ("ab", "ba", "cb"):
        path = qd.rolling(frame[a], frame[b], window=window, measures=measure)[measure]
        assert list(matrices.xs(a, level=1)[b]) == close(list(path.reindex(frame.index[::3])))


def test_a_result_too_large_is_refused_with_its_size():
    with pytest.raises(ValueError, match=r"9\.3 GiB.*step"):
        qd.pairwise(np.zeros((5000, 500)), window=250)


@every_null
@pytest.mark.parametrize("measure", ["dcor", "xi"])
def test_pairwise_test(null, measure):
    frame = staggered(400)
    result = qd.pairwise_test(frame, measure=measure, null=null, **QUICK)
    assert result.significant[0] == ("a", "b")
    assert set(result.significant) <= {("a", "b"), ("b", "a")}
    assert len(result.to_frame()) == (12 if measure == "xi" else 6)
    assert result.to_frame().loc[("c", "d"), "nobs"] == 0
    expected = qd.pairwise(frame, measure=measure).mask(np.eye(4, dtype=bool))
    pd.testing.assert_frame_equal(result.matrix(), expected)


@every_null
def test_every_study_takes_every_null_with_a_period(null):
    x, y = noise(400)
    options = {"null": null, "period": 5, "n_resamples": 39, "rng": 0}
    y = y + 2 * np.roll(x, 1)
    assert qd.lag_profile(x, y, lags=[1], **options).significant == [1]
    assert qd.screen(x, y, **options).significant == ["features"]
    assert qd.magnitude_response(x, y, **options).effects == ("sign",)


@pytest.mark.parametrize("rows", [20, 25, 60])
def test_a_short_listing_hides_no_other_pair(rows):
    a, b, c, d = noise(2000, 4)
    frame = pd.DataFrame({"a": a, "b": b + 0.15 * a, "c": c, "d": c + d / 5})
    frame.iloc[:-rows, 2:] = np.nan
    adjusted = qd.pairwise_test(frame, rng=0).to_frame()["pvalue_adjusted"]
    assert adjusted["a", "b"] < 0.01
    assert 1 / rows <= adjusted["c", "d"] < 1 / rows + 0.01


def test_a_member_with_too_few_days_is_nan():
    index = pd.date_range("2021-01-01", periods=24 * 60, freq="h")
    frame = pd.DataFrame(noise(len(index), 3).T, index)
    frame.iloc[: -24 * 15, 2] = np.nan
    assert list(qd.pairwise_test(frame).to_frame()["pvalue"].isna()) == [False, True, True]
    with pytest.warns(qd.ShortSampleWarning, match="3 periods are too few"):
        qd.lag_profile(frame[0][:72], frame[1][:72], lags=[1])


def test_any_two_columns_of_prices_warn():
    with pytest.warns(qd.PriceLevelWarning):
        qd.pairwise_test(qd.load_markets()[["sp500", "nasdaq", "vix"]][-500:], n_resamples=19)


def test_summaries_count_only_what_was_tested():
    words = " ".join(qd.lag_profile(*noise(25), **QUICK).summary().split())
    assert "for all 11 lags" in words
    assert "Left out as too short or constant: 30 lags" in words
    assert "Empty" not in qd.lag_profile(np.ones(50), measure="pearson", **QUICK).summary()
    with pytest.raises(ValueError, match="target must vary"):
        qd.screen(noise(50).T, np.ones(50))


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.uint64])
def test_numpy_integers_work_as_options(kind):
    x, y = noise(400)
    null = {"n_resamples": 39, "block_size": 20, "period": 2, "rng": 0, "workers": 2, "lag": 1}
    for study, options in (
        (qd.rolling_test, {"window": 100, "step": 3}),
        (qd.magnitude_response, {"bins": 4}),
        (qd.screen, {"keep": 1}),
    ):
        plain = null | options
        results = (
            study(x, y, null="stationary", **given)
            for given in (plain, {name: kind(value) for name, value in plain.items()})
        )
        pd.testing.assert_frame_equal(*(result.to_frame() for result in results))
