"""Distance covariance when either series has several columns."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from qdep.jobs import Runner, check_stop, stop_flag
from qdep.kernels.dcor import LARGEST_FLOAT, ROUNDING, squared_correlation
from qdep.kernels.dcor_vectors import Points, partial_products, partial_row_sums
from qdep.kernels.jit import Floats, Ints
from qdep.wording import option

# Rows² x columns x evaluations: a few minutes of one core.
MAX_WORK = 1e12
_SECONDS_A_UNIT = 2e-10
_PIECES = 16
# A U-centred variance this small, for points that span about 1, is the mark of an outlier.
_OUTLIER_VARIANCE = 1e-8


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
            f"{MAX_WORK:.0e}; use fewer rows or columns, fewer {option('n_resamples')} or a "
            f"larger {option('step')}"
        )


def distance_statistics(
    x: Floats, y: Floats, partners: Ints | None, unbiased: bool, runner: Runner
) -> Floats:
    """Two rows, with a column for each row of `partners`: dCor², and the signed root of dCov²."""
    require_feasible(x, y)
    if partners is None:
        return np.array([_statistics(x, y, unbiased, runner)]).T
    pairs = ((x[rows >= 0], y[rows[rows >= 0]]) for rows in partners)
    return np.array([_statistics(*pair, unbiased, runner) for pair in pairs]).T


def _statistics(x: Floats, y: Floats, unbiased: bool, runner: Runner) -> tuple[float, float]:
    if len(x) < (4 if unbiased else 2):
        return np.nan, np.nan
    moments = partial(_moments, unbiased=unbiased, cost=seconds(x, y), runner=runner)
    (x_points, x_unit), (y_points, y_unit) = _standardised(x), _standardised(y)
    covariance, *variances = moments(x_points, y_points)
    if unbiased and min(variances) < _OUTLIER_VARIANCE:
        (x_points, x_unit), (y_points, y_unit) = _outliers_apart(x), _outliers_apart(y)
        covariance, *variances = moments(x_points, y_points)

    # Standardised distances are at most about 1, so a variance below this is rounding error.
    x_variance, y_variance = (0.0 if v < (ROUNDING / 100) ** 2 else v for v in variances)
    if abs(covariance) <= ROUNDING * math.sqrt(x_variance * y_variance) or 0 in variances:
        covariance = 0.0
    root = math.sqrt(abs(covariance)) * math.sqrt(x_unit) * math.sqrt(y_unit)
    return squared_correlation(covariance, x_variance, y_variance), math.copysign(root, covariance)


def _moments(x: Points, y: Points, *, unbiased: bool, cost: float, runner: Runner) -> Floats:
    """dCov², and the dVar² of x and of y."""
    n = x.coordinates.shape[1]
    over_rows = partial(_sum_over_rows, n, cost / 2, runner)
    row_sums = over_rows(lambda *rows: np.array([partial_row_sums(z, *rows) for z in (x, y)]))
    # Centring before multiplying, in a second pass, keeps an outlier from swamping the sums.
    per_row, per_total = (n - 2, (n - 1) * (n - 2)) if unbiased else (n, n * n)
    x_shifts, y_shifts = row_sums / per_row - row_sums.sum(axis=1, keepdims=True) / (2 * per_total)
    sums = 2 * over_rows(partial(partial_products, x, y, x_shifts, y_shifts))
    if not unbiased:  # the diagonal
        sums += 4 * np.array([np.sum(x_shifts * y_shifts), *np.sum([x_shifts**2, y_shifts**2], 1)])
    return sums / (n * (n - 3) if unbiased else n * n)


def _standardised(values: Floats) -> tuple[Points, float]:
    """The points, moved and scaled to within about 1 of the origin; and the unit of that scale."""
    halves = values.reshape(len(values), -1) / 2  # whole differences could overflow
    offsets = (halves - halves[0]).T
    unit = min(2 * float(np.abs(offsets).max()), LARGEST_FLOAT) or 1.0
    coordinates = np.ascontiguousarray(offsets / (unit / 2))
    return Points(coordinates, np.empty(0, np.intp), np.empty((0, len(values)))), unit


def _outliers_apart(values: Floats) -> tuple[Points, float]:
    """As `_standardised`, for U-centring only, and accurate however far out two points lie.

    U-centring is blind to a constant taken off all the distances of one point. So the two points
    farthest from the median have their radius taken off, by a formula in which nothing cancels.
    """
    shrink = 2.0**-16  # leaves room below the largest float for radii and their sums
    offsets = shrink * values.reshape(len(values), -1)
    offsets -= np.median(offsets, axis=0)
    radii = np.hypot.reduce(offsets, axis=1, initial=0.0)
    outliers = np.argsort(radii)[-2:]
    kept_radii = radii.copy()
    kept_radii[outliers] = 0
    rows = np.array([kept_radii - _detours(offsets, radii, k) for k in outliers])
    rows[[0, 1], outliers] = offsets[outliers] = 0

    extent = float(max(np.abs(offsets).max(), np.abs(rows).max()))
    unit = min(extent / shrink, LARGEST_FLOAT) or 1.0
    coordinates = np.ascontiguousarray(offsets.T / (unit * shrink))
    return Points(coordinates, outliers, rows / (unit * shrink)), unit


def _detours(offsets: Floats, radii: Floats, k: int) -> Floats:
    """r_k + r_j - a_kj: how much longer the way from point k to each point is through the origin.

    With u for directions, that is r_k r_j |u_k + u_j|² / (r_k + r_j + a_kj).
    """
    tiny = np.finfo(float).smallest_subnormal
    directions = offsets / np.maximum(radii, tiny)[:, None]
    alignment = np.sum((directions + directions[k]) ** 2, axis=1)
    perimeters = radii[k] + radii + np.hypot.reduce(offsets - offsets[k], axis=1, initial=0.0)
    larger, smaller = np.maximum(radii, radii[k]), np.minimum(radii, radii[k])
    return larger / np.maximum(perimeters, tiny) * smaller * alignment


def _sum_over_rows(
    n: int, cost: float, runner: Runner, part: Callable[[int, int, Ints], Floats]
) -> Floats:
    """Add up `part` over slices of the lower triangle of equal area, always in the same order."""
    count = _PIECES if n > 1000 else 1
    slices = list(pairwise(round(n * math.sqrt(k / count)) for k in range(count + 1)))
    parts: dict[tuple[int, int], Floats] = {}
    runner.run(lambda rows: part(*rows, stop_flag()), slices, parts.__setitem__, cost)
    check_stop()
    return np.sum([parts[rows] for rows in slices], axis=0)
