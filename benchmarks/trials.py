"""One run of each calibration experiment: from a generator to whether each test rejected."""

import numpy as np
import pandas as pd

import qdep as qd
from benchmarks.processes import (
    PROCESSES,
    autoregression,
    garch,
    independent_pair,
    intraday_pair,
    slow_volatility,
    student,
)
from qdep.nulls.block_size import FEWEST_BLOCKS, memory
from qdep.nulls.schemes import SCHEMES

ALPHA = 0.05
MEASURES = ["dcor", "xi", "tau_star"]
FACTORS = [1, 2, 4, 8, 16]


def options(rng, n_resamples=99):
    """A test's level is exact for any count with alpha x (count + 1) whole, so few are enough."""
    return {"n_resamples": n_resamples, "rng": rng, "workers": 1, "progress": False}


def under_each_null(x, y, rng, nulls=SCHEMES, measures=MEASURES, **more):
    tables = [qd.compare(x, y, measures=measures, null=k, **options(rng), **more) for k in nulls]
    return np.array([table["pvalue"] for table in tables]) <= ALPHA


def size(rng, process, n, nulls=SCHEMES):
    return under_each_null(*independent_pair(process, rng, n), rng, nulls)


def block_factor(rng, process, n):
    x, y = independent_pair(process, rng, n)
    rows = memory(y)
    sizes = [min(int(np.ceil(factor * rows)), n // FEWEST_BLOCKS) for factor in FACTORS]
    nulls = ["block_permutation", "stationary"]
    found = {k: under_each_null(x, y, rng, nulls, ["dcor"], block_size=k)[:, 0] for k in set(sizes)}
    return [found[k] for k in sizes]


def power(rng, kind, n):
    """On i.i.d. data, with effects that shrink as 1 / sqrt(n) to keep power away from 100%."""
    x, noise = student(rng, n), student(rng, n)
    strength = n**-0.5
    y = {
        "linear": 2.5 * strength * x + noise,
        "magnitude": 5 * strength * abs(x) + noise,
        "variance only": (1 + 10 * strength * abs(x)) * noise,
    }[kind]
    return under_each_null(x, y, rng)


def local_power(rng, n):
    x, noise = rng.standard_normal((2, n))
    rho = 2.5 / np.sqrt(n)
    y = rho * x + np.sqrt(1 - rho**2) * noise
    tests = ("xi", "tau_star", "hoeffding_d", "bkr_r")
    return [qd.independence_test(x, y, measure=k, null="asymptotic").pvalue <= ALPHA for k in tests]


def whole_path(rng, process, n, planted=0.0):
    x, y = independent_pair(process, rng, n)
    y = y + planted * x * (np.arange(n) >= n // 2)
    x, y = (pd.Series(values, pd.date_range("2000-01-01", periods=n)) for values in (x, y))
    windows = n // 4, f"{n // 4}D", "expanding"
    return [qd.rolling_test(x, y, window=k, **options(rng)).pvalue <= ALPHA for k in windows]


def intraday(rng, **shape):
    x, y = intraday_pair(rng, 60, **shape)
    by_default = under_each_null(x, y, rng, measures=["dcor"])[:, 0]
    rolling = qd.rolling_test(x, y, **options(rng)).pvalue <= ALPHA
    return [
        *by_default,
        rolling,
        qd.independence_test(x, y, period=1, **options(rng)).pvalue <= ALPHA,
    ]


def peers(rng, process, n):
    from hyppo.time_series import DcorrX
    from scipy.stats import chatterjeexi

    x, y = independent_pair(process, rng, n)
    seed = int(rng.integers(2**31))
    dcorrx = DcorrX(max_lag=0).test(x[:, None], y[:, None], reps=99, random_state=seed)
    dcor, xi = under_each_null(x, y, rng, ["shift"], ["dcor", "xi"])[0]
    return [dcor, dcorrx[1] <= ALPHA, xi, chatterjeexi(x, y).pvalue <= ALPHA]


def any_lag(rng, process, n, measure="dcor"):
    pair = independent_pair(process, rng, n)
    return bool(qd.lag_profile(*pair, measure=measure, **options(rng)).significant)


def any_own_lag(rng, n):
    return bool(qd.lag_profile(student(rng, n), **options(rng)).significant)


def other_lag(rng, n):
    """A strong same-day correlation must not show at any other lag."""
    x = student(rng, n)
    return bool(set(qd.lag_profile(x, x + student(rng, n), **options(rng)).significant) - {0})


def lead_found(rng, n, same_day):
    x, noise = rng.standard_normal((2, n + 3))
    y = same_day * x[3:] + np.sqrt(1 - same_day**2 - 0.25**2) * noise[3:] + 0.25 * x[:-3]
    return 3 in qd.lag_profile(x[3:], y, **options(rng, 199)).significant


def _staggered(rng, columns):
    frame = pd.DataFrame(np.transpose(columns))
    rows = np.arange(len(frame))[:, None]
    first, last = rng.integers(len(frame) // 3, size=(2, len(columns)))
    return frame.mask((rows < first) | (rows >= len(frame) - last))


def any_feature(rng, kind, n, count=10):
    if kind.endswith("momentum"):
        target = pd.Series((garch if kind == "GARCH momentum" else student)(rng, n))
        features = pd.DataFrame({k: target.rolling(k).sum() for k in (21, 63, 126, 250)})
    elif kind == "own lags":
        target = pd.Series(student(rng, n))
        features = pd.DataFrame({k: target.shift(k) for k in range(count)})
    else:
        target, columns = abs(garch(rng, n)), [autoregression(rng, n, 0.95) for _ in range(count)]
        features = _staggered(rng, columns) if kind == "staggered" else np.transpose(columns)
    return bool(qd.screen(features, target, **options(rng)).significant)


def feature_found(rng, kind, n):
    target = pd.Series(rng.standard_normal(n))
    if kind == "own lags":
        target += 0.2 * target.shift(8).fillna(0)
        features = pd.DataFrame({k: target.shift(k) for k in range(60)})
    else:
        features = pd.DataFrame(rng.standard_normal((n, 100)))
        target += 0.2 * features[7].shift().fillna(0)
    return 7 in qd.screen(features, target, **options(rng)).significant


def any_pair(rng, process, n, staggered):
    columns = [PROCESSES[process](rng, n) for _ in range(6)]
    data = _staggered(rng, columns) if staggered else np.transpose(columns)
    return bool(qd.pairwise_test(data, **options(rng)).significant)


def nearby(rng, kind, same_day=0.0, n=2_000):
    volatility, (shock, other) = slow_volatility(rng, n), rng.standard_normal((2, n))
    x, y = volatility * shock, volatility * (same_day * shock + np.sqrt(1 - same_day**2) * other)
    if kind == "planted":
        y = y * (1 + 0.15 * abs(np.roll(shock, 1)))
    result = qd.magnitude_response(x, x if kind == "itself" else y, response="size", **options(rng))
    return result.to_frame().loc["size", ["pvalue", "pvalue_nearby"]].to_numpy() <= ALPHA


def named_effects(rng, moves, response, n=1_000):
    x = {
        "normal": rng.standard_normal(n),
        "skewed": rng.exponential(size=n) - 1,
        "50% zeros": rng.standard_normal(n) * (rng.random(n) < 0.5),
    }[moves]
    y = np.roll({"abs(x)": abs(x), "x": x, "nothing": 0 * x}[response], 1) + rng.standard_normal(n)
    effects = qd.magnitude_response(x, y, **options(rng)).effects
    return [name in effects for name in ("size", "sign", "spread")]
