import importlib
import sys
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import TimeSeriesSplit, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import qdep as qd
from qdep.sklearn import DependenceSelector, dependence_scores
from tests.support import FUNCTIONS, close, every_measure

Selector = partial(DependenceSelector, n_resamples=99, alpha=0.02)


def sample(rows=600):
    """Only `signal` moves the direction, and only `risk` the size."""
    rng = np.random.default_rng(1)
    signal, risk, nothing, blur, noise, other_noise = rng.standard_normal((6, rows))
    columns = {"signal": signal, "risk": risk, "nothing": nothing, "proxy": signal + blur / 2}
    X = pd.DataFrame(columns, pd.bdate_range("2020-01-01", periods=rows))
    side = np.sign(signal + 2 * other_noise)
    return X, pd.Series(side * np.exp(0.7 * risk) * abs(noise), X.index)


def kept(selector):
    return list(selector.get_feature_names_out())


@every_measure
def test_scores_are_the_plain_function_without_its_sign(measure):
    X, y = sample(80)
    X.iloc[:9, 1] = np.nan
    values = [FUNCTIONS[measure](X[name], -y) for name in X]
    expected = np.abs(values) if measure in ("pearson", "spearman", "kendall") else values
    assert dependence_scores(X, -y, measure=measure) == close(expected)


def test_scores_serve_select_k_best_with_numbers_or_two_classes():
    X, _ = sample()
    for y in X["risk"] ** 2, np.where(X["risk"] ** 2 > 1, "wild", "calm"):
        assert kept(SelectKBest(dependence_scores, k=1).fit(X, y)) == ["risk"]
    with pytest.raises(ValueError, match="natural order"):
        dependence_scores(X, np.resize(["up", "down", "flat"], len(X)))


@pytest.mark.parametrize(
    ("related_to", "listed", "expected"),
    [
        ("any", "significant", ["signal", "risk", "proxy"]),
        ("direction", "direction", ["signal", "proxy"]),
        ("size", "size", ["risk"]),
    ],
)
def test_the_selector_keeps_what_the_screen_lists(related_to, listed, expected):
    X, y = sample()
    selector = Selector(related_to=related_to).fit(X, y)
    found = qd.screen(X, y, lag=0, n_resamples=99, alpha=0.02, rng=0)
    pd.testing.assert_frame_equal(selector.result_.to_frame(), found.to_frame())
    assert kept(selector) == expected
    assert set(expected) == set(getattr(found, listed))
    np.testing.assert_array_equal(selector.transform(X), X[expected])


def test_rows_pair_by_position_with_no_lag():
    X, y = sample()
    assert kept(Selector().fit(X, np.roll(y, 1))) == []
    assert kept(Selector().fit(X, y.shift(1, freq="B"))) == ["signal", "risk", "proxy"]
    shuffled = X.sample(frac=1, random_state=0)
    again = Selector().fit(shuffled, y[shuffled.index])
    np.testing.assert_array_equal(again.pvalues_, Selector().fit(X, y).pvalues_)
    assert kept(Selector().fit(X.set_axis(X.index[:300].repeat(2)), y)) == kept(again)


def test_a_control_is_a_column_of_x_or_data_beside_it():
    X, y = sample()
    by_name = Selector(control="signal").fit(X, y)
    assert kept(by_name) == ["signal", "risk"]
    others = X.drop(columns="signal")
    for selector in (
        Selector(control=X["signal"][::-1]).fit(others, y),
        Selector(control=X["signal"].to_numpy()).fit(others.to_numpy(), y),
    ):
        np.testing.assert_array_equal(selector.pvalues_, by_name.pvalues_[1:])
    by_position = Selector(control=[0, "past"]).fit(X.to_numpy(), y)
    assert list(by_position.get_support(indices=True)) == [0, 1]


@pytest.mark.parametrize("control", [None, "past", "risk", sample(1500)[0]["risk"] + 1])
def test_in_a_pipeline_each_fold_is_fitted_on_its_own_past(control):
    X, y = sample(1500)
    pipeline = make_pipeline(Selector(control=control, min_features=1), LinearRegression())
    folds = TimeSeriesSplit(2)
    fits = cross_validate(pipeline, X, y, cv=folds, return_estimator=True, error_score="raise")
    assert np.isfinite(fits["test_score"]).all()
    for fitted, (train, _) in zip(fits["estimator"], folds.split(X), strict=True):
        alone = Selector(control=control).fit(X.iloc[train], y.iloc[train])
        np.testing.assert_array_equal(fitted[0].pvalues_, alone.pvalues_)
        assert "signal" in kept(fitted[0])


def test_min_features_makes_up_the_number_with_the_smallest_p_values():
    X, y = sample()
    selector = Selector(min_features=1).fit(X, np.roll(y, 100))
    assert selector.result_.significant == []
    assert selector.pvalues_[selector.support_] == [selector.pvalues_.min()]


def test_too_few_rows_keep_nothing_and_say_so():
    with pytest.warns(qd.ShortSampleWarning, match="20 rows"):
        assert kept(Selector().fit(*sample(19))) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"related_to": "sign"}, "related_to must be one of"),
        ({"related_to": "size"}, "takes both signs"),
        ({"control": "vix"}, "'vix' is not among signal"),
        ({"control": 4}, "at most 3"),
        ({"control": np.arange(7)}, "7 rows and X has 600"),
        ({"control": pd.Series(np.arange(600))}, "no label of their indexes in common"),
        ({"control": [0, 1, 2, 3]}, "no feature to test"),
    ],
)
def test_bad_options_are_refused(options, message):
    X, y = sample()
    with pytest.raises(ValueError, match=message):
        Selector(**options).fit(X, abs(y))


@pytest.mark.filterwarnings("ignore::qdep.QdepWarning", "ignore:No features were selected")
def test_the_selector_passes_the_estimator_checks():
    check_estimator(DependenceSelector(), on_skip=None)


def test_without_scikit_learn_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, "qdep.sklearn")
    with pytest.raises(ImportError, match=r"pip install .scikit-learn"):
        importlib.import_module("qdep.sklearn")


def test_rows_labelled_with_dates_as_text_are_put_in_order():
    X, y = sample(200)
    selector = Selector(control="past", measure="dcor")
    expected = selector.fit(X, y).scores_
    close(selector.fit(X.set_axis(X.index.astype(str))[::-1], y[::-1]).scores_, expected)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("fit", [dependence_scores, Selector().fit])
def test_a_column_of_dates_is_no_feature(frame, fit):
    X, y = sample(50)
    with pytest.raises(ValueError, match=r"column of dates \('day'\)"):
        fit(frame({"day": X.index.to_numpy(), "signal": X.signal.to_numpy()}), y)
