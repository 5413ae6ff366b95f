"""A null with all its options checked and settled."""

import copy
import math
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from qdep import checks
from qdep.kernels.jit import Floats, Ints
from qdep.nulls.block_size import FEWEST_BLOCKS, automatic_block_size
from qdep.nulls.layout import Layout
from qdep.nulls.periods import Periods, describe
from qdep.nulls.schemes import FAMILY_SCHEMES, SCHEMES, Request, Scheme

MAX_RESAMPLES = 1_000_000
# Resamples are seeded in groups of about this many points, so any worker can draw any group.
_GROUP_POINTS = 2**18


@dataclass(frozen=True)
class NullOptions:
    """The options that every test takes, as the user gave them."""

    null: str
    n_resamples: int
    block_size: int | None
    period: int | str | None
    alpha: float
    rng: Any
    allow_auto: bool = False

    def __post_init__(self) -> None:
        allowed = FAMILY_SCHEMES if self.allow_auto else SCHEMES
        scheme = allowed[checks.choice("null", self.null, allowed)]
        checks.integer("n_resamples", self.n_resamples, least=1, most=MAX_RESAMPLES)
        checks.fraction("alpha", self.alpha)
        if self.block_size is not None:
            checks.integer("block_size", self.block_size, least=1)
            if not scheme.has_blocks:
                raise ValueError(
                    f"block_size would be ignored by null={self.null!r}; leave it out, or choose "
                    'a block null such as null="block_permutation"'
                )


@dataclass(frozen=True)
class Resampling:
    """Everything that fixes a test's resamples. Lengths are in units: rows, or whole periods."""

    null: str
    count: int
    alpha: float
    rng: Any
    key: int
    period: int | str | None
    unit_rows: int
    longest: int
    block: int | None
    automatic: bool
    group: int

    @classmethod
    def settle(
        cls,
        options: NullOptions,
        longest: Layout,
        periods: Periods | None,
        moved: Iterable[Floats],
    ) -> "Resampling":
        """For the `longest` member of a family, in which the series `moved` are rearranged."""
        n, unit_rows = len(longest.grid), periods.typical_rows() if periods else 1
        if n < 2:
            raise ValueError(
                "the sample lies within one period, so no whole period can be moved; use more "
                "data, or pass period=1 if the series share no such pattern"
            )
        block = None
        if options.block_size is not None:
            block = math.ceil(int(options.block_size) / unit_rows)
            if block > n // 2:
                raise ValueError(
                    f"block_size must leave at least two blocks, so be at most "
                    f"{n // 2 * unit_rows:,} here, not {options.block_size:,}"
                )
        elif FAMILY_SCHEMES[options.null].has_blocks:
            block = math.ceil(max(map(automatic_block_size, moved)) / unit_rows)

        count = int(options.n_resamples)
        rng = secrets.randbits(32) if options.rng is None else options.rng
        return cls(
            null=options.null,
            count=min(count, n - 1) if options.null == "shift" else count,
            alpha=options.alpha,
            rng=copy.deepcopy(rng),
            key=int(checks.generator(rng).integers(2**63)),
            period=periods.period if periods else None,
            unit_rows=unit_rows,
            longest=n,
            block=block,
            automatic=options.block_size is None,
            group=min(math.ceil(_GROUP_POINTS / len(longest.units)), 256),
        )

    @property
    def scheme(self) -> Scheme:
        return FAMILY_SCHEMES[self.null]

    def block_for(self, n: int) -> int:
        """The block size for a member of n units."""
        if self.block is None or not self.automatic:
            return self.block or 1
        return max(min(self.block, n // FEWEST_BLOCKS), 1)

    def can_test(self, n: int) -> bool:
        """Whether a member of n units is long enough to take part beside the longest."""
        reaches_alpha = self.alpha * self.scheme.arrangements(n) >= 1
        return n >= self.longest or (reaches_alpha and n >= 2 * self.block_for(n))

    def floor(self, n: int) -> float:
        """The part of its p-value that a member owes for having fewer shifts than resamples."""
        return 1 / n if self.null == "shift" and 0 < n <= self.count else 0.0

    def partners(self, layout: Layout, start: int, stop: int) -> Iterator[Ints]:
        """Resamples `start` to `stop`, a group at a time."""
        n = len(layout.grid)
        for first in range(start - start % self.group, stop, self.group):
            count = min(self.group, self.count - first)
            request = Request(
                n, self.block_for(n), self.key, first, count, self.count, self.longest
            )
            orders = self.scheme.draw(request)
            yield layout.partners(orders[max(start - first, 0) : stop - first])

    @property
    def block_size(self) -> int | None:
        return None if self.block is None else self.block_for(self.longest) * self.unit_rows

    @property
    def min_pvalue(self) -> float:
        return 1 / min(self.count + 1, self.scheme.arrangements(self.longest))

    def warn_if_powerless(self) -> None:
        if self.min_pvalue <= self.alpha:
            return
        needed = math.ceil(1 / self.alpha)
        if self.scheme.arrangements(self.longest) >= needed:
            remedy = f"raise n_resamples to at least {needed - 1:,}"
        else:
            units = "periods" if self.period else "pairs"
            remedy = f"{self.longest} {units} are too few: use more data"
            if SCHEMES["block_permutation"].arrangements(self.longest) >= needed:
                remedy += ', or null="block_permutation"'
        checks.warn(
            f"the smallest possible p-value is {self.min_pvalue:.3g}, so this test cannot reject "
            f"at alpha={self.alpha:g}; {remedy}",
            checks.ShortSampleWarning,
        )

    def describe(self, moved: str) -> str:
        how = f"{self.scheme.words} of {moved}"
        if self.block is not None:
            how += f", block size {self.block_size:,}" + " (automatic)" * self.automatic
        if self.period:
            how += f", moving {describe(self.period)}"
        seed = f"rng={self.rng}" if isinstance(self.rng, int | np.integer) else "the rng given"
        return (
            f"Resamples: {self.count:,} by {how}; {seed}. "
            f"The smallest possible p-value is {self.min_pvalue:.2g}."
        )
