"""Many tests at once: lags, features and pairs."""

import numpy as np
import pandas as pd

import qdep as qd
from benchmarks.calibration.harness import columns, options
from benchmarks.processes import (
    PROCESSES,
    autoregression,
    garch,
    independent_pair,
    student,
)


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


def lags(show):
    columns("`lag_profile`", "Rate")
    for process in ("GARCH", "AR(0.95)", "abs stoch. vol."):
        show([f"Any of 41 lags: {process}, n = 500"], any_lag, 1_000, process, 500)
    for measure in ("xi", "tau_star"):
        show([f"Any of 41 lags: AR(0.95), {measure}"], any_lag, 500, "AR(0.95)", 500, measure)
    show(["Any other lag beside a same-day correlation of 0.7"], other_lag, 1_000, 500)
    show(["Any of 20 own lags: i.i.d. t, n = 500"], any_own_lag, 1_000, 500)
    for same_day in (0, 0.8):
        label = f"Power: correlation 0.25 at lag 3, {same_day} at lag 0, n = 500"
        show([label], lead_found, 200, 500, same_day)


def screens(show):
    columns("`screen`, n = 1,000", "Rate")
    for kind, label in (
        ("persistent", "10 AR(0.95) features, abs GARCH target"),
        ("staggered", "10 such features, staggered"),
        ("own lags", "10 lags of the target"),
        ("momentum", "21, 63, 126 and 250-day momentum of an i.i.d. target"),
        ("GARCH momentum", "the same of a GARCH target"),
    ):
        show([f"Any of {label}"], any_feature, 1_000, kind, 1_000)
    for kind, label in ("others", "100 features"), ("own lags", "60 lags of the target"):
        show([f"Power: correlation 0.2 in one of {label}"], feature_found, 100, kind, 1_000)


def pairs(show):
    columns("`pairwise_test`, n = 1,000", "Rate")
    for process in ("GARCH", "AR(0.95)", "abs GARCH"):
        for staggered in (False, True):
            label = f"Any of 15 pairs: {process}" + ", staggered" * staggered
            show([label], any_pair, 1_000, process, 1_000, staggered)


SECTIONS = [lags, screens, pairs]
