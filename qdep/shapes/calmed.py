"""A pair made ready for the tests of curve and downside, which volatility would mislead."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qdep.fits.scale import local_scale
from qdep.fits.shapes import line_residuals, unit_sized
from qdep.kernels.jit import Floats, Ints

_CLEAR_DIRECTION = 3


@dataclass(frozen=True, eq=False)
class Calmed:
    """Two ways to let calm and volatile times count alike.

    `x` and `y` are each divided by their own local scale. `weights` are for the series as they
    came: the inverse of the local scale of the noise about their line.
    """

    x: Floats
    y: Floats
    weights: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, phases: Ints | None) -> "Calmed":
        x, y = unit_sized(x), unit_sized(y)
        weights = 1 / local_scale(unit_sized(line_residuals(x, y)), phases)
        return cls(x / local_scale(x, phases), y / local_scale(y, phases), weights)

    @cached_property
    def direction(self) -> float:
        """How clearly y rises with x, in standard errors; negative if it falls."""
        u, v = np.tanh(self.x), np.tanh(self.y)
        products = (u - u.mean()) * (v - v.mean())
        return float(products.sum() / (np.sqrt(products @ products) or 1))

    @property
    def has_direction(self) -> bool:
        return abs(self.direction) > _CLEAR_DIRECTION

    @property
    def is_opposed(self) -> bool:
        return self.direction < 0

    @property
    def y_like_x(self) -> Floats:
        """y, turned over if need be, so that its lower tail is the one that goes with x's."""
        return -self.y if self.is_opposed else self.y
