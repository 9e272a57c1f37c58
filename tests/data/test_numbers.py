"""Decimal marks, thousands marks and missing values."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reproscope.data.errors import InputError
from reproscope.data.numbers import BadCell, NumberParser
from reproscope.data.reading import spool
from reproscope.data.reading.formats import text


def column(cells, separator="\t"):
    rows = (separator.join([f"G{i}", cell, cell]) for i, cell in enumerate(cells))
    return "\n".join([separator.join(["gene", "a", "b"]), *rows])


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        (["1,046", "12,5"], "\t", [1.046, 12.5]),
        (["1,046", "0,523"], ";", [1.046, 0.523]),
        (["1,046", "12,345"], ";", [1.046, 12.345]),
        (["1,046", "1234"], ";", [1.046, 1234]),
        (["1,046", "2,345,678", "5"], "\t", [1046, 2345678, 5]),
        (["1,046", "2,345.5"], "\t", [1046, 2345.5]),
        (["1.046", "2.345,5"], ";", [1046, 2345.5]),
        (["1.046", "2.345.678"], ";", [1046, 2345678]),
        (["1.046", "12.345"], "\t", [1.046, 12.345]),
        (["1\xa0046,5", "1'200", "3"], ";", [1046.5, 1200, 3]),
        (["−1,5", "1,2E-3", "+4"], ";", [-1.5, 0.0012, 4]),
        (["8,89", "1,5", "-2"], " ", [8.89, 1.5, -2]),
        (['"1,5"', '"2,25"'], ",", [1.5, 2.25]),
    ],
)
def test_marks_that_the_file_explains(load, cells, separator, values):
    assert load(column(cells, separator)).values[:, 0].tolist() == values


@pytest.mark.parametrize("separator", "\t;")
@pytest.mark.parametrize(
    ("cell", "decimal", "other"), [("1,046", "comma", "point"), ("1.046", "point", "comma")]
)
def test_a_mark_that_could_be_either_is_asked_about(load, separator, cell, decimal, other):
    counts = column(["523", cell], separator)
    with pytest.raises(InputError, match=f'line 3, column a: "{cell}" could.*Set decimal'):
        load(counts)
    assert load(counts, decimal=decimal).values[1, 0] == 1.046
    assert load(counts, decimal=other).values[1, 0] == 1046


@pytest.mark.parametrize(
    "cells",
    [
        ["1.046"] * 60 + ["523"] * 60,
        ["523"] * 60 + ["1.046"] * 60,
        ["1.046"] * 60 + ["1.234.567"] * 60,
        ["1,046"] * 60 + ["1,234,567"] * 60,
        ["1.5"] * 60 + ["2,5"],
        ["1,5"] * 60 + ["2.5"],
    ],
)
def test_a_far_part_of_the_file_cannot_change_what_a_mark_means(load, monkeypatch, cells):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 100)
    with pytest.raises(InputError, match="decimal mark"):
        load(column(cells, ";"))


@pytest.mark.parametrize(
    "gap",
    [
        *("", " ", "NA", "na", "N/A", "n.a.", "#N/A", "NaN", "nan", "<NA>", "NULL", "None", "-"),
        *("—", ".", "?", "n.d.", "ND", "<LOD", "BLQ", "Filtered", "missing", "-Inf"),
    ],
)
@pytest.mark.parametrize("number", ["1.5", "1,5"])
def test_the_spellings_of_missing(load, gap, number):
    matrix = load(column([number, number, gap], ";"))
    np.testing.assert_array_equal(matrix.values[:, 0], [1.5, 1.5, np.nan])
    assert any("2 values" in str(note) and "missing" in str(note) for note in matrix.notes)


@given(st.lists(st.floats(allow_nan=False), min_size=1), st.sampled_from(".,"))
def test_every_float_comes_back_exactly(values, mark):
    cells = pa.array(["skipped", *(repr(value).replace(".", mark) for value in values)])
    assert NumberParser(mark).parse(cells[1:]).tolist() == values


@pytest.mark.parametrize("cell", ["0x10", "1_000", "1.2.3", "12%", "1e", "5 mg", "1,23,4", "TRUE"])
def test_near_numbers_are_refused(cell):
    with pytest.raises(BadCell):
        NumberParser().parse(pa.array(["1.5", cell]))


def test_a_matrix_too_large_for_memory_goes_to_disk(load, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 500)
    monkeypatch.setattr(spool, "_IN_MEMORY_CELLS", 1000)
    values = np.random.default_rng(0).normal(size=(100, 30))
    rows = [["gene", *(f"s{i}" for i in range(30))], *([f"G{i}", *r] for i, r in enumerate(values))]
    matrix = load("\n".join(",".join(map(str, row)) for row in rows))
    assert isinstance(matrix.values, np.memmap)
    np.testing.assert_array_equal(matrix.values, values)
