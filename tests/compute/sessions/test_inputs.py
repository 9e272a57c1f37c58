"""Sheets and matrices as people really make them."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from reproscope.compute.sessions.preparation.axis import axis_of
from reproscope.compute.sessions.preparation.names import session_order, unify_sessions
from reproscope.data.errors import InputError


def assert_same_numbers(one, other):
    for name in ("tests", "distances", "drift", "patterns", "generalisation"):
        assert_frame_equal(*(r.tables[name].select_dtypes("number") for r in (one, other)))


def by_session(matrix, sheet):
    return {
        f"{session}.csv": matrix[rows["measurement"]].set_axis(rows["sample"].tolist(), axis=1)
        for session, rows in sheet.groupby("session")
    }


def test_a_carelessly_typed_sheet_gives_the_numbers_of_a_clean_one(study, analyse):
    matrix, sheet = study
    spellings = {
        "batch1": ["2023-11-28", "28/11/2023", "28 Nov 2023", "November 28th, 2023"],
        "batch2": ["2024-01-15 00:00:00", "15.1.24", "15-Jan-24", "20240115"],
        "batch3": ["2 February 2024", "2/2/2024", "45324", "Feb 2, 2024"],
    }
    lines = [
        f"{name};{sample.lower() if n % 5 == 0 else sample} ;{spellings[session][n % 4]};"
        f"{group.upper() if n % 4 == 0 else group}" + "\n;;;" * (n % 7 == 0)
        for n, (name, sample, session, group) in enumerate(sheet.to_numpy()[::-1])
    ]
    text = "\n".join(["Our study, 2024", "", "File Name;Patient ID;Run date;GROUP", *lines, "", ""])
    messy = analyse(matrix.iloc[::-1, ::-1], text)
    assert messy.facts["sessions"] == ["2023-11-28", "2024-01-15", "2024-02-02"]
    assert sum("sessions" in line and "taken as one" in line for line in messy.account) == 3
    assert_same_numbers(messy, analyse(matrix, sheet))


@pytest.mark.parametrize(
    ("names", "sessions"),
    [
        (["batch_1", "Batch 01", "batch10", "batch_1"], 2),
        (["1", "1.0", "01", "12", "12.0"], 2),
        (["1_11", "11_1", "1.1", "1.01", "day-1", "day1"], 6),
        (["June 2003", "Jun-03", "Sept 2004", "2004-09"], 2),
        (["03/04/2024", "3/4/24", "04/03/2024"], 2),
        (["03/04/2024", "2024-03-04", "03/25/2024"], 2),
    ],
)
def test_spellings_of_one_session_are_joined_and_others_are_not(names, sessions):
    assert unify_sessions(pd.Series(names))[0].nunique() == sessions


def test_a_time_for_each_measurement_makes_no_session_but_a_shared_one_does():
    stamps = pd.Series([f"2024-03-{day} {hour}:05" for day in (14, 15) for hour in (9, 10, 14)])
    assert unify_sessions(stamps)[0].tolist() == ["2024-03-14"] * 3 + ["2024-03-15"] * 3
    assert unify_sessions(stamps.repeat(5))[0].nunique() == 6


def test_columns_named_after_sample_and_session_need_no_measurement_column(study, analyse):
    matrix, sheet = study
    assert_same_numbers(analyse(matrix, sheet.drop(columns="measurement")), analyse(matrix, sheet))


def test_a_date_that_may_be_either_of_two_days_is_refused():
    with pytest.raises(InputError, match=r"03/04/2024.*day or the month"):
        unify_sessions(pd.Series(["03/04/2024", "2024-03-04", "2024-04-03"]))


@pytest.mark.parametrize(
    "order",
    [
        ["June 2003", "February 2004", "November 2004", "January 2005"],
        ["28/11/2023", "02/01/2024", "repeat"],
        ["batch2", "Batch 9", "batch10"],
    ],
)
def test_sessions_come_in_the_order_of_time(order):
    assert session_order(order[::-1]) == order


@pytest.mark.parametrize("columns", [["sample", "class"], ["sample", "session", "class"]])
def test_a_file_for_each_session_gives_the_numbers_of_one_matrix(study, analyse, columns):
    matrix, sheet = study
    files = analyse(by_session(matrix, sheet), sheet[columns].drop_duplicates())
    assert files.facts["sessions"] == ["batch1", "batch2", "batch3"]
    assert_same_numbers(files, analyse(matrix, sheet))


def test_session_files_need_no_sheet_and_may_spell_an_mz_differently(study, preview):
    files = by_session(*study)
    for digits, table in enumerate(files.values(), 1):
        table.index = pd.Index([f"{100.5 + n**2:.{digits}f}" for n in range(30)], name="mz")
    facts = preview(files)
    assert (facts["features"], len(facts["samples"])) == (30, 12)
    assert facts["warnings"] == ["Tests 3 and 4 cannot be answered: the samples have no classes."]


def test_a_class_sheet_for_some_samples_leaves_the_others_in_tests_1_and_2(study, analyse):
    files, classes = by_session(*study), study[1][["sample", "class"]].drop_duplicates()
    some, every = analyse(files, classes[1:-2]), analyse(files, classes)
    assert_frame_equal(some.tables["tests"][:2], every.tables["tests"][:2])
    assert some.tables["generalisation"]["samples"].tolist() == [9, 9, 9]
    assert not any("left out" in line for line in some.account)


def test_labels_inside_the_matrix_serve_as_a_sheet(study, analyse):
    matrix, sheet = study
    both = sheet.set_index("measurement").join(matrix.T)
    assert_same_numbers(analyse(both), analyse(matrix, sheet))


def test_technical_replicates_are_averaged(study, analyse):
    matrix, sheet = study
    twice = pd.concat([matrix + 0.25, (matrix - 0.25).add_suffix("b")], axis=1)
    found = analyse(twice, pd.concat([sheet, sheet.assign(measurement=sheet["measurement"] + "b")]))
    assert (
        "Technical replicates were averaged: 72 measurements became 36 profiles." in found.account
    )
    assert_same_numbers(found, analyse(matrix, sheet))


def test_qc_runs_and_blanks_are_counted_and_change_no_test(study, analyse):
    matrix, sheet = study
    extra = pd.DataFrame(
        [(f"x{n}", name, f"batch{n % 3 + 1}", "") for n, name in enumerate(["QC", "pooled QC"] * 3)]
        + [("x6", "Blank 1", "batch1", ""), ("x7", "QC_1", "conditioning", "QC")],
        columns=sheet.columns,
    )
    noise = np.random.default_rng(0).normal(size=(30, 8))
    runs = matrix.join(pd.DataFrame(noise, matrix.index, extra["measurement"].tolist()))
    found = analyse(runs, pd.concat([sheet, extra]))
    assert "1 blank left out: x6." in found.account
    assert found.summary[-1].startswith("The 7 QC runs are")
    assert found.facts["qc_runs"] == [2, 2, 2]
    assert_same_numbers(found, analyse(matrix, sheet))


def test_the_user_picks_the_contrast_among_three_classes(study, analyse, preview):
    matrix, sheet = study
    sheet.loc[sheet["sample"].isin(["P9", "P10", "P11"]), "class"] = "benign"
    assert "choose two as the contrast" in preview(matrix, sheet)["warnings"][0]
    found = analyse(matrix, sheet, contrast=("CASE", "benign"))
    assert found.tables["generalisation"]["samples"].tolist() == [8, 8, 8]
    with pytest.raises(InputError, match="benign, case and control"):
        preview(matrix, sheet, contrast=("case", "healthy"))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda sheet: None, "Add a sheet"),
        (lambda sheet: sheet.drop(columns="session"), "no column that says which session"),
        (lambda sheet: sheet.assign(sample=sheet["sample"].mask(sheet.index % 3 > 0)), "merged"),
        (lambda sheet: sheet.replace({"P11": "P0"}), "P0 in more than one class: case and control"),
    ],
)
def test_an_unusable_sheet_is_refused_with_its_cause(study, preview, spoil, message):
    with pytest.raises(InputError, match=message):
        preview(study[0], spoil(study[1]))


def test_a_failed_run_is_left_out_and_named(study, preview):
    matrix, sheet = study
    facts = preview(matrix.assign(P3_batch2=0.0), sheet)
    assert facts["runs"][3] == [1, 0, 1]
    assert "1 measurement left out for holding next to no values: P3_batch2." in facts["account"]


@pytest.mark.parametrize(
    ("features", "label", "axis"),
    [
        (["70,5", "81,25"], "", [70.5, 81.25]),
        (["X1100", "X1102", "X1104"], "", [1100, 1102, 1104]),
        (["57", "91", "105"], "m/z", [57, 91, 105]),
        (["760.58", "782.57"], "lipid", [760.58, 782.57]),
        (["7157", "672", "1956"], "", None),
        (["1", "2", "3"], "gene_id", None),
        (["TP53", "100.5"], "mz", None),
    ],
)
def test_numbers_are_an_axis_unless_they_are_identifiers(features, label, axis):
    found = axis_of(features, label)
    assert (found if found is None else found.tolist()) == axis
