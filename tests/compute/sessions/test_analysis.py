"""Whole analyses: verdicts, designs that cannot answer, preprocessing and real data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from reproscope.compute.sessions.simulate import simulate_spectra
from reproscope.data.errors import InputError


def answered(result):
    return result.tables["tests"].query("answer != 'Not answered'")["test"].tolist()


def test_estimates_come_first_and_workers_change_no_number(study, prepare, analyse):
    specification, context = prepare(*study, workers=1)
    early, whole = specification.run(context)
    assert (early.complete, answered(early)) == (False, [1, 2])
    assert whole.tables["tests"]["answer"].tolist()[:2] == ["Yes", "Yes"]
    for name, table in analyse(*study, workers=3).tables.items():
        assert_frame_equal(table, whole.tables[name], check_exact=True)


def test_a_cancelled_run_describes_only_what_was_done(study, prepare):
    specification, context = prepare(*study)
    early, whole = specification.run(context)
    assert early.tables["tests"]["p"].notna().all()  # so the permutations that it cites were drawn
    assert "Tests 3 and 4 were not completed." in early.methods
    for step in ("mixes", "Simes", "splits"):
        assert step in whole.methods
        assert step not in early.methods
    assert "not completed" not in whole.methods


def test_without_resamples_there_are_effects_but_no_verdicts(study, analyse):
    tests = analyse(*study, resamples=0).tables["tests"]
    assert set(tests["answer"]) == {"Estimate only"}
    assert tests["effect"].notna().all()
    assert tests["p"].isna().all()


@pytest.mark.parametrize(
    ("change", "tests", "reason"),
    [
        (lambda s: s.assign(session="one"), [], "only one session"),
        (
            lambda s: s.assign(sample=s["measurement"]),
            [],
            "no sample was measured in more than one",
        ),
        (lambda s: s.drop(columns="class"), [1, 2], "no classes"),
        (lambda s: s[~s["sample"].isin(["P0", "P1", "P2"])], [1, 2], "3 samples of each class"),
        (
            lambda s: s[(s["session"] == "batch1") | (s["class"] == "control")],
            [1, 2, 3],
            "also measured in another session",
        ),
    ],
)
def test_a_test_that_cannot_be_answered_says_why(study, analyse, preview, change, tests, reason):
    matrix, sheet = study[0], change(study[1])
    result = analyse(matrix, sheet)
    assert answered(result) == tests
    assert reason in result.tables["tests"]["sentence"][3]
    assert reason in preview(matrix, sheet)["warnings"][0]


def test_too_few_samples_for_any_p_is_not_reported_as_no_effect(study, analyse):
    matrix, sheet = study
    few = sheet[sheet["sample"].isin(["P0", "P1", "P2"]) & (sheet["session"] != "batch3")]
    assert analyse(matrix, few).tables["tests"]["answer"][:2].tolist() == ["Too few to tell"] * 2


def test_confounding_is_said_before_and_after_the_run(study, analyse, preview):
    matrix, sheet = study
    apart = {"batch1": "case", "batch3": "control"}
    sheet = sheet[sheet["session"].map(apart) != sheet["class"]]
    warning = preview(matrix, sheet)["warnings"][-1]
    assert warning.startswith("Class is confounded with session: case makes up 100% of “batch3”")
    result = analyse(matrix, sheet)
    assert warning in result.summary
    assert result.tables["corrections"]["recommended"].idxmax() == 0


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(seed=st.integers(0, 10**6))
def test_any_ragged_design_gives_four_sentences_or_a_message(study, analyse, seed):
    rng = np.random.default_rng(seed)
    matrix, sheet = study
    matrix = matrix[: rng.choice([2, 5, 30])].round(rng.choice([-1, 0, 3]))
    matrix = matrix.mask(rng.random(matrix.shape) < rng.choice([0, 0.05, 0.4]))
    sheet = sheet.sample(rng.choice([3, 8, 20, 30, 36]), random_state=rng)
    try:
        result = analyse(matrix, sheet, distance=rng.choice(["absolute", "correlation"]).item())
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert result.tables["tests"]["test"].tolist() == [1, 2, 3, 4]
        assert not any(word in " ".join(result.summary) for word in ("nan", "inf%"))


def test_intensities_are_logged_and_logarithms_are_left_alone(study, analyse):
    matrix, sheet = study
    logged, raw = analyse(matrix, sheet), analyse(np.exp2(matrix + 14), sheet)
    assert "Values used as they are." in logged.account
    assert "Values transformed to log2." in raw.account
    assert_allclose(raw.tables["tests"]["effect"], logged.tables["tests"]["effect"], atol=1e-6)


def test_sequencing_depth_is_no_session_effect(study, analyse):
    _, sheet = study
    rng = np.random.default_rng(0)
    levels = rng.lognormal(5, 1.5, (300, 1)) * rng.lognormal(0, 0.5, (300, 12)).repeat(3, axis=1)
    counts = pd.DataFrame(
        rng.poisson(levels * np.tile([1, 1.5, 2], 12)), columns=sheet["measurement"]
    )
    counts = counts.rename(index="g{}".format)
    scaled = analyse(counts, sheet).tables["tests"]["effect"][0]
    unscaled = analyse(counts, sheet, preprocessing={"normalise": "none"}).tables["tests"][
        "effect"
    ][0]
    assert scaled < 0.005 < 0.1 < unscaled


@pytest.fixture(scope="module")
def spectra():
    made = simulate_spectra(points=1500, peaks=35)
    index = pd.Index(made.mz.round(2), name="mz")
    sheet = pd.DataFrame(made.sheet)
    return pd.DataFrame(made.intensities.T, index, sheet["measurement"].tolist()), sheet, made.peaks


def test_raw_spectra_give_the_true_peaks_and_the_planted_faults(spectra, analyse):
    matrix, sheet, peaks = spectra
    result = analyse(matrix, sheet)
    assert_allclose(result.arrays["axis"], peaks, rtol=0.002)
    assert result.facts["checks"]["odd"].startswith("Session 3 is the odd one out")
    assert result.facts["checks"]["swaps"].endswith(
        "case07 and control34 look swapped in Session 2."
    )


def test_spectra_of_sessions_with_their_own_axes_are_interpolated(spectra, analyse):
    matrix = spectra[0]
    files = {}
    for session in (1, 2):
        own = matrix.filter(regex=f"0._s{session}a").rename(columns=lambda name: name[:6])
        files[f"day{session}.csv"] = own.set_axis(own.index + 0.3 * session)
    result = analyse(files)
    assert "Spectra were interpolated onto 1,499 shared m/z values." in result.account
    assert result.tables["tests"]["answer"][1] == "Yes"


def test_each_step_can_be_left_out(spectra, analyse):
    matrix, sheet, _ = spectra
    sheet = sheet[sheet["measurement"].str.contains("0._s[12]a")]
    untouched = analyse(matrix, sheet, preprocessing={"steps": ()})
    _, raw, _, processed, _ = untouched.arrays["spectrum"]
    assert (raw == processed).all()
    rooted = analyse(matrix, sheet, preprocessing={"steps": ("cube-root", "total")})
    assert_allclose(rooted.arrays["spectrum"][3], np.cbrt(raw) / np.cbrt(raw).mean())


def test_mtbls79_has_the_known_distances(testdata, analyse):
    result = analyse(testdata / "mtbls79/matrix.csv.gz", testdata / "mtbls79/samples.csv")
    assert_allclose(result.tables["distances"]["per_feature"], [0.406, 0.562, 0.672], atol=0.001)
    assert result.tables["tests"]["answer"].tolist() == ["Yes", "Yes", "Yes", "No sign of it"]
    advised = result.tables["corrections"].query("recommended or correction == 'none'")
    assert_allclose(advised["own_distance"], [0.406, 0.264], atol=0.002)


def test_maldi_spots_have_the_serum_peaks_and_no_session_effect(testdata, analyse):
    result = analyse(testdata / "maldi_raw/matrix.csv.gz", testdata / "maldi_raw/samples.csv")
    peaks = result.arrays["axis"]
    assert 40 < len(peaks) < 200
    for tallest in (1206.8, 1350.9, 1466.0, 1617.0, 3262.7, 5904.6, 7765.9):
        assert abs(peaks / tallest - 1).min() < 0.001
    assert result.tables["tests"]["answer"].tolist()[:3] == [
        "No sign of it",
        "Yes",
        "No useful model",
    ]
    assert result.facts["checks"]["drift"].startswith("None of the")
