"""Taking volatility and the time of day out of a series.

These look at later rows as well as earlier ones, so they serve tests and never estimates.
"""

import numpy as np
import pandas as pd

from qdep.kernels.jit import Floats, Ints
from qdep.kernels.smoothing import mean_of_neighbours

_DECAY = 0.94
# Neighbouring times of day are pooled until their scale rests on this many rows.
_ROWS_A_TIME_OF_DAY = 40
# Keeps a move that ends a long run of zeros from becoming enormous.
_LEAST_SHARE_OF_USUAL = 0.02


def local_scale(values: Floats, phases: Ints | None = None) -> Floats:
    """The usual distance from the median around each row, leaving out the row itself.

    It is always positive. `phases` give each row's time of day, whose own scale is allowed for.
    """
    sizes = np.abs(values - np.median(values))
    if not sizes.any():
        return np.ones(len(values))
    pattern = np.ones(len(values)) if phases is None else scale_by_phase(sizes, phases)
    sizes = sizes / pattern
    least = _LEAST_SHARE_OF_USUAL * np.median(sizes[sizes > 0])
    return pattern * np.maximum(mean_of_neighbours(sizes, _DECAY), least)


def scale_by_phase(sizes: Floats, phases: Ints) -> Floats:
    pools = _pooled(phases)
    scales = np.bincount(pools, sizes) / np.bincount(pools)
    return np.where(scales > 0, scales, sizes.mean())[pools]


def _pooled(phases: Ints) -> Ints:
    """For each row, the number of its pool of neighbouring phases."""
    _, codes, counts = np.unique(phases, return_inverse=True, return_counts=True)
    pools = np.minimum(np.cumsum(counts) - counts, max(len(phases) - _ROWS_A_TIME_OF_DAY, 0))
    return np.unique(pools // _ROWS_A_TIME_OF_DAY, return_inverse=True)[1][codes]


def alike_in_every_phase(values: Floats, phases: Ints) -> Floats:
    """Each value moved to the quantile of the whole series that it holds in its own phase.

    No pattern by time of day is left, in level, spread or shape. NaN stays NaN.
    """
    groups = pd.Series(values).groupby(phases)
    shares = ((groups.rank() - 0.5) / groups.transform("count")).to_numpy()
    known = ~np.isnan(values)
    alike = np.full(len(values), np.nan)
    alike[known] = np.sort(values[known])[(shares[known] * known.sum()).astype(int)]
    return alike
