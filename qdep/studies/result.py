"""What all tests and studies return: a frozen result that prints as a readable summary."""

import copy
import html
import textwrap
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from qdep.measures.table import MEASURES
from qdep.nulls.resampling import Resampling
from qdep.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Section: TypeAlias = str | pd.DataFrame


class Text(str):
    """A string that shows as itself at a prompt, without quotes and escapes."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result(ABC):
    """The settings that repeat a result, and its summary as text and as HTML."""

    measure: str
    alpha: float
    _resampling: Resampling | None

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The numbers, as a new DataFrame."""

    @abstractmethod
    def plot(self, ax: Any = None) -> "Axes":
        """Draw on `ax`, on an empty Figure, or on a new figure; return the main Axes."""

    @abstractmethod
    def _sections(self) -> list[Section]:
        """A title, then paragraphs and tables."""

    def summary(self) -> str:
        """What was tested and found, in words."""
        parts = (
            textwrap.fill(section, 100, break_on_hyphens=False)
            if isinstance(section, str)
            else section.to_string(float_format=_number)
            for section in self._sections()
            if len(section)
        )
        return Text("\n".join(parts))

    @property
    def null(self) -> str:
        return self._resampling.null if self._resampling else "asymptotic"

    @property
    def n_resamples(self) -> int:
        """The number used, which for a shift is at most the number of distinct offsets."""
        return self._resampling.count if self._resampling else 0

    @property
    def block_size(self) -> int | None:
        """In rows; None for a null without blocks."""
        return self._resampling.block_size if self._resampling else None

    @property
    def period(self) -> int | str | None:
        return self._resampling.period if self._resampling else None

    @property
    def min_pvalue(self) -> float:
        return self._resampling.min_pvalue if self._resampling else 0.0

    @property
    def rng(self) -> Any:
        """Pass this as `rng` to repeat the result."""
        return copy.deepcopy(self._resampling.rng) if self._resampling else None

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        title, *sections = self._sections()
        body = "".join(
            f"<p>{html.escape(section)}</p>"
            if isinstance(section, str)
            else section.to_html(float_format=_number, border=0)
            for section in sections
            if len(section)
        )
        # The classes keep a notebook from reading $SPX ... $VIX as mathematics.
        opening = '<div class="tex2jax_ignore mathjax_ignore">'
        return f"{opening}<p><b>{html.escape(str(title))}</b></p>{body}</div>"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TableResult(Result):
    """A result with a row for each window, lag, feature or pair."""

    _resampling: Resampling
    _frame: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self._frame.copy()

    def _strongest_first(self, frame: pd.DataFrame, column: str = "statistic") -> pd.DataFrame:
        """Without NaN rows. A negative value is strong only for a signed measure."""
        evidence = MEASURES[self.measure].evidence
        return frame.dropna(subset=column).sort_values(
            column, key=evidence, ascending=False, kind="stable"
        )


def _number(value: float) -> str:
    return f"{value:.4g}"


def pair_words(names: tuple[str, str], lag: int) -> str:
    if lag == 0:
        return f"{names[0]} and {names[1]}"
    return (
        f"{names[0]} and {names[1]} {counted(abs(lag), 'row')} {'later' if lag > 0 else 'earlier'}"
    )


def pairs_used(nobs: int, dropped: int) -> str:
    return f"{nobs:,} complete pairs; {counted(dropped, 'incomplete pair')} dropped."


def level(alpha: float) -> str:
    return f"{100 * alpha:g}%"


def left_out(count: int, noun: str) -> str:
    return f"Left out as too short or constant: {counted(count, noun)}." if count else ""


def adjustment_words(adjust: str) -> str:
    return "adjusted by the step-down maximum" if adjust == "max" else f"adjusted by {adjust}"
