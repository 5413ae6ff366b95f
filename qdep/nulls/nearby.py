"""The null that lag k is no stronger than the two lags beyond it."""

from collections.abc import Iterator

import numpy as np

from qdep.alignment import Array
from qdep.kernels.jit import Ints

BLOCK_ROWS = 50


def nearby_partners(
    x_rows: Ints, y_present: Array, lag: int, key: int, start: int, stop: int
) -> Iterator[Ints]:
    """In each resample, every block of rows takes y from lag k, k + 1 or k + 2 at random.

    Slow volatility looks the same at all three, so only a response that fades stands out.
    Negative lags count away from zero too, to stay clear of any same-day correlation.
    """
    n = len(y_present)
    options = np.full((3, n), -1, np.int32)
    for extra in range(3):
        rows = x_rows + lag + (extra if lag >= 0 else -extra)
        inside = (rows >= 0) & (rows < n)
        options[extra, x_rows[inside]] = np.where(y_present[rows[inside]], rows[inside], -1)
    for resample in range(start, stop):
        choices = np.random.default_rng([key, resample, 1]).integers(3, size=-(-n // BLOCK_ROWS))
        yield options[np.repeat(choices, BLOCK_ROWS)[:n], np.arange(n)][None]
