"""Rolling measures against time."""

from itertools import cycle
from typing import Any

import matplotlib.dates
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from qdep.measures.table import MEASURES
from qdep.plots import canvas
from qdep.plots.canvas import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION


def plot_rolling(frame: pd.DataFrame, *, ax: Any = None, title: str = "") -> Axes:
    (ax, *_) = canvas.panels(ax, (9, 3.8))
    times = _time_axis(ax, frame.index)
    colours = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK)
    looks = cycle([(colour, style) for style in ("-", "--") for colour in colours])
    for (name, values), (colour, style) in zip(frame.items(), looks, strict=False):
        label = MEASURES[name].label if name in MEASURES else canvas.plain(name)
        # matplotlib leaves a label that starts with an underscore out of the legend.
        ax.plot(times, values, style, color=colour, lw=1.2, label=f" {label}")
    ax.axhline(0, color=GREY, lw=0.6)
    ax.set_ylabel("Dependence")
    canvas.caption(ax, title, columns=5)
    return ax


def plot_rolling_test(
    frame: pd.DataFrame, *, label: str, signed: bool, level: str, title: str, ax: Any
) -> Axes:
    """`frame` is a rolling test's, with `above` and, for a second panel, `gaussian`."""
    if "gaussian" in frame:
        axes = canvas.panels(ax, (9, 6.4), nrows=2, sharex=True, height_ratios=(3, 2))
    else:
        axes = canvas.panels(ax, (9, 4.2))
    upper, frame = axes[0], frame.replace(np.inf, np.nan)
    times = _time_axis(upper, frame.index)

    upper.plot(times, frame["statistic"], color=BLUE, lw=1.3, label=label, zorder=4)
    if label != "Pearson":
        _add_pearson(upper, times, frame)
    for column, colour, style, words in (
        ("threshold", GREY, "-", "one window"),
        ("path_threshold", BLACK, "--", "whole path"),
    ):
        look: dict[str, Any] = {"color": colour, "ls": style, "lw": 0.9}
        upper.plot(times, frame[column], label=f"{level} threshold, {words}", **look)
        if signed:
            upper.plot(times, -frame[column], **look)
    _shade(upper, times, frame["above"].to_numpy())
    upper.axhline(0, color=GREY, lw=0.5)
    upper.set_ylabel("Correlation" if "gaussian" in frame else label)
    canvas.caption(upper, title)

    if "gaussian" in frame and len(axes) > 1:
        lower = axes[1]
        _time_axis(lower, frame.index)
        lower.plot(times, frame["statistic"], color=BLUE, lw=1.3, label=label)
        reference = "Gaussian pair with the same Pearson (descriptive: fat tails raise dCor too)"
        lower.plot(times, frame["gaussian"], color=VERMILION, lw=1, label=reference)
        lower.set_ylabel(label)
        lower.set_ylim(bottom=0)
        canvas.caption(lower)
    return upper


def _add_pearson(ax: Axes, times: Any, frame: pd.DataFrame) -> None:
    """On its own scale, with the same zero, where it would flatten a far smaller measure."""
    peak, pearson_peak = frame[["statistic", "pearson"]].abs().max()
    ratio, words = 1.0, "Pearson"
    if 0 < 3 * peak < pearson_peak:
        ratio, words = pearson_peak / peak, "Pearson (right axis)"
        right = ax.secondary_yaxis("right", functions=(lambda v: v * ratio, lambda v: v / ratio))
        right.set_ylabel("Pearson")
    ax.plot(times, frame["pearson"] / ratio, color=ORANGE, lw=1, label=words, zorder=3)


def _shade(ax: Axes, times: Any, above: np.ndarray) -> None:
    edges = np.flatnonzero(np.diff(above, prepend=False, append=False)).reshape(-1, 2)
    positions = np.asarray(ax.convert_xunits(times), float)
    spans = [(positions[a], positions[b - 1] - positions[a]) for a, b in edges]
    ax.broken_barh(
        spans,
        (0, 1),
        transform=ax.get_xaxis_transform(),
        color="#D5EAF7",
        lw=0.5,
        label="Above the whole-path threshold",
        zorder=0,
    )


def _time_axis(ax: Axes, index: pd.Index) -> Any:
    """Set up the horizontal axis, and return the positions of the rows on it."""
    ax.margins(x=0.005)
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if not isinstance(index, pd.DatetimeIndex):
        ax.set_xlabel("Row")
        return index.to_numpy() if index.dtype.kind in "iuf" else np.arange(len(index))
    if len(index) > 2 * len(index.normalize().unique()):
        # By row, as nights and weekends would take up most of a true time axis.
        def stamp(row: float, _: Any) -> str:
            return index[int(row)].strftime("%Y-%m-%d\n%H:%M") if 0 <= row < len(index) else ""

        ax.xaxis.set_major_formatter(stamp)
        return np.arange(len(index))
    locator = matplotlib.dates.AutoDateLocator()
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(matplotlib.dates.ConciseDateFormatter(locator))
    return index.tz_localize(None).to_numpy()
