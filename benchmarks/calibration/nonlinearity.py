"""What Pearson misses: `nonlinearity_test`, on a whole sample and in `rolling_report`."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchmarks import dependent_pairs
from benchmarks.calibration.harness import ALPHA, columns, options
from benchmarks.processes import autoregression, garch, real_eras
from qdep.studies.nonlinearity import nonlinearity_test
from qdep.studies.report import rolling_report

ROWS = ["any", "curve", "spread", "downside"]
RUNS = {250: 2_000, 1_000: 2_000, 5_000: 1_000}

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


def rejected(rng, pair, n, rows=ROWS):
    """Whether each row rejects by its own p-value."""
    result = nonlinearity_test(*PAIRS[pair](rng, n), **options(rng))
    return result.to_frame()["pvalue"][rows].to_numpy() <= ALPHA


def _slopes(n):
    times = np.arange(n) / n
    return {
        "constant": np.ones(n),
        "drifts from 0 to 2": 2 * times,
        "jumps from 0.5 to 1.5": np.where(times < 0.55, 0.5, 1.5),
        "jumps from 2 to 3": np.where(times < 0.55, 2, 3),
        "flips from 1 to -1": np.where(times < 0.55, 1, -1),
    }


def _window(n):
    return min(n // 4, 250)


def any_window(rng, pair, n):
    result = nonlinearity_test(*PAIRS[pair](rng, n), window=_window(n), **options(rng))
    return result.pvalue <= ALPHA


def in_report(rng, noise, slope, n):
    """The report's own step only thins its other parts, which is most of their cost."""
    x, window = NOISES[noise](rng, n), _window(n)
    y = _slopes(n)[slope] * x + NOISES[noise](rng, n)
    report = rolling_report(x, y, window=window, step=window // 10, **options(rng))
    return report.nonlinearity.pvalue <= ALPHA
