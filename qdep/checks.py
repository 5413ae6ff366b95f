"""Checks on options, and the warnings that qdep gives."""

import inspect
import operator
import warnings
from collections.abc import Collection
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from qdep.wording import advice, option

MAX_RESULT_BYTES = 2 * 2**30
_LARGEST_INTEGER = 2**63 - 1


class QdepWarning(UserWarning):
    """The base of every warning that qdep gives.

    See Also
    --------
    CalendarWarning : A column lost many prices to the common calendar.
    PriceLevelWarning : A test was given prices.
    ShortSampleWarning : A test cannot reject.
    SplitWarning : A move looks like an unadjusted split.

    Examples
    --------
    To make every warning of qdep's an error:

    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=qd.QdepWarning):
    ...     r = qd.returns([100, 101, 103])
    """


class PriceLevelWarning(QdepWarning):
    """Both series in a test look like prices rather than returns.

    Two unrelated random walks seem dependent under every null, so the p-value means nothing.

    See Also
    --------
    returns : What to test instead.

    Examples
    --------
    >>> import warnings
    >>> prices = qd.load_markets().dropna()
    >>> with warnings.catch_warnings(record=True, action="always", category=qd.QdepWarning) as seen:
    ...     result = qd.independence_test(prices.sp500, prices.wti, rng=0)
    >>> seen[0].category.__name__
    'PriceLevelWarning'
    """


class ShortSampleWarning(QdepWarning):
    """A test cannot reject, whatever the data, because its p-value cannot reach alpha.

    The sample allows too few distinct rearrangements, or too few resamples were asked for.

    See Also
    --------
    independence_test : Its result's ``min_pvalue`` is the smallest p-value within reach.

    Examples
    --------
    >>> import warnings
    >>> x, y = np.random.default_rng(0).standard_normal((2, 100))
    >>> with warnings.catch_warnings(record=True, action="always", category=qd.QdepWarning) as seen:
    ...     result = qd.independence_test(x, y, n_resamples=9, rng=0)
    >>> seen[0].category.__name__
    'ShortSampleWarning'
    """


class CalendarWarning(QdepWarning):
    """A column lost many prices when it was put on a calendar shared with the others.

    A coin that trades every day loses its weekends beside a stock, for example. Its Monday return
    then runs from Friday, as the stock's does.

    See Also
    --------
    returns : Gives this warning.

    Examples
    --------
    >>> import warnings
    >>> prices = {"coin": [100, 101, 103, 102], "stock": [50, np.nan, np.nan, 51]}
    >>> with warnings.catch_warnings(record=True, action="always", category=qd.QdepWarning) as seen:
    ...     result = qd.returns(prices)
    >>> seen[0].category.__name__
    'CalendarWarning'
    """


class SplitWarning(QdepWarning):
    """A price moved as in a stock split for which it was not adjusted.

    It may be a real crash, so the return is kept. One such return can outweigh all the others:
    use adjusted prices or ``bad_prices="drop"``, or ``bad_prices="keep"`` if the move is real.

    See Also
    --------
    returns : Gives this warning, with the column and the date.

    Examples
    --------
    >>> qd.returns([400, 404, 101, 102], bad_prices="drop").round(2).tolist()
    [0.01, nan, 0.01]
    """


def warn(message: str, category: type[QdepWarning]) -> None:
    """Warn from the first line outside qdep, which is the one that the user can change."""
    package = Path(__file__).parent
    frame, level = inspect.currentframe(), 1
    while frame and package in Path(frame.f_code.co_filename).parents:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def integer(name: str, value: Any, *, least: int | None = None, most: int | None = None) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{option(name)} must be an integer, not {value!r}")
    if abs(operator.index(value)) > _LARGEST_INTEGER:
        raise ValueError(f"{option(name)} is out of range: it does not fit in a 64-bit integer")
    if least is not None and value < least:
        raise ValueError(f"{option(name)} must be at least {least:,}, not {value:,}")
    if most is not None and value > most:
        raise ValueError(f"{option(name)} must be at most {most:,}, not {value:,}")
    return operator.index(value)


def fraction(name: str, value: Any) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"{option(name)} must be a number, not {value!r}")
    if not 0 < float(value) < 1:
        raise ValueError(f"{option(name)} must lie strictly between 0 and 1, not {value!r}")
    return float(value)


def choice(name: str, value: Any, allowed: Collection[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(
            f"{option(name)} must be one of {', '.join(map(repr, allowed))}, not {value!r}"
        )
    return value


def generator(rng: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        allowed = advice(
            python="None, a non-negative integer or a numpy Generator",
            command="a non-negative integer",
        )
        raise type(error)(f"{option('rng')} must be {allowed}, not {rng!r}") from error


def fits_in_memory(what: str, size: int, remedy: str) -> None:
    if size > MAX_RESULT_BYTES:
        raise ValueError(
            f"{what} would take {size / 2**30:,.1f} GiB, over the limit of "
            f"{MAX_RESULT_BYTES // 2**30} GiB; {remedy}"
        )
