"""The three kinds of departure from a straight line, side by side."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from qdep.plots import canvas
from qdep.plots.canvas import BLUE, GREEN, GREY, ORANGE, VERMILION
from qdep.shapes.portrait import Portrait


def plot_shapes(
    portrait: Portrait, verdicts: dict[str, str], *, names: tuple[Any, ...], title: str, ax: Any
) -> Axes:
    axes = canvas.panels(ax, (11.5, 4.4), ncols=3)
    x, y = map(canvas.tick, names)
    bins = portrait.bins()
    _curve(axes[0], portrait, bins, x, y)
    for panel in axes[1:2]:
        _spread(panel, portrait, bins, x, y)
    for panel in axes[2:3]:
        _tails(panel, portrait, x, y)
    for panel, (kind, verdict) in zip(axes, verdicts.items(), strict=False):
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        canvas.caption(panel, f"{kind.capitalize()}: {verdict}", columns=1)
        # On a narrow figure a long legend would squeeze the panels to nothing.
        if legend := panel.get_legend():
            legend.set_in_layout(False)
    if ax is None or not isinstance(np.ravel(ax)[0], Axes):  # the figure holds nothing else
        axes[0].figure.suptitle(canvas.plain(title), x=0.005, ha="left", fontsize=12)
    return axes[0]


def _curve(ax: Axes, portrait: Portrait, bins: pd.DataFrame, x: str, y: str) -> None:
    bend = portrait.by_size if portrait.bends_by_size else portrait.by_sign
    if portrait.bends_by_size:
        first, second = "Ordinary moves", "beyond them"
    else:
        first, second = ("Falls", "rises") if portrait.centre == 0 else ("Low values", "high")
    slopes = f"{first} {bend.first:.3g}, {second} {bend.second:.3g}"
    ends = bins["x"].iloc[[0, -1]].to_numpy()
    corners = np.sort([*ends, *np.clip([bend.low, bend.high], *ends)])
    line = portrait.line
    ax.plot(ends, line.at(ends), "--", color=ORANGE, lw=1.2, label=f"One slope: {line.first:.3g}")
    if np.isfinite(bend.misfit):
        ax.plot(corners, bend.at(corners), color=BLUE, lw=1.4, label=slopes)
    ax.plot(bins["x"], bins["y"], "o", color=canvas.ink(), ms=3.5)
    ax.set(xlabel=f"{x}, in {len(bins)} equal groups", ylabel=f"Mean of {y}")


def _spread(ax: Axes, portrait: Portrait, bins: pd.DataFrame, x: str, y: str) -> None:
    ratio = portrait.sizes.spread_ratio
    label = f"{ratio:.2f} times as far in the largest tenth" if np.isfinite(ratio) else "By group"
    ax.plot(bins["x"], bins["noise"], "o-", color=GREEN, ms=3.5, lw=1.2, label=label)
    ax.axhline(bins["noise"].mean(), color=GREY, ls="--", lw=1, label="If the spread were constant")
    ax.set_ylim(0, 1.1 * bins["noise"].max() or 1)
    ax.set(
        xlabel=f"{x}, in {len(bins)} equal groups", ylabel=f"Mean distance of {y} from its curve"
    )


def _tails(ax: Axes, portrait: Portrait, x: str, y: str) -> None:
    tails, opposed = portrait.tails(), portrait.calmed.is_opposed
    for column, colour, marker, own, other in (
        ("worst", VERMILION, "v", "falls", "rises"),
        ("best", BLUE, "^", "rises", "falls"),
    ):
        label = f"{x} {own}, {y} {other}" if opposed else f"Both {own.removesuffix('s')}"
        ax.plot(tails.index, tails[column], marker=marker, color=colour, ms=4, lw=1.2, label=label)
    reach = tails.index[-1]
    ax.plot([0, reach], [0, reach / 100], "--", color=GREY, lw=1)
    ax.annotate(
        "if independent", (reach, 0.6 * reach / 100), ha="right", va="top", color=GREY, fontsize=9
    )
    ax.xaxis.set_major_formatter(PercentFormatter(decimals=0))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_ylim(bottom=0)
    ax.set(xlabel="Share of moves counted as extreme", ylabel=f"How often {y} is extreme too")
