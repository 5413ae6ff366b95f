import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from qdep.kernels.jit import kernel
from qdep.kernels.prefix_tree import count_earlier_at_most
from qdep.kernels.ranks import rank
from qdep.kernels.tau_star_concordant import concordant_by_pairs, concordant_by_tree, room_for
from tests.support import ROOT, noise


@pytest.mark.parametrize(
    "values",
    [
        noise(3000)[0],
        noise(3000, decimals=0)[0],
        1e10 + noise(3000)[0] * 1e-4,
        np.concatenate([noise(3000)[0], 1 + np.arange(5, 0, -1) * 2.0**-52]),
        np.array([0.0, -0.0, 5e-324, -5e-324, 0.0, -1e308, 1e308]),
    ],
    ids=["plain", "tied", "all in the packed bits", "some in the packed bits", "extremes"],
)
def test_rank_is_a_stable_sort(values):
    rows, ranks, ordered = rank(values)
    assert np.array_equal(rows, np.argsort(values, kind="stable"))
    assert np.array_equal(ranks, stats.rankdata(values, "max")[rows])
    assert np.array_equal(ordered, values[rows])


@pytest.mark.parametrize("n", [1, 6, 7, 8, 9, 63, 64, 65, 511, 512, 600])
def test_prefix_tree_at_the_edges_of_its_levels(n):
    ranks = np.random.default_rng(n).integers(1, n + 1, n, dtype=np.int32)
    ranks[n // 2] = n
    expected = [np.sum(ranks[:k] <= ranks[k]) for k in range(n)]
    assert list(count_earlier_at_most(ranks)) == expected


@pytest.mark.parametrize("n", [4, 31, 32, 33, 64, 257, 1100])
@pytest.mark.parametrize("decimals", [0, 1, 12])
@pytest.mark.parametrize("slope", [0, 100, -100])
def test_both_counts_of_concordant_quadruples_agree(n, decimals, slope):
    x, y = noise(n, decimals=decimals)
    x, y = (stats.rankdata(z, "max").astype(np.int32) for z in (x, y + slope * x))
    order = np.lexsort((y, x))
    assert concordant_by_pairs(x[order], y[order]) == concordant_by_tree(
        x[order], y[order], room_for(n)
    )


def test_kernels_stay_in_bounds_as_plain_python():
    """Compiled code does not check its indexes; Python does."""
    tests = ["tests/measures/test_scalars.py", "tests/studies/test_rolling.py", "tests/kernels"]
    wanted = "(definition_with or larger_tables or edges or short_windows or 33) and not python"
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", wanted, *tests],
        cwd=ROOT,
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-3000:]


def test_a_kernel_with_nowhere_to_cache_still_runs():
    assert kernel(eval("lambda value: value + 1"))(1) == 2


def triple(value):
    return 3 * value


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """A folder in which `triple` is cached."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    assert kernel(triple)(1) == 3
    (index,) = tmp_path.rglob("*.nbi")
    return index.parent


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[::-1],
        lambda data: data[:300] + bytes(400) + data[700:],
    ],
    ids=["empty", "cut short", "garbage", "a hole"],
)
def test_a_damaged_cache_is_compiled_again_and_mended(cache, pattern, damage):
    (file,) = cache.glob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    again, mended = kernel(triple), kernel(triple)
    assert again(2) == mended(2) == 6
    assert not again.stats.cache_hits
    assert mended.stats.cache_hits


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    for file in cache.iterdir():
        file.unlink()
        file.mkdir()
    assert kernel(triple)(2) == 6


def test_fresh_and_cached_kernels_agree_to_the_last_bit(tmp_path):
    script = """
import numpy as np, qdep as qd
x, y = np.random.default_rng(0).standard_t(4, (2, 333)).round(2)
print(qd.rolling(x, y, window=50).to_numpy().tolist())
print(qd.dcor(x, y), qd.pearson(x, y), qd.dcor(np.c_[x, y], y))
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    fresh, cached = (
        subprocess.check_output([sys.executable, "-c", script], env=environment) for _ in range(2)
    )
    assert fresh == cached
