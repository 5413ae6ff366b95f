"""Simulated series for the calibration study. Each takes a generator and a length."""

from functools import cache

import numba
import numpy as np
import pandas as pd
from scipy.signal import lfilter

import qdep as qd

BURN_IN = 1_000


def student(rng, n):
    return rng.standard_t(4, n)


def autoregression(rng, n, weight):
    return lfilter([1], [1, -weight], rng.standard_normal(n + BURN_IN))[BURN_IN:]


@numba.njit
def _garch_filter(shocks, news, persistence):
    out, variance = np.empty(len(shocks)), 1.0
    for t in range(len(shocks)):
        out[t] = np.sqrt(variance) * shocks[t]
        variance = 1 - news - persistence + news * out[t] ** 2 + persistence * variance
    return out


def garch(rng, n):
    """GARCH(0.09, 0.90) with t(6) shocks."""
    return _garch_filter(rng.standard_t(6, n + BURN_IN) / np.sqrt(1.5), 0.09, 0.90)[BURN_IN:]


def slow_volatility(rng, n):
    """exp(h / 2), where h is AR(0.98) with shocks of s.d. 0.2."""
    return np.exp(0.2 * autoregression(rng, n, 0.98) / 2)


def overlapping(rng, n, days=21):
    return np.convolve(garch(rng, n + days - 1), np.ones(days), "valid")


PROCESSES = {
    "i.i.d. t": student,
    "AR(0.5)": lambda rng, n: autoregression(rng, n, 0.5),
    "AR(0.95)": lambda rng, n: autoregression(rng, n, 0.95),
    "GARCH": garch,
    "abs GARCH": lambda rng, n: abs(garch(rng, n)),
    "abs stoch. vol.": lambda rng, n: abs(slow_volatility(rng, n) * rng.standard_normal(n)),
    "30% zeros": lambda rng, n: garch(rng, n) * (rng.random(n) > 0.3),
    "21-day overlap": overlapping,
}


@cache
def _real_returns():
    prices = qd.read_prices("data/ecb_euro_rates.csv").join(qd.load_markets(), how="outer")
    return [qd.returns(column.dropna()) for _, column in prices.drop(columns="vix").items()]


def real_eras(rng, n):
    """Stretches of two real return series that share no date."""
    markets = _real_returns()
    for _ in range(100_000):
        x, y = (markets[k] for k in rng.choice(len(markets), 2, replace=False))
        if min(len(x), len(y)) >= n:
            i, j = rng.integers(len(x) - n + 1), rng.integers(len(y) - n + 1)
            if x.index[i + n - 1] < y.index[j] or y.index[j + n - 1] < x.index[i]:
                return x.to_numpy()[i : i + n], y.to_numpy()[j : j + n]
    raise ValueError(f"no two eras of {n:,} days")


@cache
def _stock_returns():
    from skfolio.datasets import load_sp500_dataset

    return np.diff(np.log(load_sp500_dataset().to_numpy()), axis=0).T


def stock_eras(rng, n):
    """Stretches of two of twenty large U.S. stocks, 1990 to 2022, that share no date."""
    stocks = _stock_returns()
    x, y = rng.choice(stocks, 2, replace=False)
    first, second = np.sort(rng.integers(len(x) - 2 * n + 1, size=2)) + np.array([0, n])
    return x[first : first + n], y[second : second + n]


def independent_pair(name, rng, n):
    if name == "real eras":
        return real_eras(rng, n)
    return PROCESSES[name](rng, n), PROCESSES[name](rng, n)


def intraday_pair(rng, days, bars=26, ragged=False, zone=None):
    """Independent returns under one U-shaped pattern of volatility."""
    opens = pd.bdate_range("2023-02-01", periods=days) + pd.Timedelta("9h30min")
    slots = np.tile(np.arange(bars), days)
    index = opens.repeat(bars) + pd.to_timedelta(15 * slots, "min")
    if zone:
        index = index.tz_localize("America/New_York").tz_convert(zone)
    pattern = 1 + 8 * (slots / (bars - 1) - 0.5) ** 2
    pair = [pd.Series(pattern * student(rng, len(index)), index) for _ in range(2)]
    if not ragged:
        return pair
    half_days = np.isin(np.arange(len(index)) // bars, rng.choice(days, 2, replace=False))
    trading = ~(half_days & (slots >= bars // 2))
    return [one[trading & (rng.random(len(index)) > 0.01)] for one in pair]
