"""Least squares that takes in one row at a time."""

import math

import numpy as np

from qdep.kernels.jit import Floats, kernel

# The variance of each coefficient before any row is seen, for columns of about unit size.
_VAGUE = 1e6


@kernel
def recursive_residuals(design: Floats, values: Floats) -> Floats:
    """Each value less its forecast from the rows before it, shrunk by the doubt in that forecast.

    Under a linear model with errors of one variance, these have that variance too.
    """
    n, terms = design.shape
    covariance, coefficients = np.zeros((terms, terms)), np.zeros(terms)
    for i in range(terms):
        covariance[i, i] = _VAGUE
    gain, out = np.empty(terms), np.empty(n)
    for t in range(n):
        row, error, variance = design[t], values[t], 1.0
        for i in range(terms):
            total = 0.0
            for j in range(terms):
                total += covariance[i, j] * row[j]
            gain[i] = total
            variance += total * row[i]
            error -= coefficients[i] * row[i]
        shrink = 1 / math.sqrt(max(variance, 1.0))
        out[t] = error * shrink
        for i in range(terms):
            gain[i] *= shrink
            coefficients[i] += gain[i] * out[t]
        for i in range(terms):
            for j in range(terms):
                covariance[i, j] -= gain[i] * gain[j]
    return out
