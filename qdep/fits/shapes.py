"""Statistics for the ways in which a pair can depart from a straight line plus noise.

Each is prepared once from complete arrays, and then evaluated for many draws.
"""

from dataclasses import dataclass

import numpy as np

from qdep.kernels.jit import Floats, Ints
from qdep.kernels.spread import gap_correlation

# A fit that leaves this small a share of y leaves only rounding, even of float32 data.
_EXACT_FIT = 1e-6
_CURVE_CUTS = 200
_KNOTS = (0.05, 0.25, 0.5, 0.75, 0.95)
# Beyond these quantiles of x its values lie so far apart that a curve would pass for spread.
_SPREAD_RANGE = (0.01, 0.99)
_LARGEST_SIZE = 0.97
# A gap between neighbours counts half when it is this many mean absolute residuals.
_HALF_GAP = 3
# Residuals that differ this little between neighbours are the fit's own error, and not noise.
_LEAST_ROUGHNESS = 0.25
# A value this many times the 99th percentile would bend the fitted curve far out of place.
_GROSS_OUTLIER = 20


def unit_sized(values: Floats) -> Floats:
    """With a median of 0 and a mean absolute value of 1; zeros if constant."""
    centred = values - np.median(values)
    return centred / (np.abs(centred).mean() or 1.0)


def basis(columns: list[Floats]) -> Floats:
    """Orthonormal columns that span the given ones, however many of those are redundant."""
    design = np.column_stack(columns)
    lengths = np.sqrt(np.einsum("ij,ij->j", design, design))
    design = design[:, lengths > 0] / lengths[lengths > 0]
    strengths, directions = np.linalg.eigh(design.T @ design)
    kept = strengths > 1e-11
    return design @ (directions[:, kept] / np.sqrt(strengths[kept]))


def residuals(y: Floats, fitted: Floats) -> Floats:
    """What the `basis` leaves of y; exact zeros if that is only rounding."""
    left = y - fitted @ (y @ fitted)
    left -= fitted @ (left @ fitted)  # again, for a basis that is not quite orthogonal
    is_exact = np.abs(left).max() <= _EXACT_FIT * np.abs(y).max()
    return np.zeros(len(y)) if is_exact else left


def line_residuals(x: Floats, y: Floats) -> Floats:
    """What the least-squares line in x leaves of y."""
    return residuals(y - np.median(y), basis([np.ones(len(x)), unit_sized(x)]))


def curve_residuals(x: Floats, y: Floats) -> Floats:
    """What a smooth curve in x leaves of y: a cubic plus a line that bends at a few knots."""
    x = unit_sized(x)
    hinges = [np.maximum(x - knot, 0) for knot in np.unique(np.quantile(x, _KNOTS))]
    return residuals(y - np.median(y), basis([np.ones(len(x)), x, x * x, x * x * x, *hinges]))


def quantile_bins(values: Floats, count: int) -> Ints:
    """Numbers from 0 for at most `count` bins of about equal size; tied values share a bin."""
    ordered = np.sort(values)
    edges = np.unique(ordered[np.arange(1, count) * len(values) // count])
    return edges[edges > ordered[0]].searchsorted(values, side="right")


def damping(x: Floats) -> Floats:
    """Weights for the rows of a fit, so that a few large moves in x cannot decide it."""
    return 1 / np.hypot(1, unit_sized(x) / 2)


@dataclass(frozen=True)
class Curve:
    """How far the mean of y strays from a line in x.

    The statistic is the root mean square of the running sum of the line's residuals, in the
    order of x, over their root sum of squares. Its null flips the residuals' signs in blocks of
    time and fits the line again, which keeps their spread and serial dependence as they are.
    """

    # The running sum is linear in the signs: a row for each block, a column for each cut in x.
    _sums: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, blocks: Ints, weights: Floats | float = 1.0) -> "Curve":
        """`blocks` numbers each row's block of time, from 0. `weights` multiply the rows."""
        x, weights = unit_sized(x), weights * damping(x)
        line, bins = basis([weights, weights * x]), quantile_bins(x, _CURVE_CUTS)
        left = residuals(weights * unit_sized(y), line)
        n_blocks, n_bins = int(blocks.max()) + 1, int(bins.max()) + 1
        if n_bins < 3 or not left.any():  # a line passes through any two means
            return cls(np.full((n_blocks, 1), np.nan))
        terms = weights * left
        sums = np.bincount(blocks * n_bins + bins, terms, n_blocks * n_bins).reshape(-1, n_bins)
        for column in line.T:
            refit = np.bincount(blocks, left * column)
            sums -= np.outer(refit, np.bincount(bins, weights * column))
        shares = np.bincount(bins) / len(x)
        return cls(sums.cumsum(axis=1) * np.sqrt(shares / (terms @ terms)))

    def evaluate(self, signs: Floats | None = None) -> Floats:
        """The value for each row of `signs`, which has a column a block; None flips nothing."""
        paths = self._sums.sum(axis=0, keepdims=True) if signs is None else signs @ self._sums
        return np.sqrt(np.einsum("ij,ij->i", paths, paths))


@dataclass(frozen=True)
class Spread:
    """Whether y scatters more about its mean when x is far from its median.

    The statistic is the correlation of x's size with the gaps between the residuals of
    neighbours in x; it is positive when the spread grows. Whatever the fitted curve gets wrong
    is much the same for neighbours, and cancels. Its null rearranges the residuals.
    """

    _rows: Ints
    _sizes: Floats
    _residuals: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats) -> "Spread":
        x, rows = unit_sized(x), np.argsort(x, kind="stable")
        low, high = np.quantile(x, _SPREAD_RANGE, method="nearest")
        rows = rows[(low <= x[rows]) & (x[rows] <= high)]
        sizes = np.minimum(np.abs(x[rows]), np.quantile(np.abs(x), _LARGEST_SIZE))
        y = unit_sized(y)
        limit = _GROSS_OUTLIER * np.quantile(np.abs(y), 0.99, method="lower") or np.inf
        left = unit_sized(curve_residuals(x, np.clip(y, -limit, limit)))
        is_noise = np.abs(np.diff(left[rows])).sum() > _LEAST_ROUGHNESS * np.abs(left[rows]).sum()
        if np.ptp(sizes) < 1e-9 or not is_noise:
            sizes = np.zeros(len(rows))
        return cls(rows, sizes, left / _HALF_GAP)

    def evaluate(self, partners: Ints | None = None) -> Floats:
        """The value for each row of `partners`, as in `Measure.evaluate`; NaN if undefined."""
        if partners is None:
            partners = np.arange(len(self._residuals), dtype=np.int32)[None]
        return gap_correlation(self._rows, self._sizes, self._residuals, partners)
