"""Limit laws of the rank measures, for i.i.d. continuous data."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import require_pairs
from qdep.kernels.jit import Floats
from qdep.libraries import importing
from qdep.nulls.block_size import rank_views
from qdep.wording import option

MIN_NOBS = 50
_SERIAL_LEVEL = 1e-4
_LAGS = 10
_FAR_TAIL = 12.0


def _normal_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


def degenerate_tail(q: float) -> float:
    """P(Q > q) for Q = (36 / π⁴) Σ_ij (χ²₁ - 1) / (i² j²), by Imhof's (1961) inversion."""
    factors = np.arange(1, 201)
    products = np.outer(factors, factors)
    distinct, repeats = np.unique(products[products <= 200], return_counts=True)
    weights = 36 / np.pi**4 / distinct**2
    # The terms left out are many and tiny, so together normal; all squared weights sum to 4/25.
    rest = 4 / 25 - repeats @ weights**2
    if q > _FAR_TAIL:  # below the integral's accuracy, where the first term rules
        others = weights[1:] / weights[0]
        factor = math.exp(-repeats[1:] @ (np.log1p(-others) + others) / 2)
        return 2 * factor * _normal_tail(math.sqrt(q / weights[0] + 1))
    step = 0.2
    u = np.arange(step / 2, 1500, step)
    scaled = np.outer(u, weights)
    angle = ((np.arctan(scaled) - scaled) @ repeats - q * u) / 2
    size = np.exp(-np.log1p(scaled**2) @ repeats / 4 - rest * u**2 / 4)
    return min(max(0.5 + step / np.pi * float(np.sum(np.sin(angle) * size / u)), 0.0), 1.0)


# For each measure: factor x n^power x statistic tends to the law with this tail.
LAWS: dict[str, tuple[float, float, Callable[[float], float]]] = {
    "xi": (math.sqrt(5 / 2), 0.5, _normal_tail),
    "tau_star": (1, 1, degenerate_tail),
    "tau_star_normalized": (2 / 3, 1, degenerate_tail),
    "hoeffding_d": (36, 1, degenerate_tail),
    "bkr_r": (36, 1, degenerate_tail),
}


def pvalue(measure: str, statistic: float, n: int) -> float:
    factor, power, tail = LAWS[measure]
    return tail(factor * n**power * statistic)


def density(measure: str, n: int) -> pd.Series:
    """The limit law's density, by value of the statistic, for drawing."""
    factor, power, _ = LAWS[measure]
    edges = np.linspace(-3.6, 3.6, 145) / (factor * n**power)
    tails = [pvalue(measure, edge, n) for edge in edges]
    return pd.Series(-np.diff(tails) / np.diff(edges), (edges[1:] + edges[:-1]) / 2)


def require_covered(measure: str, x: Floats, y: Floats) -> None:
    """Refuse what the law does not cover. It holds if either series is i.i.d."""
    this, shift, iid = (option("null", name) for name in ("asymptotic", "shift", "iid"))
    checks.choice(f"with {this}, {option('measure')}", measure, LAWS)
    require_pairs(len(x), MIN_NOBS, this)
    for name, values in (("x", x), ("y", y)):
        if repeats := len(values) - len(np.unique(values)):
            raise ValueError(
                f"{this} needs continuous data, but {name} has ties ({repeats:,} repeated "
                f"values); use {shift}, or {iid} for i.i.d. data"
            )
    if _is_serially_dependent(x) and _is_serially_dependent(y):
        raise ValueError(
            f"{this} needs i.i.d. data, but both x and y are serially dependent (Ljung-Box on "
            f"their ranks or volatility, p < {_SERIAL_LEVEL:g}); use {shift}"
        )


def _is_serially_dependent(values: Floats) -> bool:
    with importing():
        from statsmodels.stats.diagnostic import acorr_ljungbox

    tests = (acorr_ljungbox(view[-20_000:], lags=[1, _LAGS]) for view in rank_views(values))
    return any(test["lb_pvalue"].min() < _SERIAL_LEVEL for test in tests)
