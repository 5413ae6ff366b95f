"""Distance covariance of vectors, a row of distances at a time: O(n²) time, O(n) memory.

Points are the columns of their array, so that a row of distances vectorises.
"""

import math

import numpy as np

from qdep.kernels.jit import Floats, simd_kernel


@simd_kernel
def _distances(points: Floats, i: int, out: Floats) -> None:
    """Distances from point i to the first len(out) points."""
    for j in range(len(out)):
        out[j] = 0.0
    for axis in range(len(points)):
        coordinates, origin = points[axis], points[axis, i]
        for j in range(len(out)):
            out[j] += (coordinates[j] - origin) ** 2
    for j in range(len(out)):
        out[j] = math.sqrt(out[j])


@simd_kernel
def partial_row_sums(points: Floats, start: int, stop: int) -> Floats:
    """What rows `start` to `stop` of the lower triangle add to every point's summed distance."""
    sums, row = np.zeros(points.shape[1]), np.empty(stop)
    for i in range(start, stop):
        _distances(points, i, row[:i])
        total = 0.0
        for j in range(i):
            sums[j] += row[j]
            total += row[j]
        sums[i] += total
    return sums


@simd_kernel
def partial_products(
    x: Floats, y: Floats, x_shifts: Floats, y_shifts: Floats, start: int, stop: int
) -> Floats:
    """Σ AB, Σ A² and Σ B² over those rows, where A_ij = a_ij - shift_i - shift_j and j < i."""
    a, b = np.empty(stop), np.empty(stop)
    ab = aa = bb = 0.0
    for i in range(start, stop):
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
