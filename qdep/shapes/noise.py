"""The noise about a straight line, which the null of "nothing but a line" rearranges."""

from dataclasses import replace

import numpy as np

from qdep.engine.panel import Panel
from qdep.fits.shapes import line_residuals, unit_sized
from qdep.kernels.jit import Floats, Ints
from qdep.nulls.resampling import NullOptions

# A slope within this many standard errors of zero is left in.
_CLEAR_SLOPE = 3


def line_noise(x: Floats, y: Floats, breaks: Ints | None = None) -> Floats:
    """y less a line in x, at unit size. Each of the rows `breaks` starts a line of its own."""
    x, y, cuts = unit_sized(x), unit_sized(y), [] if breaks is None else breaks
    regimes = zip(np.split(x, cuts), np.split(y, cuts), strict=True)
    return unit_sized(np.concatenate([_noise(*regime) for regime in regimes]))


def _noise(x: Floats, y: Floats) -> Floats:
    """The statistic fits its own line, so this slope matters only to the resamples.

    Its error is rearranged along with the noise, and makes them differ from the sample in two
    cases. With autocorrelated noise the error of least squares is large, so the slope is fitted
    to filtered series. And any error blurs the ties of y, such as its zeros, so a slope that is
    not clearly there is left in.
    """
    left = line_residuals(x, y)
    if not left.any():
        return left
    persistence = left[1:] @ left[:-1] / (left @ left)
    u, v = (values[1:] - persistence * values[:-1] for values in (x, y))
    u, v = u - u.mean(), v - v.mean()
    if len(u) * (u @ v) ** 2 > _CLEAR_SLOPE**2 * (u @ u) * (v @ v):
        y = y - (u @ v) / (u @ u) * x
    return y - y.mean()


def movable_units(panel: Panel) -> int:
    """How many rows, or whole periods, a null can move."""
    return len(np.unique(panel.periods.units)) if panel.periods else len(panel)


def able_to_reject(options: NullOptions, panel: Panel, level: float) -> NullOptions:
    """With blocks in place of shifts, if those are too few for a p-value as small as `level`.

    A month of minute bars is a large sample, but it has only about twenty shifts of whole days.
    """
    if options.null == "shift" and movable_units(panel) * level < 1:
        return replace(options, null="block_permutation")
    return options
