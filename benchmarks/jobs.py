"""What is timed: each public function beside its fastest peer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import dcor
import hyper_corr
import numpy as np
import pandas as pd
import polars as pl
import polars_ds
from dist_corr import distance_correlation, distance_covariance
from scipy import stats

import qdep as qd
from benchmarks.processes import garch
from qdep.nulls.table import SCHEMES


@dataclass(frozen=True)
class Job:
    """`ours` and each peer take the output of `data`.

    A peer may do only `1 / scale` of the work, and its time is scaled up. `same` picks the part
    of our result that the peers compute; it is None where they are only a yardstick.
    """

    name: str
    data: Callable
    ours: Callable
    peers: dict[str, Callable]
    target: float | None = None
    same: Callable | None = None
    scale: float = 1


def series(n, kind="plain", columns=2):
    """Heavy-tailed returns: as arrays, rounded to basis points, or as dated pandas objects."""

    def make(rng):
        values = rng.standard_t(4, (columns, n)) / 100
        if kind == "ties":
            return tuple(values.round(4))
        if kind == "pandas":
            index = pd.date_range("1990-01-01", periods=n, freq="D" if n < 50_000 else "min")
            return tuple(pd.Series(column, index) for column in values)
        return tuple(values)

    return make


def on_arrays(function):
    return lambda *data: function(*(np.require(one, requirements="W") for one in data))


def in_windows(function, window, count):
    def loop(x, y):
        return [function(x[k : k + window], y[k : k + window]) for k in range(count)]

    return on_arrays(loop)


def in_shifts(function, count):
    return on_arrays(lambda x, y: [function(x, np.roll(y, k)) for k in range(count)])


def statistic_of(function):
    return lambda x, y: function(x, y)[0]


hyper_xi, kendall = statistic_of(hyper_corr.chatterjeexi), statistic_of(stats.kendalltau)


def polars_xi(x, y):
    return pl.DataFrame({"x": x, "y": y}).select(polars_ds.xi_corr("x", "y")).item()


def itself(value):
    return value


def single_calls():
    for kind in ("plain", "ties", "pandas"):
        for n in (250, 5_000, 100_000, 1_000_000):
            data, size = series(n, kind), f"n={n:,}, {kind}"
            target = 2 if n > 250 else 1 if kind != "pandas" else None
            adapt = on_arrays if kind == "pandas" else itself
            peers = {"dist-corr": adapt(distance_correlation)}
            yield Job(f"dcor, {size}", data, qd.dcor, peers, target, itself)
            peers = {"hyper-corr": adapt(hyper_xi), "polars-ds": adapt(polars_xi)}
            # On ties the peers compute another quantity.
            yield Job(f"xi, {size}", data, qd.xi, peers, target, None if kind == "ties" else itself)
            target = {5_000: 1, 1_000_000: 0.33}.get(n)
            yield Job(f"tau_star, {size}", data, qd.tau_star, {"kendalltau": kendall}, target)

    for kind in ("plain", "ties"):
        data, size = series(5_000, kind), f"n=5,000, {kind}"
        yield Job(f"dcov, {size}", data, qd.dcov, {"dist-corr": distance_covariance}, 2, itself)
        for name in ("dcor_squared", "dcov_squared"):
            full = "correlation" if name == "dcor_squared" else "covariance"
            peers = {"dcor": partial(getattr(dcor, f"u_distance_{full}_sqr"), method="mergesort")}
            ours = partial(getattr(qd, name), unbiased=True)
            yield Job(f"{name} (unbiased), {size}", data, ours, peers, 2, itself)
        for name in ("hoeffding_d", "bkr_r"):
            yield Job(f"{name}, {size}", data, getattr(qd, name), {"kendalltau": kendall})
        for name, theirs in (
            ("pearson", "pearsonr"),
            ("spearman", "spearmanr"),
            ("kendall", "kendalltau"),
        ):
            peers = {
                label: statistic_of(getattr(module, theirs))
                for label, module in (("hyper-corr", hyper_corr), ("SciPy", stats))
            }
            yield Job(f"{name}, {size}", data, getattr(qd, name), peers, 2, itself)

    def tables(rng):
        return tuple(rng.standard_t(4, (2, 5_000, 5)))

    peers = {"dcor": dcor.distance_correlation}
    yield Job("dcor of vectors, 5,000 by 5", tables, qd.dcor, peers, 10, itself)
    data, peers = series(2_000, columns=3), {"dcor": dcor.partial_distance_correlation}
    yield Job("partial_dcor, n=2,000", data, qd.partial_dcor, peers, 2, itself)


def rolling_jobs():
    count = 1_000

    def job(measure, window, kind, label, function, target, agree=True):
        # dCor is timed with the defaults, which compute Pearson too.
        options = {} if measure == "dcor" else {"measures": measure}
        return Job(
            f"rolling {measure}, window {window:,}, {kind}",
            series(5_000, kind),
            partial(qd.rolling, window=window, **options),
            {f"{label} loop": in_windows(function, window, count)},
            target,
            (lambda frame: frame[measure].to_numpy()[window - 1 :][:count]) if agree else None,
            (5_001 - window) / count,
        )

    for kind in ("plain", "ties", "pandas"):
        for window, target in (60, 50), (250, 100), (1_000, 50):
            yield job("dcor", window, kind, "dist-corr", distance_correlation, target)
        yield job("xi", 250, kind, "hyper-corr", hyper_xi, 20, kind != "ties")
        for measure in ("tau_star", "spearman", "kendall"):
            yield job(measure, 250, kind, "kendalltau", kendall, 30, measure == "kendall")
    for measure in ("dcor_squared_unbiased", "hoeffding_d", "bkr_r"):
        yield job(measure, 250, "ties", "kendalltau", kendall, None, False)
    for n in (5_000, 1_000_000):
        yield Job(
            f"rolling pearson, n={n:,}, pandas",
            series(n, "pandas"),
            partial(qd.rolling, measures="pearson"),
            {"pandas": lambda x, y: x.rolling(250).corr(y)},
            1,
            lambda frame: frame["pearson"],
        )


def test_jobs():
    loop = {"dist-corr loop": in_shifts(distance_correlation, 100)}
    for kind in ("pandas", "ties"):
        for null in SCHEMES:
            ours = partial(qd.independence_test, null=null)
            yield Job(
                f"independence_test, {null}, {kind}", series(5_000, kind), ours, loop, 8, scale=10
            )
    yield Job("independence_test, n=1,000", series(1_000), qd.independence_test, loop, scale=10)
    peers = {"dist-corr double loop": in_windows(distance_correlation, 250, 4_751)}
    yield Job("rolling_test", series(5_000, "pandas"), qd.rolling_test, peers, 200, scale=1_000)
    data = series(5_000, "pandas")
    yield Job("compare, ten measures", data, qd.compare, loop, scale=100)
    yield Job("lag_profile, 41 lags", data, qd.lag_profile, loop, scale=410)
    yield Job("magnitude_response", data, qd.magnitude_response, loop, scale=60)


def many_series_jobs():
    def frame(n, columns, staggered=False):
        def make(rng):
            table = pd.concat(series(n, "pandas", columns)(rng), axis=1)
            late = np.arange(n)[:, None] < rng.integers(n // 4, size=columns) * staggered
            return (table.mask(late),)

        return make

    def double_loop(table):
        columns = np.array(table.T, order="C")
        pairs = ((a, b, ~np.isnan(a + b)) for a, b in combinations(columns[:20], 2))
        if not np.isnan(columns).any():
            return [distance_correlation(a, b) for a, b in combinations(columns[:20], 2)]
        return [distance_correlation(a[rows], b[rows]) for a, b, rows in pairs]

    def corner(matrix):
        return matrix.to_numpy()[np.triu_indices(20, 1)]

    peers = {"dist-corr double loop": double_loop}
    for staggered in (False, True):
        name = "pairwise, 100 by 2,500" + ", staggered" * staggered
        yield Job(name, frame(2_500, 100, staggered), qd.pairwise, peers, 6, corner, 4_950 / 190)
    yield Job("pairwise_test, 20 by 1,000", frame(1_000, 20), qd.pairwise_test, peers, scale=1_000)
    peers = {"pandas": lambda table: table.rolling(250).corr()}
    ours = partial(qd.pairwise, measure="pearson", window=250)
    yield Job("rolling pairwise pearson, 20 by 2,500", frame(2_500, 20), ours, peers, 1, itself)
    peers = {"kendalltau loop": lambda table: in_shifts(kendall, 100)(table[0], table[1])}
    yield Job(
        "screen, 20 by 2,500", frame(2_500, 20), lambda t: qd.screen(t, t[0]), peers, scale=200
    )

    def prices(rng):
        return (np.exp(frame(5_000, 100)(rng)[0].cumsum()),)

    peers = {"pandas, no calendar": lambda table: np.log(table).diff()[1:]}
    yield Job("returns, 100 by 5,000", prices, qd.returns, peers, None, itself)
    peers = {"pandas": lambda r: r / np.sqrt((r**2).ewm(alpha=0.06, min_periods=20).mean().shift())}
    yield Job("devolatilize, 100 by 5,000", frame(5_000, 100), qd.devolatilize, peers, None, itself)
    ours = partial(qd.devolatilize, method="garch")
    yield Job("devolatilize, GARCH", lambda rng: (garch(rng, 5_000),), ours, {})


def helper_jobs():
    def distances(rng):
        x = rng.standard_normal(1_000)
        return (abs(x[:, None] - x),)

    for ours, theirs in (qd.double_center, dcor.double_centered), (qd.u_center, dcor.u_centered):
        yield Job(f"{ours.__name__}, n=1,000", distances, ours, {"dcor": theirs}, None, itself)
    ours = partial(qd.gaussian_dcor, nobs=250)
    yield Job("gaussian_dcor, 5,000 values", lambda rng: (rng.random(5_000),), ours, {})
    yield Job("load_markets", lambda rng: (), qd.load_markets, {})
    path = "data/ecb_euro_rates.csv"
    peers = {"read_csv": partial(pd.read_csv, path, index_col=0, parse_dates=True)}
    yield Job(
        "read_prices, 7,142 by 8",
        lambda rng: (),
        partial(qd.read_prices, path),
        peers,
        None,
        itself,
    )


JOBS = [*single_calls(), *rolling_jobs(), *test_jobs(), *many_series_jobs(), *helper_jobs()]
