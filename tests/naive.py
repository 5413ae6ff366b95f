"""Each measure as its definition reads, with no thought for speed."""

from fractions import Fraction
from itertools import combinations, permutations, product

import numpy as np
from scipy import stats


def _centred(values, unbiased):
    points = np.asarray(values, float).reshape(len(values), -1)
    a, n = np.linalg.norm(points[:, None] - points, axis=2), len(points)
    if not unbiased:
        return a - a.mean(0) - a.mean(1)[:, None] + a.mean()
    centred = a - (a.sum(0) + a.sum(1)[:, None]) / (n - 2) + a.sum() / ((n - 1) * (n - 2))
    return centred * (1 - np.eye(n))


def dcov_squared(x, y, unbiased=False):
    n = len(x)
    return (_centred(x, unbiased) * _centred(y, unbiased)).sum() / (n * (n - 3 * unbiased))


def dcor_squared(x, y, unbiased=False):
    variances = dcov_squared(x, x, unbiased) * dcov_squared(y, y, unbiased)
    return dcov_squared(x, y, unbiased) / np.sqrt(variances) if variances > 1e-24 else 0.0


def exact_unbiased_dcov_squared(x, y):
    def centred(values):
        n, a = len(values), [[abs(Fraction(u) - Fraction(v)) for v in values] for u in values]
        rows = [sum(row) for row in a]
        shift = sum(rows) / ((n - 1) * (n - 2))
        return [
            a[i][j] - (rows[i] + rows[j]) / (n - 2) + shift for i, j in permutations(range(n), 2)
        ]

    return sum(a * b for a, b in zip(centred(x), centred(y), strict=True)) / (len(x) * (len(x) - 3))


def xi_in_order(y):
    n, y = len(y), np.asarray(y)
    at_most, at_least = (y <= y[:, None]).sum(1), (y >= y[:, None]).sum(1)
    spread = 2 * (at_least * (n - at_least)).sum()
    return 1 - n * np.abs(np.diff(at_most)).sum() / spread if spread else np.nan


def xi_for_each_tie_breaking(x, y):
    groups = [permutations(np.asarray(y)[np.asarray(x) == level]) for level in np.unique(x)]
    return [xi_in_order(np.concatenate(order)) for order in product(*groups)]


def _tuples(x, y, size):
    """Integer ranks, on which exact zeros stay exact, for every ordered tuple of distinct rows."""
    rows = np.array(list(permutations(range(len(x)), size))).T
    return (stats.rankdata(z, "dense").astype(int)[rows] for z in (x, y))


def tau_star(x, y):
    def sign(z):
        return np.sign(abs(z[0] - z[1]) + abs(z[2] - z[3]) - abs(z[0] - z[2]) - abs(z[1] - z[3]))

    u, v = _tuples(x, y, 4)
    return np.mean(sign(u) * sign(v))


def tau_star_normalized(x, y):
    scale = tau_star(x, x) * tau_star(y, y)
    return tau_star(x, y) / np.sqrt(scale) if scale else np.nan


def _psi(z, pivot):
    below = (z[:4] <= z[pivot]).astype(int)
    return (below[0] - below[1]) * (below[2] - below[3])


def hoeffding_d(x, y):
    u, v = _tuples(x, y, 5)
    return np.mean(_psi(u, 4) * _psi(v, 4)) / 4


def bkr_r(x, y):
    u, v = _tuples(x, y, 6)
    return np.mean(_psi(u, 4) * _psi(v, 5)) / 4


def pearson(x, y):
    return np.corrcoef(x, y)[0, 1] if np.ptp(x) and np.ptp(y) else np.nan


def kendall(x, y):
    signs = np.sign([(x[i] - x[j], y[i] - y[j]) for i, j in combinations(range(len(x)), 2)])
    scale = np.abs(signs).sum(0).prod()
    return signs.prod(1).sum() / np.sqrt(scale) if scale else np.nan


DEFINITIONS = {
    "dcor": lambda x, y: np.sqrt(max(round(dcor_squared(x, y), 14), 0)),
    "dcor_squared_unbiased": lambda x, y: dcor_squared(x, y, unbiased=True),
    "xi": lambda x, y: np.mean(xi_for_each_tie_breaking(x, y)),
    "tau_star": tau_star,
    "tau_star_normalized": tau_star_normalized,
    "hoeffding_d": hoeffding_d,
    "bkr_r": bkr_r,
    "pearson": pearson,
    "spearman": lambda x, y: pearson(stats.rankdata(x), stats.rankdata(y)),
    "kendall": kendall,
}
