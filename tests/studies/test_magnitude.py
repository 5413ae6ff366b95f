import numpy as np
import pandas as pd
import pytest

import qdep as qd
from benchmarks.processes import autoregression, slow_volatility
from tests.support import close, every_measure, market_returns, noise

QUICK = {"n_resamples": 199, "rng": 0}
GENERATOR = np.random.default_rng(1)
NORMAL, NOISE = GENERATOR.standard_normal((2, 2000))
MOVES = {
    "normal": NORMAL,
    "skewed": GENERATOR.exponential(size=2000) - 1,
    "many zeros": NORMAL * (GENERATOR.random(2000) < 0.5),
}


@pytest.mark.parametrize("moves", MOVES)
@pytest.mark.parametrize(
    ("response", "effects"),
    [
        (lambda x: abs(x) + NOISE, ("size",)),
        (lambda x: x**2 + NOISE, ("size",)),
        (lambda x: x + NOISE, ("sign",)),
        (lambda x: np.sign(x) + NOISE, ("sign",)),
        (lambda x: 2 * np.minimum(x, 0) + NOISE, ("size", "sign")),
        (lambda x: (0.3 + abs(x)) * NOISE, ("spread",)),
        (lambda x: NOISE, ()),
    ],
    ids=["abs", "square", "linear", "step", "down only", "variance", "none"],
)
def test_planted_effects_are_named(moves, response, effects):
    x = MOVES[moves]
    assert qd.magnitude_response(x, np.roll(response(x), 1), **QUICK).effects == effects


def test_slopes_and_curve():
    y = np.roll(np.where(NORMAL > 0, 1, -2) * NORMAL + NOISE / 10, 1)
    result = qd.magnitude_response(NORMAL, y, bins=4, **QUICK)
    assert list(result.slopes["slope"]) == close([1, -2], 0.02)
    assert result.pvalue_asymmetry < 1e-6
    assert (
        qd.magnitude_response(NORMAL, np.roll(NORMAL + NOISE, 1), **QUICK).pvalue_asymmetry > 0.05
    )
    lowest, curve = y[1:][np.argsort(NORMAL[:-1])[:500]], result.curve
    assert list(curve.loc[0, ["mean", "spread"]]) == close([lowest.mean(), lowest.std(ddof=1)])
    assert (curve["lower"] < curve["mean"]).all()
    assert result.to_frame().loc["size", "pvalue_nearby"] == 1 / 200


def test_sp500_against_its_own_next_absolute_return():
    r = market_returns("sp500")["sp500"]
    result = qd.magnitude_response(r, r, response="size", **QUICK)
    frame = result.to_frame()
    assert result.nobs == 5029
    assert frame["statistic"].round(4).to_dict() == {"move": 0.1524, "size": 0.1853, "sign": 0.0958}
    assert frame.loc["size", "pearson"] == close(r.abs().corr(r.abs().shift(-1)))
    words = " ".join(result.summary().split())
    assert "shared volatility" in words
    assert "size" not in result.effects
    assert "no cause and no direction to trade" in words


@every_measure
def test_every_measure_with_gaps_and_a_negative_lag(measure):
    x, y = noise(300)
    y += 3 * np.roll(x, -2)
    x[7] = y[90] = np.nan
    result = qd.magnitude_response(x, y, lag=-2, measure=measure, n_resamples=39, rng=0)
    assert result.to_frame().loc["move", "pvalue"] == 1 / 40
    assert (result.nobs, result.n_dropped) == (296, 2)


@pytest.mark.filterwarnings("error")
def test_moves_of_one_size_have_only_a_sign():
    x = np.sign(NORMAL)
    result = qd.magnitude_response(x, np.roll(x + NOISE, 1), **QUICK)
    assert result.effects == ("sign",)
    assert np.isnan(result.pvalue_asymmetry)


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (abs(NORMAL), NOISE, {}, "both up and down moves"),
        (NORMAL, np.ones(2000), {}, "y must vary"),
        (NORMAL[:30], NOISE[:30], {}, "at least 50 complete pairs"),
        (NORMAL, NOISE, {"response": "abs"}, "response must be one of"),
        (NORMAL, NOISE, {"bins": 1}, "bins must be at least 2"),
    ],
)
def test_bad_input(x, y, options, message):
    with pytest.raises(ValueError, match=message):
        qd.magnitude_response(x, y, **options)


def test_sign_can_act_on_the_spread_alone():
    for scale, effects in (
        (1 + 2 * np.maximum(-NORMAL, 0), ("sign", "spread")),
        (np.where(NORMAL < 0, 2, 1), ("sign",)),
    ):
        assert qd.magnitude_response(NORMAL, np.roll(scale * NOISE, 1), **QUICK).effects == effects


def test_exact_fits_find_nothing_in_their_rounding_errors():
    result = qd.magnitude_response(NORMAL, abs(NORMAL), lag=0, **QUICK)
    assert (result.effects, result.pvalue_asymmetry > 0.05) == (("size",), True)
    assert qd.magnitude_response(NORMAL, 2 * NORMAL, lag=0, **QUICK).effects == ("sign",)


def volatile(seed=0):
    rng = np.random.default_rng(seed)
    shocks = rng.standard_normal((2, 3000))
    return *(slow_volatility(rng, 3000) * shocks), shocks[0]


def words(result):
    return " ".join(result.summary().split())


def test_shared_volatility_is_seldom_an_effect_and_the_first_sentence_says_so():
    pairs = (volatile(seed)[:2] for seed in range(10))
    results = [
        qd.magnitude_response(*pair, response="size", n_resamples=39, rng=0) for pair in pairs
    ]
    plain = [result for result in results if not result.effects]
    assert len(plain) >= 8
    assert all("shared volatility" in words(result).split(". ")[0] for result in plain)


def test_a_response_stands_out_from_shared_volatility():
    x, y, shock = volatile()
    planted = qd.magnitude_response(
        x, y * (1 + 0.3 * abs(np.roll(shock, 1))), response="size", **QUICK
    )
    assert planted.effects == ("size",)
    given_past, nearby = planted.evidence.loc["size"]
    assert f"p = {given_past:.3g} given the past; p = {nearby:.3g} against nearby" in words(planted)
    assert "closing hours" in words(planted)


def test_a_response_that_lasts_is_said_to_last():
    recent = pd.Series(abs(NORMAL)).rolling(8, min_periods=1).mean().shift(fill_value=1)
    result = qd.magnitude_response(NORMAL, recent**2 * NOISE, response="size", **QUICK)
    assert result.effects == ()
    assert "lasts, and cannot be told from shared volatility" in words(result)


@pytest.mark.parametrize("scatter", [0, 1])
def test_a_plain_beta_is_no_effect_of_size(scatter):
    result = qd.magnitude_response(
        NORMAL, 0.6 * NORMAL + scatter * NOISE, lag=0, response="size", **QUICK
    )
    assert (result.effects, result.pvalue <= 0.05) == ((), True)
    assert "a plain beta" in words(result)
    assert "closing hours" not in words(result)


def test_a_series_can_respond_to_its_own_move():
    x = NORMAL.copy()
    for t in range(1, len(x)):
        x[t] *= 1.5 if x[t - 1] < 0 else 1
    assert "sign" in qd.magnitude_response(x, x, response="size", **QUICK).effects


def test_nearby_lags_are_not_asked_of_a_persistent_x():
    x = autoregression(np.random.default_rng(0), 2000, 0.95)
    result = qd.magnitude_response(x, np.roll(x, 1) + NOISE, **QUICK)
    assert result.effects == ("sign",)
    assert "nearby lags cannot be compared" in words(result)


def test_a_control_takes_a_borrowed_response_away():
    x, y = NORMAL + noise(2000)[0] / 2, np.roll(abs(NORMAL) + NOISE, 1)
    assert qd.magnitude_response(x, y, **QUICK).effects == ("size",)
    assert qd.magnitude_response(x, y, control=NORMAL, **QUICK).effects == ()
