"""Bergsma and Dassios's t*, exact with ties.

With Q = C(n, 4), t* = (C - S/3) / Q. C counts the quadruples in which two points lie strictly
left of, and strictly below or strictly above, the other two. S counts the *separable* ones, whose
middle two values differ both in x and in y.
"""

import math

import numpy as np

from qdep.kernels.jit import Floats, Ints, inlined, kernel
from qdep.kernels.ranks import scratch_for, sort_within_ties, tally, tied_pairs
from qdep.kernels.tau_star_concordant import (
    MAX_NOBS,
    concordant_by_pairs,
    concordant_by_tree,
    room_for,
)
from qdep.kernels.tau_star_ties import choose, inseparable_in_both

# Up to here a vectorised O(n²) count beats the tree, and its row sums fit in 32 bits.
_SHORT = 1100


def tau_star(x: Ints, y: Ints, sizes: Ints, normalize: bool = False) -> Floats:
    n = int(sizes.max())
    if n > MAX_NOBS:
        raise ValueError(f"tau-star and R take at most {MAX_NOBS:,} pairs, not {n:,}")
    return _tau_star(x, y, sizes, normalize, scratch_for(x), room_for(n if n > _SHORT else 0))


@kernel
def _tau_star(x: Ints, y: Ints, sizes: Ints, normalize: bool, scratch: Ints, tree: Ints) -> Floats:
    out = np.full(len(sizes), np.nan)
    for b in range(len(sizes)):
        n = sizes[b]
        if n < 4:
            continue
        x_ranks, y_ranks, counts = x[b, :n], y[b, :n], scratch[0, : n + 1]
        quadruples = choose(n, 4)
        x_separable, y_separable = _separable(x_ranks, counts), _separable(y_ranks, counts)
        if x_separable == 0 or y_separable == 0:
            out[b] = np.nan if normalize else 0.0
            continue

        sort_within_ties(x_ranks, y_ranks, scratch)
        separable = x_separable + y_separable - quadruples
        if tied_pairs(x_ranks) and tied_pairs(y_ranks):
            separable += inseparable_in_both(x_ranks, y_ranks)
        if n <= _SHORT:
            concordant = concordant_by_pairs(x_ranks, y_ranks)
        else:
            concordant = concordant_by_tree(x_ranks, y_ranks, tree)
        # Against itself, a series has C = S.
        scale = 2 * math.sqrt(x_separable * y_separable) if normalize else 3 * quadruples
        out[b] = (3 * concordant - separable) / scale
    return out


@inlined
def _separable(ranks: Ints, counts: Ints) -> float:
    """The number of quadruples whose second and third smallest values differ."""
    n = len(ranks)
    if not tied_pairs(ranks):
        return choose(n, 4)
    tally(ranks, counts)
    total = 0.0
    for rank in range(n + 1):
        total += (choose(rank, 2) - choose(rank - counts[rank], 2)) * choose(n - rank, 2)
    return total
