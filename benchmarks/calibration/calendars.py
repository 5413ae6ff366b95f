"""Independent prices as vendors supply them, put through `returns` and then the default test."""

import numpy as np
import pandas as pd

import qdep as qd
from benchmarks.calibration.harness import ALPHA, columns, options
from benchmarks.processes import garch

# Rows of the vendor's table, chosen to leave about 500 returns.
DAYS, HOURLY_DAYS = 720, 120
HOLIDAYS = 9 / 261
SESSION = range(10, 17)
CALENDARS = {
    "Daily, weekends padded": {"weekends": True},
    "Daily, holidays padded": {"holidays": True},
    "Daily, both padded": {"weekends": True, "holidays": True},
    "Hourly, nights and weekends padded": {"hourly": True, "weekends": True, "nights": True},
    "Hourly, holidays padded": {"hourly": True, "holidays": True},
    "Hourly, all padded": {"hourly": True, "weekends": True, "nights": True, "holidays": True},
    "Daily, 35% chance zeros": {"zeros": 0.35},
    "Daily, 35% chance zeros, weekends padded": {"zeros": 0.35, "weekends": True},
    "Daily, 35% chance zeros, holidays padded": {"zeros": 0.35, "holidays": True},
    "Daily, 10% chance zeros, holidays padded": {"zeros": 0.1, "holidays": True},
    "Hourly, 35% chance zeros, all padded": {
        "zeros": 0.35,
        "hourly": True,
        "weekends": True,
        "nights": True,
        "holidays": True,
    },
}


def vendor_prices(rng, hourly=False, weekends=False, nights=False, holidays=False, zeros=0.0):
    """Two independent GARCH prices. Each kind of closed row is padded if named, or else absent."""
    days = HOURLY_DAYS if hourly else DAYS
    bars = 24 if hourly else 1
    times = pd.date_range("2020-01-06", periods=days * bars, freq="h" if hourly else "D")
    weekend = times.day_of_week >= 5
    night = hourly & ~times.hour.isin(SESSION)
    holiday = np.repeat(rng.random(days) < HOLIDAYS, bars) & ~weekend
    trading = ~(weekend | night | holiday)

    moves = np.zeros((len(times), 2))
    for column in moves.T:
        shocks = garch(rng, trading.sum())
        column[trading] = 0.01 * shocks / shocks.std() * (rng.random(len(shocks)) >= zeros)
    supplied = (weekends | ~weekend) & (nights | ~night) & (holidays | ~holiday)
    return pd.DataFrame(100 * np.exp(moves.cumsum(axis=0)), times, ["x", "y"])[supplied]


def default_test(moves, rng):
    return qd.independence_test(moves["x"], moves["y"], **options(rng))


def after_returns(rng, name):
    return default_test(qd.returns(vendor_prices(rng, **CALENDARS[name])), rng).pvalue <= ALPHA


def with_and_without_returns(rng, name):
    plain = default_test(np.log(vendor_prices(rng, **CALENDARS[name])).diff()[1:], rng)
    return [after_returns(rng, name), plain.pvalue <= ALPHA, "closed days" in plain.summary()]


def calendars(show):
    columns("Prices", "After returns", "After a plain difference", "Its summary warns")
    for name in CALENDARS:
        show([name], with_and_without_returns, 2_000, name)


SECTIONS = [calendars]
