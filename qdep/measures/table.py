"""The table of measures. Every function with a `measure` option reads it."""

from functools import partial
from typing import Any

import numpy as np

from qdep import checks
from qdep.kernels import hoeffding, monotone, tau_star, xi
from qdep.kernels.jit import Floats, Ints
from qdep.measures.measure import DistanceMeasure, Measure, PearsonMeasure, RankMeasure


def _untie(x: Ints, y: Ints, sizes: Ints, rng: Any, *, y_too: bool) -> None:
    hoeffding.untie(x, y, sizes, np.random.default_rng(rng).random((x.shape[1], 2)), y_too)


def xi_with_random_ties(x: Ints, y: Ints, sizes: Ints, rng: Any) -> Floats:
    _untie(x, y, sizes, rng, y_too=False)
    return xi.xi(x, y, sizes)


def hoeffding_d(x: Ints, y: Ints, sizes: Ints, rng: Any = 0) -> Floats:
    _untie(x, y, sizes, rng, y_too=True)
    return hoeffding.hoeffding_d(x, y, sizes)


def bkr_r(x: Ints, y: Ints, sizes: Ints, rng: Any = 0) -> Floats:
    """Once ties are broken, t* = 12 D + 24 R."""
    d = hoeffding_d(x, y, sizes, rng)
    return np.where(sizes < 6, np.nan, (tau_star.tau_star(x, y, sizes) - 12 * d) / 24)


_ROWS: list[Measure] = [
    DistanceMeasure(
        name="dcor",
        label="dCor",
        estimator="distance correlation (V-statistic, square root taken)",
        min_nobs=2,
        nanoseconds_a_point=15,
        unbiased=False,
    ),
    DistanceMeasure(
        name="dcor_squared_unbiased",
        label="unbiased dCor²",
        estimator="squared distance correlation (U-centred, may be negative)",
        min_nobs=4,
        nanoseconds_a_point=15,
        unbiased=True,
    ),
    RankMeasure(
        name="xi",
        label="xi",
        estimator="Chatterjee's xi (mean over all tie-breakings of x)",
        min_nobs=2,
        nanoseconds_a_point=5,
        symmetric=False,
        kernel=xi.xi,
    ),
    RankMeasure(
        name="tau_star",
        label="tau*",
        estimator="Bergsma-Dassios tau-star (U-statistic, exact with ties)",
        min_nobs=4,
        nanoseconds_a_point=60,
        kernel=tau_star.tau_star,
    ),
    RankMeasure(
        name="tau_star_normalized",
        label="normalised tau*",
        estimator="Bergsma-Dassios tau-star, normalised to at most 1",
        min_nobs=4,
        nanoseconds_a_point=60,
        kernel=partial(tau_star.tau_star, normalize=True),
    ),
    RankMeasure(
        name="hoeffding_d",
        label="Hoeffding's D",
        estimator="Hoeffding's D (U-statistic, ties broken at random)",
        min_nobs=5,
        nanoseconds_a_point=15,
        kernel=hoeffding_d,
    ),
    RankMeasure(
        name="bkr_r",
        label="BKR R",
        estimator="Blum-Kiefer-Rosenblatt R (U-statistic, ties broken at random)",
        min_nobs=6,
        nanoseconds_a_point=75,
        kernel=bkr_r,
    ),
    PearsonMeasure(
        name="pearson",
        label="Pearson",
        estimator="Pearson's correlation",
        min_nobs=2,
        nanoseconds_a_point=3,
        signed=True,
    ),
    RankMeasure(
        name="spearman",
        label="Spearman",
        estimator="Spearman's rank correlation (mid-ranks for ties)",
        min_nobs=2,
        nanoseconds_a_point=5,
        signed=True,
        kernel=monotone.spearman,
    ),
    RankMeasure(
        name="kendall",
        label="Kendall",
        estimator="Kendall's tau-b",
        min_nobs=2,
        nanoseconds_a_point=10,
        signed=True,
        kernel=monotone.kendall,
    ),
]
MEASURES = {measure.name: measure for measure in _ROWS}


def find(name: Any) -> Measure:
    return MEASURES[checks.choice("measure", name, MEASURES)]


def find_all(names: Any) -> list[Measure]:
    """One name or several, each once."""
    names = list(names) if np.iterable(names) and not isinstance(names, str) else [names]
    if not names:
        raise ValueError("measures must name at least one measure")
    return list({measure.name: measure for measure in map(find, names)}.values())
