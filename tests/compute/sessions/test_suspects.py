"""Outliers, swaps, shifts and odd sessions are told apart, and the right measurement is blamed."""

import numpy as np
import pandas as pd
import pytest

from reproscope.compute.core.example import BUNDLE

EIGHT = "MXF632 MXF2516 PMFH30 PMFH759 PMFH763 PMFH814 PMFH816 PMFH817".split()  # noqa: SIM905


@pytest.fixture
def check(analyse):
    def check(matrix, sheet=None):
        result = analyse(matrix, sheet, mixes=1)
        return result, result.tables["suspects"].set_index("measurement")["finding"].to_dict()

    return check


@pytest.fixture(scope="module")
def sarcoma():
    names = ("benchmark", "test")
    return {f"{n}.csv": pd.read_csv(BUNDLE / f"sarcoma/{n}.csv.gz", index_col=0) for n in names}


def test_a_swap_and_a_wrong_label_are_named(study, check):
    matrix, sheet = study
    assert check(matrix, sheet)[1] == {}
    matrix[["P1_batch2", "P8_batch2"]] = matrix[["P8_batch2", "P1_batch2"]].to_numpy()
    matrix["P4_batch3"] = matrix["P6_batch3"] + 0.1
    result, _ = check(matrix, sheet)
    assert result.summary[0].endswith("Check 3 measurements first.")
    assert result.facts["checks"]["swaps"] == (
        "Check 3 measurements: P1 and P8 look swapped in batch2; P4_batch3 looks like P6, not P4."
    )


def test_with_two_sessions_a_swap_may_be_in_either(study, check):
    matrix, sheet = study
    matrix[["P1_batch2", "P8_batch2"]] = matrix[["P8_batch2", "P1_batch2"]].to_numpy()
    result, _ = check(matrix, sheet[sheet["session"] != "batch3"])
    assert "P1 and P8 look swapped in batch1 or batch2." in result.facts["checks"]["swaps"]


@pytest.mark.parametrize("sessions", [2, 3])
def test_the_partner_of_a_noisy_or_mislabelled_measurement_is_not_blamed(study, check, sessions):
    matrix, sheet = study
    matrix["P3_batch2"] += np.random.default_rng(0).normal(0, 7, len(matrix))
    matrix["P4_batch1"] = matrix["P9_batch1"] + 0.1
    _, found = check(matrix, sheet[sheet["session"] <= f"batch{sessions}"])
    assert found == {"P4_batch1": "mislabelled", "P3_batch2": "outlier"}


@pytest.mark.parametrize(("sessions", "length"), [(3, 5), (3, 12), (2, 12)])
def test_labels_shifted_by_one_are_no_odd_session(study, check, sessions, length):
    matrix, sheet = study
    slipped = [f"P{n}_batch2" for n in range(12 - length, 12)]
    matrix[slipped] = np.roll(matrix[slipped].to_numpy(), -1, axis=1)
    result, found = check(matrix, sheet[sheet["session"] <= f"batch{sessions}"])
    assert {found.pop(name) for name in slipped} == {"shifted"}
    assert len(found) == (12 if sessions == 2 else 0)  # of two sessions, either may have slipped
    assert f"{length} labels of {'batch1 or ' * (sessions == 2)}batch2 look" in str(result.summary)
    assert "odd one out" not in str(result.summary)


def test_a_scrambled_session_is_named_label_by_label(study, check):
    matrix, sheet = study
    labels = [f"P{n}_batch3" for n in range(12)]
    matrix[labels] = np.roll(matrix[labels].to_numpy(), 5, axis=1)
    assert check(matrix, sheet)[1] == dict.fromkeys(labels, "mislabelled")


def test_a_noisy_session_is_odd_and_accuses_no_measurement(study, check):
    matrix, sheet = study
    noisy = sheet["measurement"][sheet["session"] == "batch3"].tolist()
    matrix[noisy] += np.random.default_rng(0).normal(0, 5, (len(matrix), 12))
    result, found = check(matrix, sheet[~sheet["measurement"].isin(["P0_batch1", "P1_batch2"])])
    assert found == {}
    assert result.facts["checks"]["odd"].startswith("batch3 is the odd one out")


def test_sarcoma_has_eight_outlying_libraries_and_no_other_fault(sarcoma, check):
    assert check(sarcoma)[1] == {f"{name} in test": "outlier" for name in EIGHT}
    assert check({name: table.drop(columns=EIGHT) for name, table in sarcoma.items()})[1] == {}


def test_a_skipped_vial_is_named_with_what_each_label_holds(testdata, check):
    folder = testdata / "cases/labels-shifted"
    assert check(folder / "clean.csv.gz", folder / "batches.csv")[1] == {}
    result, found = check(folder / "shifted.csv.gz", folder / "batches.csv")
    assert found == {f"inj{n:03}": "shifted" for n in range(35, 49)}
    assert result.tables["suspects"]["resembles"].tolist() == [
        f"PT{n}" for n in [*range(12, 25), 11]
    ]
    assert not result.tables["sessions"]["odd"].any()
