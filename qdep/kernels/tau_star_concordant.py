"""Counting the quadruples with two points strictly left of, and below or above, the other two.

Both counts sweep points that ascend in (x, y). Point k is the first of the right-hand pair. With
each point l still waiting it adds C(m, 2), where m passed points lie below both, and likewise above.
"""

import numpy as np

from qdep.kernels.jit import Floats, Ints, inlined, kernel
from qdep.kernels.tau_star_ties import cell_end

# A node counts, in y order, its passed (P) and waiting (W) points and these patterns of them.
# The two P of a triple are counted in both orders.
P, W, PW, WP, PPW, WPP = range(6)
_LANES = 32


@kernel
def concordant_by_tree(x: Ints, y: Ints) -> float:
    """O(n log n), over a segment tree on the distinct values of y."""
    n = len(x)
    leaf_of_rank = np.zeros(n + 1, np.int32)
    for k in range(n):
        leaf_of_rank[y[k]] = 1
    distinct = 0
    for rank in range(n + 1):
        leaf_of_rank[rank], distinct = distinct, distinct + leaf_of_rank[rank]
    leaves = 1
    while leaves < distinct:
        leaves *= 2
    tree = np.zeros((2 * leaves, 6))
    for k in range(n):
        tree[leaves + leaf_of_rank[y[k]], W] += 1
    for node in range(leaves - 1, 0, -1):
        tree[node, W] = tree[2 * node, W] + tree[2 * node + 1, W]

    total, column = 0.0, 0
    while column < n:
        column_end = x[column]
        start = column
        while start < column_end:
            stop = cell_end(x, y, start)
            below, below_waiting, below_triples, above, above_waiting, above_triples = _look(
                tree, leaves + leaf_of_rank[y[start]]
            )
            # The whole column is still waiting: leave out each point itself, and count a pair
            # within the column only from its lower point for below, from its upper for above.
            size, middle = stop - start, (start + stop - 1) / 2
            from_below = n - column - below_waiting - (column_end - middle)
            from_above = n - column - above_waiting - (middle - column + 1)
            total += size * (below_triples + below * (below - 1) * from_below)
            total += size * (above_triples + above * (above - 1) * from_above)
            start = stop
        start = column
        while start < column_end:
            stop = cell_end(x, y, start)
            _pass(tree, leaves + leaf_of_rank[y[start]], stop - start)
            start = stop
        column = column_end
    return total / 2


@inlined
def _look(tree: Floats, leaf: int) -> tuple[float, float, float, float, float, float]:
    """P, W and PPW strictly below a leaf, then P, W and WPP strictly above it."""
    low_p = low_w = pw = ppw = high_p = high_w = wp = wpp = 0.0
    node = np.uint64(leaf)
    while node > 1:
        sibling = node ^ np.uint64(1)
        # Weights of 0 and 1 in place of a branch that no processor could predict.
        lower = float(node & np.uint64(1))
        higher = 1.0 - lower
        p, w = tree[sibling, P] * lower, tree[sibling, W] * lower
        ppw += tree[sibling, PPW] * lower + p * (2 * pw + (p - 1) * low_w)
        pw += tree[sibling, PW] * lower + p * low_w
        low_p, low_w = low_p + p, low_w + w
        p, w = tree[sibling, P] - p, tree[sibling, W] - w
        wpp += tree[sibling, WPP] * higher + p * (2 * wp + (p - 1) * high_w)
        wp += tree[sibling, WP] * higher + p * high_w
        high_p, high_w = high_p + p, high_w + w
        node >>= np.uint64(1)
    return low_p, low_w, ppw, high_p, high_w, wpp


@inlined
def _pass(tree: Floats, leaf: int, count: int) -> None:
    """Turn `count` waiting points of a leaf into passed ones."""
    node = np.uint64(leaf)
    tree[node, P] += count
    tree[node, W] -= count
    while node > 1:
        low, high = node & ~np.uint64(1), node | np.uint64(1)
        node >>= np.uint64(1)
        low_p, low_w, high_p, high_w = tree[low, P], tree[low, W], tree[high, P], tree[high, W]
        low_wp, high_pw = tree[low, WP], tree[high, PW]
        pw = tree[low, PW] + high_pw + low_p * high_w
        wp = tree[high, WP] + low_wp + high_p * low_w
        ppw = tree[low, PPW] + tree[high, PPW] + low_p * (2 * high_pw + (low_p - 1) * high_w)
        wpp = tree[low, WPP] + tree[high, WPP] + high_p * (2 * low_wp + (high_p - 1) * low_w)
        tree[node, P], tree[node, W] = low_p + high_p, low_w + high_w
        tree[node, PW], tree[node, WP], tree[node, PPW], tree[node, WPP] = pw, wp, ppw, wpp


@kernel
def concordant_by_pairs(x: Ints, y: Ints) -> float:
    """O(n²) in vector instructions, for rolling windows and short samples."""
    n = len(x)
    # Stored last point first, so that the waiting points are always a prefix; padded with
    # points that nothing passes, so that no loop has a scalar remainder.
    padded = (n + _LANES - 1) // _LANES * _LANES
    as_upper, as_lower = np.zeros(padded, np.int16), np.full(padded, n + 1, np.int16)
    below, above = np.zeros(padded, np.int16), np.zeros(padded, np.int16)
    for k in range(n):
        as_upper[n - 1 - k] = as_lower[n - 1 - k] = y[k]

    total, column = 0, 0
    while column < n:
        column_end = x[column]
        reach = (n - column + _LANES - 1) // _LANES * _LANES
        for k in range(column, column_end):
            own = n - 1 - k
            own_below, own_above = below[own], above[own]
            below[own] = above[own] = as_upper[own] = 0
            as_lower[own] = n + 1
            row = np.int32(0)
            for j in range(reach):
                low, high = min(below[j], own_below), min(above[j], own_above)
                row = np.int32(row + low * np.int16(low - 1) + high * np.int16(high - 1))
            total += row
        for k in range(column, column_end):
            rank = np.int16(y[k])
            for j in range(reach):
                below[j] += as_upper[j] > rank
                above[j] += as_lower[j] < rank
        column = column_end
    return total / 2
