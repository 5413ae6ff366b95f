"""The series of a study: joined, in time order, lagged, and with their periods."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from qdep import checks
from qdep.alignment import Array, Data, Joined, join, name_of, padding_note, table, warn_if_prices
from qdep.kernels.jit import Ints
from qdep.nulls.periods import Periods, find_periods
from qdep.wording import counted, option


@dataclass(frozen=True)
class Description:
    """What a summary says about the data. `caution`, if any, comes before all else."""

    names: tuple[Any, ...]
    lag: int
    nobs: int
    n_dropped: int
    caution: str

    def subject(self) -> str:
        """Such as "JPY and AUD 1 row later"."""
        x, y = self.names
        if self.lag == 0:
            return f"{x} and {y}"
        return (
            f"{x} and {y} {counted(abs(self.lag), 'row')} {'later' if self.lag > 0 else 'earlier'}"
        )

    def pairs_used(self) -> str:
        return (
            f"{self.nobs:,} complete pairs; {counted(self.n_dropped, 'incomplete pair')} dropped."
        )


@dataclass(frozen=True)
class Panel:
    """Series of one length. They hold NaN where a value is missing, until they are `paired`."""

    names: tuple[Any, ...]
    joined: Joined
    arrays: list[Array]
    period: int | str | None = None
    lag: int = 0
    n_dropped: int = 0
    # Where on the joined index the panel's rows lie; None for all of them.
    rows: Any = None

    @classmethod
    def of(cls, *series: Data, period: Any = None, vectors: bool = False) -> "Panel":
        """One or two series, called x and y."""
        inputs = dict(zip("xy", series, strict=False))
        joined = join(inputs, vectors=vectors)
        names = tuple(name_of(data, default) for default, data in inputs.items())
        return cls(names, joined, joined.arrays, period)

    @classmethod
    def of_table(
        cls, name: str, data: Data, *, period: Any = None, **others: Data
    ) -> tuple[pd.Index, "Panel"]:
        """A table's labels, and a panel of its columns followed by `others`."""
        labels, joined = table(name, data, ordered=True, **others)
        names = *labels, *(name_of(other, f"the {key}") for key, other in others.items())
        return labels, cls(names, joined, joined.arrays, period)

    def paired(self, lag: Any = 0) -> "Panel":
        """The first series at t beside the others at t + lag, without the incomplete rows.

        A row is dated by its later member.
        """
        lag = checks.integer(option("lag"), lag)
        arrays, rows, dropped = self.joined._replace(arrays=self.arrays).complete(lag)
        return replace(self, arrays=arrays, lag=lag, n_dropped=dropped, rows=rows)

    def __len__(self) -> int:
        return len(self.arrays[0])

    @property
    def x(self) -> Array:
        return self.arrays[0]

    @property
    def y(self) -> Array:
        return self.arrays[-1]

    @cached_property
    def index(self) -> pd.Index:
        labels = self.joined.labels()
        return labels if self.rows is None else labels[self.rows]

    @cached_property
    def periods(self) -> Periods | None:
        periods = find_periods(self.joined.labels(), self.period)
        return periods if periods is None or self.rows is None else periods.at(self.rows)

    @property
    def phases(self) -> Ints | None:
        """Each row's time of day, or place in its period; None without periods."""
        return self.periods.phases if self.periods else None

    def describe(self, *, prices_allowed: bool = False) -> Description:
        """For the result of a test. Call it once: it warns if the series look like prices."""
        if not prices_allowed:
            warn_if_prices(*self.arrays)
        caution = padding_note(self.joined.labels(), *self.joined.arrays)
        return Description(self.names, self.lag, len(self), self.n_dropped, caution)
