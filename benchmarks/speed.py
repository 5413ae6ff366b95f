"""Time every public function and command beside its fastest peer, and check that they agree.

python -m benchmarks.speed            everything
python -m benchmarks.speed rolling    only rows whose name matches that pattern
"""

import os
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from statistics import median

import numpy as np

import qdep as qd
from benchmarks.jobs import JOBS, series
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


def against_peers(jobs, rng):
    heading("Job", "qdep", "Peak MB", "Fastest peer", "Peer", "Ratio", "Target")
    for job in jobs:
        data = job.data(rng)
        for name, peer in job.peers.items() if job.same else ():
            ours = job.same(job.ours(*data))
            np.testing.assert_allclose(ours, peer(*data), atol=1e-8, err_msg=f"{job.name}, {name}")
        ours, *theirs = race([job.ours, *job.peers.values()], job.data, rng)
        cells = job.name, duration(ours), f"{peak_megabytes(job.ours, data):.1f}"
        if not theirs:
            row(*cells, "", "", "", "")
            continue
        best, name = min(zip(np.multiply(theirs, job.scale), job.peers, strict=True))
        verdict = (
            f"{job.target}x" + " MISSED" * bool(best < job.target * ours) if job.target else ""
        )
        row(
            *cells,
            name,
            duration(best),
            f"{best / ours:.{0 if best > 20 * ours else 2}f}x",
            verdict,
        )


def scaling(rng):
    heading("Ten times the rows", "From", "Time", "Memory")
    for name, function, n in (
        ("dcor", qd.dcor, 100_000),
        ("xi", qd.xi, 100_000),
        ("tau_star", qd.tau_star, 100_000),
        ("rolling", qd.rolling, 100_000),
        ("independence_test", qd.independence_test, 5_000),
        ("rolling_test", qd.rolling_test, 2_500),
    ):
        times = [race([function], series(size), rng)[0] for size in (n, 10 * n)]
        peaks = [peak_megabytes(function, series(size)(rng)) for size in (n, 10 * n)]
        row(name, f"{n:,}", f"{times[1] / times[0]:.1f}x", f"{peaks[1] / peaks[0]:.1f}x")

    heading("Two threads against one, n=5,000", "Ratio")
    for name, function in (
        ("independence_test", qd.independence_test),
        ("independence_test, stationary", partial(qd.independence_test, null="stationary")),
        ("independence_test, tau_star", partial(qd.independence_test, measure="tau_star")),
        ("rolling_test", qd.rolling_test),
    ):
        one, two = race([partial(function, workers=k) for k in (1, 2)], series(5_000), rng)
        row(name, f"{one / two:.2f}x")


def commands():
    heading("Whole process", "Time", "Against `import pandas, numba`")
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}

        def run(*arguments):
            command = [sys.executable, *arguments]
            return partial(
                subprocess.run, command, env=environment, check=True, capture_output=True
            )

        pair = [*FILES, "--columns", "CAD", "WTI"]
        outputs = ["--plot", f"{folder}/out.png", "--csv", f"{folder}/out.csv"]
        main_job = run("-m", "qdep", "rolling", *pair, "--window", "250", *outputs)
        rows = {"import pandas, numba": run("-c", "import pandas, numba")}
        rows |= {"import qdep": run("-c", "import qdep"), "main job": main_job}
        rows |= {
            f"qdep {k}": run("-m", "qdep", k, *pair, *outputs) for k in ("test", "response", "lags")
        }
        rows |= {f"qdep {k}": run("-m", "qdep", k, *FILES) for k in ("matrix", "inspect")}
        cold = seconds(main_job, [()])
        rounds = [[seconds(function, [()]) for function in rows.values()] for _ in range(6)]
        times = dict(zip(rows, map(median, zip(*rounds[1:], strict=True)), strict=True))
    for name, value in (times | {"main job, nothing compiled yet": cold}).items():
        row(name, duration(value), f"{value / times['import pandas, numba']:.2f}x")


def main(wanted=""):
    seed = np.random.SeedSequence().entropy
    print(f"seed {seed}")
    rng = np.random.default_rng(seed)
    if jobs := [job for job in JOBS if re.search(wanted, job.name)]:
        against_peers(jobs, rng)
    if wanted in ("", "scaling"):
        scaling(rng)
    if wanted in ("", "commands"):
        commands()


if __name__ == "__main__":
    main(*sys.argv[1:2])
