"""Checks on options, and the warnings that qdep gives."""

import inspect
import operator
import warnings
from collections.abc import Collection
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

MAX_RESULT_BYTES = 2 * 2**30


class QdepWarning(UserWarning):
    """The base of every warning that qdep gives."""


class PriceLevelWarning(QdepWarning):
    """Both series in a test look like prices rather than returns."""


class ShortSampleWarning(QdepWarning):
    """A test cannot reject, whatever the data, because its p-value cannot reach alpha."""


class CalendarWarning(QdepWarning):
    """A column lost many prices when it was put on a calendar shared with the others."""


def warn(message: str, category: type[QdepWarning]) -> None:
    """Warn from the first line outside qdep, which is the one that the user can change."""
    package = Path(__file__).parent
    frame, level = inspect.currentframe(), 1
    while frame and package in Path(frame.f_code.co_filename).parents:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def integer(name: str, value: Any, *, least: int | None = None, most: int | None = None) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if least is not None and value < least:
        raise ValueError(f"{name} must be at least {least:,}, not {value:,}")
    if most is not None and value > most:
        raise ValueError(f"{name} must be at most {most:,}, not {value:,}")
    return operator.index(value)


def fraction(name: str, value: Any) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not 0 < float(value) < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, not {value!r}")
    return float(value)


def choice(name: str, value: Any, allowed: Collection[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
    return value


def generator(rng: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(
            f"rng must be None, a non-negative integer or a numpy Generator, not {rng!r}"
        ) from error


def fits_in_memory(what: str, size: int, remedy: str) -> None:
    if size > MAX_RESULT_BYTES:
        raise ValueError(
            f"{what} would take {size / 2**30:,.1f} GiB, over the limit of "
            f"{MAX_RESULT_BYTES // 2**30} GiB; {remedy}"
        )
