"""What is timed: each public function beside its fastest peer."""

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
from benchmarks import market
from benchmarks.job import (
    Job,
    in_shifts,
    in_windows,
    itself,
    on_arrays,
    prices,
    series,
    statistic_of,
    table,
)
from benchmarks.processes import garch
from qdep.nulls.table import SCHEMES

hyper_xi = statistic_of(hyper_corr.chatterjeexi)
unbiased_dcor = partial(dcor.u_distance_correlation_sqr, method="mergesort")
KENDALL = {"SciPy's kendalltau": statistic_of(stats.kendalltau)}
CLASSICAL = {"pearson": "pearsonr", "spearman": "spearmanr", "kendall": "kendalltau"}


def polars_xi(x, y):
    return pl.DataFrame({"x": x, "y": y}).select(polars_ds.xi_corr("x", "y")).item()


def main_measures(n, kind):
    data, size = series(n, kind), f"n={n:,}, {kind}"
    adapt = on_arrays if kind == "pandas" else itself
    yield Job(f"dcor, {size}", data, qd.dcor, {"dist-corr": adapt(distance_correlation)}, 2, itself)
    peers = {"hyper-corr": adapt(hyper_xi), "polars-ds": adapt(polars_xi)}
    if kind == "ties":  # the peers break them one way, and qdep averages over all ways
        yield Job(f"xi, {size}", data, qd.xi, peers, yardstick=True)
    else:
        yield Job(f"xi, {size}", data, qd.xi, peers, 2, itself)
    yield Job(f"tau_star, {size}", data, qd.tau_star, KENDALL, yardstick=True)


def classical_measures(n, kind):
    adapt, modules = (
        on_arrays if kind == "pandas" else itself,
        {"hyper-corr": hyper_corr, "SciPy": stats},
    )
    for name, theirs in CLASSICAL.items():
        peers = {k: adapt(statistic_of(getattr(module, theirs))) for k, module in modules.items()}
        yield Job(f"{name}, n={n:,}, {kind}", series(n, kind), getattr(qd, name), peers, 2, itself)


def single_calls():
    for n in (250, 5_000, 1_000_000):
        for kind in ("plain", "ties", "pandas") if n < 10_000 else ("plain", "ties"):
            yield from main_measures(n, kind)
    for kind in ("plain", "ties"):
        yield from classical_measures(5_000, kind)

    data, size = series(5_000, "ties"), "n=5,000, ties"
    yield Job(f"dcov, {size}", data, qd.dcov, {"dist-corr": distance_covariance}, 2, itself)
    unbiased_dcov = partial(dcor.u_distance_covariance_sqr, method="mergesort")
    for ours, theirs in (qd.dcor_squared, unbiased_dcor), (qd.dcov_squared, unbiased_dcov):
        name = f"{ours.__name__} (unbiased), {size}"
        yield Job(name, data, partial(ours, unbiased=True), {"dcor": theirs}, 2, itself)
    for ours in (qd.hoeffding_d, qd.bkr_r):
        yield Job(f"{ours.__name__}, {size}", data, ours, KENDALL, yardstick=True)

    def tables(rng):
        return tuple(rng.standard_t(4, (2, 5_000, 5)))

    peers = {"dcor": dcor.distance_correlation}
    yield Job("dcor of vectors, 5,000 by 5", tables, qd.dcor, peers, 10, itself)
    data, peers = series(2_000, columns=3), {"dcor": dcor.partial_distance_correlation}
    yield Job("partial_dcor, n=2,000", data, qd.partial_dcor, peers, 2, itself)


ROLLING_PEERS = {
    "dcor": ("dist-corr", distance_correlation),
    "dcor_squared_unbiased": ("dcor", unbiased_dcor),
    "xi": ("hyper-corr", hyper_xi),
    "spearman": ("hyper-corr", statistic_of(hyper_corr.spearmanr)),
    "kendall": ("hyper-corr", statistic_of(hyper_corr.kendalltau)),
}


def rolling_job(measure, window, kind, n=5_000, target=2):
    label, function = ROLLING_PEERS.get(measure, *KENDALL.items())
    count = min(1_000, n - window)
    agrees = measure in ROLLING_PEERS and (measure, kind) != ("xi", "ties")
    return Job(
        f"rolling {measure}, n={n:,}, window {window:,}, {kind}",
        series(n, kind),
        partial(qd.rolling, window=window, measures=measure),
        {f"{label} loop": in_windows(function, window, count)},
        target if agrees else None,
        (lambda frame: frame[measure].to_numpy()[window - 1 :][:count]) if agrees else None,
        (n + 1 - window) / count,
        yardstick=not agrees,
    )


def rolling_pearson(n, window):
    options = {"window": window, "min_periods": 30 if isinstance(window, str) else None}
    return Job(
        f"rolling pearson, n={n:,}, window {window}, pandas",
        series(n, "pandas"),
        partial(qd.rolling, measures="pearson", **options),
        {"pandas": lambda x, y: x.rolling(**options).corr(y)},
        2,
        lambda frame: frame["pearson"],
    )


def rolling_jobs():
    for kind in ("plain", "ties", "pandas"):
        for window in (60, 250, 1_000):
            yield rolling_job("dcor", window, kind, target=200)
    for kind in ("plain", "ties"):
        for measure in ("xi", "tau_star", "spearman", "kendall"):
            yield rolling_job(measure, 250, kind)
    for measure in ("dcor_squared_unbiased", "hoeffding_d", "bkr_r"):
        yield rolling_job(measure, 250, "ties")
    for n in (5_000, 1_000_000):
        yield rolling_pearson(n, 250)


def study_jobs(n, kind):
    """Beside a loop that computes as many values of dCor, or beside qdep's own simpler studies."""
    data, size = series(n, kind), f"n={n:,}, {kind}"
    loop = {"dist-corr loop": in_shifts(distance_correlation, 100)}
    for ours, values in (qd.independence_test, 1_000), (qd.confidence_interval, 25):
        yield Job(f"{ours.__name__}, {size}", data, ours, loop, 2, scale=min(values, n) / 100)
    peers = {"dist-corr double loop": in_windows(distance_correlation, 250, n - 249)}
    yield Job(f"rolling_test, {size}", data, qd.rolling_test, peers, 200, scale=min(n, 1_000))
    yield Job(f"lag_profile, 41 lags, {size}", data, qd.lag_profile, loop, 2, scale=410)
    for ours, values in (
        (qd.compare, 10_000),
        (qd.magnitude_response, 6_000),
        (qd.nonlinearity_test, 1_000),
    ):
        yield Job(f"{ours.__name__}, {size}", data, ours, loop, scale=values / 100, yardstick=True)

    def changing(rng):
        """Three breaks, for the search to date."""
        x, y = data(rng)
        return x, y + x * (np.arange(n) * 4 // n % 2)

    for name, ours, own, times in (
        ("change_test, three breaks", qd.change_test, qd.independence_test, 3),
        ("rolling with bands", partial(qd.rolling, interval=0.95), qd.rolling_test, 2),
        ("rolling_report", qd.rolling_report, qd.rolling_test, 5),
    ):
        peers = {f"qdep's {own.__name__}": own}
        yield Job(f"{name}, {size}", changing, ours, peers, 1 / times, yardstick=True)
    yield Job(
        f"independence_test with a control, {size}",
        series(n, kind, columns=3),
        lambda x, y, z, workers=None: qd.independence_test(x, y, control=z, workers=workers),
        {
            "the same without": lambda x, y, _, workers=None: qd.independence_test(
                x, y, workers=workers
            )
        },
        1 / 2,
        yardstick=True,
    )


def null_jobs():
    loop = {"dist-corr loop": in_shifts(distance_correlation, 100)}
    for null in SCHEMES:
        ours = partial(qd.independence_test, null=null)
        yield Job(
            f"independence_test, {null}, n=5,000, ties",
            series(5_000, "ties"),
            ours,
            loop,
            2,
            scale=10,
        )


def double_loop(frame, function=distance_correlation, assets=20):
    pairs = combinations(np.array(frame.T, order="C")[:assets], 2)
    if not frame.isna().any(axis=None):
        return [function(a, b) for a, b in pairs]
    return [function(a[rows], b[rows]) for a, b in pairs for rows in [~np.isnan(a + b)]]


def corner(matrix):
    return matrix.to_numpy()[np.triu_indices(20, 1)]


def many_series_jobs(n, columns):
    size, peers = f"{columns} by {n:,}", {"dist-corr double loop": double_loop}
    share = columns * (columns - 1) / 380
    for note, data in ("", table(n, columns)), (", staggered", table(n, columns, True)):
        yield Job(f"pairwise dcor, {size}{note}", data, qd.pairwise, peers, 2, corner, share)
    loop = {"hyper-corr double loop": partial(double_loop, function=ROLLING_PEERS["kendall"][1])}
    ours = partial(qd.pairwise, measure="kendall")
    yield Job(f"pairwise kendall, {size}", table(n, columns), ours, loop, 2, corner, share)

    few, size = table(n // 2, 20), f"20 by {n // 2:,}"
    yield Job(f"pairwise_test, {size}", few, qd.pairwise_test, peers, 2, scale=min(n // 2, 1_000))
    ours = partial(qd.pairwise, measure="pearson", window=250)
    peers = {"pandas": lambda frame: frame.rolling(250).corr()}
    yield Job(f"rolling pairwise pearson, {size}", few, ours, peers, 2, itself)
    loop = {"SciPy's kendalltau loop": lambda t: in_shifts(*KENDALL.values(), 100)(t[0], t[1])}
    yield Job(
        f"screen, {size}",
        few,
        lambda t, workers=None: qd.screen(t, t[0], workers=workers),
        loop,
        scale=200,
        yardstick=True,
    )


def preparing_jobs(n, columns):
    def take_out_a_line(frame):
        design = np.column_stack([np.ones(n), frame[0]])
        return frame - design @ np.linalg.lstsq(design, frame)[0]

    def ewma(r):
        return r / np.sqrt((r**2).ewm(alpha=0.06, min_periods=20).mean().shift())

    size, data = f"{columns} by {n:,}", table(n, columns)
    peers = {"pandas, with no checks": lambda frame: np.log(frame).diff()[1:]}
    yield Job(f"returns, {size}", prices(n, columns), qd.returns, peers, 2, itself)
    yield Job(f"devolatilize, {size}", data, qd.devolatilize, {"pandas": ewma}, 2, itself)
    yield Job(
        f"residualize, {size}",
        data,
        lambda frame: qd.residualize(frame.drop(columns=0), control=frame[0]),
        {"NumPy's lstsq": take_out_a_line},
        yardstick=True,
    )


def helper_jobs():
    def distances(rng):
        x = rng.standard_normal(1_000)
        return (abs(x[:, None] - x),)

    ours = partial(qd.devolatilize, method="garch")
    yield Job("devolatilize, GARCH, n=5,000", lambda rng: (garch(rng, 5_000),), ours, {})
    for ours, theirs in (qd.double_center, dcor.double_centered), (qd.u_center, dcor.u_centered):
        yield Job(f"{ours.__name__}, n=1,000", distances, ours, {"dcor": theirs}, 2, itself)
    ours = partial(qd.gaussian_dcor, nobs=250)
    yield Job("gaussian_dcor, 5,000 values", lambda rng: (rng.random(5_000),), ours, {})
    yield Job("load_markets", lambda rng: (), qd.load_markets, {})
    path = "data/ecb_euro_rates.csv"
    peers = {"read_csv": partial(pd.read_csv, path, index_col=0, parse_dates=True)}
    ours = partial(qd.read_prices, path)
    yield Job("read_prices, 7,142 by 8", lambda rng: (), ours, peers, 2, itself)


def other_shapes():
    """Sizes that played no part in the tuning."""
    for n, kind in (63, "pandas"), (33_333, "ties"):
        yield from main_measures(n, kind)
        yield from classical_measures(n, kind)
    for measure in ("dcor", "xi", "spearman"):
        yield rolling_job(measure, 21, "pandas", n=777)
        yield rolling_job(measure, 2_600, "plain", n=21_000)
    yield rolling_pearson(777, 21)
    yield rolling_pearson(21_000, "400D")
    yield from study_jobs(1_300, "ties")
    yield from many_series_jobs(700, 37)
    yield from preparing_jobs(330, 900)
    yield from preparing_jobs(44_000, 3)
    yield from market.OTHER_JOBS


SECTIONS = {
    "Single calls": list(single_calls()),
    "Rolling windows": list(rolling_jobs()),
    "Tests and studies": [*study_jobs(5_000, "pandas"), *null_jobs()],
    "Many series": [*market.JOBS, *many_series_jobs(2_500, 100)],
    "Prices and helpers": [*preparing_jobs(5_000, 100), *helper_jobs()],
    "Other shapes": list(other_shapes()),
}
