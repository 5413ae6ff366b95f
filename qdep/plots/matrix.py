"""A clustered heat map of a pairwise matrix."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle

from qdep.plots import canvas

_MOST_ANNOTATED, _MOST_LABELLED = 12, 60


def plot_matrix(
    frame: pd.DataFrame,
    *,
    ax: Any = None,
    cluster: bool = True,
    label: str = "",
    title: str = "",
    hatched: pd.DataFrame | None = None,
) -> Axes:
    count = len(frame)
    side = min(3.5 + 0.3 * count, 11) + 0.07 * max(len(canvas.tick(name)) for name in frame.index)
    (ax, *_) = canvas.panels(ax, (side + 1, side))
    values = frame.to_numpy(float, copy=True)
    np.fill_diagonal(values, np.nan)  # a series against itself would use up the colour scale
    order = _cluster_order(values) if cluster else np.arange(count)
    values = values[np.ix_(order, order)]

    top, bottom = np.nanmax(np.abs(values), initial=1e-12), np.nanmin(values, initial=0)
    diverging = bottom < -top / 10
    scale = {"cmap": "RdBu", "vmin": -top} if diverging else {"cmap": "Blues", "vmin": 0}
    image = ax.imshow(values, vmax=top, interpolation="nearest", **scale)  # type: ignore[arg-type]
    ax.figure.colorbar(image, ax=ax, shrink=0.8, label=canvas.plain(label))
    if hatched is not None:
        rows, columns = np.nonzero(hatched.to_numpy()[np.ix_(order, order)])
        cells = [Rectangle((j - 0.5, i - 0.5), 1, 1) for i, j in zip(rows, columns, strict=True)]
        ax.add_collection(PatchCollection(cells, hatch="///", fc="none", ec="#B0B0B0", lw=0))
    if count <= _MOST_ANNOTATED:
        for i, j in np.argwhere(~np.isnan(values)):
            colour = "white" if abs(values[i, j]) > 0.6 * top else "black"
            words = f"{values[i, j]:.{2 if top > 0.1 else 4}f}"
            ax.text(j, i, words, ha="center", va="center", color=colour, fontsize=8)

    ticks = range(0, count, -(-count // _MOST_LABELLED))
    names = [canvas.tick(frame.index[order[k]]) for k in ticks]
    ax.set_xticks(ticks, names, rotation=90, fontsize=9)
    ax.set_yticks(ticks, names, fontsize=9)
    if not np.allclose(values, values.T, equal_nan=True):
        ax.set(ylabel="x", xlabel="y")
    ax.spines[:].set_visible(False)
    ax.set_title(canvas.plain(title), loc="left", fontsize=10)
    return ax


def _cluster_order(values: np.ndarray) -> np.ndarray:
    from scipy.cluster import hierarchy

    if len(values) < 3:
        return np.arange(len(values))
    strength = np.nan_to_num(np.fmax(np.abs(values), np.abs(values.T)))
    distances = (strength.max() - strength)[np.triu_indices(len(values), 1)]
    return hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True))
