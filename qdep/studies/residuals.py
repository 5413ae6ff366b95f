"""What is left of each series once controls are taken out."""

from typing import Any

import numpy as np

from qdep.alignment import Data, like, table
from qdep.fits.control_option import Control, ControlLike


def residualize(data: Data, control: ControlLike, *, past_only: bool = False) -> Any:
    """What is left of each column once controls are taken out of its level and its spread.

    Parameters
    ----------
    data : DataFrame, Series or array_like
        Returns or features, a column a series. Missing values stay missing.
    control : Series, DataFrame, array_like, "past" or list of these
        What to take out, such as a market's returns. It is matched to `data` by date, and rows
        that lack it are NaN. "past" stands for each column's own last value and the weighted
        means of its earlier sizes, with half-lives of 2, 8 and 32 rows. Constant and collinear
        controls do no harm. The limit is 100 controls.
    past_only : bool
        Fit on earlier rows alone, so that appending rows changes no earlier value. The first 60
        rows or more are then NaN. By default the fit uses the whole sample, and so looks ahead.

    Returns
    -------
    DataFrame or Series
        Shaped like `data`, in units of each row's fitted spread. They are no longer returns. A
        column with too few rows for the controls is NaN.

    Raises
    ------
    ValueError
        If the controls explain a column exactly, as when one is that column, or if no column has
        10 complete rows for each control and 10 more.

    See Also
    --------
    devolatilize : Divide by a forecast of volatility, and leave the level alone.
    partial_dcor : Distance correlation with a third series projected out.
    independence_test : Its `control` option is the way to test with controls.

    Notes
    -----
    The level is a line in each control that bends at up to seven points, fitted by weighted least
    squares. The logarithm of the spread is such a line in the normal scores of each control's
    ranks. The two are fitted in turn.

    This does not remove what the controls do to skew or tails, how they interact, a beta that
    drifts, or a common cause that the controls measure only roughly, such as hidden volatility.

    Rows that share a common value, such as the zeros of a stale price, share one residual too. A
    series with at most 24 distinct values gets a draw from the range of ranks that its value
    holds, given the controls; the draws are the same on every call.

    To test, pass `control` to the test. It fits a persistent x so that y's future cannot leak
    into it, which residuals made here do not ensure.

    Examples
    --------
    >>> market, a, b = np.random.default_rng(0).standard_normal((3, 1000))
    >>> stocks = pd.DataFrame({"a": market + a, "b": market + b})
    >>> left = qd.residualize(stocks, control=market)
    >>> round(qd.dcor(stocks["a"], stocks["b"]), 2), round(qd.dcor(left["a"], left["b"]), 2)
    (0.43, 0.05)
    """
    labels, joined = table("data", data)
    chosen = Control.read(control, {"data": data}, joined)
    if chosen is None:
        raise ValueError('control must be a series, a table, "past" or a list of these, not None')
    left = chosen.remove_from_each(joined.arrays, labels, past_only=past_only)
    return like(data, np.column_stack(left), joined.labels(), labels)
