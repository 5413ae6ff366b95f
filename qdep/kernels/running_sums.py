"""How far the mean of a score moves along the order of a series, in one pass a resample."""

import numpy as np

from qdep.kernels.jit import Floats, Ints, kernel


@kernel
def running_sum_squares(
    rows: Ints, gaps: Floats, scores: Floats, partners: Ints, discount: float
) -> Floats:
    """For each row of `partners`, the weighted squares of the running sum of centred scores.

    `rows` are in ascending order of x, and `gaps` weigh the cut after each. `scores` has a score
    and a count, 1 or 0, for each row of y, and a last row of zeros for a partner of -1. This share
    `discount` of the square of the sums' mean is taken off, which leaves more to a U shape. The
    result is over what independent scores of unit variance would give with no discount.
    """
    out = np.zeros(len(partners))
    all_gaps = gaps.sum()
    for b in range(len(partners)):
        total = count = 0.0
        totals = counts = squares = products = count_squares = 0.0
        for k in range(len(rows)):
            partner = partners[b, np.uint32(rows[k])]
            total += scores[partner, 0]
            count += scores[partner, 1]
            weighted_total, weighted_count = gaps[k] * total, gaps[k] * count
            totals += weighted_total
            counts += weighted_count
            squares += weighted_total * total
            products += weighted_total * count
            count_squares += weighted_count * count
        expected = counts - count_squares / max(count, 1.0)
        if expected > 1e-9 * counts:
            mean = total / count
            centred = squares - 2 * mean * products + mean * mean * count_squares
            out[b] = (centred - discount * (totals - mean * counts) ** 2 / all_gaps) / expected
    return out
