import _thread
import multiprocessing
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest

import qdep as qd
from qdep.jobs import SERIAL, Runner
from qdep.jobs.stopping import Stopped
from tests.support import daily, noise


def pvalue(seed):
    return qd.independence_test(*noise(2000), n_resamples=199, rng=seed).pvalue


def test_a_dask_cluster_gives_the_local_results():
    from distributed import Client, LocalCluster

    frame = pd.DataFrame(noise(300, 5, decimals=2).T, daily(range(300)).index, list("abcde"))
    frame.iloc[:40, 1] = np.nan
    options = {"n_resamples": 99, "rng": 0}
    jobs = [
        lambda **where: qd.pairwise(frame, measure="xi", **where),
        lambda **where: qd.pairwise(frame, window=50, step=10, **where),
        lambda **where: qd.pairwise_test(frame, **options, **where).to_frame(),
        lambda **where: qd.screen(frame, frame["a"], **options, **where).to_frame(),
    ]
    settings = {"host": "127.0.0.1", "processes": True, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        client = cluster.get_client()
        assert isinstance(client, Client)
        with client:
            for job in jobs:
                pd.testing.assert_frame_equal(job(executor=client), job(), check_exact=True)
            remote = jobs[0](executor=client.get_executor())
            pd.testing.assert_frame_equal(remote, jobs[0](), check_exact=True)


class Counting(ThreadPoolExecutor):
    """Notes the bytes sent, and the most tasks that were ever unfinished."""

    def __init__(self):
        super().__init__(2)
        self.sent, self.futures, self.most_pending = 0, [], 0

    def submit(self, task):
        payload = pickle.dumps(task)
        self.sent += len(payload)
        self.futures.append(super().submit(pickle.loads(payload)))
        pending = sum(not future.done() for future in self.futures)
        self.most_pending = max(self.most_pending, pending)
        return self.futures[-1]


@pytest.mark.parametrize(("rows", "columns"), [(3000, 2), (1000, 12), (500, 40), (40, 70)])
@pytest.mark.parametrize("study", ["pairwise", "rolling", "pairwise_test", "screen"])
def test_at_most_twelve_times_the_data_is_sent(study, rows, columns):
    data = noise(rows, columns).T
    options = {"n_resamples": 999 if columns == 2 else 19, "rng": 0}
    job = {
        "pairwise": partial(qd.pairwise, data),
        "rolling": partial(qd.pairwise, data, window=20, step=rows // 4),
        "pairwise_test": partial(qd.pairwise_test, data, **options),
        "screen": partial(qd.screen, data[:, 1:], data[:, 0], **options),
    }[study]
    with Counting() as executor:
        job(executor=executor)
    assert 0 < executor.sent <= 12 * data.nbytes


def test_an_executor_has_few_pieces_in_flight():
    stored = {}
    with Counting() as executor:
        Runner(executor=executor).run(time.sleep, [0.001] * 64, stored.__setitem__, seconds=1)
    assert len(executor.futures) > 4 >= executor.most_pending


def test_cancelled_futures_raise():
    class Cancelling(Executor):
        def submit(self, task):
            future = Future()
            future.cancel()  # as shutdown(cancel_futures=True) does, waking no waiter
            return future

    with pytest.raises(CancelledError, match="executor cancelled"):
        qd.pairwise(noise(100, 4).T, executor=Cancelling())


@pytest.fixture(params=["serial", "threads", "executor"])
def runner(request):
    with ThreadPoolExecutor(2) as pool:
        yield {"serial": SERIAL, "threads": Runner(2), "executor": Runner(executor=pool)}[
            request.param
        ]


def test_results_come_in_order_and_only_a_little_ahead(runner):
    started = []

    def work(item):
        started.append(item)
        time.sleep(0.002 * (item % 3))
        return -item

    results = runner.results(work, range(30), seconds=10)
    assert not started
    for position, outcome in enumerate(results):
        assert outcome == -position
        assert max(started) <= position + 4
    assert sorted(started) == list(range(30))


def test_results_pass_on_an_error(runner):
    with pytest.raises(ZeroDivisionError):
        list(runner.results(lambda item: 1 / item, range(-5, 5), seconds=10))


@pytest.mark.parametrize("runner", ["threads", "executor"], indirect=True)
@pytest.mark.parametrize("inner", [SERIAL, Runner(2)], ids=["serial", "threaded"])
def test_closing_results_stops_the_jobs_within_its_pieces(runner, inner):
    running, ended = threading.Event(), threading.Event()

    def tick(_):
        running.set()
        time.sleep(0.01)

    def work(ticks):
        try:
            inner.run(tick, range(ticks), lambda *_: None, seconds=100)
        except Stopped:
            ended.set()

    results = runner.results(work, [0, 6000], seconds=100)
    next(results)
    assert running.wait(20)
    results.close()
    assert ended.wait(20)


@pytest.mark.parametrize(
    "call",
    [
        lambda x, y: qd.rolling(x, y, window="expanding", measures="dcor"),
        lambda x, y: qd.rolling(x, y, window=len(x) - 5, measures="xi"),
        lambda x, y: qd.dcor(np.c_[x, y][:450_000], np.c_[y, x][:450_000]),
        lambda x, y: qd.rolling_test(
            x[:30_000], y[:30_000], window="expanding", measure="tau_star", n_resamples=39
        ),
    ],
    ids=["expanding dcor", "rank slide", "vectors", "rolling test"],
)
def test_an_interrupt_ends_long_kernels(call):
    """Left alone, each call would keep its threads for minutes."""
    x, y = noise(2_000_000)
    call(x[:60], y[:60])
    before, timer = set(threading.enumerate()), threading.Timer(0.7, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        call(x, y)
    for thread in set(threading.enumerate()) - before:
        thread.join(5)
        assert not thread.is_alive()


def test_threads_follow_the_cpu_quota(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    together, threads = threading.Barrier(3, timeout=20), set()

    def work(_):
        threads.add(threading.current_thread())
        together.wait()

    Runner().run(work, range(30), lambda *_: None, seconds=1)
    assert len(threads) == 3


def run_script(script):
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")
def test_forks_during_another_threads_first_call():
    run_script("""
import os, signal, threading, time, numpy as np, qdep as qd
x, y = np.random.default_rng(0).standard_normal((2, 300))
call = lambda: qd.independence_test(x, y, null="stationary", n_resamples=39, rng=0)
thread = threading.Thread(target=call)
thread.start()
children = []
for _ in range(3):
    time.sleep(0.03)
    children.append(os.fork())
    if not children[-1]:
        signal.alarm(100)
        call()
        os._exit(0)
assert [os.waitpid(child, 0)[1] for child in children] == [0, 0, 0]
""")


def test_calls_leave_the_warning_filters_and_the_start_method_alone():
    run_script("""
import multiprocessing, warnings, numpy as np, qdep as qd
before = list(warnings.filters)
x, y = np.random.default_rng(0).standard_normal((2, 300))
for call in (
    "qd.independence_test(x, y, null='asymptotic', measure='tau_star')",
    "qd.independence_test(x, y, null='stationary', progress=True)",
    "qd.lag_profile(x, y, lags=[0, 1])",
    "qd.screen(np.c_[x, -x], y, adjust='holm')",
    "qd.magnitude_response(x, y)",
    "qd.load_markets()",
):
    eval(call)
    assert warnings.filters == before, call
assert multiprocessing.get_start_method(allow_none=True) is None
""")


def test_calls_from_several_threads_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pvalue, range(8))) == list(map(pvalue, range(8)))


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_calls_after_a_fork():
    expected = list(map(pvalue, range(2)))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(pvalue, range(2)).get(timeout=120) == expected


def test_an_interrupt_does_not_wait_for_running_work_and_starts_no_more():
    release, started = threading.Event(), []

    def work(item):
        started.append(threading.current_thread())
        _thread.interrupt_main()
        release.wait(60)

    with pytest.raises(KeyboardInterrupt):
        Runner(workers=1).run(work, range(100), lambda *_: None, seconds=10)
    assert started[0].is_alive()
    release.set()
    started[0].join()
    assert len(started) == 1


def test_an_error_in_a_piece_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        Runner().run(lambda item: 1 / item, range(-5, 5), lambda *_: None, seconds=10)


def test_an_endless_job_is_refused():
    with pytest.raises(ValueError, match="core-hours"):
        qd.independence_test(*noise(3_000_000), measure="bkr_r", n_resamples=10**6)


def test_progress_is_shown_only_when_wanted(capsys):
    qd.independence_test(*noise(2000))
    assert capsys.readouterr().err == ""
    qd.independence_test(*noise(2000), progress=True)
    assert "qdep" in capsys.readouterr().err


def test_import_loads_no_slow_library_and_a_second_process_compiles_nothing():
    qd.dcor(*noise(10))
    run_script("""
import sys, qdep
assert not {"arch", "joblib", "matplotlib", "statsmodels", "scipy.stats", "tqdm"} & set(sys.modules)
from numba.core import event
with event.install_recorder("numba:compile") as compiles:
    qdep.dcor([1, 2, 3], [1, 5, 2])
assert not compiles.buffer
assert not qdep.kernels.xi._xi.signatures
assert "joblib" not in sys.modules
""")


def test_arrays_made_from_the_data_do_not_raise_the_limit_on_what_is_sent():
    data, made = noise(1000, 1), noise(1000, 3)
    items = [(data, made)] * 30
    with Counting() as executor:
        Runner(executor=executor, data_bytes=data.nbytes).run(len, items, lambda *_: None, 1.0)
    assert len(executor.futures) > 1
    assert executor.sent <= 12 * data.nbytes
