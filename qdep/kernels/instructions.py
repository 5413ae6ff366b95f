"""Machine-level helpers that numba has no word for. Each also runs as plain Python."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from qdep.kernels.jit import inlined

NODE_WIDTH = 8
_CACHE_LINE = 64


@inlined
def from_cache_line(array: NDArray[Any]) -> NDArray[Any]:
    """The array from its first cache line on, so that no vector load straddles two."""
    return array[-np.int64(array.ctypes.data) % _CACHE_LINE // array.itemsize :]


def prefetch(array: NDArray[Any], row: int | np.int64) -> None:
    """Start loading a row into the cache. Any row number is safe."""


def is_set(flag: NDArray[Any]) -> bool:
    """Read a flag that another thread may set. A plain read could be moved out of its loop."""
    return bool(flag[0])


def add_after(array: NDArray[Any], index: int, amount: complex) -> None:
    """Add to the entries that follow `index` in its node of `NODE_WIDTH` complex entries."""
    array[index + 1 : (index | (NODE_WIDTH - 1)) + 1] += amount


@overload(prefetch, inline="always")
def _compile_prefetch(array, row):  # type: ignore[no-untyped-def]
    return lambda array, row: _prefetch(array.ctypes.data + row * array.strides[0])


@overload(is_set, inline="always")
def _compile_is_set(flag):  # type: ignore[no-untyped-def]
    return lambda flag: _atomic_first_byte(flag) != 0


@overload(add_after, inline="always")
def _compile_add_after(array, index, amount):  # type: ignore[no-untyped-def]
    return lambda array, index, amount: _masked_vector_add(array, index, amount)


@intrinsic
def _prefetch(_typing: Any, address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        int32, pointer = ir.IntType(32), builder.inttoptr(arguments[0], cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, int32(0), int32(3), int32(1)])  # read, keep, as data

    return types.void(types.int64), emit


@intrinsic
def _atomic_first_byte(_typing: Any, flag: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(flag)(context, builder, arguments[0]).data
        return builder.load_atomic(data, "monotonic", align=1)

    return types.uint8(flag), emit


@intrinsic
def _masked_vector_add(_typing: Any, tree: Any, index: Any, amount: Any) -> Any:
    """`add_after` as one branch-free vector operation, which LLVM does not find by itself."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        array, index, amount = arguments
        lanes = 2 * NODE_WIDTH
        int32, int64 = ir.IntType(32), ir.IntType(64)

        def repeat(*items: Any) -> Any:
            short = ir.Constant(ir.VectorType(items[0].type, len(items)), None)
            for lane, item in enumerate(items):
                short = builder.insert_element(short, item, int32(lane))
            pattern = [lane % len(items) for lane in range(lanes)]
            return builder.shuffle_vector(short, short, ir.VectorType(int32, lanes)(pattern))

        amounts = repeat(builder.extract_value(amount, 0), builder.extract_value(amount, 1))
        children = ir.VectorType(int64, lanes)([lane // 2 for lane in range(lanes)])
        follows = builder.icmp_signed(
            ">", children, repeat(builder.and_(index, int64(NODE_WIDTH - 1)))
        )

        data = context.make_array(tree)(context, builder, array).data
        first = builder.gep(data, [builder.and_(index, int64(-NODE_WIDTH))])
        node = builder.bitcast(first, amounts.type.as_pointer())
        change = builder.select(follows, amounts, amounts.type(None))
        builder.store(builder.fadd(builder.load(node, align=8), change), node, align=8)

    return types.void(tree, types.int64, types.complex128), emit
