import numpy as np
from scipy.cluster.hierarchy import dendrogram, linkage
from scipy.spatial.distance import pdist

from reproscope.compute.rankings.stats.clustering import tree_of_pairs, trees_of_table


def test_the_tree_is_drawn_as_scipy_draws_it():
    distances = pdist(np.random.default_rng(0).random((12, 3)))
    theirs = dendrogram(linkage(distances, "average", optimal_ordering=True), no_plot=True)
    tree = tree_of_pairs(distances, 12)
    x, y = (np.array(theirs["icoord"]) - 5) / 10, np.array(theirs["dcoord"])
    expected = np.column_stack([x[:, 0], x[:, 3], y[:, 0], y[:, 3], y[:, 1]])
    assert tree.order.tolist() == theirs["leaves"]
    np.testing.assert_allclose(tree.joins, expected[np.argsort(expected[:, 4])])


def test_matches_fall_on_the_diagonal():
    rng = np.random.default_rng(0)
    place = rng.random(9)
    table = np.exp(-abs(place[:, None] - rng.permutation(place)))
    rows, columns = trees_of_table(table)
    assert (table[rows.order, columns.order] == 1).all()


def test_one_row_needs_no_tree():
    rows, columns = trees_of_table(np.array([[0.1, 0.9, 0.2]]))
    assert (rows.order.tolist(), len(rows.joins), len(columns.joins)) == ([0], 0, 2)
