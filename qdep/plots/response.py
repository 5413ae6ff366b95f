"""The binned response of y to x."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from qdep.plots import canvas
from qdep.plots.canvas import BLUE, GREEN, GREY, VERMILION


def plot_response(
    curve: pd.DataFrame,
    slopes: pd.Series,
    intercept: float,
    *,
    names: tuple[str, str],
    level: str,
    title: str,
    ax: Any,
) -> Axes:
    axes = canvas.panels(ax, (9, 4), ncols=2, sharex=True, width_ratios=(3, 2))
    x_name, y_name = map(canvas.plain, names)
    main, x = axes[0], curve["x"]
    main.plot(x, curve["mean"], "o-", color=BLUE, ms=4, lw=1.2, label="Mean")
    band = f"{level} band (HAC)"
    main.fill_between(
        x, curve["lower"], curve["upper"], color=BLUE, alpha=canvas.SHADE, lw=0, label=band
    )
    ends = np.array([min(x.min(), 0), 0, max(x.max(), 0)])
    fitted = intercept + ends * [slopes["down"], 0, slopes["up"]]
    main.plot(ends, fitted, "--", color=VERMILION, lw=1.2, label="Down and up slopes")
    main.set_ylabel(f"Mean of {y_name}")
    canvas.caption(main, title)
    for side in axes[1:2]:
        side.plot(x, curve["spread"], "o-", color=GREEN, ms=4, lw=1.2)
        side.set_ylabel(f"Standard deviation of {y_name}")
        side.set_ylim(0, 1.1 * curve["spread"].max() or 1)
    for one in axes:
        one.axvline(0, color=GREY, lw=0.6)
        one.xaxis.set_major_locator(MaxNLocator(5))
        one.set_xlabel(f"Move in {x_name} (bin mean)")
    return main
