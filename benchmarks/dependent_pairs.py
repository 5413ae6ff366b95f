"""Simulated pairs whose shocks have a given correlation, which may vary from row to row."""

from typing import NamedTuple

import numba
import numpy as np
from scipy.signal import lfilter

from benchmarks.processes import BURN_IN, slow_volatility


class Simulated(NamedTuple):
    """`overlap` is how far the two volatilities move together in this sample, from 0 to 1."""

    x: np.ndarray
    y: np.ndarray
    overlap: float = 1.0


def _correlated(shocks, rho):
    """A path of `rho` holds at its first value through any rows of burn-in."""
    first, other = shocks
    if np.ndim(rho):
        rho = np.pad(rho, (len(first) - len(rho), 0), mode="edge")
    return first, rho * first + np.sqrt(1 - rho**2) * other


def _scaled(shocks, scales):
    (x, y), (a, b) = shocks, scales
    return Simulated(a * x, b * y, a @ b / np.sqrt((a @ a) * (b @ b)))


def normal(rng, n, rho):
    return Simulated(*_correlated(rng.standard_normal((2, n)), rho))


def student(rng, n, rho):
    return Simulated(*_correlated(rng.standard_t(4, (2, n)), rho))


@numba.njit
def _garch_scales(shocks, after_rise, after_fall):
    scales, variance = np.empty(len(shocks)), 1.0
    for t in range(len(shocks)):
        scales[t] = np.sqrt(variance)
        news = after_fall if shocks[t] < 0 else after_rise
        variance = 0.01 + (news * shocks[t] ** 2 + 0.90) * variance
    return scales


def garch(rng, n, rho, news=(0.09, 0.09)):
    """GARCH(0.09, 0.90) with t(6) shocks."""
    shocks = _correlated(rng.standard_t(6, (2, n + BURN_IN)) / np.sqrt(1.5), rho)
    scales = [_garch_scales(one, *news)[BURN_IN:] for one in shocks]
    return _scaled([one[BURN_IN:] for one in shocks], scales)


def shared_volatility(rng, n, rho):
    return _scaled(normal(rng, n, rho)[:2], [slow_volatility(rng, n)] * 2)


def separate_volatility(rng, n, rho):
    return _scaled(normal(rng, n, rho)[:2], [slow_volatility(rng, n) for _ in range(2)])


def with_zeros(rng, n, rho):
    x, y, _ = normal(rng, n, rho)
    return Simulated(x * (rng.random(n) > 0.3), y * (rng.random(n) > 0.3), 0.7)


def autoregressive(rng, n, rho, weight):
    shocks = _correlated(rng.standard_normal((2, n + BURN_IN)), rho)
    return Simulated(*lfilter([1], [1, -weight], shocks)[:, BURN_IN:])


STRENGTHS = (0.15, 0.7)
PAIRS = {
    "i.i.d. t": student,
    "GARCH": garch,
    "GARCH, leverage": lambda rng, n, rho: garch(rng, n, rho, news=(0.02, 0.16)),
    "Shared volatility": shared_volatility,
    "Separate volatility": separate_volatility,
    "30% zeros": with_zeros,
    "AR(0.5)": lambda rng, n, rho: autoregressive(rng, n, rho, 0.5),
    "AR(0.9)": lambda rng, n, rho: autoregressive(rng, n, rho, 0.9),
}
