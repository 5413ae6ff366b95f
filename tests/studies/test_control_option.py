import numpy as np
import pandas as pd
import pytest

import qdep as qd
from qdep.engine.panel import Panel
from tests.support import close, daily, noise


@pytest.fixture
def stocks():
    market, a, b = noise(600, 3)
    return daily(market + a, "A"), daily(market + b, "B"), daily(market, "SPX")


def test_a_common_factor_is_taken_out_and_named(stocks):
    a, b, market = stocks
    assert qd.independence_test(a, b, rng=0).pvalue < 0.01
    result = qd.independence_test(a, b, control=market.iloc[25:], rng=0)
    assert result.pvalue > 0.05
    assert (result.nobs, result.n_dropped) == (575, 25)
    text = " ".join(result.summary().split())
    assert "A and B, controlling for SPX" in text
    assert "25 for want of a control" in text
    table = qd.compare(a, b, measures="dcor", control=market.iloc[25:], rng=0)
    assert table.loc["dcor", "pvalue"] == result.pvalue


@pytest.mark.parametrize("lag", [-2, 2])
def test_a_control_is_read_on_the_earlier_date(lag):
    factor, a, b = noise(800, 3)
    first, second = factor + a, np.roll(factor, 2) + b
    x, y = (first, second) if lag > 0 else (second, first)
    assert qd.independence_test(x, y, lag=lag).statistic > 0.3
    assert qd.independence_test(x, y, lag=lag, control=factor).statistic < 0.1


def test_swapping_the_series_and_the_lag_changes_nothing(stocks):
    a, b, market = stocks
    one = qd.independence_test(a, b, lag=1, control=[market, "past"])
    other = qd.independence_test(b, a, lag=-1, control=["past", market])
    assert one.statistic == close(other.statistic)
    assert "SPX and the past of B" in other.summary()


def test_the_past_at_lag_zero_leaves_the_same_day_alone(stocks):
    assert qd.independence_test(*stocks[:2], control="past", rng=0).statistic > 0.3


def test_vectors_lose_the_control_in_each_column(stocks):
    a, b, market = stocks
    both = pd.concat([a, market + noise(600, seed=3)[0]], axis=1)
    alone = [Panel.of(column, b, control=market).paired(1).x for _, column in both.items()]
    together = Panel.of(both, b, control=market, vectors=True).paired(1).x
    assert together.transpose() == close(np.array(alone))
    assert qd.independence_test(both, b, control=market, n_resamples=19).statistic < 0.15


@pytest.mark.parametrize("lag", [-1, 0, 3])
def test_a_panel_fitted_on_the_past_ignores_later_rows(stocks, lag):
    def paired(n):
        a, b, market = (series.iloc[:n] for series in stocks)
        return Panel.of(a, b, control=[market, "past"]).paired(lag, fit="past")

    short, long = paired(300), paired(600)
    assert short.index.equals(long.index[: len(short)])
    assert np.array(short.arrays) == close(np.array(long.arrays)[:, : len(short)])


@pytest.mark.parametrize("lag", [0, 1])
@pytest.mark.parametrize("which", [0, 1])
def test_a_control_that_is_x_or_y_is_refused(stocks, which, lag):
    with pytest.raises(ValueError, match=f"a control is {'AB'[which]} itself"):
        qd.independence_test(*stocks[:2], lag=lag, control=[stocks[2], stocks[which]])
