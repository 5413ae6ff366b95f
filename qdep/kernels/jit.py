"""The one way kernels are compiled, and the array types they exchange."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

from qdep.kernels.cache import ForgivingCache

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Function = TypeVar("Function", bound=Callable[..., Any])


def _compiled(function: Function, **options: Any) -> Function:
    # fastmath is always stated, because left unset it is inherited from the first caller.
    options = {"nogil": True, "error_model": "numpy", "fastmath": False} | options
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # no cache folder is writable
        compiled._cache = ForgivingCache(function)  # as cache=True does, with numba's own class
    return compiled


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL while running."""
    return _compiled(function)


def simd_kernel(function: Function) -> Function:
    """As `kernel`, and let sums be reordered so that they vectorise.

    Each compiled copy may add in a different order, and so differ in the last bit. For fresh and
    cached code to agree there must be one copy to a caller: it is always inlined, and only kernels
    that are called straight from Python may use it.
    """
    return _compiled(function, fastmath={"reassoc", "contract", "nsz"}, forceinline=True)


def inlined(function: Function) -> Function:
    """A helper for hot loops, pasted into its callers."""
    return _compiled(function, inline="always")
