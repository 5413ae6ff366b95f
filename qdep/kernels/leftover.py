"""Distance correlation between x and what a line in x leaves of y, for many pairings at once.

Every pairing has its own line, so its residuals must be sorted afresh. That is most of the work,
and is left to NumPy's vectorised sort, with each point's place in x riding in the low bits.
"""

import math

import numpy as np

from qdep.kernels.dcor import _cross_sums, _margin, centred_product, squared_correlation
from qdep.kernels.jit import Floats, Ints, kernel, simd_kernel
from qdep.kernels.prefix_tree import Tree, room_needed
from qdep.kernels.ranks import rank

# Residuals whose squares are this small a share of y's are the rounding errors of an exact line.
EXACT_FIT = 1e-20
_BATCH_POINTS = 2**15


def leftover_dcor(x: Floats, y: Floats, partners: Ints) -> Floats:
    """For each row b of `partners`, dCor of x and the residuals of y[partners[b]] on x.

    A partner of -1 drops the pair. y may be longer than x. Both must be of about unit size.
    """
    n, ranked = len(x), rank(x)
    ordered, place_mask = ranked.values - ranked.values[n // 2], (1 << n.bit_length()) - 1
    room = np.empty(room_needed(n + 1), np.complex128)
    out, batch = np.empty(len(partners)), math.ceil(_BATCH_POINTS / n)
    for first in range(0, len(partners), batch):
        chosen = partners[first : first + batch].take(ranked.rows, axis=1)
        residuals, sizes = np.empty(chosen.shape), np.empty(len(chosen), np.int64)
        _tagged_residuals(ordered, y, chosen, place_mask, residuals, sizes)
        residuals.sort()
        out[first : first + batch] = _dcor_squared(ordered, residuals, sizes, place_mask, room)
    return np.sqrt(out)


@kernel
def _tagged_residuals(
    x: Floats, y: Floats, partners: Ints, place_mask: int, out: Floats, sizes: Ints
) -> None:
    """A dropped pair becomes infinite, so that it sorts last."""
    for b in range(len(partners)):
        values, bits, rows = out[b], out[b].view(np.int64), partners[b]
        for k in range(len(x)):
            values[k] = y[np.uint32(max(rows[k], 0))]
        sizes[b] = _take_line_out(x, values, rows)
        for k in range(len(x)):
            bits[k] = (bits[k] & ~place_mask) | (k + 1)
        if sizes[b] < len(x):
            for k in range(len(x)):
                if rows[k] < 0:
                    values[k] = np.inf


@simd_kernel
def _take_line_out(x: Floats, y: Floats, rows: Ints) -> int:
    """Replace y by its residuals, fitted where `rows` is not -1; return the count of those."""
    n = x_sum = y_sum = y_squares = 0.0
    for k in range(len(x)):
        kept = 1.0 if rows[k] >= 0 else 0.0
        n += kept
        x_sum += kept * x[k]
        y_sum += kept * y[k]
        y_squares += kept * y[k] * y[k]
    x_mean, y_mean = x_sum / max(n, 1.0), y_sum / max(n, 1.0)
    xx = xy = 0.0
    for k in range(len(x)):
        offset = x[k] - x_mean if rows[k] >= 0 else 0.0
        xx += offset * offset
        xy += offset * (y[k] - y_mean)
    slope, left = xy / xx if xx > 0 else 0.0, 0.0
    for k in range(len(x)):
        y[k] = y[k] - y_mean - slope * (x[k] - x_mean)
        left += y[k] * y[k] if rows[k] >= 0 else 0.0
    if left <= EXACT_FIT * y_squares:
        for k in range(len(x)):
            y[k] = 0.0
    return int(n)


@kernel
def _dcor_squared(x: Floats, residuals: Floats, sizes: Ints, place_mask: int, room: Tree) -> Floats:
    """From x in order, and rows of sorted residuals that are tagged with their places in x."""
    out = np.full(len(sizes), np.nan)
    x_table, y_table = np.empty((len(x) + 1, 2)), np.empty((len(x) + 1, 2))
    places, in_order = np.empty(len(x), np.int32), np.empty(len(x), np.int32)
    counts = np.empty(len(x) + 1, np.int32)
    for k in range(len(x)):
        in_order[k] = k + 1
    x_total = x_variance = 0.0
    for b in range(len(sizes)):
        n, bits = sizes[b], residuals[b].view(np.int64)
        if n < 3:
            continue
        for k in range(n):
            places[k] = bits[k] & place_mask
        if b == 0 or n < len(x) or sizes[b - 1] != n:
            _, x_total, x_variance = _margin(places[:n], x, False, counts, x_table)
        if residuals[b, n - 1] < 1e-300:  # nothing but the tags is left
            out[b] = 0.0
            continue
        y_total, y_variance = _sorted_margin(residuals[b, :n], y_table)
        pairs, rows = _cross_sums(in_order[:n], places[:n], y_table, x_table, room)
        covariance = centred_product(pairs, rows, x_total * y_total, n, False)
        out[b] = squared_correlation(covariance, x_variance, y_variance)
    return out


@kernel
def _sorted_margin(values: Floats, table: Floats) -> tuple[float, float]:
    """As `_margin`, for sorted values that add up to zero; returns a·· and dVar²."""
    n = len(values)
    passed = squares = total = rows = 0.0
    for k in range(n):
        row_sum = values[k] * (2 * k - n) - 2 * passed
        table[k + 1, 0], table[k + 1, 1] = values[k], row_sum
        passed += values[k]
        squares += values[k] * values[k]
        total += row_sum
        rows += row_sum * row_sum
    return total, centred_product(2 * n * squares, rows, total * total, n, False)
