import numpy as np
import pandas as pd
import pytest

import qdep as qd
from tests.support import close, daily, market_returns, noise


def prices(columns=2, n=100):
    return pd.DataFrame(np.exp(noise(n, columns).cumsum(axis=1) / 100).T, daily(range(n)).index)


@pytest.mark.parametrize(("kind", "expected"), [("log", np.log(1.5)), ("simple", 0.5), ("diff", 1)])
def test_kinds(kind, expected):
    result = qd.returns(daily([2, 3], "a")[::-1], kind=kind)
    assert (result.name, list(result)) == ("a", close([expected]))


def test_a_holiday_lengthens_that_return_for_every_column():
    frame = prices()
    frame.iloc[10, 0] = np.nan
    pd.testing.assert_frame_equal(qd.returns(frame), np.log(frame.dropna()).diff()[1:])
    pd.testing.assert_frame_equal(qd.returns(frame, calendar="all"), np.log(frame).diff()[1:])


def test_one_missing_price_among_ten_keeps_the_date_but_two_do_not():
    frame = prices(10)
    frame.iloc[10, 0] = frame.iloc[20, :2] = np.nan
    result = qd.returns(frame)
    assert list(result.index[result[0].isna()]) == list(frame.index[10:12])
    assert frame.index[20] not in result.index


@pytest.mark.parametrize("rows", [slice(0, 5), slice(95, 100), slice(30, 51)])
def test_an_unlisted_column_costs_the_others_nothing(rows):
    frame = prices()
    frame.iloc[rows, 0] = np.nan
    pd.testing.assert_frame_equal(qd.returns(frame), np.log(frame).diff()[1:])


def test_heavy_losses_warn_by_name():
    coin = pd.Series(np.arange(101.0, 241), pd.date_range("2020-01-01", periods=140))
    with pytest.warns(qd.CalendarWarning, match=r"of 'coin' \(29%\), so"):
        qd.returns(pd.DataFrame({"coin": coin, "stock": prices()[0]}))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (
            pd.DataFrame({"oil": daily([1, -37.6, 2])}),
            "'oil' is -37.6 at 2020-01-02.*diff.*already",
        ),
        (prices(n=400).assign(cpi=prices(n=400)[0][::21]), "mix frequencies.*'cpi'"),
        (pd.concat([prices()[0][::2], prices()[1][1::2]], axis=1, sort=True), "dated alike"),
        (prices(n=1), "at least two shared dates"),
        (prices().iloc[[0, 1, 1]], "duplicate date"),
    ],
)
def test_bad_prices(frame, message):
    with pytest.raises(ValueError, match=message):
        qd.returns(frame)


def test_ewma_uses_only_the_past():
    r = daily(noise(60)[0])
    r.iloc[5] = np.nan
    past = r[:40].dropna()
    weights = 0.9 ** np.arange(len(past))[::-1]
    scaled = qd.devolatilize(r, decay=0.9)
    assert scaled.iloc[40] == close(r.iloc[40] / np.sqrt(np.average(past**2, weights=weights)))
    assert scaled.isna().sum() == 21


def test_garch_matches_arch_at_any_scale():
    from arch import arch_model

    r = market_returns("sp500")["sp500"]
    expected = arch_model(100 * r, mean="Zero").fit(disp="off").std_resid
    for scale in (1e-3, 1, 100):
        assert list(qd.devolatilize(scale * r, method="garch")) == close(list(expected), 2e-3)


def test_garch_after_fit_until_does_not_look_ahead():
    r = market_returns("sp500", "wti")
    whole, early = (qd.devolatilize(f, method="garch", fit_until="2005") for f in (r, r[:"2007"]))
    pd.testing.assert_frame_equal(whole[:"2007"], early, check_exact=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "garch"}, "column 'flat' failed: its returns are constant"),
        ({"method": "garch", "fit_until": "2020-02"}, "column 'flat' failed: it needs 100"),
        ({"method": "garch", "fit_until": "soon"}, "fit_until must be a label"),
        ({"fit_until": "2020"}, "fit_until would be ignored"),
        ({"method": "garch", "decay": 0.9}, "decay would be ignored"),
    ],
)
def test_bad_volatility_fits(options, message):
    with pytest.raises(ValueError, match=message):
        qd.devolatilize(daily(np.zeros(200), "flat"), **options)


def test_a_fit_that_does_not_converge_is_an_error(monkeypatch):
    from arch.univariate.base import ARCHModel

    fit = ARCHModel.fit
    monkeypatch.setattr(ARCHModel, "fit", lambda *a, **k: fit(*a, **k, options={"maxiter": 1}))
    with pytest.raises(ValueError, match="column 'wti' failed: Iteration limit"):
        qd.devolatilize(market_returns("wti"), method="garch")
