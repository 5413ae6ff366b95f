"""Distance covariance of vectors, a row of distances at a time: O(n²) time, O(n) memory."""

import math
from typing import NamedTuple

import numpy as np

from qdep.kernels.instructions import is_set
from qdep.kernels.jit import Floats, Ints, simd_kernel


class Points(NamedTuple):
    """A column a point, so that a row of distances vectorises.

    Point ``outliers[k]`` takes its distances from ``outlier_rows[k]``, not from its coordinates.
    """

    coordinates: Floats
    outliers: Ints
    outlier_rows: Floats


@simd_kernel
def _distances(points: Points, i: int, out: Floats) -> None:
    """Distances from point i to the first len(out) points."""
    for j in range(len(out)):
        out[j] = 0.0
    for axis in range(len(points.coordinates)):
        coordinates, origin = points.coordinates[axis], points.coordinates[axis, i]
        for j in range(len(out)):
            out[j] += (coordinates[j] - origin) ** 2
    for j in range(len(out)):
        out[j] = math.sqrt(out[j])
    for k, outlier in enumerate(points.outliers):
        if outlier == i:
            for j in range(len(out)):
                out[j] = points.outlier_rows[k, j]
        elif outlier < len(out):
            out[outlier] = points.outlier_rows[k, i]


@simd_kernel
def partial_row_sums(points: Points, start: int, stop: int, stop_flag: Ints) -> Floats:
    """What rows `start` to `stop` of the lower triangle add to every point's summed distance."""
    sums, row = np.zeros(points.coordinates.shape[1]), np.empty(stop)
    for i in range(start, stop):
        if is_set(stop_flag):
            break
        _distances(points, i, row[:i])
        total = 0.0
        for j in range(i):
            sums[j] += row[j]
            total += row[j]
        sums[i] += total
    return sums


@simd_kernel
def partial_products(
    x: Points, y: Points, x_shifts: Floats, y_shifts: Floats, start: int, stop: int, stop_flag: Ints
) -> Floats:
    """Σ AB, Σ A² and Σ B² over those rows, where A_ij = a_ij - shift_i - shift_j and j < i."""
    a, b = np.empty(stop), np.empty(stop)
    ab = aa = bb = 0.0
    for i in range(start, stop):
        if is_set(stop_flag):
            break
        _distances(x, i, a[:i])
        _distances(y, i, b[:i])
        x_shift, y_shift = x_shifts[i], y_shifts[i]
        for j in range(i):
            a_centred = a[j] - x_shift - x_shifts[j]
            b_centred = b[j] - y_shift - y_shifts[j]
            ab += a_centred * b_centred
            aa += a_centred * a_centred
            bb += b_centred * b_centred
    return np.array([ab, aa, bb])
