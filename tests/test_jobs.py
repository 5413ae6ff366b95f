import _thread
import multiprocessing
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import qdep as qd
from qdep.jobs import Runner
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
                remote = job(executor=client.get_executor())
                pd.testing.assert_frame_equal(remote, job(), check_exact=True)


def test_data_is_not_sent_again_for_every_pair():
    sent = []

    class Counting(ThreadPoolExecutor):
        def submit(self, task):
            sent.append(len(pickle.dumps(task)))
            return super().submit(task)

    data = noise(1000, 120).T
    with Counting(2) as executor:
        qd.pairwise(data, executor=executor)
    assert sum(sent) < 2 * 7260 * data[:, 0].nbytes / 2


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
    script = """
import sys, qdep
assert not {"arch", "matplotlib", "statsmodels", "scipy.stats", "tqdm"} & set(sys.modules)
from numba.core import event
with event.install_recorder("numba:compile") as compiles:
    qdep.dcor([1, 2, 3], [1, 5, 2])
assert not compiles.buffer
assert not qdep.kernels.xi._xi.signatures
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
