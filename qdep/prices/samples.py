"""Sample prices for examples."""

import pandas as pd

from qdep.libraries import importing


def load_markets() -> pd.DataFrame:
    """Daily prices that ship with arch, so that no network is needed.

    Returns
    -------
    DataFrame
        `sp500` and `nasdaq` (1999 to 2018), `wti` (1986 to January 2019) and `vix` (2014 to
        January 2019), with NaN where a market has no price.

    See Also
    --------
    read_prices : Prices from your own files.
    returns : From these prices to returns.

    Notes
    -----
    The two indexes are adjusted closes, `wti` is the spot price of West Texas Intermediate crude
    oil in dollars a barrel, and `vix` is in percentage points.

    Examples
    --------
    >>> list(qd.load_markets())
    ['sp500', 'nasdaq', 'wti', 'vix']
    """
    with importing():
        from arch.data import nasdaq, sp500, vix, wti

    columns = {
        "sp500": sp500.load()["Adj Close"],
        "nasdaq": nasdaq.load()["Adj Close"],
        "wti": wti.load().iloc[:, 0],
        "vix": vix.load().iloc[:, 0],
    }
    return pd.DataFrame(columns).sort_index().dropna(how="all").rename_axis("date")
