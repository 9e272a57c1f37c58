import numpy as np
import pandas as pd
import pytest

from reproscope.compute.agreement import inputs
from reproscope.compute.agreement.conditions import namesake
from reproscope.compute.agreement.specification import Agreement, Pathways, Study
from reproscope.data.errors import InputError

GENES = [f"item{n}" for n in range(12)]
TISSUES = np.repeat(["Brain", "Liver", "Lung"], 8)


def matrix(seed):
    values = np.random.default_rng(seed).normal(8, 1, (12, 24)).round(3)
    samples = [f"{tissue}_{n}" for n, tissue in enumerate(TISSUES)]
    return pd.DataFrame(values, pd.Index(GENES, name="gene"), samples)


def sheet(**columns):
    return pd.DataFrame(columns or {"tissue": TISSUES}, pd.Index(matrix(0).columns, name="sample"))


@pytest.fixture
def analyse(files):
    """Against a clean study A, a study B that the test may spoil."""

    def run(values=None, facts=None, pathways=None, settings=None, **options):
        def study(name, values, facts, **options):
            facts = (
                None if facts is False else files.write(f"{name}-sheet.csv", facts, "sample sheet")
            )
            return Study(
                matrices=[files.write(f"{name}.csv", values, "matrix")], sheet=facts, **options
            )

        b = matrix(1) if values is None else values, sheet() if facts is None else facts
        studies = study("a", matrix(0), sheet()), study("b", *b, **options)
        pathways = pathways or Pathways(all_genes=True)
        return files.run(
            Agreement(studies=studies, pathways=pathways, resamples=0, **settings or {})
        )

    return run


def same(one, other):
    return one.arrays["z"] == pytest.approx(other.arrays["z"], abs=1e-5)


def says(result, text):
    return any(text in line for line in result.account)


def test_conditions_pair_in_any_case_by_hand_or_from_sample_names(analyse):
    clean = analyse()
    assert same(analyse(facts=sheet(ConditionValues=[f" {t.upper()}" for t in TISSUES])), clean)
    renamed = sheet(tissue=np.repeat(["CNS", "Liver", "Lung"], 8))
    assert same(analyse(facts=renamed, paired=(("brain", "cns"),)), clean)
    assert says(analyse(facts=renamed), "1 condition (CNS; 8 samples) left out")
    assert same(analyse(facts=False), clean)
    by_hand = tuple((t, tuple(matrix(0).columns[t == TISSUES])) for t in set(TISSUES))
    assert same(analyse(facts=False, assigned=by_hand), clean)


def test_a_taken_name_can_be_paired_once_its_namesake_is_settled(analyse):
    swapped = analyse(paired=(("Brain", "Lung"), ("Lung", "Brain")))
    assert swapped.facts["labels"] == [["Brain", "Lung"], ["Liver", "Liver"], ["Lung", "Brain"]]
    fewer = analyse(paired=(("Brain", "Lung"),), settings={"conditions": ("Brain", "Liver")})
    assert fewer.facts["labels"] == [["Brain", "Lung"], ["Liver", "Liver"]]


@pytest.mark.parametrize(("one", "other"), [("CD4+", "CD4-"), ("CD4-", "CD4"), ("1.5 mg", "15 mg")])
def test_different_conditions_are_not_namesakes(one, other):
    assert namesake(one, [other]) is None
    assert namesake("Frontal-cortex", [other, "frontal cortex"]) == "frontal cortex"


def test_raw_counts_become_log_counts_per_million(analyse):
    counts = (2 ** matrix(1)).round().astype(int)
    found = analyse(counts)
    assert same(found, analyse(np.log2(1 + counts / counts.sum() * 1e6)))
    assert says(found, "Raw counts became log2(counts per million + 1)")
    assert "counts per million" in found.methods
    assert not same(found, analyse(counts, scale="logged"))
    assert same(analyse(counts, scale="unlogged"), analyse(np.log2(1 + counts)))
    assert same(found, analyse(counts.assign(not_in_the_sheet=-1)))
    estimated = counts.add(np.arange(12) % 4 // 3 / 2, axis=0)
    assert says(analyse(estimated), "Raw counts became")


def test_tpm_is_logged_by_default(analyse):
    tpm = (4 ** (matrix(1) - 5)).round(2)
    assert same(analyse(tpm), analyse(np.log2(1 + tpm), scale="logged"))
    assert "log2(1 + value)" in analyse(tpm).methods


def test_gaps_are_filled_and_bad_genes_left_out_and_counted(analyse):
    spoilt = matrix(1)
    spoilt.iloc[0, :8], spoilt.iloc[1, :2], spoilt.iloc[2, 0] = 3.3, np.nan, -np.inf
    filled = spoilt[2:].copy()
    filled.iloc[0, 0] = filled.iloc[0, 1:8].mean()
    found = analyse(spoilt)
    assert same(found, analyse(filled))
    assert says(found, "1 shared gene left out as constant in a condition (item0)")
    assert says(found, "1 shared gene left out as over 20% missing in a condition (item1)")
    assert says(found, "1 missing value took")


def test_redundant_covariates_are_dropped(analyse):
    age = np.random.default_rng(0).integers(20, 80, 24)
    facts = sheet(tissue=TISSUES, age=age, months=12 * age, site="one", organ=TISSUES)
    assert same(
        analyse(facts=facts, covariates=("age", "months", "site", "organ")),
        analyse(facts=facts, covariates=("age",)),
    )


@pytest.mark.parametrize("name", ["batch", "Seq_Batch", "site id"])
def test_numbered_batches_are_categories(analyse, name):
    def adjusted(column, cells):
        facts = sheet(tissue=TISSUES, **{column: np.tile(cells, 8)})
        return analyse(facts=facts, covariates=(column,))

    assert same(adjusted(name, [1, 2, 3]), adjusted(name, ["x", "y", "z"]))
    assert not same(adjusted(name, [1, 2, 3]), adjusted("dose", [1, 2, 3]))


def test_conditions_that_are_patients_are_not_also_taken_for_donors(analyse):
    assert not says(analyse(facts=sheet(patient=TISSUES)), "donors")


def test_a_donor_column_is_used_unless_refused(analyse):
    facts = sheet(tissue=TISSUES, Subject_ID=[f"d{n % 8}" for n in range(24)])
    assert says(analyse(facts=facts), "samples of one Subject_ID (8 donors)")
    assert not says(analyse(facts=facts, roles={"donor": ""}), "donors")


def test_pathways_outside_the_size_limits_are_listed_with_the_reason(analyse, files):
    sets = {"fits": GENES[:6], "small": GENES[:3], "large": GENES, "foreign": ["x", "y"]}
    text = "".join("\t".join([name, "na", *genes]) + "\n" for name, genes in sets.items())
    found = analyse(pathways=Pathways(file=files.write("p.gmt", text), smallest=5, largest=8))
    assert found.tables["pathways"]["pathway"].tolist() == ["fits"]
    assert found.tables["pathways_left_out"].set_index("pathway")["reason"].to_dict() == {
        "foreign": "none of its genes is in every study",
        "large": "more than 8 shared genes",
        "small": "fewer than 5 usable shared genes",
    }


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        ({"values": b""}, "b.csv is empty"),
        (
            {"values": matrix(1).rename(index="other {}".format)},
            "share no identifiers.*b.csv has other",
        ),
        (
            {"values": matrix(1).add_prefix("zzz9")},
            "No column of b-sheet.csv names the samples of b.csv",
        ),
        ({"values": matrix(1) * 0 + 1}, "Only 0 shared genes can be used"),
        ({"values": matrix(1) * 0 + matrix(1).iloc[0]}, "all its edges are equal"),
        ({"values": matrix(1) - 8, "scale": "unlogged"}, "b.csv has negative values"),
        ({"facts": sheet(tissue=["Brain"] * 24)}, "at least two conditions.*b.csv has Brain"),
        ({"facts": sheet()[4:20]}, "Brain has 4 of the 5 needed in b.csv"),
        ({"facts": sheet(x=TISSUES, y=TISSUES)}, "which column of b-sheet.csv.*x and y"),
        ({"covariates": ("age",)}, "b-sheet.csv has no column called age"),
        ({"paired": (("Brain", "Lung"), ("Liver", "Lung"))}, "Lung of b.csv is paired twice"),
        ({"paired": (("Brain", "Lung"),)}, "Lung of b.csv is paired twice: with Brain and Lung"),
        ({"paired": (("Brain", "Lung"), ("brain", "Liver"))}, "Brain of a.csv is paired twice"),
        ({"settings": {"conditions": ("Heart",)}}, "a.csv has no condition called Heart"),
        ({"pathways": Pathways(collections=("hallmark",))}, "identifiers do not match.*item0"),
        ({"pathways": Pathways(genes=tuple(GENES[:6]))}, "No pathway has from 10 to 500"),
    ],
)
def test_bad_input_is_explained(analyse, spoil, message):
    with pytest.raises(InputError, match=message):
        analyse(**spoil)


def test_the_preview_refuses_a_run_that_is_too_large(files, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_MATRIX_CELLS", 2 * 6**2 - 1)
    studies = [Study(matrices=[files.write(f"{n}.csv", matrix(n))]) for n in (0, 1)]
    two = Agreement(studies=studies, pathways=Pathways(all_genes=True, genes=GENES))
    with pytest.raises(InputError, match="2 pathways in 6 networks"):
        two.preview(files.context())
