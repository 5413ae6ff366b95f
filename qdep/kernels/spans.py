"""Where trailing windows of a fixed time span begin."""

import numpy as np

from qdep.kernels.jit import Ints, kernel


@kernel
def span_starts(times: Ints, ends: Ints, span: int) -> Ints:
    """For each of the ascending rows `ends`, the first row that is less than `span` before it."""
    starts, start = np.empty(len(ends), np.int64), 0
    for k in range(len(ends)):
        # Unsigned, as times in nanoseconds can lie further apart than an int64 holds.
        while np.uint64(times[ends[k]]) - np.uint64(times[start]) >= np.uint64(span):
            start += 1
        starts[k] = start
    return starts
