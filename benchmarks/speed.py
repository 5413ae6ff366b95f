"""Time every public function and command beside its fastest peer, and check that they agree.

python -m benchmarks.speed            everything
python -m benchmarks.speed rolling    only rows whose name matches that pattern
"""

import compileall
import inspect
import os
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

import qdep as qd
from benchmarks.job import series
from benchmarks.jobs import SECTIONS
from benchmarks.tables import heading, row

ROUNDS = 7
ROUND_SECONDS = 0.02
MOST_CALLS = 200
FILES = ["data/ecb_euro_rates.csv", "data/wti.csv"]


def seconds(function, datasets):
    start = time.perf_counter()
    for data in datasets:
        function(*data)
    return (time.perf_counter() - start) / len(datasets)


def race(functions, make_data, rng):
    """Median seconds of each. They take turns on data that no branch predictor has seen."""
    first = []
    for function in functions:
        function(*make_data(rng))
        first.append(seconds(function, [make_data(rng)]))
    counts = [min(int(ROUND_SECONDS / each) + 1, MOST_CALLS) for each in first]
    times = []
    for _ in range(ROUNDS if max(first) < 0.5 else 3):
        datasets = [make_data(rng) for _ in range(max(counts))]
        times.append([seconds(f, datasets[:k]) for f, k in zip(functions, counts, strict=True)])
    return np.median(times, axis=0)


def peak_megabytes(function, data):
    tracemalloc.start()
    function(*data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def duration(value):
    for unit, size in ("s", 1), ("ms", 1e-3), ("µs", 1e-6):
        if value >= size or unit == "µs":
            return (
                f"{value / size:.3g} {unit}"
                if value < 999 * size
                else f"{value / size:,.0f} {unit}"
            )


def with_one_worker(function):
    """None for a function that has no such option."""
    has_workers = "workers" in inspect.signature(function).parameters
    return partial(function, workers=1) if has_workers else None


def ratio_text(ratio):
    return f"{ratio:,.{0 if ratio > 20 else 1 if ratio > 2.5 else 2}f}x"


def against_peer(job, rng):
    data = job.data(rng)
    for name, peer in job.peers.items() if job.same else ():
        ours = job.same(job.ours(*data))
        np.testing.assert_allclose(ours, peer(*data), atol=1e-8, err_msg=f"{job.name}, {name}")
    ours, *theirs = race([job.ours, *job.peers.values()], job.data, rng)
    cells = job.name, duration(ours), f"{peak_megabytes(job.ours, data):.1f}"
    if not theirs:
        return *cells, "", "", "", ""
    best, name = min(zip(np.multiply(theirs, job.scale), job.peers, strict=True))
    alone = ""
    if single := with_one_worker(job.ours):
        peer = with_one_worker(job.peers[name]) or job.peers[name]
        with threadpool_limits(1):
            own, other = race([single, peer], job.data, rng)
        alone = ratio_text(other * job.scale / own)
    target = f"{job.target:.3g}x" if job.target else ""
    if job.target and best < job.target * ours:
        target += ", missed"
    peer_words = f"yardstick: {name}" if job.yardstick else name
    return *cells, peer_words, ratio_text(best / ours), alone, target


def scaling(rng):
    heading("Ten times the rows", "From", "Time", "Memory")
    for name, function, n in (
        ("dcor", qd.dcor, 100_000),
        ("xi", qd.xi, 100_000),
        ("tau_star", qd.tau_star, 100_000),
        ("rolling", qd.rolling, 100_000),
        ("independence_test", qd.independence_test, 5_000),
        ("rolling_test", qd.rolling_test, 2_500),
        ("confidence_interval", qd.confidence_interval, 100_000),
        ("change_test", qd.change_test, 100_000),
        ("rolling with bands", partial(qd.rolling, interval=0.95, step=10), 100_000),
    ):
        times = [race([function], series(size), rng)[0] for size in (n, 10 * n)]
        peaks = [peak_megabytes(function, series(size)(rng)) for size in (n, 10 * n)]
        row(name, f"{n:,}", f"{times[1] / times[0]:.1f}x", f"{peaks[1] / peaks[0]:.1f}x")


def commands():
    compileall.compile_dir(qd.__path__[0], quiet=1)  # as an install does
    heading("Whole process", "Time", "Against `import pandas, numba`")
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}

        def run(*arguments):
            command = [sys.executable, *arguments]
            return partial(
                subprocess.run, command, env=environment, check=True, capture_output=True
            )

        # 5,000 days, as in the other tables.
        pair = [FILES[0], "--columns", "JPY", "AUD", "--from", "2007-05-10"]
        outputs = ["--plot", f"{folder}/out.png", "--csv", f"{folder}/out.csv"]
        main_job = run("-m", "qdep", "rolling", *pair[:4], "--window", "250", *outputs)
        rows = {"import pandas, numba": run("-c", "import pandas, numba")}
        rows |= {"import qdep": run("-c", "import qdep"), "main job, 7,141 days": main_job}
        for name in ("rolling", "change", "nonlinear", "test", "response", "lags", "screen"):
            rows[f"qdep {name}"] = run("-m", "qdep", name, *pair, *outputs)
        rows |= {f"qdep {k}": run("-m", "qdep", k, *FILES) for k in ("matrix", "inspect")}
        cold = seconds(main_job, [()])
        rounds = [[seconds(function, [()]) for function in rows.values()] for _ in range(4)]
        times = dict(zip(rows, map(median, zip(*rounds[1:], strict=True)), strict=True))
    for name, value in (times | {"main job, nothing compiled yet": cold}).items():
        row(name, duration(value), f"{value / times['import pandas, numba']:.2f}x")


def main(wanted=""):
    warnings.simplefilter("ignore", qd.SplitWarning)  # heavy tails make some moves look like splits
    seed = np.random.SeedSequence().entropy
    print(f"seed {seed}")
    rng = np.random.default_rng(seed)
    for title, jobs in SECTIONS.items():
        if jobs := [job for job in jobs if re.search(wanted, f"{title}: {job.name}")]:
            print(f"\n## {title}")
            heading("Job", "qdep", "Peak MB", "Fastest peer", "Ratio", "One thread", "Target")
            for job in jobs:
                row(*against_peer(job, rng))
    if re.search(wanted, "scaling"):
        scaling(rng)
    if re.search(wanted, "commands"):
        commands()


if __name__ == "__main__":
    main(*sys.argv[1:2])
