"""A statistic for each lag or each feature."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from qdep.measures.table import MEASURES
from qdep.plots import canvas
from qdep.plots.canvas import BLUE, GREEN, GREY, VERMILION

_ASPECT_COLOURS = {"direction": VERMILION, "size": BLUE}


def plot_lags(
    profiles: Mapping[str, pd.DataFrame],
    *,
    measure: str,
    level: str,
    title: str,
    xlabel: str,
    ax: Any,
) -> Axes:
    """A panel for "statistic", then for "direction" and "size" if given.

    Each profile has a `value`, a `band` and whether it was `found`, by lag.
    """
    ratios = (3, 2, 2)[: len(profiles)]
    size = (8, 1.4 + 0.75 * sum(ratios))
    axes = canvas.panels(ax, size, nrows=len(ratios), sharex=True, height_ratios=ratios)
    axes = axes[: len(profiles)]
    chosen = MEASURES[measure]
    for one, (name, profile) in zip(axes, profiles.items(), strict=False):
        if name == "statistic":
            _draw_profile(one, profile, canvas.colour(measure), level, signed=chosen.signed)
            one.set_ylabel(chosen.label)
        else:
            # As roots, like z-scores, so that a same-day link does not flatten the rest.
            roots = np.sqrt(profile[["value", "band"]].clip(lower=0))
            _draw_profile(one, profile.assign(**roots), _ASPECT_COLOURS[name], level, signed=False)
            one.set_ylabel(f"{name.capitalize()} score")
    axes[-1].set_xlabel(canvas.plain(xlabel))
    canvas.caption(axes[0], title)
    return axes[0]


def _draw_profile(
    ax: Axes, profile: pd.DataFrame, colour: str, level: str, *, signed: bool
) -> None:
    band = profile["band"].replace(np.inf, np.nan)
    floor = -band if signed else min(profile["value"].min(), 0)
    shade: dict[str, Any] = {"color": GREY, "alpha": canvas.SHADE, "lw": 0, "aa": False}
    ax.bar(
        profile.index, band - floor, 1, floor, label=f"{level} band for all lags at once", **shade
    )
    for edge in (band, floor) if signed else (band,):
        ax.hlines(
            edge, profile.index - 0.5, profile.index + 0.5, color=canvas.ink(), lw=0.6, alpha=0.6
        )
    for is_found, shown, words in (True, colour, "Dependent"), (False, GREY, "Not significant"):
        values = profile.loc[profile["found"] == is_found, "value"].dropna()
        if len(values):
            ax.vlines(values.index, 0, values, color=shown, lw=1.2)
            ax.plot(values.index, values, "o", color=shown, ms=4, label=words)
    ax.axhline(0, color=GREY, lw=0.6)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def plot_screen(
    frame: pd.DataFrame, *, measure: str, has_aspects: bool, level: str, title: str, ax: Any
) -> Axes:
    """A bar for each row, coloured by its `kind`: "direction", "size", "any" or "none"."""
    size = (8, 1.8 + 0.22 * len(frame))
    axes = canvas.panels(ax, size, ncols=2, sharey=True, width_ratios=(2, 1))
    kinds = {
        "direction": (_ASPECT_COLOURS["direction"], "Direction"),
        "size": (_ASPECT_COLOURS["size"], "Size only"),
        "any": (GREEN, "Otherwise related") if has_aspects else (canvas.colour(measure), "Related"),
        "none": (GREY, f"Not at {level}, adjusted"),
    }
    names, frame = map(canvas.tick, frame.index), frame.reset_index(drop=True)
    labels = {"statistic": MEASURES[measure].label, "xi": "xi"}
    for one, (column, label) in zip(axes, labels.items(), strict=False):
        for kind, (colour, words) in kinds.items():
            if len(rows := frame[frame["kind"] == kind]):
                one.barh(rows.index, rows[column], color=colour, height=0.7, label=words)
        one.axvline(0, color=GREY, lw=0.6)
        one.xaxis.set_major_locator(MaxNLocator(4))
        one.set_xlabel(label)
    axes[0].set_yticks(frame.index, list(names))
    axes[0].set_ylim(len(frame) - 0.4, -0.6)
    canvas.caption(axes[0], title)
    return axes[0]
