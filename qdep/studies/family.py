"""Testing one or many pairs of series against the same resamples."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Array, paired_rows, present, require_pairs
from qdep.jobs import PIECE_SECONDS, Runner
from qdep.kernels.jit import Floats, Ints
from qdep.measures import vectors
from qdep.measures.measure import BATCH_POINTS, Sample
from qdep.measures.table import MEASURES
from qdep.nulls import pvalues
from qdep.nulls.layout import IrregularBarsError, Layout
from qdep.nulls.periods import Periods
from qdep.nulls.resampling import NullOptions, Resampling

# In a family, fewer pairs than this give a NaN row.
MIN_MEMBER_NOBS = 20
_PIECES_WANTED = 16


class Column:
    """A series on the joined index, sorted once. Its missing rows are simply never paired."""

    def __init__(self, values: Array) -> None:
        self.present = present(values)
        self.is_full = bool(self.present.all())
        self.sample = Sample(values if self.is_full else np.nan_to_num(values))
        if values.ndim == 1:
            self.sample.ranked()

    def known_values(self) -> Floats:
        return self.sample.values[self.present]


class Member(NamedTuple):
    """x at t against y at t + lag. Resamples draw on y[pool], by default on the paired rows."""

    measure: str
    x: Column
    y: Column
    lag: int = 0
    pool: Ints | None = None

    def rows(self) -> Ints:
        return paired_rows(self.x.present, self.y.present, self.lag)

    def nobs(self) -> int:
        return len(self.x.present) if self._pairs_every_row() else len(self.rows())

    def seconds(self) -> float:
        return MEASURES[self.measure].seconds(self.x.sample.values, self.y.sample.values)

    def layout(self, periods: Periods | None) -> Layout:
        rows = self.rows()
        return Layout.of(len(self.x.present), rows, rows + self.lag, self._moved_rows(), periods)

    def units(self, periods: Periods | None) -> int:
        """How many rows, or whole periods, a null can move."""
        rows = self._moved_rows()
        return len(rows if periods is None else np.unique(periods.units[rows]))

    def evaluate(self, partners: Ints | None) -> Floats:
        return MEASURES[self.measure].evaluate(self.x.sample, self.y.sample, partners)

    def statistic(self) -> float:
        if self._pairs_every_row() and len(self.x.present):
            return self.evaluate(None).item()
        rows = self.rows()
        if not len(rows):
            return math.nan
        partners = np.full((1, len(self.x.present)), -1, np.int32)
        partners[0, rows] = rows + self.lag
        return self.evaluate(partners).item()

    def _moved_rows(self) -> Ints:
        return self.rows() + self.lag if self.pool is None else self.pool

    def _pairs_every_row(self) -> bool:
        return self.lag == 0 and self.x.is_full and self.y.is_full


Draw = Callable[[Member, int, int], Iterator[Ints]]


class Outcome(NamedTuple):
    """A row for each member. `null` and `evidence` are absolute values for signed measures."""

    statistics: Floats
    evidence: Floats
    null: Floats
    nobs: Ints
    floors: Floats
    resampling: Resampling

    def to_frame(self, index: pd.Index, adjust: str) -> pd.DataFrame:
        columns = {
            "statistic": self.statistics,
            "pvalue": pvalues.pvalues(self.evidence, self.null, self.floors),
            "pvalue_adjusted": pvalues.adjusted(self.evidence, self.null, adjust, self.floors),
            "nobs": self.nobs,
        }
        self._warn_if_adjustment_is_powerless(adjust)
        return pd.DataFrame(columns, index)

    def _warn_if_adjustment_is_powerless(self, adjust: str) -> None:
        tested, resampling = np.count_nonzero(~np.isnan(self.evidence)), self.resampling
        if adjust != "max" and resampling.min_pvalue <= resampling.alpha < (
            tested * resampling.min_pvalue
        ):
            checks.warn(
                f"adjust={adjust!r} cannot find a lone effect among {tested:,} tests with "
                f'{resampling.count:,} resamples; use adjust="max", or raise n_resamples to at '
                f"least {math.ceil(tested / resampling.alpha):,}",
                checks.ShortSampleWarning,
            )


def statistics(members: Sequence[Member], runner: Runner) -> Floats:
    """Each member's observed value; NaN if it has too few pairs."""
    out = np.empty(len(members))
    seconds = len(members) * (members[0].seconds() + 1e-5) if members else 0
    runner.run(_statistic, list(enumerate(members)), lambda item, v: out.put(item[0], v), seconds)
    return out


def _statistic(item: tuple[int, Member]) -> float:
    return item[1].statistic()


def run_tests(
    members: Sequence[Member],
    options: NullOptions,
    periods: Periods | None,
    runner: Runner,
    *,
    least: int = MIN_MEMBER_NOBS,
) -> Outcome:
    """Test every member with at least `least` pairs; the others are NaN."""
    nobs = np.array([member.nobs() for member in members])
    require_pairs(nobs.max(), least, "a test")
    longest = members[int(nobs.argmax())]
    vectors.require_feasible(longest.x.sample.values, longest.y.sample.values, options.n_resamples)
    moved = (y.known_values() for y in {member.y for member in members} if y.present.any())
    resampling = Resampling.settle(options, longest.layout(periods), periods, moved)
    resampling.warn_if_powerless()

    units = [member.units(periods) for member in members]
    chosen = {
        k: member
        for k, member in enumerate(members)
        if nobs[k] >= least and resampling.can_test(units[k])
    }
    draw = partial(_rearranged, resampling, periods)
    observed, null = resample(
        chosen, len(members), draw, resampling.count, resampling.group, runner
    )
    evidence = observed.copy()
    for k, member in chosen.items():
        evidence[k] = MEASURES[member.measure].evidence(observed[k])
    floors = np.array([resampling.floor(count) for count in units])
    return Outcome(observed, evidence, null, nobs, floors, resampling)


def resample(
    members: dict[int, Member], rows: int, draw: Draw, count: int, group: int, runner: Runner
) -> tuple[Floats, Floats]:
    """Observed values and resampled evidence, at each member's row; other rows are NaN."""
    null = pvalues.new_null(rows, count, "use fewer n_resamples or fewer series")
    observed = np.full(rows, np.nan)
    null[[row for row in range(rows) if row not in members]] = np.nan
    costs = [member.seconds() for member in members.values()]
    runner.require_feasible(sum(costs) * count)
    size = piece_size(max(costs), count, group, len(members))
    pieces = [
        _Piece(row, member, start, min(start + size, count))
        for row, member in members.items()
        for start in range(0, count, size)
    ]

    def store(piece: _Piece, values: tuple[float, Floats]) -> None:
        null[piece.row, piece.start : piece.stop] = values[1]
        if piece.start == 0:
            observed[piece.row] = values[0]

    runner.run(partial(_evaluate, draw), pieces, store, sum(costs) * count)
    return observed, null


def piece_size(seconds_each: float, count: int, group: int, members: int = 1) -> int:
    """Resamples to a piece: enough pieces to share out, in whole groups unless one takes long."""
    affordable = 10 * PIECE_SECONDS / seconds_each
    if affordable < group:
        return max(int(affordable), 1)
    return group * max(int(min(affordable, count * members / _PIECES_WANTED) / group), 1)


class _Piece(NamedTuple):
    row: int
    member: Member
    start: int
    stop: int


def _evaluate(draw: Draw, piece: _Piece) -> tuple[float, Floats]:
    _, member, start, stop = piece
    size = math.ceil(BATCH_POINTS / len(member.x.present))
    values = [
        member.evaluate(partners[first : first + size])
        for partners in draw(member, start, stop)
        for first in range(0, len(partners), size)
    ]
    if not values:
        return math.nan, np.full(stop - start, np.nan)
    evidence = MEASURES[member.measure].evidence(np.concatenate(values))
    return member.statistic() if start == 0 else math.nan, evidence


def _rearranged(
    resampling: Resampling, periods: Periods | None, member: Member, start: int, stop: int
) -> Iterator[Ints]:
    """Nothing for a member too sparse to lay on the grid of periods, so that it spoils no other."""
    try:
        layout = member.layout(periods)
    except IrregularBarsError:
        return
    yield from resampling.partners(layout, start, stop)
