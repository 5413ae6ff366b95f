"""An estimate with its interval."""

from typing import Any

from matplotlib.axes import Axes

from qdep.measures.measure import Measure
from qdep.plots import canvas


def plot_interval(
    statistic: float, ends: tuple[float, float], measure: Measure, *, title: str, ax: Any
) -> Axes:
    (ax, *_) = canvas.panels(ax, (6.5, 1.8))
    colour = canvas.colour(measure.name)
    ax.plot([statistic], [0], "o", color=colour, ms=7, label=f"Estimate {statistic:.3g}")
    ax.plot(ends, [0, 0], "|-", color=colour, ms=10, label=f"{ends[0]:.3g} to {ends[1]:.3g}")
    ax.axvline(0, color=canvas.GREY, lw=0.6)
    ax.spines["left"].set_visible(False)
    ax.set(xlabel=measure.label, yticks=[])
    canvas.caption(ax, title)
    return ax
