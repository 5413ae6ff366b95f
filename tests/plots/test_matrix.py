import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy

import qdep as qd
from qdep.plots.matrix import plot_matrix
from tests.support import noise


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def matrix(count, measure="pearson"):
    factor, *own = noise(100, count + 1)
    return qd.pairwise(np.transpose(factor + np.array(own)), measure=measure)


def names(ax):
    return [tick.get_text() for tick in ax.get_yticklabels()]


def test_the_tree_is_scipys_and_stands_over_the_right_columns():
    frame = matrix(9)
    ax = qd.plot_matrix(frame)
    distances = 1 - frame.to_numpy()[np.triu_indices(9, 1)]
    tree = hierarchy.linkage(distances, "average", optimal_ordering=True)
    expected = hierarchy.dendrogram(tree, no_plot=True)
    assert names(ax) == expected["ivl"]
    links = np.array(ax.child_axes[0].collections[0].get_segments())
    by_height = np.argsort(np.array(expected["dcoord"])[:, 1])
    np.testing.assert_allclose(links[:, :, 0], (np.array(expected["icoord"])[by_height] - 5) / 10)
    np.testing.assert_allclose(np.diff(links[:, 1, 1]), np.diff(tree[:, 2]))


def test_a_given_axes_gets_the_tree_only_on_request():
    _, axes = plt.subplots(1, 2)
    assert qd.plot_matrix(matrix(4), ax=axes[0]) is axes[0]
    qd.plot_matrix(matrix(4), ax=axes[1], dendrogram=True)
    assert [len(ax.child_axes) for ax in axes] == [0, 1]


def test_signs_part_an_asset_from_its_hedge():
    one, other, *own = noise(300, 6)
    values = np.array([9 * one, -9 * one, one + other, one + other]) + np.multiply(own, 0.5)
    data = pd.DataFrame(values.T, columns=list("ahxy"))
    frame, signs = qd.pairwise(data), qd.pairwise(data[list("yxha")], measure="spearman")

    def first_to_split_off(ax):
        left, _, _, right = ax.child_axes[0].collections[0].get_segments()[-1]
        return [names(ax)[round(x)] for x, height in (left, right) if height == 0]

    assert first_to_split_off(qd.plot_matrix(frame)) == []
    ax = qd.plot_matrix(frame, signs=signs)
    assert first_to_split_off(ax) == ["h"]
    assert ax.images[0].get_array().min() == -frame.loc["a", "h"]


@pytest.mark.parametrize(
    ("count", "inches", "written"), [(20, None, True), (40, None, False), (12, 2.5, False)]
)
def test_numbers_are_written_when_they_fit(count, inches, written):
    given = inches and plt.figure(figsize=(inches, inches)).subplots()
    ax = qd.plot_matrix(matrix(count), ax=given)
    assert len(ax.texts) == (count * (count - 1) if written else 0)
    ax.figure.canvas.draw()
    cell = ax.get_window_extent().width / count
    assert all(text.get_window_extent().width < cell for text in ax.texts)


def test_numbers_and_hatching_follow_the_clustered_order():
    frame = matrix(5, "xi")
    marked = pd.DataFrame(False, frame.index, frame.columns)
    marked.loc[1, 3] = True
    ax = plot_matrix(frame, hatched=marked)
    order = list(map(int, names(ax)))
    for text in ax.texts:
        column, row = text.get_position()
        assert float(text.get_text()) == round(frame.loc[order[row], order[column]], 2)
    (path,) = ax.collections[0].get_paths()
    assert list(path.vertices[:4].mean(axis=0)) == [order.index(3), order.index(1)]
    assert not qd.plot_matrix(frame, numbers=False).texts


@pytest.mark.parametrize("values", [np.ones((1, 1)), np.eye(2), np.eye(3), np.eye(4) * np.nan])
def test_degenerate_matrices_are_drawn(values):
    ax = qd.plot_matrix(pd.DataFrame(values))
    ax.figure.canvas.draw()
    assert len(names(ax)) == len(values)


def test_bad_options_are_refused():
    with pytest.raises(ValueError, match="a row and a column for 3"):
        qd.plot_matrix(matrix(4), signs=matrix(3))
    with pytest.raises(TypeError, match="signs must be a DataFrame"):
        qd.plot_matrix(matrix(4), signs=True)
    with pytest.raises(ValueError, match="cluster=False"):
        qd.plot_matrix(matrix(4), cluster=False, dendrogram=True)
    with pytest.raises(ValueError, match="infinite"):
        qd.plot_matrix(matrix(4) * np.inf)
