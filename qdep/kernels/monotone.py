"""The rank correlations that see only monotone dependence: Spearman's and Kendall's."""

import numpy as np

from qdep.kernels.jit import Floats, Ints, kernel, simd_kernel
from qdep.kernels.pearson import correlation
from qdep.kernels.prefix_tree import count_earlier_at_most
from qdep.kernels.ranks import scratch_for, sort_within_ties, tally, tied_pairs


@simd_kernel
def spearman(x: Ints, y: Ints, sizes: Ints) -> Floats:
    """Pearson's correlation of the mid-ranks."""
    out = np.empty(len(sizes))
    x_counts, y_counts = np.empty(x.shape[1] + 1, np.int32), np.empty(x.shape[1] + 1, np.int32)
    for b in range(len(sizes)):
        n = sizes[b]
        tally(x[b, :n], x_counts)
        tally(y[b, :n], y_counts)
        xy = xx = yy = 0.0
        for k in range(n):
            # Twice the mid-rank, less twice the mean rank.
            u = float(2 * x[b, k] - x_counts[np.uint32(x[b, k])] - n)
            v = float(2 * y[b, k] - y_counts[np.uint32(y[b, k])] - n)
            xy, xx, yy = xy + u * v, xx + u * u, yy + v * v
        out[b] = correlation(xy, xx, yy)
    return out


def kendall(x: Ints, y: Ints, sizes: Ints) -> Floats:
    """Tau-b by Knight's method: in order of (x, y), the discordant pairs are y's inversions."""
    return _kendall(x, y, sizes, scratch_for(x))


@kernel
def _kendall(x: Ints, y: Ints, sizes: Ints, scratch: Ints) -> Floats:
    out = np.empty(len(sizes))
    for b in range(len(sizes)):
        n = sizes[b]
        x_ranks, y_ranks = x[b, :n], y[b, :n]
        sort_within_ties(x_ranks, y_ranks, scratch)
        pairs = n * (n - 1) // 2
        discordant = pairs - count_earlier_at_most(y_ranks).sum()
        x_tied, y_tied = tied_pairs(x_ranks), tied_pairs(y_ranks)
        both_tied = run = 0
        for k in range(1, n if x_tied and y_tied else 0):
            run = run + 1 if x_ranks[k] == x_ranks[k - 1] and y_ranks[k] == y_ranks[k - 1] else 0
            both_tied += run
        score = pairs - x_tied - y_tied + both_tied - 2 * discordant
        out[b] = correlation(float(score), float(pairs - x_tied), float(pairs - y_tied))
    return out
