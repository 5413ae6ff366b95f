"""The one way kernels are compiled, and the array types they exchange."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Function = TypeVar("Function", bound=Callable[..., Any])


def _compiled(function: Function, **options: Any) -> Function:
    # fastmath is always stated, because left unset it is inherited from the first caller.
    options = {"nogil": True, "error_model": "numpy", "fastmath": False} | options
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(**options)(function)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL while running."""
    return _compiled(function)


def simd_kernel(function: Function) -> Function:
    """As `kernel`, and let sums be reordered so that they vectorise.

    It is inlined into its callers, which must not themselves be called by a kernel. Otherwise
    each holds a copy that sums in its own order, and which copy runs depends on what was cached.
    """
    return _compiled(function, fastmath={"reassoc", "contract", "nsz"}, forceinline=True)


def inlined(function: Function) -> Function:
    """A helper for hot loops, pasted into its callers."""
    return _compiled(function, inline="always")
