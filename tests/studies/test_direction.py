"""Direction and size, horizons, and controls in the studies of many tests."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import qdep as qd
from benchmarks.processes import slow_volatility
from qdep.engine.direction import Order, Scores, deviations
from qdep.kernels.running_sums import running_sum_squares
from tests.support import close, daily, every_measure, noise

QUICK = {"n_resamples": 99, "rng": 0}


def words(result):
    return " ".join(result.summary().split())


@pytest.fixture(scope="module")
def planted():
    signal, risk, nothing, toss, shock = np.random.default_rng(0).standard_normal((5, 800))
    features = pd.DataFrame({"signal": signal, "risk": risk, "nothing": nothing})
    return features, pd.Series(
        np.roll(np.sign(0.4 * signal + toss) * np.exp(risk / 2) * abs(shock), 1), name="next"
    )


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(8, 60), st.sampled_from([0, 1, 12]), st.sampled_from([0.0, 0.8]))
def test_running_sums_match_their_definition(n, decimals, discount):
    x, y = noise(n, seed=n, decimals=decimals)
    partners = np.random.default_rng(n).permutation(n).astype(np.int32)
    partners[3] = -1
    order, signs = Order.of(x), np.where(partners >= 0, np.sign(y[partners]), 0)
    counted = signs[order.rows] != 0
    sums = np.cumsum(np.where(counted, signs[order.rows] - signs[signs != 0].mean(), 0))
    counts = np.cumsum(counted)
    squares = order.gaps @ sums**2 - discount * (order.gaps @ sums) ** 2 / order.gaps.sum()
    expected = squares / (order.gaps @ (counts * (1 - counts / counts[-1])))
    scores = Scores.of(y, abs(y)).direction
    assert running_sum_squares(*order, scores, partners[None], discount) == close([expected])


def test_values_are_ranked_among_those_so_far_and_ties_stay_tied():
    order = Order.of(np.array([5.0, np.nan, 9, 1, 9, 6]))  # places 1/2, 3/4, 1/6, 3/4 and 1/2
    assert order.rows.tolist() == [3, 0, 5, 2, 4]
    assert order.gaps.tolist() == [1.5, 0, 2, 0, 0]


def test_zeros_and_ticks_do_not_decide_the_median():
    ticks = np.tile([-1.0, 0, 1, 1, 2], 20)
    assert deviations(ticks, ticks == 0) == close(ticks)
    drifting = np.where(np.arange(999) % 3, noise(999)[0] + 1, 0)
    signs = np.sign(deviations(drifting, drifting == 0))
    assert not signs[::3].any()
    assert abs(signs.sum()) < 30


@every_measure
def test_direction_and_size_are_the_same_under_every_measure(planted, measure):
    result = qd.screen(*planted, measure=measure, **QUICK)
    assert (result.direction, result.size) == (["signal"], ["risk"])
    usual = qd.screen(*planted, measure="pearson", **QUICK).to_frame()
    pd.testing.assert_frame_equal(result.to_frame().iloc[:, -2:], usual.iloc[:, -2:])
    assert "1 feature relates to the direction of next; 1 relates to its size" in words(result)


def test_a_target_of_one_sign_has_no_direction_and_one_of_two_values_no_size(planted):
    features, target = planted
    sizes = qd.screen(features, abs(target), **QUICK)
    assert (sizes.significant, sizes.direction, sizes.size) == (["risk"], [], [])
    assert list(sizes.to_frame()) == ["xi", "statistic", "pvalue", "pvalue_adjusted", "nobs"]
    signs = qd.screen(features, np.sign(target), **QUICK)
    assert (signs.direction, signs.size) == (["signal"], [])


def test_a_horizon_starts_after_the_lag_and_skips_gaps(planted):
    features, target = planted[0], planted[1].drop([100, 101])
    forward = target.rolling(5).sum().shift(-4)
    result = qd.screen(features, target, lag=2, horizon=5, **QUICK)
    by_hand = qd.screen(features, forward, lag=2, **QUICK)
    for column in ("statistic", "nobs"):
        assert list(result.to_frame()[column]) == close(list(by_hand.to_frame()[column]))
    assert "next over 5 rows from lag 2" in words(result)


def test_size_over_a_horizon_is_the_mean_of_sizes():
    risk = slow_volatility(np.random.default_rng(1), 1000)
    zigzag = np.diff(risk * (-1) ** np.arange(1000) + 30 * noise(1000)[0].cumsum() / 1000)
    assert qd.screen(risk[1:], zigzag, horizon=10, **QUICK).size == ["features"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": 0}, "horizon must be at least 1"),
        ({"horizon": 5, "lag": -1}, "would overlap"),
        ({"horizon": 81}, "at least 810 rows"),
        ({"control": np.ones(5)}, "equally long"),
    ],
)
def test_bad_options(planted, options, message):
    with pytest.raises(ValueError, match=message):
        qd.screen(*planted, **options)


def test_features_in_a_model_hide_their_copies(planted):
    features, target = planted
    features = features.assign(copy=features["signal"] + noise(800)[0] / 3)
    assert "copy" in qd.screen(features, target, **QUICK).direction
    result = qd.screen(features, target, control=features[["signal"]].iloc[10:], **QUICK)
    assert (result.direction, result.size) == ([], ["risk"])
    assert "the controls explain them: signal" in words(result)
    assert "want of a control: 10 rows" in words(result)
    with pytest.raises(ValueError, match="a control is next itself"):
        qd.screen(features, target, control=target)
    with pytest.raises(ValueError, match="the controls explain signal exactly"):
        qd.screen(features["signal"], target, control=features["signal"])


@pytest.mark.parametrize("lag", [-1, 0, 2])
def test_screens_and_lags_take_controls_as_one_test_does(lag):
    factor, a, b = noise(400, 3)
    x, y, options = factor + a, factor + b, {"control": factor, "measure": "dcor", **QUICK}
    expected = qd.independence_test(x, y, lag=lag, **options).statistic
    assert qd.lag_profile(x, y, lags=[lag, 390], **options).to_frame().iloc[0, 0] == close(expected)
    screened = qd.screen(x, y, lag=lag, **options).to_frame()["statistic"].item()
    assert screened == close(expected, 1e-10 if lag >= 0 else 0.02)


def test_pairs_with_only_the_market_in_common_are_not_found():
    market, sector, *own = noise(600, 5)
    frame = pd.DataFrame(np.transpose(own + market), columns=list("abc"))
    frame[["a", "b"]] += sector[:, None]
    assert len(qd.pairwise_test(frame, **QUICK).significant) == 3
    result = qd.pairwise_test(frame, control=market, **QUICK)
    assert result.significant == [("a", "b")]
    left = qd.pairwise(qd.residualize(frame, market))
    assert result.matrix().loc["a", "b"] == close(left.loc["a", "b"])


@pytest.fixture(scope="module")
def buried():
    rng = np.random.default_rng(2)
    x, other = slow_volatility(rng, 2000) * rng.standard_normal((2, 2000))
    return daily(x, "x"), daily(0.6 * x + 0.15 * np.roll(x, 1) + other, "y")


def test_a_lead_stands_out_from_shared_volatility(buried):
    result = qd.lag_profile(*buried, lags=range(-4, 5), **QUICK)
    assert (len(result.significant), len(result.size), result.direction) == (9, 9, [0, 1])
    assert "x relates to the direction of y at lags 0 to +1" in words(result)
    assert qd.lag_profile(*buried[::-1], lags=range(-4, 5), **QUICK).direction == [-1, 0]


def test_a_fall_that_raises_volatility_is_no_lead_in_direction():
    x, y = noise(2000)
    x[1:] *= np.where(y[:-1] < 0, 4, 1)
    result = qd.lag_profile(x, y, lags=[-1, 1], **QUICK)
    assert (result.significant, result.direction) == ([-1], [])


@pytest.mark.parametrize("measure", ["dcor", "pearson"])
@pytest.mark.parametrize("seed", range(4))
def test_a_lag_is_marked_if_and_only_if_it_is_outside_the_band(measure, seed):
    x, y = noise(400, seed=seed)
    y += sum((-1) ** k * 0.03 * k * np.roll(x, k) for k in range(1, 13))
    result = qd.lag_profile(x, y, lags=range(1, 13), measure=measure, **QUICK)
    axes = result.plot(Figure()).figure.axes
    for ax, found in zip(axes, (result.significant, result.direction, result.size), strict=True):
        tops = dict(enumerate((bar.get_y() + bar.get_height() for bar in ax.patches), 1))
        points = {
            line.get_label(): line.get_xydata() for line in ax.lines if line.get_marker() == "o"
        }
        outside = [lag for lag, value in np.vstack(list(points.values())) if abs(value) > tops[lag]]
        assert sorted(outside) == [lag for lag, _ in points.get("Dependent", [])] == found


def test_the_strongest_are_findings_in_order_of_strength():
    strong, weak, lucky, target = noise(1500, 4)
    target[1:] += 0.5 * strong[:-1] + 0.3 * weak[:-1]
    strong[:-25] = lucky[:-21] = np.nan
    features = pd.DataFrame({"lucky": lucky, "weak": weak, "strong": strong})
    result = qd.screen(features, target, measure="dcor", rng=0)
    frame = result.to_frame()
    assert frame.loc["lucky", "statistic"] > frame.loc["weak", "statistic"]
    assert frame.loc["strong", "pvalue_adjusted"] > frame.loc["weak", "pvalue_adjusted"]
    assert result.significant == ["strong", "weak"]
    listed = [line.split()[0] for line in result.summary().splitlines()]
    assert [name for name in listed if name in features] == ["strong", "weak", "lucky"]


def test_the_two_stage_adjustment_uses_alpha():
    from statsmodels.stats.multitest import multipletests

    *features, target = noise(300, 9)
    target[1:] += sum(0.04 * k * feature[:-1] for k, feature in enumerate(features))
    options = {"measure": "pearson", "adjust": "fdr_tsbky", "alpha": 0.25, **QUICK}
    frame = qd.screen(np.transpose(features), target, **options).to_frame()
    assert list(frame["pvalue_adjusted"]) == close(
        multipletests(frame["pvalue"], 0.25, "fdr_tsbky")[1]
    )
    assert list(frame["pvalue_adjusted"]) != close(
        multipletests(frame["pvalue"], 0.05, "fdr_tsbky")[1]
    )
