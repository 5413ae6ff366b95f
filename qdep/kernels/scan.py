"""Scanning a sequence of scores for a step, or for a burst."""

import numpy as np

from qdep.kernels.jit import Floats, Ints, kernel


@kernel
def largest_sums(
    scores: Floats, orders: Ints, step_weights: Floats, lengths: Ints, burst_weights: Floats
) -> Floats:
    """Two columns, with a row for each order of the scores: the strongest step, and burst.

    A step is the sum of the first k scores, and a burst that of any stretch of one of `lengths`.
    Each is weighted by its length. `scores` has a row a measure, and the strongest of them counts.
    """
    m = scores.shape[1]
    out, sums = np.zeros((len(orders), 2)), np.zeros(m + 1)
    for b in range(len(orders)):
        step = burst = 0.0
        for row in scores:
            for k in range(m):
                sums[k + 1] = sums[k] + row[np.uint32(orders[b, k])]
                step = max(step, abs(sums[k + 1]) * step_weights[k + 1])
            for which in range(len(lengths)):
                ends, largest = sums[lengths[which] :], 0.0
                for k in range(len(ends)):
                    largest = max(largest, abs(ends[k] - sums[k]))
                burst = max(burst, largest * burst_weights[which])
        out[b, 0], out[b, 1] = step, burst
    return out
