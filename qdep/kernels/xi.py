"""Chatterjee's xi, averaged exactly over all ways to break ties in x."""

import numpy as np

from qdep.kernels.jit import Floats, Ints, inlined, kernel, simd_kernel
from qdep.kernels.ranks import scratch_for, sort_within_ties, tally, tied_pairs


def xi(x: Ints, y: Ints, sizes: Ints) -> Floats:
    """1 - n Σ|r_{i+1} - r_i| / (2 Σ l_i (n - l_i)), eq. 1.2 of Chatterjee (2021)."""
    return _xi(x, y, sizes, scratch_for(x))


@kernel
def _xi(x: Ints, y: Ints, sizes: Ints, scratch: Ints) -> Floats:
    out = np.full(len(sizes), np.nan)
    for b in range(len(sizes)):
        n = sizes[b]
        x_ranks, y_ranks = x[b, :n], y[b, :n]
        spread = _spread(y_ranks, scratch[0, : n + 1])
        if n < 2 or spread == 0:
            continue
        if x_ranks[0] == n:
            out[b] = 0.0
            continue
        sort_within_ties(x_ranks, y_ranks, scratch)
        out[b] = 1 - n * _mean_path_length(x_ranks, y_ranks) / (2 * spread)
    return out


@inlined
def _spread(ranks: Ints, counts: Ints) -> float:
    """Σ l_i (n - l_i), where l_i counts the values at or above the i-th."""
    n = len(ranks)
    if not tied_pairs(ranks):
        return (n - 1.0) * n * (n + 1.0) / 6
    tally(ranks, counts)
    return _tied_spread(counts, n)


@inlined
def _mean_path_length(x: Ints, y: Ints) -> float:
    """The mean of Σ|r_{i+1} - r_i| over all orders of the tied x."""
    n = len(x)
    total, start = 0.0, 0
    while start < n:
        stop = x[start]
        if stop - start > 1:
            total += _sum_within(y[start:stop]) / (stop - start)
            if stop < n:
                total += _mean_between(y[start:stop], y[stop : x[stop]])
        else:
            while stop < n and x[np.uint32(stop)] == stop + 1:
                stop += 1
            total += _path_length(y[start:stop])
            if stop < n:
                total += _mean_between(y[stop - 1 : stop], y[stop : x[stop]])
        start = stop
    return total


@inlined
def _path_length(y: Ints) -> int:
    total, before, after = 0, y[:-1], y[1:]
    for k in range(len(after)):
        total += abs(after[k] - before[k])
    return total


@simd_kernel
def _tied_spread(counts: Ints, n: int) -> float:
    total = 0.0
    for rank in range(len(counts)):
        below = float(rank - counts[rank])
        total += counts[rank] * below * (n - below)
    return total


@simd_kernel
def _sum_within(group: Ints) -> float:
    """Σ|r_i - r_j| over the ordered pairs of an ascending group."""
    total = 0.0
    for k in range(len(group)):
        total += float(group[k]) * (2 * k + 1 - len(group))
    return 2 * total


@inlined
def _mean_between(first: Ints, second: Ints) -> float:
    """The mean of |r_i - r_j| across two ascending groups, by merging them."""
    size, other_size = len(first), len(second)
    total, i, j = 0.0, 0, 0
    while i < size and j < other_size:
        one, other = first[np.uint32(i)], second[np.uint32(j)]
        take_first = one <= other
        total += one * (2 * j - other_size) if take_first else other * (2 * i - size)
        i, j = i + take_first, j + (not take_first)
    for k in range(i, size):
        total += first[k] * np.int64(other_size)
    for k in range(j, other_size):
        total += second[k] * np.int64(size)
    return total / (size * other_size)
