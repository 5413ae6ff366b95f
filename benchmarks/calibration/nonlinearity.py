"""What Pearson misses: `nonlinearity_test`, on a whole sample and through time."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

import qdep as qd
from benchmarks import dependent_pairs
from benchmarks.calibration.harness import ALPHA, columns, options
from benchmarks.processes import autoregression, garch, real_eras

ROWS = ["any", "curve", "spread", "downside"]
RUNS = {250: 2_000, 1_000: 2_000, 5_000: 1_000}
ROLLING_RUNS = {250: 2_000, 1_000: 1_000, 5_000: 400}

NOISES = {
    "GARCH": garch,
    "t(3)": lambda rng, n: rng.standard_t(3, n),
    "skewed": lambda rng, n: rng.exponential(size=n) - 1,
    "AR(0.5)": lambda rng, n: autoregression(rng, n, 0.5),
    "AR(0.9)": lambda rng, n: autoregression(rng, n, 0.9),
}


def _line(noise):
    def pair(rng, n):
        x = noise(rng, n)
        return x, x + noise(rng, n)

    return pair


def _student_pair(rng, n):
    """Bivariate t(4): one chi-square divides both."""
    return np.array(dependent_pairs.normal(rng, n, 0.5)[:2]) / np.sqrt(rng.chisquare(4, n) / 4)


def _clayton_pair(rng, n):
    """Clayton's copula with theta = 1, on normal margins."""
    return ndtri(1 / (1 + rng.exponential(size=(2, n)) / rng.exponential(size=n)))


def _curve(rng, n):
    x, noise = rng.standard_normal((2, n))
    return x, x + 0.4 * abs(x) + noise


def _parabola(rng, n):
    x = rng.standard_t(5, n)
    return x, x**2 + rng.standard_normal(n)


def _real_line(rng, n):
    x, noise = real_eras(rng, n)
    return x, x / x.std() + noise / noise.std()


def _with_zeros(rng, n):
    return [garch(rng, n) * (rng.random(n) > 0.5) for _ in range(2)]


def _on_bars(rng, n, bars=26):
    """A line plus noise on 15-minute bars, with a U-shaped pattern of volatility in both."""
    slots = np.arange(n) % bars
    days = pd.bdate_range("2020-01-01", periods=-(-n // bars)).repeat(bars)[:n]
    index = days + pd.to_timedelta(570 + 15 * slots, "min")
    x, noise = (1 + 8 * (slots / (bars - 1) - 0.5) ** 2) * rng.standard_t(4, (2, n))
    return pd.Series(x, index), pd.Series(x + noise, index)


LINES = {f"Line + {name} noise": _line(noise) for name, noise in NOISES.items()}
HARDER_LINES = {
    "Line + real returns of another era": _real_line,
    "Independent, 50% zeros": _with_zeros,
    "Line on intraday bars": _on_bars,
}
SYMMETRIC = {
    "t(4) pair": _student_pair,
    "GARCH pair": lambda rng, n: dependent_pairs.garch(rng, n, 0.5)[:2],
    "Shared volatility": lambda rng, n: dependent_pairs.shared_volatility(rng, n, 0.5)[:2],
}
PLANTED = {"x + 0.4 abs(x) + noise": _curve, "x² + noise": _parabola, "Clayton pair": _clayton_pair}
PAIRS = LINES | HARDER_LINES | SYMMETRIC | PLANTED


def rejected(rng, pair, n, rows=(*ROWS, "headline")):
    """Whether each row rejects by its own p-value, and whether the summary claims anything."""
    result = qd.nonlinearity_test(*PAIRS[pair](rng, n), **options(rng))
    pvalues = result.to_frame()["pvalue"].to_dict() | {"headline": result.pvalue}
    return [pvalues[row] <= ALPHA for row in rows]


def _slopes(n):
    times = np.arange(n) / n
    return {
        "drifts from 0 to 2": 2 * times,
        "jumps from 0.5 to 1.5": np.where(times < 0.55, 0.5, 1.5),
        "jumps from 2 to 3": np.where(times < 0.55, 2, 3),
        "flips from 1 to -1": np.where(times < 0.55, 1, -1),
    }


def _window(n):
    return min(n // 4, 250)


def any_window(rng, pair, n):
    result = qd.nonlinearity_test(*PAIRS[pair](rng, n), window=_window(n), **options(rng, 39))
    return result.pvalue <= ALPHA


def moving_slope(rng, noise, slope, n):
    """The report's third part is this same test, and gives the same numbers."""
    x = NOISES[noise](rng, n)
    y = _slopes(n)[slope] * x + NOISES[noise](rng, n)
    return qd.nonlinearity_test(x, y, window=_window(n), **options(rng, 39)).pvalue <= ALPHA


def curved_stretch(rng, n):
    x, noise = rng.standard_normal((2, n))
    is_curved = (np.arange(n) - n // 2) // _window(n) == 0
    y = x + noise + 0.7 * is_curved * (abs(x) - np.sqrt(2 / np.pi))
    return qd.nonlinearity_test(x, y, window=_window(n), **options(rng, 39)).pvalue <= ALPHA


def shapes(show):
    for n, runs in RUNS.items():
        columns(f"n = {n:,}", *ROWS, "Headline")
        for pair in PAIRS:
            show([pair], rejected, runs // 2 if pair in HARDER_LINES else runs, pair, n)


def shapes_through_time(show):
    columns("Any window, constant slope", "n", "Rate")
    for pair in LINES | HARDER_LINES:
        for n, runs in ROLLING_RUNS.items():
            show([pair, f"{n:,}"], any_window, runs // 2 if pair in HARDER_LINES else runs, pair, n)
    columns("Any window, the slope", "x and noise", "n", "Rate")
    for slope in _slopes(1):
        for noise in ("GARCH", "t(3)"):
            for n, runs in ROLLING_RUNS.items():
                show([slope, noise, f"{n:,}"], moving_slope, runs // 2, noise, slope, n)
    columns("Power: 0.7 abs(x) for one window's length", "Rate")
    for n in ROLLING_RUNS:
        show([f"n = {n:,}"], curved_stretch, 200, n)


SECTIONS = [shapes, shapes_through_time]
