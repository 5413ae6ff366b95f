"""Figures: pandas in, matplotlib Axes out.

The modules here import matplotlib, which is slow, so they are themselves imported on use.
"""

from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_rolling(frame: pd.DataFrame, *, ax: Any = None, title: str = "") -> "Axes":
    """Draw the DataFrame from `rolling`, a line a measure."""
    from qdep.plots import rolling

    if _checked(frame).index.nlevels > 1:
        raise ValueError(
            "frame must have a row a date; from a rolling pairwise result, pick one series with "
            "frame.xs(name, level=1)"
        )
    return rolling.plot_rolling(frame, ax=ax, title=title)


def plot_matrix(
    frame: pd.DataFrame, *, ax: Any = None, cluster: bool = True, label: str = "", title: str = ""
) -> "Axes":
    """Draw the DataFrame from `pairwise` as a heat map, with related series side by side.

    The diagonal is left blank. `label` names the colour bar.
    """
    from qdep.plots import matrix

    if not _checked(frame).index.equals(frame.columns):
        raise ValueError(
            "frame must be square, with the same labels on its rows and columns; from a rolling "
            "pairwise result, pick one date with frame.loc[date]"
        )
    return matrix.plot_matrix(frame, ax=ax, cluster=cluster, label=label, title=title)


def _checked(frame: Any) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"frame must be a DataFrame, not {type(frame).__name__}")
    if frame.empty:
        raise ValueError("frame is empty, so there is nothing to draw")
    return frame
