"""Turning a null's random choices into the row of y that each row of x is paired with."""

import numpy as np

from qdep.kernels.jit import Floats, Ints, kernel


@kernel
def shuffle(uniforms: Floats, out: Ints) -> None:
    """Fill `out` with a random order of its own positions, from the first len(out) draws."""
    for k in range(len(out)):  # Fisher-Yates, inside out
        other = np.uint32(uniforms[k] * (k + 1))
        out[k] = out[other]
        out[other] = k


@kernel
def shuffles(uniforms: Floats) -> Ints:
    out = np.empty(uniforms.shape, np.int32)
    for b in range(len(out)):
        shuffle(uniforms[b], out[b])
    return out


@kernel
def lay_blocks(sources: Ints, lengths: Ints, n: int) -> Ints:
    """Row b strings together runs of lengths[b, k] from sources[b, k], wrapping at n."""
    out = np.empty((len(sources), n), np.int32)
    for b in range(len(sources)):
        filled = 0
        for k in range(sources.shape[1]):
            block, source = out[b, filled : filled + lengths[b, k]], sources[b, k]
            for j in range(len(block)):
                block[j] = source + j if source + j < n else source + j - n
            filled += len(block)
    return out


@kernel
def look_up(orders: Ints, grid: Ints, units: Ints, phases: Ints) -> Ints:
    """Row t takes the same phase of whichever unit has moved onto its own; -1 if it has none."""
    out = np.empty((len(orders), len(units)), np.int32)
    for b in range(len(orders)):
        for t in range(len(units)):
            row = grid[np.uint32(orders[b, units[t]]), np.uint32(phases[t])]
            out[b, t] = row if units[t] >= 0 else -1
    return out
