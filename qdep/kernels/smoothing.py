"""Exponentially weighted means."""

import math

import numpy as np

from qdep.kernels.jit import Floats, kernel


@kernel
def mean_of_neighbours(values: Floats, decay: float) -> Floats:
    """For each row, a weighted mean of all the others, with weights that decay by distance."""
    n = len(values)
    totals, weights = np.zeros(n), np.zeros(n)
    for first, stop, step in ((0, n, 1), (n - 1, -1, -1)):
        total = weight = 0.0
        for t in range(first, stop, step):
            totals[t] += total
            weights[t] += weight
            total, weight = decay * total + values[t], decay * weight + 1
    for t in range(n):
        totals[t] /= max(weights[t], 1.0)
    return totals


@kernel
def divide_by_past_volatility(values: Floats, decay: float, warm_up: int, out: Floats) -> None:
    """Each value over the root of a weighted mean of the earlier squares. NaN is skipped."""
    total = weight = 0.0
    count = 0
    for t in range(len(values)):
        value = values[t]
        is_ready = count >= warm_up and total > 0
        out[t] = value * math.sqrt(weight / total) if is_ready else np.nan
        if not math.isnan(value):
            total, weight, count = decay * total + value * value, decay * weight + 1, count + 1
