"""P-values, thresholds and family-wise adjustment.

`observed` has a value for each member (or window), and `null` a row for each and a column a
resample. Larger is stronger. A resample that is NaN is left out.
"""

from collections.abc import Iterator

import numpy as np

from qdep import checks
from qdep.kernels.jit import Floats

ADJUSTMENTS = (
    *("max", "bonferroni", "sidak", "holm-sidak", "holm", "simes-hochberg", "hommel"),
    *("fdr_bh", "fdr_by", "fdr_tsbh", "fdr_tsbky"),
)
_SLAB_VALUES = 2**18
_MOST_DOUBLE_VALUES = 2**25


def new_null(members: int, count: int, remedy: str) -> Floats:
    """Room for the resampled values; in single precision when there are very many."""
    dtype = np.dtype(np.float64 if members * count <= _MOST_DOUBLE_VALUES else np.float32)
    what = f"{count:,} resamples of {members:,} statistics"
    checks.fits_in_memory(what, members * count * dtype.itemsize, remedy)
    return np.empty((members, count), dtype)


def lowered(observed: Floats) -> Floats:
    """Slightly less, so that a resample equal but for single-precision rounding reaches it."""
    return observed - 2e-7 * np.abs(observed) - 1e-13


def pvalues(observed: Floats, null: Floats, floors: Floats | float = 0.0) -> Floats:
    """(1 + resamples at or above the observed value) / (1 + resamples), from `floors` up."""
    out, bars = np.empty(len(observed)), lowered(observed)
    for slab in _slabs(null):
        reached = np.count_nonzero(null[slab] >= bars[slab, None], axis=1)
        out[slab] = (1 + reached) / (1 + _valid(null[slab]))
    return np.where(np.isnan(observed), np.nan, floors + (1 - floors) * out)


def thresholds(null: Floats, alpha: float) -> Floats:
    """The value to exceed for a p-value of at most alpha; infinite if there is none."""
    out = np.empty(len(null))
    for slab in _slabs(null):
        valid = _valid(null[slab])
        allowed = np.floor(alpha * (valid + 1) + 1e-9).astype(int)
        out[slab] = np.where(allowed > 0, _nth(np.sort(null[slab]), valid - allowed), np.inf)
    return out


def standardisation(observed: Floats, null: Floats) -> tuple[Floats, Floats]:
    """Each member's median, and the distance from there to its 90th percentile.

    Unlike a mean and s.d., these ignore the odd resample that lines a series up with itself. The
    observed value is included so that it stays exchangeable with the resamples.
    """
    centre, scale = np.empty((2, len(null)))
    for slab in _slabs(null):
        values = np.sort(np.column_stack([observed[slab], null[slab]]))
        last = _valid(values) - 1
        centre[slab] = _nth(values, last // 2)
        usual, whole = (_nth(values, k) - centre[slab] for k in (-(-last * 9 // 10), last))
        scale[slab] = np.where(usual > 1e-12, usual, np.where(whole > 1e-12, whole, 1.0))
    return centre, scale


def maxima(null: Floats, centre: Floats, scale: Floats) -> Floats:
    """Each resample's greatest standardised value; a member whose centre is NaN takes no part."""
    out = np.full(null.shape[1], np.nan)
    for slab in _slabs(null):
        out = np.fmax(out, np.fmax.reduce((null[slab] - centre[slab, None]) / scale[slab, None]))
    return out


def family_threshold(
    observed: Floats, null: Floats, alpha: float, *, standardise: bool = True
) -> tuple[float, Floats]:
    """The p-value for "any member is dependent", and the threshold that holds for all at once."""
    if standardise:
        centre, scale = standardisation(observed, null)
    else:
        centre, scale = np.zeros(len(null)), np.ones(len(null))
    greatest = maxima(null, np.where(np.isnan(observed), np.nan, centre), scale)[None]
    strongest = np.fmax.reduce((lowered(observed) - centre) / scale, keepdims=True)
    return pvalues(strongest, greatest).item(), centre + scale * thresholds(greatest, alpha)


def adjusted(observed: Floats, null: Floats, method: str, floors: Floats | float = 0.0) -> Floats:
    """`floors` are as in `pvalues`. One member's floor does not carry over to the others."""
    raw = pvalues(observed, null, floors)
    tested = np.flatnonzero(~np.isnan(raw))
    out = raw.copy()
    if method == "max":
        out[tested] = _step_down(observed, null, tested)
        out = np.maximum(floors + (1 - floors) * out, raw)
    elif len(tested):
        from statsmodels.stats.multitest import multipletests

        out[tested] = multipletests(raw[tested], method=method)[1]  # one NaN would spoil them all
    return out


def _step_down(observed: Floats, null: Floats, tested: np.ndarray) -> Floats:
    """Westfall and Young (1993): compare each member with the maximum over those no stronger."""
    centre, scale = standardisation(observed, null)
    scores = (lowered(observed) - centre) / scale
    weakest_first = tested[np.argsort(scores[tested], kind="stable")]
    out, greatest = np.empty(len(observed)), np.full(null.shape[1], -np.inf)
    for member in weakest_first:
        greatest = np.fmax(greatest, (null[member] - centre[member]) / scale[member])
        out[member] = (1 + np.count_nonzero(greatest >= scores[member])) / (1 + len(greatest))
    out[weakest_first[::-1]] = np.maximum.accumulate(out[weakest_first[::-1]])
    return out[tested]


def _slabs(null: Floats) -> Iterator[slice]:
    """Slices of members small enough that working copies do not add to the peak memory."""
    rows = max(_SLAB_VALUES // null.shape[1], 1)
    return (slice(first, first + rows) for first in range(0, len(null), rows))


def _valid(values: Floats) -> np.ndarray:
    return values.shape[1] - np.count_nonzero(np.isnan(values), axis=1)


def _nth(ordered: Floats, places: np.ndarray) -> Floats:
    return ordered[np.arange(len(ordered)), np.clip(places, 0, ordered.shape[1] - 1)]
