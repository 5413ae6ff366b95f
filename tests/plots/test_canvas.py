import matplotlib.pyplot as plt
import pytest
from matplotlib.figure import Figure

import qdep as qd
from qdep.measures.table import MEASURES
from qdep.plots import canvas
from tests.support import noise


@pytest.fixture(scope="module")
def result():
    return qd.independence_test(*noise(100), measure="xi", n_resamples=39, rng=0)


def test_a_users_figure_keeps_its_size_and_layout(result):
    figure = Figure((3, 7), layout="tight")
    result.plot(ax=figure)
    assert list(figure.get_size_inches()) == [3, 7]
    assert type(figure.get_layout_engine()).__name__ == "TightLayoutEngine"


def test_a_blank_figure_takes_the_size_of_its_plot():
    figure = canvas.blank_figure()
    canvas.panels(figure, (5, 2))
    assert list(figure.get_size_inches()) == [5, 2]


def test_a_subfigure_gets_the_plot(result):
    left, right = Figure().subfigures(1, 2)
    assert [result.plot(ax=right)] == right.axes
    assert not left.axes


def test_ink_follows_the_style():
    assert (canvas.ink(), canvas.is_dark()) == ("#000000", False)
    with plt.style.context("dark_background"):
        assert (canvas.ink(), canvas.is_dark()) == ("#ffffff", True)


def test_each_measure_has_a_colour_of_its_own(result):
    assert len(set(map(canvas.colour, MEASURES))) == len(MEASURES)
    (observed,) = result.plot(ax=Figure()).lines
    assert observed.get_color() == canvas.colour("xi")
