"""Dividing returns by their own volatility."""

from typing import Any

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Array, Data, like, present, table, timestamps
from qdep.kernels.smoothing import divide_by_past_volatility
from qdep.libraries import importing

_DEFAULT_DECAY = 0.94
_EWMA_WARM_UP = 20
_GARCH_MIN_NOBS = 100


def devolatilize(
    returns: Data, *, method: str = "ewma", decay: float | None = None, fit_until: Any = None
) -> Any:
    """Returns divided by a forecast of their volatility, made the row before.

    This weakens dependence that comes from shared volatility, but does not remove all of it.

    Parameters
    ----------
    returns : DataFrame, Series or array_like
        A column an asset. Missing values are skipped and stay missing.
    method : {"ewma", "garch"}
        "ewma" uses past data only, and is NaN for the first 20 returns. "garch" fits a zero-mean
        GARCH(1, 1) to each column with arch.
    decay : float, optional
        For "ewma": the weight of each row beside the next; 0.94 by default.
    fit_until : date or index label, optional
        For "garch": fit on rows up to and including this one, so that later rows are out of
        sample. By default the fit uses the whole sample, and so looks ahead.

    Returns
    -------
    DataFrame or Series
        Shaped like `returns`, in time order; NaN where the forecast is 0.

    See Also
    --------
    returns : From prices to returns.

    Notes
    -----
    "ewma" forecasts the variance by the mean of all earlier squared returns, with weights that
    fall by `decay` each row. "garch" forecasts it by ``omega + alpha * r**2 + beta * v``, from
    the last return ``r`` and the last forecast ``v``, and needs 100 returns to fit. Neither takes
    out a mean.

    Examples
    --------
    >>> qd.devolatilize([0.01, -0.01] * 10 + [0.03]).tail(2).round(6).tolist()
    [nan, 3.0]
    """
    checks.choice("method", method, ("ewma", "garch"))
    ignored, value = ("fit_until", fit_until) if method == "ewma" else ("decay", decay)
    if value is not None:
        raise ValueError(f"{ignored} would be ignored by method={method!r}; leave it out")
    decay = _DEFAULT_DECAY if decay is None else checks.fraction("decay", decay)
    labels, joined = table("returns", returns)
    index = joined.labels()
    fitted_rows = len(index) if fit_until is None else _rows_until(index, fit_until)

    scaled = np.empty((len(labels), len(index)))
    for label, column, out in zip(labels, joined.arrays, scaled, strict=True):
        if method == "ewma":
            divide_by_past_volatility(column, decay, _EWMA_WARM_UP, out)
        else:
            known, variance = present(column), np.full(len(column), np.nan)
            variance[known] = _garch_variance(column[known], int(known[:fitted_rows].sum()), label)
            out[:] = column / np.sqrt(np.where(variance > 0, variance, np.nan))
    return like(returns, scaled.T, index, labels)


def _rows_until(index: pd.Index, fit_until: Any) -> int:
    if index.dtype.kind not in "iuf":
        index = timestamps(index, "fit_until")
    elif isinstance(fit_until, str):
        raise ValueError(f"fit_until={fit_until!r} needs pandas data with an index of dates")
    try:
        return int(index.slice_locs(end=fit_until)[1])
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"fit_until must be a label of the index, not {fit_until!r}") from error


def _garch_variance(values: Array, fitted: int, label: Any) -> Array:
    with importing():
        from arch import arch_model
        from scipy.signal import lfilter

    failure = f"the GARCH fit of column {label!r} failed"
    if fitted < _GARCH_MIN_NOBS:
        raise ValueError(f"{failure}: it needs {_GARCH_MIN_NOBS} returns, but has {fitted}")
    if np.ptp(values[:fitted]) == 0:
        raise ValueError(f"{failure}: its returns are constant")
    # On decimal returns arch's optimiser reports success at the wrong parameters.
    unit = values[:fitted].std()
    with importing():  # fit() rewrites the warning filters
        model = arch_model(values[:fitted] / unit, mean="zero", rescale=False)
        fit = model.fit(disp="off", show_warning=False)
    if fit.convergence_flag or not np.isfinite(fit.params).all():
        raise ValueError(f'{failure}: {fit.optimization_result.message}; try method="ewma"')

    # arch's own filter would start from the whole sample, which looks ahead.
    omega, shock_weight, persistence = fit.params
    news = omega * unit**2 + shock_weight * values[:-1] ** 2
    first = (fit.conditional_volatility[0] * unit) ** 2
    return lfilter([1], [1, -persistence], np.concatenate([[first], news]))
