"""Values near the largest float, and outliers that dwarf the rest."""

import sys
from decimal import Decimal, localcontext

import numpy as np
import pytest

import qdep as qd
from tests import naive
from tests.support import FUNCTIONS, close, every_measure, noise

MAX = sys.float_info.max
SHRINK = 2.0**-600
extremes = pytest.mark.parametrize(
    "placed",
    [{0: MAX}, {0: MAX, 17: MAX}, {9: MAX, 17: -MAX}, {0: -MAX, 3: MAX, 4: MAX, 5: -MAX, 30: MAX}],
    ids=["once", "twice", "both signs", "many"],
)


def with_extremes(placed, n=60):
    x, y = noise(n)
    x[list(placed)] = list(placed.values())
    return x, y


@every_measure
@extremes
def test_the_largest_float_gives_the_value_of_the_scaled_data(measure, placed):
    x, y = with_extremes(placed)
    function = FUNCTIONS[measure]
    assert function(x, y) == close(function(x * SHRINK, y))
    assert function(y, x) == close(function(y, x * SHRINK))
    options = {"window": 12, "measures": measure}
    np.testing.assert_allclose(
        qd.rolling(x, y, **options), qd.rolling(x * SHRINK, y, **options), atol=1e-10
    )


@extremes
def test_the_largest_float_against_the_definition(placed):
    x, y = with_extremes(placed)
    assert qd.pearson(x, y) == close(np.corrcoef(x / MAX, y)[0, 1])
    assert qd.dcor_squared(x, y) == close(naive.dcor_squared(x / MAX, y))
    assert qd.dcov(x, y) / MAX**0.5 == close(naive.dcov_squared(x / MAX, y) ** 0.5)
    table = np.c_[x, x[::-1]]
    assert qd.dcor_squared(table, y) == close(naive.dcor_squared(table / MAX, y))


def test_a_series_that_is_mostly_the_largest_float():
    x, y = noise(40)
    signs = np.where(x > -1, 1.0, -1.0)
    signs[0] = -1
    for function in (qd.pearson, qd.dcor, FUNCTIONS["dcor_squared_unbiased"]):
        assert function(signs * MAX, y) == close(function(signs, y))


def precise_unbiased_dcor_squared(x, y):
    def centred(table):
        points, n = np.vectorize(Decimal, [object])(table), len(table)
        a = np.sqrt(((points[:, None] - points) ** 2).sum(axis=2))
        rows = a.sum(axis=0)
        whole = a - (rows + rows[:, None]) / (n - 2) + rows.sum() / ((n - 1) * (n - 2))
        return whole[~np.eye(n, dtype=bool)]

    with localcontext(prec=700):
        a, b = centred(x), centred(y)
        return float((a * b).sum() / ((a * a).sum() * (b * b).sum()).sqrt())


@pytest.mark.parametrize("size", [1e3, 1e5, 1e9, 1e16, 1e200, MAX])
@pytest.mark.parametrize(
    "directions",
    [{0: (1, 0)}, {5: (0.3, -1)}, {2: (1, 0), 7: (-1, 0)}, {2: (1, 0), 7: (0, 1e-4)}],
    ids=["first", "oblique", "opposite", "unequal"],
)
def test_unbiased_dcor_of_vectors_beside_an_outlier(size, directions):
    x, y = noise(10).T.copy(), noise(10, seed=1).T.copy()
    y += x**2
    for row, direction in directions.items():
        x[row] += size * np.array(direction)
    expected = precise_unbiased_dcor_squared(x, y)
    assert qd.dcor_squared(x, y, unbiased=True) == close(expected)
    assert qd.dcor_squared(y, x, unbiased=True) == close(expected)


def test_a_column_of_zeros_changes_nothing_beside_an_outlier():
    x, y = noise(1200)
    x[700] = 1e16
    for function in (qd.dcor_squared, qd.dcov_squared):
        expected = function(x, y + abs(x).clip(0, 9), unbiased=True)
        assert function(np.c_[x, 0 * x], y + abs(x).clip(0, 9), unbiased=True) == close(expected)
