"""Names and sample data that many tests share."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qdep as qd
from benchmarks.calibration.harness import rates
from qdep.measures.table import MEASURES
from qdep.nulls.table import SCHEMES

ROOT = Path(__file__).parent.parent
NULLS = list(SCHEMES)
FUNCTIONS = {name: getattr(qd, name, None) for name in MEASURES} | {
    "dcor_squared_unbiased": partial(qd.dcor_squared, unbiased=True),
    "tau_star_normalized": partial(qd.tau_star, normalize=True),
}
every_measure = pytest.mark.parametrize("measure", FUNCTIONS)
every_null = pytest.mark.parametrize("null", NULLS)


def close(expected, tolerance=1e-10):
    return pytest.approx(expected, abs=tolerance, nan_ok=True)


def assert_holds_its_level(trial, *arguments, runs=500, **keywords):
    """At most 8.5% of 500 seeded runs reject.

    A test that rejects 5% passes 999 times in 1,000, and one that rejects 12% fails 99 in 100.
    """
    assert runs >= 500
    assert np.max(rates(trial, runs, *arguments, **keywords)) <= 8.5


def noise(n, columns=2, seed=0, decimals=12):
    """Independent heavy-tailed series; few decimals make ties."""
    return np.random.default_rng(seed).standard_t(4, (columns, n)).round(decimals)


def daily(values, name=None, start="2020-01-01"):
    return pd.Series(values, pd.bdate_range(start, periods=len(values)), name=name)


def market_returns(*names):
    return qd.returns(qd.load_markets()[list(names)]).dropna()
