"""The nulls. Each is one function from a request to an array of row numbers, a row a resample."""

import os
import threading
from dataclasses import dataclass

import numpy as np

from qdep.kernels.jit import Ints
from qdep.kernels.rearrange import lay_blocks, shuffles
from qdep.libraries import importing

# arch draws in many tiny NumPy calls. Two threads at once would spend the time trading the GIL.
_drawing = threading.Lock()


def _unlock_in_child() -> None:
    global _drawing
    _drawing = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_in_child)


@dataclass(frozen=True)
class Request:
    """Resamples `first` to `first + count` of `total`, for a series of n units.

    Tests run together share `key`, and `longest` is the greatest n among them.
    """

    n: int
    block: int
    key: int
    first: int
    count: int
    total: int
    longest: int

    def generator(self) -> np.random.Generator:
        return np.random.default_rng([self.key, self.first])


def shift(request: Request) -> Ints:
    """Distinct offsets. A shorter series is shifted by the same fractions of its own length."""
    n, first = request.n, request.first
    offsets = np.random.default_rng(request.key).choice(
        request.longest - 1, request.total, replace=False
    )
    sources = 1 + offsets[first : first + request.count, None] * (n - 1) // (request.longest - 1)
    return lay_blocks(sources, np.full_like(sources, n), n)


def block_permutation(request: Request) -> Ints:
    """Rotate, cut into blocks of nearly equal length, and shuffle those.

    Without the rotation, a few long blocks would give only a few distinct resamples.
    """
    blocks = request.n // request.block
    edges = np.arange(blocks + 1) * request.n // blocks
    return _rotate_and_shuffle(np.tile(edges, (request.count, 1)), request.generator())


def reversed_blocks(request: Request) -> Ints:
    """A block permutation at random cuts, run backward in time; for lags and for features.

    Any forward block may land a few rows from where it was, and so carry a real peak to another
    lag. Forbidding short moves makes the null too narrow. Backward, y keeps its autocorrelations
    but lines up with x at no lag.
    """
    n, generator = request.n, request.generator()
    cuts = np.sort(generator.random((request.count, n // request.block - 1)))
    edges = np.pad(cuts, ((0, 0), (1, 1)), constant_values=(0, 1)) * n
    return n - 1 - _rotate_and_shuffle(edges.astype(np.int64), generator)


def _rotate_and_shuffle(edges: Ints, generator: np.random.Generator) -> Ints:
    n, starts = int(edges[0, -1]), edges[:, :-1]
    rotations = (generator.random((len(edges), 1)) * n).astype(np.int64)
    orders = shuffles(generator.random(starts.shape))
    sources, lengths = (np.take_along_axis(a, orders, 1) for a in (starts, np.diff(edges)))
    return lay_blocks((sources + rotations) % n, lengths, n)


def bootstrap(name: str, request: Request) -> Ints:
    """arch resamples all its arguments together, which is no null, so only its indices are used."""
    with importing():
        import arch.bootstrap

    scheme = getattr(arch.bootstrap, name)
    sampler = scheme(request.block, np.arange(request.n), seed=request.generator())
    with _drawing:
        rows = [sampler.update_indices() for _ in range(request.count)]
    return np.array(rows, np.int32)


def iid(request: Request) -> Ints:
    return shuffles(request.generator().random((request.count, request.n)))
