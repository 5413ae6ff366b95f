"""A null with all its options checked and settled."""

import copy
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from qdep import checks
from qdep.kernels.jit import Floats, Ints
from qdep.nulls.block_size import FEWEST_BLOCKS, automatic_block_size
from qdep.nulls.layout import Layout
from qdep.nulls.periods import Periods, describe
from qdep.nulls.schemes import SCHEMES, Request, chance_of_clearing

MAX_RESAMPLES = 1_000_000
# Resamples are seeded in groups of about this many points, so any worker can draw any group.
_GROUP_POINTS = 2**18
_USUAL_CHANCE, _LEAST_CHANCE = 0.1, 0.01


@dataclass(frozen=True)
class NullOptions:
    """The options that every test takes, as the user gave them."""

    null: str
    n_resamples: int
    block_size: int | None
    period: int | str | None
    alpha: float
    rng: Any

    def __post_init__(self) -> None:
        scheme = SCHEMES[checks.choice("null", self.null, SCHEMES)]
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
    clearance: int
    group: int

    @classmethod
    def settle(
        cls,
        options: NullOptions,
        longest: Layout,
        periods: Periods | None,
        moved: Iterable[Floats],
        clearance_rows: int = 0,
    ) -> "Resampling":
        """For the `longest` member of a family, in which the series `moved` are rearranged."""
        n, unit_rows = len(longest.grid), periods.typical_rows() if periods else 1
        if n < 2:
            raise ValueError(
                "the sample lies within one period, so no whole period can be moved; use more "
                "data, or pass period=1 if the series share no such pattern"
            )
        clearance, block = math.ceil(clearance_rows / unit_rows), None
        if options.block_size is not None:
            block = math.ceil(options.block_size / unit_rows)
            if block > n // 2:
                raise ValueError(
                    f"block_size must leave at least two blocks, so be at most "
                    f"{n // 2 * unit_rows:,} here, not {options.block_size:,}"
                )
        elif SCHEMES[options.null].has_blocks:
            block = math.ceil(max(map(automatic_block_size, moved)) / unit_rows)

        rng = np.random.SeedSequence().generate_state(1).item() if options.rng is None else None
        rng = options.rng if rng is None else rng
        resampling = cls(
            null=options.null,
            count=int(min(options.n_resamples, n - 1 if options.null == "shift" else math.inf)),
            alpha=options.alpha,
            rng=copy.deepcopy(rng),
            key=int(checks.generator(rng).integers(2**63)),
            period=periods.period if periods else None,
            unit_rows=unit_rows,
            longest=n,
            block=block,
            automatic=options.block_size is None,
            clearance=clearance,
            group=min(math.ceil(_GROUP_POINTS / len(longest.units)), 256),
        )
        resampling._require_clearance(clearance_rows)
        return resampling

    def block_for(self, n: int) -> int:
        """The block size for a member of n units."""
        if self.block is None or not self.automatic:
            return self.block or 1
        block, clearance = self.block, self._clearance_for(n)
        if 0 < (each := chance_of_clearing(n, n, clearance)) < 1:
            # Few enough blocks that all of them often move far enough at once.
            block = max(block, math.ceil(n * math.log(each) / math.log(_USUAL_CHANCE)))
        return max(min(block, n // FEWEST_BLOCKS), 1)

    def _clearance_for(self, n: int) -> int:
        return math.ceil(self.clearance * n / self.longest)

    def can_rearrange(self, layout: Layout) -> bool:
        n = len(layout.grid)
        block = self.block_for(n)
        chance = chance_of_clearing(n, block, self._clearance_for(n))
        return n >= 2 * block and chance >= _LEAST_CHANCE

    def partners(self, layout: Layout, start: int, stop: int) -> Iterator[Ints]:
        """Resamples `start` to `stop`, a group at a time."""
        n = len(layout.grid)
        shape = n, self.block_for(n), self._clearance_for(n)
        for first in range(start - start % self.group, stop, self.group):
            count = min(self.group, self.count - first)
            request = Request(*shape, self.key, first, count, self.count, self.longest)
            orders = SCHEMES[self.null].draw(request)
            yield layout.partners(orders[max(start - first, 0) : stop - first])

    @property
    def block_size(self) -> int | None:
        return None if self.block is None else self.block_for(self.longest) * self.unit_rows

    @property
    def min_pvalue(self) -> float:
        return 1 / min(self.count + 1, SCHEMES[self.null].arrangements(self.longest))

    def warn_if_powerless(self) -> None:
        if self.min_pvalue <= self.alpha:
            return
        needed = math.ceil(1 / self.alpha)
        if SCHEMES[self.null].arrangements(self.longest) >= needed:
            remedy = f"raise n_resamples to at least {needed - 1:,}"
        else:
            units = "periods" if self.period else "pairs"
            remedy = f'{self.longest} {units} are too few: use more data, or null="stationary"'
        checks.warn(
            f"the smallest possible p-value is {self.min_pvalue:.3g}, so this test cannot reject "
            f"at alpha={self.alpha:g}; {remedy}",
            checks.ShortSampleWarning,
        )

    def describe(self, moved: str) -> str:
        how = f"{SCHEMES[self.null].words} of {moved}"
        if self.block is not None:
            how += f", block size {self.block_size:,}" + " (automatic)" * self.automatic
        if self.clearance:
            how += f", every block moved over {self.clearance * self.unit_rows:,} rows"
        if self.period:
            how += f", moving {describe(self.period)}"
        seed = f"rng={self.rng}" if isinstance(self.rng, int | np.integer) else "the rng given"
        return (
            f"Resamples: {self.count:,} by {how}; {seed}. "
            f"The smallest possible p-value is {self.min_pvalue:.2g}."
        )

    def _require_clearance(self, rows: int) -> None:
        n = self.longest
        if chance_of_clearing(n, self.block_for(n), self.clearance) < _LEAST_CHANCE:
            remedy = "use more data or fewer lags" if self.automatic else "use a larger block_size"
            raise ValueError(
                f'the sample is too short for null="auto", which must move every block over '
                f"{rows:,} rows within {n * self.unit_rows:,}; {remedy}"
            )
