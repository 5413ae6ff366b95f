"""Figures: pandas in, matplotlib Axes out.

The modules here import matplotlib, which is slow, so they are themselves imported on use.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qdep.docstrings import with_shared_options
from qdep.libraries import importing
from qdep.wording import listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@with_shared_options
def plot_rolling(frame: pd.DataFrame, *, ax: Any = None, title: str = "") -> "Axes":
    """Draw measures through time, with a line for each.

    Parameters
    ----------
    frame : DataFrame
        From `rolling` or `mean_pairwise`, or any table with a row a date.
    {ax}
    title : str
        The text above the figure.

    Returns
    -------
    Axes
        Where the lines were drawn.

    See Also
    --------
    rolling : Measures of one pair through time.
    mean_pairwise : Their means over many pairs.

    Notes
    -----
    A pair of columns such as ``dcor_low`` and ``dcor_high`` is drawn as a band. Each measure has
    the same colour in every figure.

    Examples
    --------
    >>> r = qd.returns(qd.load_markets()[["sp500", "wti"]].dropna())
    >>> ax = qd.plot_rolling(qd.rolling(r["sp500"], r["wti"]), title="Shares and oil")
    """
    with importing():
        from qdep.plots import rolling

    if _checked("frame", frame).index.nlevels > 1:
        raise ValueError(
            "frame must have a row a date; from a rolling pairwise result, pick one series with "
            "frame.xs(name, level=1)"
        )
    return rolling.plot_rolling(frame, ax=ax, title=title)


@with_shared_options
def plot_matrix(
    frame: pd.DataFrame,
    *,
    ax: Any = None,
    cluster: bool = True,
    signs: pd.DataFrame | None = None,
    dendrogram: bool | None = None,
    numbers: bool | None = None,
    label: str = "",
    title: str = "",
) -> "Axes":
    """Draw a matrix of dependence as a heat map, with related series side by side.

    Parameters
    ----------
    frame : DataFrame
        One square matrix, as from `pairwise`. Its diagonal is left blank.
    {ax}
    cluster : bool
        Whether to order the series by average-linkage clustering.
    signs : DataFrame, optional
        A matrix of correlations, such as ``pairwise(data, measure="spearman")``. Pairs that are
        negative in it are drawn as negative, and clustered far apart. By default the clusters
        follow the strength of dependence alone.
    dendrogram : bool, optional
        Whether to draw the tree of clusters above the map. By default it is drawn unless `ax` is
        an Axes, which may have no room above it.
    numbers : bool, optional
        Whether to write each value in its cell; by default, when the numbers fit.
    label : str
        The name of the colour bar.
    title : str
        The text above the figure.

    Returns
    -------
    Axes
        The heat map.

    See Also
    --------
    pairwise : Make the matrix.
    qdep.skfolio.DependenceDistance : Cluster by dependence inside a portfolio model.

    Notes
    -----
    dCor has no sign, so it clusters an asset with its hedge. Pass `signs` when the series include
    hedges, such as bonds beside shares, and the clusters should be of series that move the same
    way. A matrix of correlations can be its own `signs`.

    Examples
    --------
    >>> r = qd.returns(qd.load_markets().dropna())
    >>> ax = qd.plot_matrix(qd.pairwise(r), signs=qd.pairwise(r, measure="spearman"))
    >>> sorted(tick.get_text() for tick in ax.get_yticklabels())
    ['nasdaq', 'sp500', 'vix', 'wti']
    """
    with importing():
        from qdep.plots import matrix

    if not _checked("frame", frame).index.equals(frame.columns):
        raise ValueError(
            "frame must be square, with the same labels on its rows and columns; from a rolling "
            "pairwise result, pick one date with frame.loc[date]"
        )
    if np.isinf(frame.to_numpy(float)).any():
        raise ValueError("frame has an infinite value; set it to NaN to leave its cell blank")
    if dendrogram and not cluster:
        raise ValueError("a dendrogram draws the clusters, so it cannot go with cluster=False")
    if signs is not None:
        labels = _checked("signs", signs).index.intersection(signs.columns)
        if missing := [name for name in frame.index if name not in labels]:
            raise ValueError(f"signs needs a row and a column for {listing(missing)}")
        signs = signs.reindex_like(frame)
    return matrix.plot_matrix(
        frame,
        ax=ax,
        cluster=cluster,
        signs=signs,
        dendrogram=dendrogram,
        numbers=numbers,
        label=label,
        title=title,
    )


def _checked(name: str, frame: Any) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"{name} must be a DataFrame, not {type(frame).__name__}")
    if frame.empty:
        raise ValueError(f"{name} is empty, so there is nothing to draw")
    return frame
