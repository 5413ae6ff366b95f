"""Signs that the inputs of a test are not the returns that it assumes."""

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment.containers import Array, present
from qdep.alignment.order import times_of
from qdep.alignment.padding import closed_by_schedule, closed_together, on_weekends

# Signed returns on a grid of ticks take more values than this; flags and weekdays do not.
_FEW_VALUES = 7
# Sizes of returns are 0 less often than this; the gains or the losses alone are 0 half the time.
_MOST_ZERO_SIZES = 0.35


def padding_note(index: pd.Index | None, *arrays: Array) -> str:
    """What to say first about returns, on `index`, that were padded over closed days, or ""."""
    columns = [column for array in arrays for column in np.atleast_2d(array.T)]
    if all(column.all() for column in columns):
        return ""
    columns = [column for column in columns if _could_be_returns(column)]
    if not columns:
        return ""
    changes, times = np.array(columns), times_of(index)
    padded = np.zeros(changes.shape[1], bool)
    if times is not None:
        scheduled = closed_by_schedule(times, changes)
        # A lone feature may be 0 by design at some hours, so then only weekends count.
        nothing_moves = ~np.any(np.abs(changes) > 0, axis=0)
        padded = scheduled.any(axis=0) & (nothing_moves | on_weekends(times))
    if not any(map(_is_one_side_of_returns, columns)):
        rest = changes.compress(~padded, axis=1)
        padded[~padded] = closed_together(rest, dated=times is not None).any(axis=0)
    if not padded.any():
        return ""
    return (
        f"Do not rely on this result: {padded.sum():,} of the {len(padded):,} rows look like "
        "closed days or hours filled in with zero returns, which can make unrelated series seem "
        "dependent. Leave those rows out, as qd.returns does when given the prices in one table."
    )


def warn_if_prices(*series: Array) -> None:
    """Warn if a test pairs two series, or one with its own past, that both look like prices."""
    if sum(map(_looks_like_prices, series)) >= min(len(series), 2):
        checks.warn(
            "the series are positive and close to random walks, so they look like price levels, "
            "for which no null is valid; test qd.returns(prices) instead",
            checks.PriceLevelWarning,
        )


def _looks_like_prices(array: Array) -> bool:
    values = array[present(array)]
    if len(values) < 10 or values.min() <= 0:
        return False
    values = values / values.max(axis=0)
    # 1 - autocorrelation. For a random walk, n times this is below 30 in 999 samples of 1,000.
    roughness = np.mean(np.diff(values, axis=0) ** 2, axis=0) / 2
    return bool(np.all(roughness < values.var(axis=0) * min(0.25, 30 / len(values))))


def _could_be_returns(column: Array) -> bool:
    moves = column[np.abs(column) > 0][:200]
    distinct = len(np.unique(moves))
    return distinct > len(moves) / 2 or (distinct > _FEW_VALUES and moves.min() < 0)


def _is_one_side_of_returns(column: Array) -> bool:
    has_both_signs = np.any(column < 0) and np.any(column > 0)
    return not has_both_signs and bool(np.mean(column == 0) >= _MOST_ZERO_SIZES)
