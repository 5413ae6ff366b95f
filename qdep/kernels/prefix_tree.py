"""Running totals by rank: a Fenwick tree made eight wide, so that an update is a vector add.

Each node holds, for each of its eight children, the total of the children before it. Entries are
complex only to carry two totals at once, such as a count and a sum.
"""

import numpy as np
from numpy.typing import NDArray

from qdep.kernels.instructions import NODE_WIDTH, add_after, from_cache_line, prefetch
from qdep.kernels.jit import Ints, inlined, kernel

Tree = NDArray[np.complex128]

_BITS = NODE_WIDTH.bit_length() - 1


@kernel
def room_needed(highest: int) -> int:
    """Entries enough for every level, and for starting on a cache line."""
    return highest + highest // (NODE_WIDTH - 1) + 16 * NODE_WIDTH


@kernel
def new_tree(highest: int, room: Tree) -> tuple[Tree, Ints]:
    """An empty tree in `room` for ranks up to `highest`, and where each of its levels begins."""
    begins = np.empty(32 // _BITS, np.int64)
    depth = size = 0
    reach = highest + 1
    while reach:
        begins[depth] = size
        reach >>= _BITS
        size += (reach + 1) * NODE_WIDTH
        depth += 1
    tree = from_cache_line(room)[:size]
    for k in range(size):
        tree[k] = 0
    return tree, begins[:depth]


@inlined
def add(tree: Tree, begins: Ints, rank: int, amount: complex) -> None:
    place = np.int64(rank)
    for level in range(len(begins)):
        add_after(tree, begins[level] + place, amount)
        place >>= _BITS


@inlined
def total_below(tree: Tree, begins: Ints, rank: int) -> complex:
    place, total = np.int64(rank), 0j
    for level in range(len(begins)):
        total += tree[np.uint64(begins[level] + place)]
        place >>= _BITS
    return total


@inlined
def expect(tree: Tree, rank: int) -> None:
    """Start loading the lowest node for a rank, which in a large tree is seldom in cache."""
    first = np.int64(rank) & -NODE_WIDTH
    prefetch(tree, first)
    prefetch(tree, first + NODE_WIDTH // 2)


@kernel
def count_earlier_at_most(ranks: Ints) -> Ints:
    """For each point, the number of points before it whose rank is no greater."""
    n = len(ranks)
    tree, begins = new_tree(n, np.empty(room_needed(n), np.complex128))
    counts = np.empty(n, np.int64)
    for k in range(n):
        counts[k] = int(total_below(tree, begins, ranks[k] + 1).real)
        add(tree, begins, ranks[k], 1 + 0j)
    return counts
