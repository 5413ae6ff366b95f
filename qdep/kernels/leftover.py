"""Distance correlation between x and what a line in x leaves of y, in many windows and pairings.

Each has its own line, so its residuals must be sorted afresh. That is left to NumPy's vectorised
sort, with each point's place in the order of x riding in the low bits of its residual.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qdep.kernels.dcor import centred_product, cross_sums, fill_margin, squared_correlation
from qdep.kernels.jit import Floats, Ints, inlined, kernel, simd_kernel
from qdep.kernels.prefix_tree import Tree, room_needed

# Residuals whose squares are this small a share of y's are the rounding errors of an exact line.
_EXACT_FIT = 1e-20
_BATCH_POINTS = 2**15


class SortedWindows(NamedTuple):
    """Window k holds ``rows[edges[k] : edges[k + 1]]``, in ascending order of x."""

    rows: Ints
    edges: Ints


def sort_windows(x: Floats, starts: Ints, stops: Ints) -> SortedWindows:
    edges = np.concatenate([[0], np.cumsum(stops - starts)])
    rows = np.empty(edges[-1], np.int32)
    for first, start, stop in zip(edges, starts, stops, strict=False):
        rows[first : first + stop - start] = start + x[start:stop].argsort()
    return SortedWindows(rows, edges)


def leftover_dcor(x: Floats, y: Floats, windows: SortedWindows, partners: Ints) -> Floats:
    """A row for each row b of `partners`, which pairs x with y[partners[b]]; a column a window.

    A partner of -1 drops the pair. Both series must be of about unit size.
    """
    out = np.empty((len(windows.edges) - 1, len(partners)))
    for chosen, draws in _batches(windows.edges, len(partners)):
        edges, pairings = windows.edges[chosen.start : chosen.stop + 1], partners[draws]
        width = int(np.diff(edges).max())
        residuals = np.empty((len(edges) - 1, len(pairings), width))
        sizes = np.empty(residuals.shape[:2], np.int64)
        _tagged_residuals(x, y, windows.rows, edges, pairings, residuals, sizes)
        residuals.sort()
        room = np.empty(room_needed(width + 1), np.complex128)
        out[chosen, draws] = _dcor_squared(x, windows.rows, edges, residuals, sizes, room)
    return np.sqrt(out.T)


def _batches(edges: Ints, draws: int) -> Iterator[tuple[slice, slice]]:
    """Windows and draws that fit in cache together: many small windows, or a few draws of one."""
    first = 0
    while first < len(edges) - 1:
        reach = edges.searchsorted(edges[first] + _BATCH_POINTS // draws, side="right") - 1
        last = max(int(reach), first + 1)
        count = max(_BATCH_POINTS // int(edges[last] - edges[first]), 1)
        for start in range(0, draws, count):
            yield slice(first, last), slice(start, start + count)
        first = last


@inlined
def _tag_mask(n: int) -> int:
    """The low bits that can hold a number up to n."""
    mask = 1
    while mask < n:
        mask = 2 * mask + 1
    return mask


@kernel
def _tagged_residuals(
    x: Floats, y: Floats, rows: Ints, edges: Ints, partners: Ints, out: Floats, sizes: Ints
) -> None:
    """Dropped pairs and padding become infinite, so that they sort last."""
    ordered, kept = np.empty(out.shape[2]), np.empty(out.shape[2])
    for w in range(len(out)):
        window = rows[edges[w] : edges[w + 1]]
        n, mask = len(window), _tag_mask(len(window))
        for k in range(n):
            ordered[k] = x[np.uint32(window[k])] - x[window[n // 2]]
        for b in range(len(partners)):
            values, bits = out[w, b], out[w, b].view(np.int64)
            for k in range(n):
                partner = partners[b, np.uint32(window[k])]
                values[k], kept[k] = y[np.uint32(max(partner, 0))], partner >= 0
            sizes[w, b] = _take_line_out(ordered[:n], values, kept)
            for k in range(n):
                bits[k] = (bits[k] & ~mask) | (k + 1)
            for k in range(0 if sizes[w, b] < n else n, len(values)):
                if k >= n or not kept[k]:
                    values[k] = np.inf


@simd_kernel
def _take_line_out(x: Floats, y: Floats, kept: Floats) -> int:
    """Replace y by its residuals, fitted where `kept` is 1; return the count of those rows."""
    n = x_sum = y_sum = y_squares = 0.0
    for k in range(len(x)):
        n += kept[k]
        x_sum += kept[k] * x[k]
        y_sum += kept[k] * y[k]
        y_squares += kept[k] * y[k] * y[k]
    x_mean, y_mean = x_sum / max(n, 1.0), y_sum / max(n, 1.0)
    xx = xy = 0.0
    for k in range(len(x)):
        offset = kept[k] * (x[k] - x_mean)
        xx += offset * offset
        xy += offset * (y[k] - y_mean)
    slope, left = xy / xx if xx > 0 else 0.0, 0.0
    for k in range(len(x)):
        y[k] = y[k] - y_mean - slope * (x[k] - x_mean)
        left += kept[k] * y[k] * y[k]
    if left <= _EXACT_FIT * y_squares:
        for k in range(len(x)):
            y[k] = 0.0
    return int(n)


@kernel
def _dcor_squared(
    x: Floats, rows: Ints, edges: Ints, residuals: Floats, sizes: Ints, room: Tree
) -> Floats:
    """From sorted residuals that are tagged with their places in the order of x."""
    out, width = np.full(sizes.shape, np.nan), residuals.shape[2]
    x_table, y_table = np.empty((width + 1, 2)), np.empty((width + 1, 2))
    places, in_order = np.empty(width, np.int32), np.empty(width, np.int32)
    ordered, counts = np.empty(width), np.empty(width + 1, np.int32)
    for k in range(width):
        in_order[k] = k + 1
    x_total = x_variance = 0.0
    for w in range(len(sizes)):
        window = rows[edges[w] : edges[w + 1]]
        mask, table = _tag_mask(len(window)), x_table[: len(window) + 1]
        for k in range(len(window)):
            ordered[k] = x[np.uint32(window[k])]
        for b in range(sizes.shape[1]):
            n, bits = sizes[w, b], residuals[w, b].view(np.int64)
            if n < 3:
                continue
            for k in range(n):
                places[k] = bits[k] & mask
            if b == 0 or n < len(window) or sizes[w, b - 1] != n:
                margin = fill_margin(places[:n], ordered[: len(window)], False, counts, table)
                _, x_total, x_variance = margin
            if residuals[w, b, n - 1] < 1e-300:  # nothing but the tags is left
                out[w, b] = 0.0
                continue
            y_total, y_variance = _sorted_margin(residuals[w, b, :n], y_table)
            pairs, row_products = cross_sums(in_order[:n], places[:n], y_table, table, room)
            covariance = centred_product(pairs, row_products, x_total * y_total, n, False)
            out[w, b] = squared_correlation(covariance, x_variance, y_variance)
    return out


@kernel
def _sorted_margin(values: Floats, table: Floats) -> tuple[float, float]:
    """As `fill_margin`, for sorted values that add up to zero; returns a·· and dVar²."""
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
