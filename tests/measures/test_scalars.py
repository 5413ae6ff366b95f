import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import qdep as qd
from tests import naive
from tests.support import FUNCTIONS, close, every_measure, market_returns, noise

CASES = json.loads(Path(__file__).with_name("reference.json").read_text())["cases"]
REFERENCED = FUNCTIONS | {
    "dcov": qd.dcov,
    "dcov_squared_unbiased": lambda x, y: qd.dcov_squared(x, y, unbiased=True),
    "xi_reversed": lambda x, y: qd.xi(y, x),
}
RANK_MEASURES = [name for name in FUNCTIONS if not name.startswith(("dcor", "pearson"))]
RANDOM_TIES = ("hoeffding_d", "bkr_r")
A, B = np.array([1, 2, 3, 4, 5]), np.array([1, 2, 9, 4, 4])

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)
tied_pairs = st.lists(st.tuples(st.integers(-2, 2), st.integers(-2, 2)), min_size=4, max_size=7)


@pytest.mark.parametrize("case", [name for name in CASES if name != "three_markets"])
def test_values_from_r(case):
    data = CASES[case]
    x, y = (data["x"], data["y"]) if "x" in data else market_returns(*case.split("_")).to_numpy().T
    assert len(x) == data.get("n", len(x))
    for name, expected in data["values"].items():
        assert REFERENCED[name](x, y) == pytest.approx(expected, rel=1e-10, abs=1e-15), name


def test_vector_values_from_r():
    r = market_returns("sp500", "wti", "nasdaq").tail(1000)
    stocks = r[["sp500", "nasdaq"]]
    assert [
        qd.partial_dcor(r.sp500, r.wti, r.nasdaq),
        qd.dcor(stocks, r.wti),
        qd.dcor_squared(stocks, r.wti, unbiased=True),
    ] == close(list(CASES["three_markets"]["values"].values()))


@every_measure
@pytest.mark.parametrize("seed", range(6))
def test_equals_the_definition_without_ties(measure, seed):
    x, y = noise(6 + seed % 3, seed=seed)
    assert FUNCTIONS[measure](x, y) == close(naive.DEFINITIONS[measure](x, y))


@pytest.mark.parametrize("measure", [name for name in FUNCTIONS if name not in RANDOM_TIES])
@quick
@given(tied_pairs)
def test_equals_the_definition_with_ties(measure, pairs):
    x, y = np.array(pairs).T
    assert FUNCTIONS[measure](x, y) == close(naive.DEFINITIONS[measure](x, y))


@pytest.mark.parametrize("levels", [2, 3, 5, 9])
def test_tau_star_with_ties_in_larger_tables(levels):
    for x, y in np.random.default_rng(levels).integers(levels, size=(8, 2, 14)):
        assert qd.tau_star(x, y) == close(naive.tau_star(x, y))


@pytest.mark.parametrize("decimals", [0, 1, 2, 12])
def test_long_samples_against_other_implementations(decimals):
    x, y = noise(1500, decimals=decimals)
    assert qd.kendall(x, y) == close(stats.kendalltau(x, y).statistic)
    assert qd.spearman(x, y) == close(stats.spearmanr(x, y).statistic)
    for unbiased in (False, True):
        expected = naive.dcov_squared(x, y, unbiased)
        assert qd.dcov_squared(x, y, unbiased=unbiased) == close(expected)


@pytest.mark.parametrize("unbiased", [False, True])
@pytest.mark.parametrize(("n", "x_columns", "y_columns"), [(5, 2, 1), (40, 1, 3), (1100, 2, 2)])
def test_vectors_equal_the_definition(n, x_columns, y_columns, unbiased):
    x, y = noise(n, x_columns).T, noise(n, y_columns, seed=1, decimals=0).T
    assert qd.dcor_squared(x, y, unbiased=unbiased) == close(naive.dcor_squared(x, y, unbiased))
    assert qd.dcov_squared(x, y, unbiased=unbiased) == close(naive.dcov_squared(x, y, unbiased))
    assert qd.dcor(x * 1e150 + 1e155, y) == close(qd.dcor(x, y, workers=1), 1e-9)


def test_constant_vectors_and_endless_jobs():
    assert qd.dcor(np.full((9, 2), 1.1), noise(9).T) == 0
    huge = np.zeros((1_000_000, 2))
    with pytest.raises(ValueError, match="over the limit"):
        qd.dcor(huge, huge)
    with pytest.raises(ValueError, match="over the limit"):
        qd.independence_test(huge[:50_000], huge[:50_000])
    with pytest.raises(ValueError, match="over the limit"):
        qd.rolling(huge[:50_000], huge[:50_000], window=10_000)


def test_partial_dcor_is_undefined_when_the_control_is_x():
    x, y = noise(30)
    assert np.isnan(qd.partial_dcor(x, y, 2 * x))


def test_centring_of_the_parabola():
    x = np.array([-1, 0, 1])
    a, b = (qd.double_center(abs(z[:, None] - z)) for z in (x, x**2))
    assert [a[0, 0], np.mean(a * b), np.mean(a * a)] == close([-10 / 9, 8 / 81, 40 / 81], 1e-15)
    u, v = (qd.u_center(abs(z[:, None] - z)) for z in (A, B))
    assert np.sum(u * v) / 10 == close(qd.dcov_squared(A, B, unbiased=True))
    with pytest.raises(ValueError, match="square"):
        qd.double_center(np.ones((2, 3)))


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e10), (1e-150, 0), (1e150, 0), (1e300, 0)])
def test_offsets_and_scales_change_nothing(scale, offset):
    x, y = A * scale + offset, B * scale + offset
    assert qd.dcor(x, y) == close(0.762676242416867)
    assert qd.pearson(x, y) == close(0.410391340834062)
    assert qd.dcov(x, y) / scale == close(1.15931013969516)


def test_large_integers_do_not_overflow():
    assert qd.dcor(A * 10**9, A * 10**9) == close(1)


def test_unbiased_dcov_is_exact_beside_an_outlier():
    x, y = noise(12)
    x[3], y[3] = 1e12, -1e13
    expected = naive.exact_unbiased_dcov_squared(x, y)
    assert isinstance(expected, Fraction)
    assert qd.dcov_squared(x, y, unbiased=True) == close(float(expected))


@every_measure
def test_constants(measure):
    flat, varied = np.full(8, 1.1), noise(8)[0]
    undefined = measure in ("pearson", "spearman", "kendall", "tau_star_normalized")
    assert FUNCTIONS[measure](flat, varied) == close(np.nan if undefined else 0, 0)
    assert FUNCTIONS[measure](varied, flat) == close(
        np.nan if undefined or measure == "xi" else 0, 0
    )


@pytest.mark.parametrize("measure", RANK_MEASURES)
@pytest.mark.parametrize("decimals", [0, 12])
def test_increasing_maps_change_nothing(measure, decimals):
    x, y = noise(200, decimals=decimals)
    assert FUNCTIONS[measure](np.exp(x / 9), y**3 - 7) == FUNCTIONS[measure](x, y)


@pytest.mark.parametrize("function", [qd.xi, qd.tau_star])
@pytest.mark.parametrize("decimals", [0, 2])
def test_row_order_of_tied_data_changes_nothing(function, decimals):
    x, y = noise(1200, decimals=decimals)
    order = np.random.default_rng(1).permutation(1200)
    assert function(x[order], y[order]) == function(x, y)


def test_tau_star_is_twelve_d_plus_twenty_four_r():
    x, y = noise(8)
    assert qd.tau_star(x, y) == close(12 * naive.hoeffding_d(x, y) + 24 * naive.bkr_r(x, y))


def test_xi_does_not_mistake_time_order_for_dependence():
    trend, coin = np.arange(1000), np.random.default_rng(0).integers(2, size=1000)
    assert qd.xi(np.zeros(1000), trend) == 0
    assert abs(qd.xi(coin, trend)) < 0.01
    assert abs(qd.xi(trend, coin)) < 0.08


def test_random_ties_give_every_tie_breaking_and_no_other():
    x, y = [0, 0, 0, 1, 1], [3, 1, 2, 2, 5]
    drawn = {round(qd.xi(x, y, ties="random", rng=seed), 12) for seed in range(200)}
    assert drawn == {round(value, 12) for value in naive.xi_for_each_tie_breaking(x, y)}


@pytest.mark.parametrize("measure", RANDOM_TIES)
def test_ties_are_broken_independently_and_repeatably(measure):
    x = np.repeat([0, 1], 400)
    y = np.tile(np.repeat([0, 1], 200), 2)
    assert abs(FUNCTIONS[measure](x, y)) < 2e-4
    assert FUNCTIONS[measure](x, y) == FUNCTIONS[measure](x, y) != FUNCTIONS[measure](x, y, rng=1)


def test_tau_star_of_floats_and_up_to_its_limit():
    z = [0.1, 0.2, 0.3, 0.7]
    assert qd.tau_star(z, z) == close(2 / 3)
    long = np.arange(3_900_000)
    assert qd.tau_star(long, -long) == close(2 / 3)
    assert qd.tau_star(long // 1000, long // 1000, normalize=True) == close(1)
    # Nearly all points in one node of the tree make its counts the greatest possible.
    crowded = np.minimum(long, 3_899_000) // 1_300_000 + (long >= 3_899_000) * (long % 7)
    assert qd.tau_star(crowded, crowded, normalize=True) == close(1)
    with pytest.raises(ValueError, match="at most 3,900,000 pairs"):
        qd.tau_star(np.arange(3_900_001), np.arange(3_900_001))


@every_measure
def test_too_few_pairs(measure):
    with pytest.raises(ValueError, match=r"needs at least \d complete pairs, but the data have 1"):
        FUNCTIONS[measure]([1, np.nan], [1, 2])


def test_gaussian_dcor():
    x, z = np.random.default_rng(0).standard_normal((2, 200_000))
    assert qd.gaussian_dcor(-0.6) == close(qd.dcor(x, 0.6 * x + 0.8 * z), 0.004)
    assert list(qd.gaussian_dcor([0, 1, np.nan])) == close([0, 1, np.nan])
    with pytest.raises(ValueError, match="between -1 and 1"):
        qd.gaussian_dcor(1.5)
    with pytest.raises(ValueError, match="nobs"):
        qd.gaussian_dcor(0.5, nobs=1)


@pytest.mark.parametrize("n", [40, 250, 3000])
@pytest.mark.parametrize("rho", [0, 0.1, 0.6])
def test_gaussian_dcor_matches_samples_with_that_pearson(n, rho):
    x, z = np.random.default_rng(1).standard_normal((2, 300, n))
    y = rho * x + np.sqrt(1 - rho**2) * z
    reference = qd.gaussian_dcor(list(map(qd.pearson, x, y)), nobs=n)
    assert reference.mean() == close(np.mean(list(map(qd.dcor, x, y))), 0.005)
