"""Whether y is more scattered at some values of x than at others, for many pairings at once."""

import numpy as np

from qdep.kernels.jit import Floats, Ints, kernel
from qdep.kernels.pearson import correlation


@kernel
def gap_correlation(rows: Ints, scores: Floats, y: Floats, partners: Ints) -> Floats:
    """Correlate `scores` with the gaps in y between neighbours, taken in the order of `rows`.

    A gap d counts as d² / (1 + d²), which outliers cannot dominate. Unlike |d| it is smooth at
    zero, so that tied values of y count the same when the error of a fit has blurred them.
    """
    out = np.full(len(partners), np.nan)
    for b in range(len(partners)):
        n = score_sum = gap_sum = score_squares = gap_squares = products = 0.0
        last, last_value = -1, 0.0
        for k in range(len(rows)):
            partner = partners[b, np.uint32(rows[k])]
            if partner < 0:
                continue
            value = y[np.uint32(partner)]
            if last >= 0:
                square = (value - last_value) ** 2
                gap, score = square / (1 + square), scores[k] + scores[last]
                n += 1
                score_sum += score
                gap_sum += gap
                score_squares += score * score
                gap_squares += gap * gap
                products += score * gap
            last, last_value = k, value
        if n > 2:
            out[b] = correlation(
                products - score_sum * gap_sum / n,
                score_squares - score_sum * score_sum / n,
                gap_squares - gap_sum * gap_sum / n,
            )
    return out
