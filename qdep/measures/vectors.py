"""Distance covariance when either series has several columns."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from qdep.jobs import Runner
from qdep.kernels.dcor import ROUNDING, squared_correlation
from qdep.kernels.dcor_vectors import partial_products, partial_row_sums
from qdep.kernels.jit import Floats, Ints

# Rows² x columns x evaluations: a few minutes of one core.
MAX_WORK = 1e12
_SECONDS_A_UNIT = 2e-10
_PIECES = 16


def _work(x: Floats, y: Floats) -> float:
    return float(len(x)) * (x.size + y.size)


def seconds(x: Floats, y: Floats) -> float:
    return _work(x, y) * _SECONDS_A_UNIT


def require_feasible(x: Floats, y: Floats, evaluations: int = 1) -> None:
    """Refuse at once a job on vectors that is too large; scalar series always pass."""
    if (x.ndim > 1 or y.ndim > 1) and _work(x, y) * evaluations > MAX_WORK:
        raise ValueError(
            f"distance correlation of vectors takes O(n²) time: {evaluations:,} evaluation(s) on "
            f"{len(x):,} rows is {_work(x, y) * evaluations:.1e} operations, over the limit of "
            f"{MAX_WORK:.0e}; use fewer rows or columns, fewer n_resamples or a larger step"
        )


def distance_statistics(
    x: Floats, y: Floats, partners: Ints | None, unbiased: bool, runner: Runner
) -> Floats:
    """As the kernel of the same name for scalar series."""
    require_feasible(x, y)
    if partners is None:
        return np.array([_statistics(x, y, unbiased, runner)]).T
    pairs = ((x[rows >= 0], y[rows[rows >= 0]]) for rows in partners)
    return np.array([_statistics(*pair, unbiased, runner) for pair in pairs]).T


def _statistics(x: Floats, y: Floats, unbiased: bool, runner: Runner) -> tuple[float, float]:
    n = len(x)
    if n < (4 if unbiased else 2):
        return np.nan, np.nan
    over_rows = partial(_sum_over_rows, n, seconds(x, y) / 2, runner)
    (x_points, x_unit), (y_points, y_unit) = _standardised(x), _standardised(y)
    row_sums = over_rows(
        lambda *rows: np.array([partial_row_sums(points, *rows) for points in (x_points, y_points)])
    )
    # Centring before multiplying, in a second pass, keeps an outlier from swamping the sums.
    per_row, per_total = (n - 2, (n - 1) * (n - 2)) if unbiased else (n, n * n)
    x_shifts, y_shifts = row_sums / per_row - row_sums.sum(axis=1, keepdims=True) / (2 * per_total)
    sums = 2 * over_rows(partial(partial_products, x_points, y_points, x_shifts, y_shifts))
    if not unbiased:  # the diagonal
        sums += 4 * np.array([np.sum(x_shifts * y_shifts), *np.sum([x_shifts**2, y_shifts**2], 1)])

    # Standardised distances are at most about 1, so a centred one is known to ROUNDING.
    covariance, *variances = sums / (n * (n - 3) if unbiased else n * n)
    x_variance, y_variance = (0.0 if v < (ROUNDING / 100) ** 2 else v for v in variances)
    if abs(covariance) <= ROUNDING * math.sqrt(x_variance * y_variance) or 0 in variances:
        covariance = 0.0
    root = math.sqrt(abs(covariance)) * math.sqrt(x_unit) * math.sqrt(y_unit)
    return squared_correlation(covariance, x_variance, y_variance), math.copysign(root, covariance)


def _standardised(values: Floats) -> tuple[Floats, float]:
    """Points as columns, moved and scaled to within 1 of the origin; and the unit of that scale."""
    offsets = (values - values[0]).reshape(len(values), -1).T
    unit = float(np.abs(offsets).max()) or 1.0
    return np.ascontiguousarray(offsets / unit), unit


def _sum_over_rows(
    n: int, cost: float, runner: Runner, part: Callable[[int, int], Floats]
) -> Floats:
    """Add up `part` over slices of the lower triangle of equal area, always in the same order."""
    count = _PIECES if n > 1000 else 1
    slices = list(pairwise(round(n * math.sqrt(k / count)) for k in range(count + 1)))
    parts: dict[tuple[int, int], Floats] = {}
    runner.run(lambda rows: part(*rows), slices, parts.__setitem__, cost)
    return np.sum([parts[rows] for rows in slices], axis=0)
