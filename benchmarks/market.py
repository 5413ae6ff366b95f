"""All pairs of a whole market, beside what a user would type instead.

python -m benchmarks.market     daily means of 500 assets over 5,000 days: time and peak memory
"""

import resource
import sys
import time
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from dist_corr import distance_correlation
from skfolio.distance import DistanceCorrelation

from benchmarks.job import Job, itself
from benchmarks.tables import heading, row
from qdep import mean_pairwise, pairwise, pairwise_windows
from qdep.skfolio import DependenceDistance
from qdep.sklearn import dependence_scores

# The loops over pairs take only this many assets, and their time is scaled up.
CORNER = 30


def market(days, assets, late=0):
    """Heavy-tailed returns with a common factor. The last `late` assets are listed late."""

    def make(rng):
        factor, own = rng.standard_t(4, (days, 1)), rng.standard_t(4, (days, assets))
        values = (factor * rng.uniform(0.5, 1.5, assets) + 1.5 * own) / 100
        for asset in range(assets - late, assets):
            values[: rng.integers(1, days // 2), asset] = np.nan
        return (pd.DataFrame(values, pd.bdate_range("2005-01-03", periods=days)),)

    return make


def windows(table, window, step):
    """The full windows that end on the last row, each with a row an asset."""
    columns = np.array(table.T, order="C")
    stops = range(len(table), window - 1, -step)
    return [columns[:, stop - window : stop] for stop in reversed(stops)]


def corner_loop(columns):
    return [distance_correlation(x, y) for x, y in combinations(columns[:CORNER], 2)]


def corner(matrix):
    return matrix.to_numpy()[np.triu_indices(CORNER, 1)]


def all_windows(table, workers=None, **options):
    return [matrix for _, matrix in pairwise_windows(table, workers=workers, **options)]


def market_jobs(days, assets, window, step, targets):
    size, scale = f"{assets} by {days:,}", assets * (assets - 1) / (CORNER * (CORNER - 1))
    data, rolling = market(days, assets), {"window": window, "step": step}
    moving = f"window {window}, step {step}, {size}"

    def each_window(function):
        return lambda table: [function(one) for one in windows(table, window, step)]

    yield Job(
        f"pairwise dcor, {assets} by {window}",
        market(window, assets),
        pairwise,
        {"dist-corr double loop": lambda table: corner_loop(np.array(table.T, order="C"))},
        targets.get("window"),
        corner,
        scale,
    )
    yield Job(
        f"pairwise dcor, {size}",
        data,
        pairwise,
        {"dist-corr double loop": lambda table: corner_loop(np.array(table.T, order="C"))},
        None,
        corner,
        scale,
    )
    yield Job(
        f"pairwise_windows dcor, {moving}",
        data,
        partial(all_windows, **rolling),
        {"dist-corr double loop": each_window(corner_loop)},
        targets.get("windows"),
        lambda matrices: [corner(matrix) for matrix in matrices],
        scale,
    )
    for measure, late, note, target in (
        ("pearson", 0, "", "pearson"),
        ("pearson", assets, ", staggered", "staggered"),
        ("spearman", 0, "", "spearman"),
        ("spearman", 5, ", five late", None),
    ):
        yield Job(
            f"pairwise {measure}, {size}{note}",
            market(days, assets, late),
            partial(pairwise, measure=measure),
            {"pandas": partial(pd.DataFrame.corr, method=measure)},
            targets.get(target),
            itself,
        )
    yield Job(
        f"pairwise_windows pearson, {moving}",
        data,
        partial(all_windows, measure="pearson", **rolling),
        {"corrcoef loop": each_window(np.corrcoef)},
        targets.get("rolling pearson"),
        np.array,
    )

    def mean_correlation(columns):
        return (np.corrcoef(columns).sum() - assets) / (assets * (assets - 1))

    yield Job(
        f"mean_pairwise pearson, {moving}",
        data,
        partial(mean_pairwise, measures="pearson", **rolling),
        {"corrcoef loop": each_window(mean_correlation)},
        None,
        lambda frame: frame["pearson"],
    )


def skfolio_job(days, assets, target):
    """The same distances, and so the same weights from hierarchical risk parity."""
    return Job(
        f"DependenceDistance, {assets} by {days:,}",
        market(days, assets),
        lambda table: DependenceDistance().fit(table).distance_,
        {"skfolio": lambda table: DistanceCorrelation().fit(table).distance_},
        target,
        itself,
    )


def scores_job(days, features):
    def data(rng):
        values = market(days, features + 1)(rng)[0].to_numpy()
        return values[:, 1:].copy(), values[:, 0].copy()

    def loop(X, y):
        return [distance_correlation(x, y) for x in np.array(X.T, order="C")]

    name = f"dependence_scores, {features} by {days:,}"
    return Job(name, data, dependence_scores, {"dist-corr loop": loop}, 2, itself)


def daily_means(days=5_000, assets=500, **options):
    """The means, the seconds taken, and the process's peak memory in MB. Run it in a new one."""
    (table,) = market(days, assets)(np.random.default_rng(0))
    start = time.perf_counter()
    means = mean_pairwise(table, **options)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return means, seconds, peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


TARGETS = {
    "window": 30,
    "windows": 120,
    "pearson": 10,
    "staggered": 3,
    "spearman": 3,
    "rolling pearson": 0.5,
}
JOBS = [
    *market_jobs(1_250, 450, 250, 21, TARGETS),
    skfolio_job(1_250, 20, 500),
]
OTHER_JOBS = [
    *market_jobs(800, 130, 90, 5, {}),
    skfolio_job(400, 35, None),
    scores_job(2_500, 200),
]

if __name__ == "__main__":
    _, seconds, megabytes = daily_means(progress=True)
    heading("Job", "Time", "Peak MB of the process")
    row("mean_pairwise, daily, 500 by 5,000", f"{seconds:.1f} s", f"{megabytes:.0f}")
