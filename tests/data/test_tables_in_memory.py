from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from reproscope.data.errors import InputError
from reproscope.data.reading import read
from reproscope.data.source import ReadOptions
from reproscope.data.tables_in_memory import write_table

GENES = ["TP53", "MYC", "EGFR", "NA1"]
VALUES = np.random.default_rng(0).normal(size=(4, 3)) * [1e-300, 1, 1e300]


@pytest.fixture
def through(tmp_path):
    def through(table, kind=None):
        path, options = write_table(table, tmp_path, kind)
        assert path.read_bytes() == write_table(table, tmp_path, kind)[0].read_bytes()
        return read(path, "table", ReadOptions(**{"kind": kind} | options))

    return through


@pytest.mark.parametrize("kind", [None, "matrix"])
@pytest.mark.parametrize("samples", [["a", "b", "c"], [1, 2, 3]])
@pytest.mark.parametrize("features", [GENES, [7157, 4609, 1956, 672]])
def test_a_frame_is_read_back_to_the_last_bit(through, kind, samples, features):
    frame = pd.DataFrame(VALUES, features, samples)
    frame.iloc[0, 1] = np.nan
    frame[samples[1]] = frame[samples[1]].astype("float32")
    matrix = through(frame, kind)
    assert (matrix.features, matrix.samples) == (list(map(str, features)), list(map(str, samples)))
    np.testing.assert_array_equal(matrix.values, frame.to_numpy(float))


def test_names_may_be_in_a_column_of_a_sorted_frame(through):
    frame = pd.DataFrame(VALUES, columns=["a", "b", "c"]).assign(gene=GENES)[::-1]
    assert through(frame, "matrix").features == GENES[::-1]


def test_a_sheet_may_be_a_frame_or_a_series(through):
    frame = pd.DataFrame({"group": pd.Categorical(["x", None]), "batch": [1, 2]}, ["a", "b"])
    assert through(frame, "sample sheet").table.to_numpy().tolist() == [
        ["a", "x", "1"],
        ["b", "", "2"],
    ]
    assert through(frame["batch"], "sample sheet").table["batch"].tolist() == ["1", "2"]


def test_a_ranked_list_may_be_scores_or_names(through):
    for scores in (pd.Series(VALUES[:, 1], GENES), dict(zip(GENES, VALUES[:, 1], strict=True))):
        ranked = through(scores)
        assert ranked.features == GENES
        np.testing.assert_array_equal(ranked.scores[ranked.score_column], VALUES[:, 1])
    for names in (GENES, pd.Series(GENES), np.array(GENES)):
        assert (through(names).features, through(names).score_column) == (GENES, None)


def test_a_dict_of_lists_is_gene_sets(through):
    sets = through({"TP53": ["b", "a"], "two, too": {"d", "c"}}, "gene sets")
    assert (sets.names, sets.members) == (["TP53", "two, too"], [["b", "a"], ["c", "d"]])


@pytest.mark.parametrize("store", [np.array, sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_an_anndata_keeps_its_numbers_and_its_labels(through, store):
    obs = pd.DataFrame({"a/b": ["x", None, "y"], "age": [3, 4, 5]}, ["s1", "s2", "s3"])
    data = SimpleNamespace(X=store(VALUES.T), obs=obs, var=pd.DataFrame(index=GENES), layers={})
    matrix = through(data)
    np.testing.assert_array_equal(matrix.values, VALUES)
    assert matrix.features == GENES
    assert matrix.sheet.table.to_numpy().tolist() == [
        ["s1", "x", "3"],
        ["s2", "", "4"],
        ["s3", "y", "5"],
    ]


@pytest.mark.parametrize("table", [VALUES, 3, pd.DataFrame(), {}])
def test_what_names_nothing_is_refused(through, table):
    with pytest.raises(InputError):
        through(table)
