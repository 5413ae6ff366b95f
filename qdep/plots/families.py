"""A statistic for each lag or each feature."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from qdep.plots import canvas
from qdep.plots.canvas import BLUE, GREY


def plot_lags(
    frame: pd.DataFrame, *, label: str, signed: bool, level: str, title: str, xlabel: str, ax: Any
) -> Axes:
    (ax, *_) = canvas.panels(ax, (8, 3.8))
    band = frame["threshold"].replace(np.inf, np.nan)
    words = f"{level} band for all lags at once"
    floor = -band if signed else min(frame["statistic"].min(), 0)
    ax.bar(frame.index, band - floor, 1, floor, color="#E4E4E4", lw=0, aa=False, label=words)
    for rows, colour, words in _found_and_not(frame, "Dependent"):
        ax.vlines(rows.index, 0, rows["statistic"], color=colour, lw=1.2)
        ax.plot(rows.index, rows["statistic"], "o", color=colour, ms=4, label=words)
    ax.axhline(0, color=GREY, lw=0.6)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel=canvas.plain(xlabel), ylabel=label)
    canvas.caption(ax, title)
    return ax


def plot_screen(frame: pd.DataFrame, *, label: str, level: str, title: str, ax: Any) -> Axes:
    size = (8, 1.6 + 0.22 * len(frame))
    axes = canvas.panels(ax, size, ncols=2, sharey=True, width_ratios=(2, 1))
    names, frame = map(canvas.tick, frame.index), frame.reset_index(drop=True)
    for one, column, words in zip(axes, ("statistic", "xi"), (label, "xi"), strict=False):
        for rows, colour, legend in _found_and_not(frame, f"Related at {level}, adjusted"):
            one.barh(rows.index, rows[column], color=colour, height=0.7, label=legend)
        one.axvline(0, color=GREY, lw=0.6)
        one.xaxis.set_major_locator(MaxNLocator(4))
        one.set_xlabel(words)
    axes[0].set_yticks(frame.index, list(names))
    axes[0].set_ylim(len(frame) - 0.4, -0.6)
    canvas.caption(axes[0], title)
    return axes[0]


def _found_and_not(frame: pd.DataFrame, words: str) -> list[tuple[pd.DataFrame, str, str]]:
    groups = (frame[frame["found"]], BLUE, words), (frame[~frame["found"]], GREY, "Not significant")
    return [group for group in groups if len(group[0])]
