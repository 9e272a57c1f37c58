import numpy as np
import pandas as pd
import pytest

from reproscope.data.dataset import load_dataset, split
from reproscope.data.dataset_source import DatasetSource, Roles, parse_where
from reproscope.data.errors import InputError
from reproscope.data.notes import sentences
from reproscope.data.scale import detect_scale
from tests.files import Files

SAMPLES = ["liver_1", "liver_2", "liver_3", "lung_1", "lung_2", "lung_3"]
SHEET = """sample,Tissue,patient,batch,age
lung_3,lung,p3,2,50
LIVER_1,liver,p1,1,30
liver_2,Liver ,p2,1,40
liver_3,liver,p3,2,50
lung_1,lung,p1,1,30
"""


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def amounts(seed=0, samples=SAMPLES):
    levels = np.random.default_rng(99).normal(5, 2.5, (300, 1))
    values = 2 ** (levels + np.random.default_rng(seed).normal(0, 0.3, (300, len(samples))))
    return pd.DataFrame(values, [f"f{n}" for n in range(300)], samples).rename_axis("id")


def study(files, **fields):
    matrix, sheet = files.write("m.csv", amounts()), files.write("s.csv", SHEET, "sample sheet")
    return DatasetSource(matrices=(matrix,), sheet=sheet, **fields)


def test_the_sheet_is_joined_and_its_roles_found(files):
    dataset = load_dataset(study(files), files.load, ["condition", "donor", "session"])
    assert dataset.roles == {"condition": "Tissue", "donor": "patient", "session": "batch"}
    assert dataset.samples == ["liver_1", "liver_2", "liver_3", "lung_1", "lung_3"]
    assert dataset.require("condition").tolist() == ["liver"] * 3 + ["lung"] * 2
    np.testing.assert_allclose(dataset.values(), amounts()[dataset.samples])
    assert dataset.numbers("AGE").tolist() == [30, 40, 50, 30, 50]
    assert dataset.numbers("batch") is None
    assert any("1 sample left out" in line for line in sentences(dataset.notes))


def test_roles_can_be_chosen_or_switched_off(files):
    source = study(files, roles=Roles(condition="batch", donor=""))
    assert load_dataset(source, files.load, ["condition", "donor"]).roles == {"condition": "batch"}
    with pytest.raises(InputError, match="no column called organ"):
        load_dataset(study(files, roles=Roles(condition="organ")), files.load, ["condition"])


def test_without_a_sheet_conditions_come_from_the_names(files):
    source = DatasetSource(matrices=(files.write("m.csv", amounts()),))
    dataset = load_dataset(source, files.load, ["condition"])
    assert dataset.require("condition").tolist() == ["liver"] * 3 + ["lung"] * 3


def test_one_file_splits_into_parts(files):
    parts = [load_dataset(p, files.load) for p in split(study(files), "Batch", files.load)]
    assert {part.name: part.samples for part in parts} == {
        "m.csv (batch = 1)": ["liver_1", "liver_2", "lung_1"],
        "m.csv (batch = 2)": ["liver_3", "lung_3"],
    }
    with pytest.raises(InputError, match="Choose one of 1 and 2"):
        load_dataset(study(files, where=(parse_where("batch=3"),)), files.load)


def test_files_of_one_sample_each_are_one_matrix(files):
    table = amounts().round()
    matrices = tuple(
        files.write(f"{name}.csv", table[name].rename("count").sample(frac=1, random_state=n))
        for n, name in enumerate(SAMPLES)
    )
    source = DatasetSource(matrices=matrices, sheet=study(files).sheet)
    dataset = load_dataset(source, files.load, ["condition"], files_apart=True)
    assert dataset.scale.kind == "counts"
    np.testing.assert_array_equal(dataset.values(), table.loc[dataset.features, dataset.samples])


def test_files_that_share_names_are_sessions_with_their_own_rows(files):
    rows = [
        f"{s},{day},{s[:-2]},{n + 10 * d}"
        for d, day in enumerate(["may", "june"])
        for n, s in enumerate(SAMPLES)
    ]
    sheet = files.write("s.csv", "\n".join(["sample,batch,class,run order", *rows]), "sample sheet")
    matrices = files.write("may.csv", amounts(1)), files.write("june.csv", amounts(2))
    roles = ["sample", "session", "group", "run_order"]
    source = DatasetSource(matrices=matrices, sheet=sheet)
    dataset = load_dataset(source, files.load, roles, files_apart=True)
    assert dataset.require("session").tolist() == ["may"] * 6 + ["june"] * 6
    assert dataset.require("sample").tolist() == SAMPLES * 2
    assert dataset.numbers("run order").tolist() == [*range(6), *range(10, 16)]
    assert dataset.file_numbers.tolist() == [0] * 6 + [1] * 6


@pytest.mark.parametrize("log", [np.log2, np.log, np.log10])
def test_a_file_that_is_logged_already_joins_the_others_scale(files, log):
    a, b = amounts(1) * 1000, amounts(2) * 1000
    source = DatasetSource(matrices=(files.write("a.csv", a), files.write("b.csv", log(b))))
    dataset = load_dataset(source, files.load, files_apart=True)
    np.testing.assert_allclose(dataset.matrices[1].values, b)
    assert dataset.scale.needs_log
    assert [each.file for each in dataset.notes if each.topic == "scale"] == ["b.csv"]


def test_proportions_among_amounts_are_not_taken_for_logarithms(files):
    a, b = amounts(1) * 1000, amounts(2) / amounts(2).sum()
    source = DatasetSource(matrices=(files.write("a.csv", a), files.write("b.csv", b)))
    dataset = load_dataset(source, files.load, files_apart=True)
    np.testing.assert_allclose(dataset.matrices[1].values, b)
    assert [each.file for each in dataset.notes if each.caution] == ["b.csv"]


def test_counts_become_per_million_of_the_whole_file(files):
    table = amounts().round()
    dataset = load_dataset(DatasetSource(matrices=(files.write("m.csv", table),)), files.load)
    values, _ = dataset.log2(np.array([3, 1]))
    np.testing.assert_allclose(values, np.log2(1 + 1e6 * table / table.sum()).iloc[[3, 1]])


@pytest.mark.parametrize(
    ("make", "kind", "needs_log"),
    [
        (lambda x, rng: x.round(), "counts", True),
        (lambda x, rng: rng.poisson(x / 600).clip(0, 40), "counts", True),  # few UMIs
        (lambda x, rng: 1e6 * x / x.sum(axis=0), "unlogged", True),  # TPM
        (lambda x, rng: (x * 1e4).round(), "unlogged", True),  # whole intensities
        (lambda x, rng: rng.uniform(0, 100, x.shape), "unlogged", False),  # percentages
        (lambda x, rng: np.log2(x), "logged", False),
        (lambda x, rng: np.log2(1 + x / 1000), "logged", False),  # most of them tiny
        (lambda x, rng: np.where(x == x.max(), 1234, np.log2(x)), "logged", False),  # a typo
        (lambda x, rng: rng.standard_t(3, x.shape), "logged", False),
        (lambda x, rng: rng.integers(0, 3, x.shape), "logged", False),  # genotypes
        (lambda x, rng: x * np.nan, "logged", False),
    ],
)
def test_scales_are_told_apart(make, kind, needs_log):
    values = make(amounts(samples=range(20)).to_numpy(), np.random.default_rng(0))
    scale = detect_scale(values.astype(float))
    assert (scale.kind, scale.needs_log) == (kind, needs_log)


ALIQUOTS = [f"TCGA.A{n}.A10{n}.{kind}A.11R.A00Z.07" for kind in ("01", "11") for n in range(3)]


def tcga(files, names, **fields):
    rows = "".join(f"{name},{'xy'[n % 2]}\n" for n, name in enumerate(names))
    sheet = files.write("s.csv", f"bcr_patient_barcode,subtype\n{rows}", "sample sheet")
    matrix = files.write("m.csv", amounts(samples=ALIQUOTS))
    source = DatasetSource(matrices=(matrix,), sheet=sheet, **fields)
    return load_dataset(source, files.load, ["condition", "donor"])


def test_tcga_aliquots_meet_their_patients_with_normal_tissue_apart(files):
    patients = [f"TCGA-A{n}-A10{n}" for n in range(3)]
    tumours = tcga(files, patients)
    assert tumours.samples == ALIQUOTS[:3]
    assert tumours.require("condition").tolist() == ["x", "y", "x"]
    assert any(each.facts.get("names") == ALIQUOTS[3:] for each in tumours.notes)
    assert tcga(files, patients, where=(("tumour or normal", "normal"),)).samples == ALIQUOTS[3:]
    paired = tcga(files, patients, roles=Roles(condition="tumour or normal"))
    assert paired.require("condition").tolist() == ["tumour"] * 3 + ["normal"] * 3
    assert paired.require("donor").tolist() == patients * 2


def test_a_tumours_row_is_not_given_to_normal_tissue(files):
    assert tcga(files, [f"TCGA-A{n}-A10{n}-01" for n in range(3)]).samples == ALIQUOTS[:3]


def test_where_files_are_sessions_a_sheet_of_classes_need_not_list_every_sample(files):
    sheet = files.write("s.csv", "sample,class\nliver_1,x\nliver_2,x\nlung_1,y\n", "sample sheet")
    matrices = files.write("may.csv", amounts(1)), files.write("june.csv", amounts(2))
    source = DatasetSource(matrices=matrices, sheet=sheet)
    dataset = load_dataset(source, files.load, ["sample", "session", "group"], files_apart=True)
    assert dataset.require("sample").tolist() == SAMPLES * 2
    assert dataset.require("group").tolist() == ["x", "x", "", "y", "", ""] * 2


def test_a_sheet_of_classes_adds_to_the_matrixs_own_sessions(files):
    matrix = amounts().T.rename_axis("run")
    matrix.insert(0, "batch", ["may", "june"] * 3)
    sheet = files.write("s.csv", "run,class\nliver_1,x\nliver_2,x\nlung_1,y\n", "sample sheet")
    source = DatasetSource(matrices=(files.write("m.csv", matrix),), sheet=sheet)
    dataset = load_dataset(source, files.load, ["sample", "session", "group"])
    assert dataset.require("session").tolist() == ["may", "june"] * 3
    assert dataset.require("group").tolist() == ["x", "x", "", "y", "", ""]


def test_a_one_far_below_all_intensities_means_not_detected(files):
    table = (amounts() * 1000 + 300).round()
    table.iloc[::3] = 1
    dataset = load_dataset(DatasetSource(matrices=(files.write("m.csv", table),)), files.load)
    np.testing.assert_array_equal(dataset.values(), table.replace(1, np.nan))
    assert dataset.scale.kind == "unlogged"
    p_values = (table / table.max()).where(table > 1, 2.2e-16)
    dataset = load_dataset(DatasetSource(matrices=(files.write("p.csv", p_values),)), files.load)
    assert np.isfinite(dataset.values()).all()


def test_a_cell_line_is_the_condition_among_other_groupings(files):
    rows = [f"{name},{name[:-2]},{'xy'[n % 2]}" for n, name in enumerate(SAMPLES)]
    sheet = files.write("s.csv", "\n".join(["cell,cell_line,call", *rows]), "sample sheet")
    source = study(files).model_copy(update={"sheet": sheet})
    assert load_dataset(source, files.load, ["condition"]).roles == {"condition": "cell_line"}
