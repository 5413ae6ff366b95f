"""What a timed job is, and the data and loops that jobs share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Job:
    """`ours` and each peer take the output of `data`.

    A peer may do only `1 / scale` of the work, and its time is scaled up. `same` picks the part
    of our result that the peers compute, to check that they agree; it is None where that is random.
    A `yardstick` computes something else, as nothing in Python computes the same.
    """

    name: str
    data: Callable
    ours: Callable
    peers: dict[str, Callable]
    target: float | None = None
    same: Callable | None = None
    scale: float = 1
    yardstick: bool = False


def series(n, kind="plain", columns=2):
    """Heavy-tailed returns: as arrays, rounded to basis points, or as dated pandas objects."""

    def make(rng):
        values = rng.standard_t(4, (columns, n)) / 100
        if kind == "ties":
            return tuple(values.round(4))
        if kind == "pandas":
            index = pd.date_range("1990-01-01", periods=n, freq="D" if n < 50_000 else "min")
            return tuple(pd.Series(column, index) for column in values)
        return tuple(values)

    return make


def table(n, columns, staggered=False):
    def make(rng):
        frame = pd.concat(series(n, "pandas", columns)(rng), axis=1)
        late = np.arange(n)[:, None] < rng.integers(n // 4, size=columns) * staggered
        return (frame.mask(late),)

    return make


def prices(n, columns):
    return lambda rng: (np.exp(table(n, columns)(rng)[0].cumsum()),)


def on_arrays(function):
    return lambda *data: function(*(np.require(one, requirements="W") for one in data))


def in_windows(function, window, count):
    def loop(x, y):
        return [function(x[k : k + window], y[k : k + window]) for k in range(count)]

    return on_arrays(loop)


def in_shifts(function, count):
    return on_arrays(lambda x, y: [function(x, np.roll(y, k)) for k in range(count)])


def statistic_of(function):
    return lambda x, y: function(x, y)[0]


def itself(value):
    return value
