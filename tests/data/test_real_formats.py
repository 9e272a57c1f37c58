"""Real files, against what base R read in them."""

import json
from collections import Counter

import numpy as np
import pytest

from reproscope.data.errors import InputError
from reproscope.data.reading import describe, read
from reproscope.data.source import ReadOptions

SUMMARY = ("kind", "n_features", "n_samples", "first_feature", "first_sample")


@pytest.fixture(scope="module")
def examples(testdata):
    folder = testdata / "formats"
    expected = json.loads((folder / "expected.json").read_text())
    return [(name, read(folder / name, name), facts) for name, facts in expected.items()]


def of_kind(examples, kind):
    found = [example for example in examples if example[1].kind == kind]
    assert found
    return found


def test_summaries(examples):
    for name, content, facts in examples:
        summary = describe(content)
        json.dumps([summary, content.preview], allow_nan=False)
        for key in {*SUMMARY, "n_sets", "first_set", "score_column"} & facts.keys():
            assert summary[key] == facts[key], (name, key)


def test_matrices(examples):
    for name, matrix, facts in of_kind(examples, "matrix"):
        spot = facts["spot"]
        column = spot.get("sample_index") or matrix.samples.index(spot["sample"])
        value = matrix.values[matrix.features.index(spot["feature"]), column]
        assert value == pytest.approx(spot["value"], rel=1e-14), name
        assert len(matrix.features) == facts.get("n_features_unflagged", facts["n_features"])
        if "n_flagged" not in facts:
            assert np.isnan(matrix.values).sum() == facts["n_missing"], name
        if "classes" in facts:
            assert Counter(matrix.sheet.table.iloc[:, 1]) == facts["classes"]
        if "characteristics" in facts:
            assert list(matrix.sheet.table)[1:6] == facts["characteristics"]
        if "n_column_annotations" in facts:
            assert matrix.sheet.table.shape[1] == 1 + facts["n_column_annotations"]


def test_ranked_lists(examples):
    for name, ranked, facts in of_kind(examples, "ranked list"):
        spot = facts["spot"]
        value = ranked.scores[spot["column"]][ranked.features.index(spot["feature"])]
        assert value == spot["value"], name
        missing = facts["n_missing_by_column"]
        assert ranked.scores[list(missing)].isna().sum().to_dict() == missing


def test_sheets(examples):
    for name, sheet, facts in of_kind(examples, "sample sheet"):
        spot = facts["spot"]
        column = sheet.table[spot["column"].removeprefix("!Sample_")]
        assert column[spot["row"] - 1] == spot["value"], name
        if "level_counts" in facts:
            # R's count for cBioPortal took in the comment line "#1 1 1".
            levels = {level: n for level, n in facts["level_counts"].items() if level != "1"}
            assert Counter(filter(None, column)) == levels


def test_gene_sets(examples):
    for _, sets, facts in of_kind(examples, "gene sets"):
        assert len(sets.members[sets.names.index(facts["spot"]["set"])]) == facts["spot"]["size"]


def test_neither_the_name_nor_a_stated_kind_changes_the_reading(examples, testdata):
    for name, content, _ in examples:
        for options in (ReadOptions(), ReadOptions(kind=content.kind)):
            assert describe(read(testdata / "formats" / name, "x", options)) == describe(content)


def test_the_guesses_given_back_as_options_change_nothing(examples, testdata):
    for name, content, _ in examples:
        options = ReadOptions(**content.preview["guessed"])
        assert describe(read(testdata / "formats" / name, name, options)) == describe(content)


@pytest.mark.parametrize(
    ("name", "samples", "column"),
    [
        ("geo_GSE285754_series_matrix.txt", 18, "ev treatment"),
        ("gct13_p100.gct", 96, "pert_iname"),
        ("metaboanalyst_label_row.csv", 86, "Class"),
        ("metaboanalyst_samples_in_rows.csv", 101, "Muscle loss"),
        ("pbmc_sparse.h5ad", 40, "bulk_labels"),
    ],
)
def test_a_matrix_serves_as_a_sheet(testdata, name, samples, column):
    sheet = read(testdata / "formats" / name, name, ReadOptions(kind="sample sheet"))
    assert len(sheet.table[column]) == samples


def test_a_series_matrix_without_rows_is_no_matrix(testdata):
    name = "geo_GSE99709_empty_series_matrix.txt.gz"
    with pytest.raises(InputError, match="supplementary files"):
        read(testdata / "formats" / name, name, ReadOptions(kind="matrix"))
