"""The table of nulls. Every function with a `null` option reads it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from qdep.kernels.jit import Ints
from qdep.nulls import schemes


def _permutations(units: int) -> int:
    return math.factorial(min(units, 20))


@dataclass(frozen=True)
class Scheme:
    """A way to rearrange y.

    `arrangements` is how many distinct orders it can give so many units. A scheme that is
    `exhaustive` never repeats one, so it runs out of them on a short sample.
    """

    draw: Callable[[schemes.Request], Ints]
    words: str
    has_blocks: bool = False
    arrangements: Callable[[int], int] = _permutations
    exhaustive: bool = False


def _from_arch(name: str, words: str) -> Scheme:
    return Scheme(partial(schemes.bootstrap, name), words, has_blocks=True)


SCHEMES = {
    "shift": Scheme(schemes.shift, "circular shift", arrangements=int, exhaustive=True),
    "block_permutation": Scheme(schemes.block_permutation, "block permutation", has_blocks=True),
    "moving_block": _from_arch("MovingBlockBootstrap", "moving-block bootstrap"),
    "circular_block": _from_arch("CircularBlockBootstrap", "circular-block bootstrap"),
    "stationary": _from_arch("StationaryBootstrap", "stationary bootstrap"),
    "iid": Scheme(schemes.iid, "i.i.d. permutation (valid only if y has no serial dependence)"),
}
# What null="auto" means in the studies of many lags or features.
AUTO = Scheme(schemes.reversed_blocks, "time-reversed block permutation", has_blocks=True)


def find_scheme(null: str) -> Scheme:
    return AUTO if null == "auto" else SCHEMES[null]
