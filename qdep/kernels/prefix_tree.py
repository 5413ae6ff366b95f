"""Running totals by rank: a Fenwick tree made eight wide, so that an update is a vector add.

Each node holds, for each of its eight children, the total of the children before it. Entries are
complex only to carry two totals at once, such as a count and a sum.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from qdep.kernels.jit import Ints, inlined, kernel

Tree = NDArray[np.complex128]

_BITS = 3
_WIDTH = 1 << _BITS
_CACHE_LINE = 64


@kernel
def new_tree(highest: int) -> tuple[Tree, Ints]:
    """An empty tree for ranks up to `highest`, and where each of its levels begins."""
    begins = np.empty(64 // _BITS, np.int64)
    depth = size = 0
    reach = highest + 1
    while reach:
        begins[depth] = size
        reach >>= _BITS
        size += (reach + 1) * _WIDTH
        depth += 1
    padded = np.zeros(size + _WIDTH, np.complex128)
    skip = (_CACHE_LINE - np.int64(padded.ctypes.data) % _CACHE_LINE) // padded.itemsize
    return padded[skip : skip + size], begins[:depth]


@inlined
def add(tree: Tree, begins: Ints, rank: int, amount: complex) -> None:
    place = np.int64(rank)
    for level in range(len(begins)):
        _add_after(tree, begins[level] + place, amount)
        place >>= _BITS


@inlined
def total_below(tree: Tree, begins: Ints, rank: int) -> complex:
    place, total = np.int64(rank), 0j
    for level in range(len(begins)):
        total += tree[np.uint64(begins[level] + place)]
        place >>= _BITS
    return total


@kernel
def count_earlier_at_most(ranks: Ints) -> Ints:
    """For each point, the number of points before it whose rank is no greater."""
    tree, begins = new_tree(len(ranks))
    counts = np.empty(len(ranks), np.int64)
    for k in range(len(ranks)):
        counts[k] = int(total_below(tree, begins, ranks[k] + 1).real)
        add(tree, begins, ranks[k], 1 + 0j)
    return counts


def _add_after(tree: Tree, index: int, amount: complex) -> None:
    """Add to the entries that follow `index` in its node."""
    tree[index + 1 : (index | (_WIDTH - 1)) + 1] += amount


@overload(_add_after, inline="always")
def _compile_add_after(tree, index, amount):  # type: ignore[no-untyped-def]
    return lambda tree, index, amount: _masked_vector_add(tree, index, amount)


@intrinsic
def _masked_vector_add(_typing: Any, tree: Any, index: Any, amount: Any) -> Any:
    """`_add_after` as one branch-free vector operation, which LLVM does not find by itself."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        array, index, amount = arguments
        lanes = 2 * _WIDTH
        int32, int64 = ir.IntType(32), ir.IntType(64)

        def repeat(*items: Any) -> Any:
            short = ir.Constant(ir.VectorType(items[0].type, len(items)), None)
            for lane, item in enumerate(items):
                short = builder.insert_element(short, item, int32(lane))
            pattern = [lane % len(items) for lane in range(lanes)]
            return builder.shuffle_vector(short, short, ir.VectorType(int32, lanes)(pattern))

        amounts = repeat(builder.extract_value(amount, 0), builder.extract_value(amount, 1))
        children = ir.VectorType(int64, lanes)([lane // 2 for lane in range(lanes)])
        follows = builder.icmp_signed(">", children, repeat(builder.and_(index, int64(_WIDTH - 1))))

        data = context.make_array(tree)(context, builder, array).data
        first = builder.gep(data, [builder.and_(index, int64(-_WIDTH))])
        node = builder.bitcast(first, amounts.type.as_pointer())
        change = builder.select(follows, amounts, amounts.type(None))
        builder.store(builder.fadd(builder.load(node, align=8), change), node, align=8)

    return types.void(tree, types.int64, types.complex128), emit
