import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import qdep as qd
from tests.support import daily, noise

# As mathtext this name would fail to draw.
NAME = r"$SPX \nope$"
X = daily(noise(300)[0], NAME)
Y = (daily(noise(300)[1]) + X * (np.arange(300) > 150)).rename("$VIX")
FRAME = pd.concat([X, Y, daily(noise(300, seed=1)[0], "_c" + "long" * 20)], axis=1)
BARS = pd.date_range("2021-01-04 09:00", periods=300, freq="bh")
QUICK = {"n_resamples": 39, "rng": 0}
FIGURES = {
    "rolling": lambda: qd.plot_rolling(qd.rolling(X, Y, window=50).rename(columns={"dcor": NAME})),
    "rolling test": lambda: qd.rolling_test(X, Y, window=50, **QUICK).plot(),
    "signed": lambda: qd.rolling_test(X, Y, window="90D", measure="pearson", **QUICK).plot(),
    "two scales": lambda: qd.rolling_test(X, Y, window=50, measure="bkr_r", **QUICK).plot(),
    "intraday": lambda: qd.rolling_test(X.set_axis(BARS), Y.set_axis(BARS), window=50).plot(),
    "undated": lambda: qd.rolling_test(*noise(300), window=50, **QUICK).plot(),
    "bands": lambda: qd.plot_rolling(qd.rolling(X, Y, window=50, interval=0.9)),
    "interval": lambda: qd.confidence_interval(X, Y).plot(),
    "breaks": lambda: qd.change_test(X, Y, **QUICK).plot(),
    "repeated labels": lambda: qd.change_test(
        *(s.set_axis(np.arange(300) % 150) for s in (X, Y)), rng=0
    ).plot(),
    "no breaks": lambda: qd.change_test(*noise(300), measure="tau_star", **QUICK).plot(),
    "intraday breaks": lambda: qd.change_test(X.set_axis(BARS), Y.set_axis(BARS), rng=0).plot(),
    "spans": lambda: qd.change_test(
        X, Y, between=[("2020-01", "2020-04"), ("2020-09", None)]
    ).plot(),
    "null": lambda: qd.independence_test(X, Y, **QUICK).plot(),
    "constant": lambda: qd.independence_test(X * 0, Y, measure="pearson", **QUICK).plot(),
    "limit law": lambda: qd.independence_test(X, Y, measure="xi", null="asymptotic").plot(),
    "lags": lambda: qd.lag_profile(X, Y, lags=range(-3, 4), **QUICK).plot(),
    "response": lambda: qd.magnitude_response(X, Y, **QUICK).plot(),
    "screen": lambda: qd.screen(FRAME, Y, **QUICK).plot(),
    "matrix": lambda: qd.plot_matrix(qd.pairwise(FRAME, measure="xi")),
    "tested matrix": lambda: qd.pairwise_test(FRAME, **QUICK).plot(),
}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("name", FIGURES)
def test_figures_draw_odd_labels_and_keep_legends_clear_of_the_data(name):
    ax = FIGURES[name]()
    ax.figure.savefig(io.BytesIO(), dpi=60)
    assert ax.has_data()
    ax.figure.canvas.draw()
    for legend in filter(None, (one.get_legend() for one in ax.figure.axes)):
        box = legend.get_window_extent().padded(-1)
        assert not any(box.overlaps(one.get_window_extent()) for one in ax.figure.axes)


def test_the_rolling_figure_shows_the_result():
    result = qd.rolling_test(X, Y, window=50, **QUICK)
    upper, lower = result.plot().figure.axes
    frame = result.to_frame().drop(columns="pvalue")
    np.testing.assert_array_equal([line.get_ydata() for line in upper.lines[:4]], frame.T)
    assert len(upper.collections[0].get_paths()) == len(result.stretches()) > 0
    np.testing.assert_allclose(lower.lines[1].get_ydata(), qd.gaussian_dcor(frame.pearson, nobs=50))
    assert "descriptive" in lower.lines[1].get_label()


def test_a_given_axes_is_used():
    figure, ax = plt.subplots()
    assert qd.rolling_test(X, Y, window=50, **QUICK).plot(ax=ax) is ax
    assert figure.axes == [ax]


def test_related_series_end_up_side_by_side():
    a, b, *rest = noise(300, 6) * [[9], [9], [1], [1], [1], [1]]
    frame = pd.DataFrame(np.transpose(np.add([a, b, a, b], rest)), columns=list("ABab"))
    labels = [tick.get_text() for tick in qd.plot_matrix(qd.pairwise(frame)).get_yticklabels()]
    assert "".join(labels).lower() in ("aabb", "bbaa")
    with pytest.raises(ValueError, match="square"):
        qd.plot_matrix(frame)
