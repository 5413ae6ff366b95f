import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

import qdep as qd
from qdep.engine import reducers
from qdep.nulls import asymptotic
from tests.support import close, market_returns, noise


def test_rounding_and_missing_resamples():
    null = np.array([[0.3, 0.1, np.nan, 0.2], [1, 2, 3, 4]])
    assert list(reducers.pvalues(np.array([0.1 + 0.2, np.nan]), null)) == close([2 / 4, np.nan])
    assert list(reducers.thresholds(null, 0.2)) == [np.inf, 4]


def test_step_down_equals_its_definition():
    draws = np.random.default_rng(0).standard_normal((6, 201)) * [[1], [9], [1], [3], [1], [1]]
    draws[:, 0] += [3, 20, 0, 5, 2, 0]
    median, high = np.quantile(draws, [0.5, 0.9], axis=1, keepdims=True)
    scores = (draws - median) / (high - median)
    order = np.argsort(-scores[:, 0])
    steps = [np.mean(scores[order[k:]].max(axis=0)[1:] >= scores[order[k], 0]) for k in range(6)]
    expected = np.maximum.accumulate((1 + 200 * np.array(steps)) / 201)
    assert list(reducers.adjusted(draws[:, 0], draws[:, 1:], "max", 0.05)[order]) == close(
        list(expected)
    )
    assert reducers.family_threshold(draws[:, 0], draws[:, 1:], 0.05)[0] == close(expected[0])


@pytest.mark.parametrize("method", reducers.ADJUSTMENTS)
def test_a_missing_member_spoils_no_other(method):
    observed, null = np.array([3, np.nan, 1.5]), np.random.default_rng(0).standard_normal((3, 99))
    adjusted = reducers.adjusted(observed, null, method, 0.01)
    assert np.isnan(adjusted[1])
    assert list(adjusted[::2]) == list(reducers.adjusted(observed[::2], null[::2], method, 0.01))
    if method != "max":
        raw = reducers.pvalues(observed, null)[::2]
        assert list(adjusted[::2]) == list(multipletests(raw, 0.01, method)[1])


def test_the_degenerate_law_has_its_published_points():
    tails = [asymptotic.degenerate_tail(q) for q in (-1, 0.689, 1.102, 2.127, 3.674)]
    assert tails == pytest.approx([1, 0.1, 0.05, 0.01, 0.001], rel=2e-3)
    either_side = asymptotic.degenerate_tail(12 - 1e-9), asymptotic.degenerate_tail(12 + 1e-9)
    assert either_side[0] == pytest.approx(either_side[1], rel=0.01)


@pytest.mark.parametrize("measure", asymptotic.LAWS)
def test_asymptotic_pvalues_match_permutation_ones(measure):
    x, y = noise(500, seed=2)
    y += 0.05 * x
    limit = qd.independence_test(x, y, measure=measure, null="asymptotic")
    exact = qd.independence_test(x, y, measure=measure, null="iid", n_resamples=3999, rng=0)
    assert limit.pvalue == close(exact.pvalue, 0.025)
    assert "limit law" in limit.summary()


def test_asymptotic_refuses_what_its_law_does_not_cover():
    r = market_returns("sp500", "nasdaq")
    untied = r + 1e-9 * noise(len(r)).T
    for data, message in (
        (noise(200, decimals=1), "x has ties"),
        (untied.to_numpy().T, "both x and y are serially dependent"),
        (noise(20), "at least 50 complete pairs"),
    ):
        with pytest.raises(ValueError, match=message):
            qd.independence_test(*data, measure="tau_star", null="asymptotic")
