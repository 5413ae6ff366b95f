"""Read price files as people download and save them."""

import os
from collections.abc import Sequence

import pandas as pd

__all__ = ["read_prices"]


def read_prices(
    *paths: str | os.PathLike[str], columns: str | Sequence[str] | None = None
) -> pd.DataFrame:
    """Read clean wide CSV files into one table of prices."""
    tables = [pd.read_csv(path, index_col=0, parse_dates=True) for path in paths]
    prices = pd.concat(tables, axis=1, sort=True).astype("float64").rename_axis("date")
    if columns is None:
        return prices
    return prices[[columns] if isinstance(columns, str) else list(columns)]
