"""How has the dependence between two series moved?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from qdep.alignment import Data
from qdep.engine.panel import Panel
from qdep.jobs import Runner
from qdep.measures.table import find_all
from qdep.measures.windows import Window, roll


def rolling(
    x: Data,
    y: Data,
    *,
    window: Any = 250,
    measures: str | Sequence[str] | None = None,
    step: int = 1,
    min_periods: int | None = None,
    lag: int = 0,
    workers: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Measures over trailing windows. Each value equals the plain function on that window.

    Parameters
    ----------
    x, y : Series, DataFrame or array_like
        Tables are accepted by the two distance measures.
    window : int, str or timedelta
        A number of complete pairs, a time span such as "365D", or "expanding".
    measures : str or sequence of str, optional
        As `measure` in `independence_test`. By default "dcor" and "pearson"; for tables, "dcor".
    step : int
        Keep every `step`-th row, from the first, as pandas does.
    min_periods : int, optional
        The fewest pairs in a time-span or expanding window; 30 by default.
    lag : int
        Pair x with y this many rows later. A pair is dated by its later member.
    workers, progress
        As in `independence_test`.

    Returns
    -------
    DataFrame
        A column a measure and a row a complete pair, with NaN before the first full window.

    Examples
    --------
    >>> qd.rolling([1, 2, 3, 4, 5], [1, 5, 2, 3, 4], window=3, measures="spearman")
       spearman
    0       NaN
    1       NaN
    2       0.5
    3      -0.5
    4       1.0
    """
    chosen = find_all("dcor" if measures is None else measures)
    panel = Panel.of(x, y, vectors=all(measure.takes_vectors for measure in chosen)).paired(lag)
    if measures is None and panel.x.ndim == panel.y.ndim == 1:
        chosen = find_all(("dcor", "pearson"))
    windows = Window.parse(window, min_periods, step, max(m.min_nobs for m in chosen))

    index, runner = panel.index, Runner(workers, progress)
    bounds, full = windows.every_step(index)
    index = index[:: windows.step]
    values = np.full((len(chosen), len(index)), np.nan)
    for column, measure in zip(values, chosen, strict=True):
        column[full] = roll(measure, panel.x, panel.y, bounds, runner)
    frame = pd.DataFrame(values.T, index, [m.name for m in chosen], copy=False)
    frame.attrs["n_dropped"] = panel.n_dropped
    return frame
