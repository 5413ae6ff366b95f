import importlib
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from skfolio import distance
from skfolio.optimization import HierarchicalRiskParity
from sklearn.utils.estimator_checks import check_estimator

import qdep as qd
from qdep.measures.table import MEASURES
from qdep.skfolio import DependenceDistance
from tests.support import close, noise


def assets(rows=200):
    """Two shares on one factor, its hedge, and two on another factor."""
    one, other, *own = noise(rows, 7)
    values = 5 * np.array([one, one, -one, other, other]) + own
    return pd.DataFrame(values.T / 300, columns=["a", "b", "hedge", "c", "d"])


@pytest.mark.parametrize(
    ("options", "peer"),
    [
        ({}, distance.DistanceCorrelation()),
        ({"measure": "pearson"}, distance.PearsonDistance()),
        ({"measure": "spearman"}, distance.SpearmanDistance()),
        ({"measure": "kendall", "signed": False}, distance.KendallDistance(absolute=True)),
    ],
)
def test_distances_and_weights_are_those_of_skfolio(options, peer):
    ours, returns = DependenceDistance(**options), assets()
    assert ours.fit(returns).codependence_ == close(peer.fit(returns).codependence_)
    assert ours.distance_ == close(peer.distance_, 1e-7)
    weights = [
        HierarchicalRiskParity(distance_estimator=d).fit(returns).weights_ for d in (ours, peer)
    ]
    assert weights[0] == close(weights[1])


@pytest.mark.parametrize("measure", [name for name in MEASURES if name != "xi"])
def test_only_a_signed_distance_keeps_an_asset_from_its_hedge(measure):
    for signed in False, True:
        found = DependenceDistance(measure, signed=signed).fit(assets()).distance_
        twin, hedge, stranger = found[0, 1:4]
        assert twin < 0.8 * stranger
        assert (hedge > stranger) == signed
        assert (found == found.T).all()
        assert (found.diagonal() == 0).all()
        assert 0 <= found.min() <= found.max() <= 1


def test_gaps_and_constants_give_finite_distances():
    returns = assets().assign(cash=0.0)
    returns.iloc[:50, 0] = np.nan
    for measure in "dcor", "pearson":
        fitted = DependenceDistance(measure).fit(returns)
        assert list(fitted.codependence_[-1]) == [0, 0, 0, 0, 0, 1]
        assert fitted.codependence_[0, 1] == close(getattr(qd, measure)(returns.a, returns.b))


def test_what_has_no_distance_is_refused():
    returns = assets()
    with pytest.raises(ValueError, match="symmetric"):
        DependenceDistance("xi").fit(returns)
    with pytest.raises(TypeError, match="signed must be"):
        DependenceDistance(signed="no").fit(returns)
    returns.iloc[:100, 0] = returns.iloc[100:, 3] = np.nan
    with pytest.raises(ValueError, match=r"fewer for a with c$"):
        DependenceDistance().fit(returns)


def test_it_passes_the_estimator_checks():
    check_estimator(DependenceDistance(), on_skip=None)


def test_without_skfolio_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "skfolio.distance", None)
    monkeypatch.delitem(sys.modules, "qdep.skfolio")
    with pytest.raises(ImportError, match="pip install skfolio"):
        importlib.import_module("qdep.skfolio")


def test_a_column_of_dates_is_no_asset():
    dates = pd.bdate_range("2020", periods=200).to_numpy()
    with pytest.raises(ValueError, match=r"column of dates \('date'\)"):
        DependenceDistance().fit(pl.DataFrame({"date": dates, **assets().to_dict("list")}))
