import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import ThreadpoolController, threadpool_limits

import qdep as qd
from qdep import mean_pairwise, pairwise, pairwise_windows
from qdep.matrices import blas, distance, pieces, rolling, tiles, whole
from qdep.matrices.routes import PRODUCTS
from qdep.measures.table import MEASURES
from tests import naive
from tests.support import FUNCTIONS, every_measure, noise

with_products = pytest.mark.parametrize("measure", PRODUCTS)


def market(rows, columns, seed=0, decimals=12):
    factor, *own = noise(rows, columns + 1, seed)
    values = (factor + np.array(own)).round(decimals)
    return pd.DataFrame(values.T, pd.bdate_range("2020-01-01", periods=rows))


def awkward(rows=90):
    frame = market(rows, 10)
    frame[1] = frame[1].round()
    frame[2] = 0.1
    frame[3] = frame[3] / 100 + 1e9
    frame.iloc[0, 4] = frame.iloc[33, 5] = 1e11
    frame.iloc[20:60, 6] = 0.3
    frame[7] *= 1e200
    frame[8] *= 1e-200
    frame.iloc[5, 9] = 1e250
    return frame


def with_gaps(frame):
    frame = frame.copy()
    frame.iloc[:35, 0] = frame.iloc[[7, 50, 51], 1] = frame.iloc[40:, 3] = frame.iloc[44] = np.nan
    frame.iloc[70, 1:] = np.nan  # a day on which only one asset trades
    return frame


def plain(measure, x, y):
    both = ~np.isnan(x + y)
    enough = both.sum() >= MEASURES[measure].min_nobs
    return FUNCTIONS[measure](x[both], y[both]) if enough else np.nan


def expected_matrix(frame, measure):
    return [[plain(measure, x, y) for y in frame.to_numpy().T] for x in frame.to_numpy().T]


def expected_window(frame, measure, end, window, min_periods=None):
    """The definition: each pair's own last rows, if both columns have the row `end`."""
    values, out = frame.to_numpy()[: end + 1], np.full((frame.shape[1],) * 2, np.nan)
    recent = np.ones(end + 1, bool)
    if isinstance(window, str) and window != "expanding":
        recent = frame.index[: end + 1] > frame.index[end] - pd.Timedelta(window)
    for i, j in np.ndindex(out.shape):
        rows = np.flatnonzero(~np.isnan(values[:, i] + values[:, j]) & recent)
        rows = rows if min_periods else rows[-window:]
        if len(rows) >= (min_periods or window) and rows[-1] == end:
            out[i, j] = plain(measure, values[rows, i], values[rows, j])
    return out


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9)


def force_products(patch, groups=2):
    """Send even a small table through the matrix products, in several tiles."""
    patch.setattr(whole, "_seconds_by_products", lambda measure, *_: 0.0)
    patch.setattr(
        rolling.RollingMatrices, "_route", lambda self, _: (self._coverage.regular.any(), 1.0)
    )
    patch.setattr(tiles, "group_count", lambda columns, *_: min(groups, columns))


@with_products
@pytest.mark.parametrize("frame", [awkward(), with_gaps(awkward())], ids=["full", "gaps"])
def test_products_equal_the_plain_function_on_awkward_columns(measure, frame, monkeypatch):
    force_products(monkeypatch)
    assert_close(pairwise(frame, measure=measure), expected_matrix(frame, measure))


@pytest.mark.parametrize("measure", ["dcor", "dcor_squared_unbiased"])
def test_long_samples_equal_the_plain_function_on_awkward_columns(measure):
    frame = awkward(1500)
    frame.iloc[:35, 0] = np.nan
    assert_close(pairwise(frame, measure=measure), expected_matrix(frame, measure))


def test_products_equal_the_literal_definition(monkeypatch):
    force_products(monkeypatch)
    frame = market(30, 4, decimals=1)
    x, y = frame[0].to_numpy(), frame[3].to_numpy()
    for measure, value in {
        "dcor": naive.dcor_squared(x, y) ** 0.5,
        "dcor_squared_unbiased": naive.dcor_squared(x, y, unbiased=True),
        "pearson": naive.pearson(x, y),
        "spearman": naive.pearson(frame[0].rank().to_numpy(), frame[3].rank().to_numpy()),
    }.items():
        assert_close(pairwise(frame, measure=measure).loc[0, 3], value)


@with_products
@pytest.mark.parametrize("frame", [awkward(), with_gaps(awkward())], ids=["full", "gaps"])
@pytest.mark.parametrize(
    ("window", "step", "min_periods", "blocks"),
    [(20, 3, None, False), (20, 7, None, True), ("30D", 9, 8, True), ("expanding", 20, 9, False)],
)
def test_rolling_products_equal_the_plain_function(
    measure, frame, window, step, min_periods, blocks, monkeypatch
):
    force_products(monkeypatch)
    monkeypatch.setattr(distance, "_blocks_pay", lambda *_: blocks)
    options = {"window": window, "step": step, "min_periods": min_periods}
    matrices = pairwise(frame, measure=measure, **options)
    for end in range(0, len(frame), step):
        expected = expected_window(frame, measure, end, window, min_periods)
        assert_close(matrices.loc[frame.index[end]], expected)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_any_gaps_and_windows_give_the_plain_values(data):
    draw = data.draw
    measure, rng = (
        draw(st.sampled_from([*PRODUCTS, "xi"])),
        np.random.default_rng(draw(st.integers(0, 999))),
    )
    frame = market(40, draw(st.integers(2, 5)), rng.integers(99), draw(st.sampled_from([0, 1, 12])))
    frame = frame.mask(rng.random(frame.shape) < draw(st.sampled_from([0, 0.02, 0.2])))
    frame.iloc[: draw(st.integers(0, 40)), 0] = np.nan
    window, least = draw(st.sampled_from([(4, None), (11, None), ("15D", 4), ("expanding", 5)]))
    options = {"window": window, "min_periods": least, "step": draw(st.integers(1, 13))}
    blocks = draw(st.booleans())
    with pytest.MonkeyPatch.context() as patch:
        if measure in PRODUCTS and draw(st.integers(0, 3)):
            force_products(patch, draw(st.integers(1, 3)))
        patch.setattr(distance, "_blocks_pay", lambda *_: blocks)
        patch.setattr(rolling, "_RUN_BYTES", draw(st.sampled_from([1, 500, 10**6])))
        assert_close(pairwise(frame, measure=measure), expected_matrix(frame, measure))
        matrices = dict(pairwise_windows(frame, measure=measure, **options))
        means = mean_pairwise(frame, measures=measure, **options)[measure]
    assert list(means.index) == list(matrices)
    assert means.index[-1] == frame.dropna(how="all").index[-1]
    for date, matrix in matrices.items():
        end = frame.index.get_loc(date)
        assert_close(matrix, expected_window(frame, measure, end, window, least))
        assert_close(means[date], matrix.mask(np.eye(len(matrix), dtype=bool)).stack().mean())


@every_measure
def test_every_measure_is_on_each_pairs_own_rows(measure):
    frame = with_gaps(market(90, 5))
    assert_close(pairwise(frame, measure=measure), expected_matrix(frame, measure))
    matrices = pairwise(frame, measure=measure, window=15, step=11)
    assert matrices.index.equals(pd.MultiIndex.from_product([frame.index[::11], frame.columns]))
    for end in range(0, 90, 11):
        assert_close(matrices.loc[frame.index[end]], expected_window(frame, measure, end, 15))


@pytest.mark.parametrize("measure", [*PRODUCTS, "kendall", "tau_star_normalized"])
@pytest.mark.parametrize("columns", [3, 40])
def test_a_matrix_is_exactly_symmetric_with_ones_on_its_diagonal(measure, columns):
    frame = market(100, columns, decimals=1)
    frame.iloc[:9, 1] = np.nan
    last = pairwise(frame, measure=measure, window=50, step=33).iloc[-columns:]
    for matrix in pairwise(frame, measure=measure).to_numpy(), last.to_numpy():
        assert (np.diag(matrix) == 1).all()
        assert (matrix == matrix.T).all()


@with_products
def test_a_few_odd_columns_leave_the_rest_to_the_products(measure, monkeypatch):
    frame, alone = market(150, 60), []
    frame.iloc[:40, 0] = frame.iloc[70, 1] = np.nan
    frame.iloc[5::7, 3:] = frame.iloc[5::7, :2] = np.nan  # column 2 trades on more days
    pair_value, roll = whole._pair_value, pieces.roll
    monkeypatch.setattr(whole, "_pair_value", lambda *a: alone.append(1) or pair_value(*a))
    monkeypatch.setattr(pieces, "roll", lambda *a: alone.append(1) or roll(*a))
    for options in {}, {"window": 60, "step": 10}:
        alone.clear()
        pairwise(frame, measure=measure, **options)
        assert len(alone) <= 3 * 60


class Counting(ThreadPoolExecutor):
    """Works on pickled copies, as another process would."""

    sent = 0

    def submit(self, task):
        copy = pickle.dumps(task)
        self.sent += len(copy)
        return super().submit(pickle.loads(copy))


JOBS = {
    "whole": lambda f, **where: pairwise(f[:200], **where),
    "xi": lambda f, **where: pairwise(f.iloc[:, :30], measure="xi", **where),
    "rolling": lambda f, **where: pairwise(f, window=40, step=20, **where),
    "span": lambda f, **where: mean_pairwise(f.iloc[:, :8], window="90D", measures="xi", **where),
    "stream": lambda f, **where: pd.concat(dict(pairwise_windows(f, window=40, step=9, **where))),
    "means": lambda f, **where: mean_pairwise(f, window=40, step=3, **where),
}
SIZES = {"whole": 200 * 170, "xi": 300 * 30, "span": 300 * 8}


@pytest.mark.parametrize("name", JOBS)
def test_any_workers_or_executor_give_the_same_bits_from_little_data(name):
    frame = market(300, 170)
    frame.iloc[:30, 1] = frame.iloc[100, 2] = np.nan
    alone = JOBS[name](frame, workers=1)
    pd.testing.assert_frame_equal(JOBS[name](frame, workers=3), alone, check_exact=True)
    with Counting(2) as executor:
        remote = JOBS[name](frame, executor=executor)
    pd.testing.assert_frame_equal(remote, alone, check_exact=True)
    assert 0 < executor.sent <= 12 * 8 * SIZES.get(name, frame.size)


def test_windows_are_full_and_end_on_the_last_date():
    frame = market(100, 3)
    frame.iloc[0] = np.nan
    dates = [date for date, _ in pairwise_windows(frame, window=20, step=30)]
    assert dates == list(frame.index[[39, 69, 99]])
    means = mean_pairwise(frame, window=20)
    assert means.index.equals(frame.index[20:])
    assert list(means) == ["dcor", "pearson"]
    broken = frame.drop(frame.index[40:70])
    assert mean_pairwise(broken, window="20D", min_periods=9).notna().all(axis=None)


def test_windows_are_not_all_held_at_once(monkeypatch):
    monkeypatch.setattr(rolling, "_RUN_BYTES", 2**18)
    frame = market(1000, 60)
    next(pairwise_windows(frame, window=20, measure="pearson"))
    tracemalloc.start()
    count = sum(1 for _ in pairwise_windows(frame, window=20, measure="pearson", workers=1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < count * 60 * 60 * 8 / 5


def test_means_show_progress_and_can_be_drawn(capsys):
    from qdep.plots import canvas

    means = mean_pairwise(market(100, 5), window=30, progress=True)
    assert "qdep" in capsys.readouterr().err
    ax = qd.plot_rolling(means, ax=canvas.blank_figure())
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), means["dcor"])


def test_blas_keeps_to_one_thread_until_the_last_piece_is_done():
    libraries = ThreadpoolController().select(
        filepath=[one["filepath"] for one in blas._libraries().info()]
    )
    inside, release = threading.Event(), threading.Event()

    def threads():
        return {library["num_threads"] for library in libraries.info()}

    def first_piece():
        with blas.one_thread():
            inside.set()
            release.wait(60)

    with ThreadPoolExecutor(1) as pool:  # a thread that is gone before qdep sets its own limit
        original = pool.submit(threadpool_limits, 2, "blas").result()
    try:
        before, first = threads(), threading.Thread(target=first_piece)
        first.start()
        inside.wait(60)
        with blas.one_thread():
            release.set()
            first.join()
            assert threads() <= {1}
        assert threads() == before
    finally:
        original.restore_original_limits()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pairwise(np.zeros((5000, 500)), window=250), r"9\.3 GiB.*step.*pairwise_windows"),
        (lambda: pairwise(np.zeros((5, 2001))), "2,001 columns"),
        (lambda: pairwise(market(50, 3), step=2), "would be ignored without window"),
        (lambda: pairwise_windows(market(50, 3)), "needs at least 250"),
        (lambda: pairwise_windows(market(50, 3), window="9D"), "lower min_periods"),
        (lambda: pairwise_windows(market(50, 3), measure="mic"), "measure must be one of"),
        (lambda: mean_pairwise(market(300, 1)), "at least two columns"),
        (lambda: mean_pairwise(noise(300).T, window="90D"), "index of dates"),
    ],
)
def test_bad_input_is_refused_at_the_call(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_table_without_enough_rows_is_nan():
    for frame in np.empty((0, 30)), np.ones((1, 30)), np.full((50, 30), np.nan):
        for measure in PRODUCTS:
            assert pairwise(frame, measure=measure).isna().all(axis=None)
    assert pairwise(np.full((50, 3), np.nan), window=9).isna().all(axis=None)


def test_a_control_takes_the_common_factor_out():
    factor, frame = noise(400, 7)[0], market(400, 6)
    left = pairwise(frame, control=factor)
    assert_close(left, pairwise(qd.residualize(frame, control=factor)))
    assert left.loc[0, 1] < 0.15 < 0.3 < pairwise(frame).loc[0, 1]


@pytest.mark.parametrize("past", [False, True])
def test_rolling_values_with_a_control_use_only_the_past(past):
    frame = market(300, 4)
    control = "past" if past else pd.Series(noise(300, 5)[0], frame.index)
    means = mean_pairwise(frame, window=50, control=control)
    earlier = mean_pairwise(frame[:220], window=50, control=control)
    assert_close(earlier, means.loc[: frame.index[219]])
    assert means.notna().all(axis=None)
    *_, (date, last) = pairwise_windows(frame, window=50, control=control, step=40)
    assert_close(pairwise(frame, window=50, control=control).loc[date], last)
    assert_close(last.to_numpy()[np.triu_indices(4, 1)].mean(), means.loc[date, "dcor"])
    assert abs(last - pairwise(frame[-50:])).max(axis=None) > 0.01
