"""Two stated spans of time, and the difference in dependence between them."""

import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from qdep.alignment import is_dated
from qdep.engine.jackknife import BLOCKS, MIN_NOBS, Estimate
from qdep.libraries import importing
from qdep.wording import label_text, option

_MOST_ERRORS, _HALVINGS = 64.0, 40


class Difference(NamedTuple):
    estimate: float
    low: float
    high: float
    pvalue: float


def find_spans(between: Any, index: pd.Index) -> list[slice]:
    """The rows of each span, the earlier first. Both ends are included, as with ``.loc``."""
    name = option("between")
    if not (_is_two(between) and all(map(_is_two, between))):
        raise TypeError(
            f"{name} must be two spans, each a start and an end, such as "
            f'[("2005-07", "2007-06"), ("2008-09", "2009-08")], not {between!r}'
        )
    spans = sorted(_rows(index, *span) for span in between)
    if spans[0].stop > spans[1].start:
        raise ValueError(
            f"the spans of {name} overlap from {label_text(index[spans[1].start])}; "
            "they must share no row"
        )
    return spans


def _is_two(items: Any) -> bool:
    return isinstance(items, list | tuple | np.ndarray) and len(items) == 2


def _rows(index: pd.Index, start: Any, end: Any) -> slice:
    words = f"the span from {label_text(start)} to {label_text(end)}"
    data = f"the data run from {label_text(index[0])} to {label_text(index[-1])}"
    try:
        first, stop = index.slice_locs(_as_label(start, index), _as_label(end, index))
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{words} is not given in labels of the index; {data}") from error
    if stop - first < MIN_NOBS:
        raise ValueError(
            f"{words} holds {max(stop - first, 0):,} complete pairs, but needs at least "
            f"{MIN_NOBS}; {data}"
        )
    return slice(int(first), int(stop))


def _as_label(label: Any, index: pd.Index) -> Any:
    """As text, a year or a day takes in all of its rows."""
    if is_dated(index) and (isinstance(label, int | np.integer) or type(label) is datetime.date):
        return str(label)
    if isinstance(label, str) and index.dtype.kind in "iuf":
        raise TypeError("text among numbers")
    return label


def difference(earlier: Estimate, later: Estimate, alpha: float) -> Difference:
    """The later less the earlier. The interval leaves out 0 if and only if p is below alpha.

    It is Welch's, except that each estimate's error may differ upward and downward.
    """
    with importing():
        from scipy.special import stdtr, stdtrit

    centre = (later.at(0) - earlier.at(0)).item()
    variances = np.concatenate([earlier.error, later.error]) ** 2
    if np.isnan(variances).any():
        return Difference(centre, np.nan, np.nan, np.nan)
    variances += 1e-30
    freedom = (BLOCKS - 1) * variances.sum() ** 2 / np.sum(variances**2)

    def reach(errors: float) -> float:
        """How far the difference may be off, upward for positive `errors` and else downward."""
        return np.hypot(later.at(errors) - later.at(0), earlier.at(-errors) - earlier.at(0)).item()

    # Search for the number of standard errors at which the interval just reaches 0.
    too_few, enough = 0.0, _MOST_ERRORS
    for _ in range(_HALVINGS):
        middle = (too_few + enough) / 2
        if reach(-np.sign(centre) * middle) < abs(centre) - 1e-12:
            too_few = middle
        else:
            enough = middle
    errors = float(stdtrit(freedom, 1 - alpha / 2))
    pvalue = 2 * float(stdtr(freedom, -too_few))
    return Difference(centre, centre - reach(-errors), centre + reach(errors), pvalue)
