import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from reproscope.compute.core.example import BUNDLE
from reproscope.compute.rankings import examples
from reproscope.compute.rankings.comparison import Compared
from reproscope.compute.rankings.stats import camera
from reproscope.compute.rankings.stats.adafilter import adafilter, replication_q
from reproscope.compute.rankings.stats.lists import Lists, rank_scores
from reproscope.compute.rankings.stats.moderated_t import Contrast, signed_evidence
from reproscope.compute.rankings.stats.permutation_test import permuted
from reproscope.data.errors import InputError
from tests.files import BREAST, FIXTURES

LIMMA = pd.read_csv(FIXTURES / "limma_contrasts.csv", index_col="gene")


@pytest.fixture(scope="module")
def tumours():
    """As limma_contrasts.R chooses them."""
    sheet = pd.read_csv(BREAST / "rnaseq.samples.csv", index_col=0).dropna(subset="age")
    sheet = pd.concat(sheet[sheet.condition == name].head(8) for name in ("Basal", "LumA"))
    sheet = sheet.assign(batch=np.arange(1, 17) % 3, twin=np.arange(1, 17) % 8)
    return pd.read_csv(BREAST / "rnaseq.csv.gz", index_col=0, nrows=300)[sheet.index], sheet


def contrast_of(compare, values, sheet, contrast=("Basal", "LumA"), **options):
    """The signed −log10 p, by the file's own names of the genes."""
    values = values.rename(index="item_{}".format)
    file = ("m.csv", values, {"samples": ("s.csv", sheet), "contrast": contrast, **options})
    found = Compared(compare([file], [("other.txt", "\n".join(values.index[::-1]))]))
    return pd.Series(found.gene_tests([0])[0][0], found.genes.gene.str.removeprefix("item_"))


def assert_as_limma(evidence, case):
    expected = LIMMA[LIMMA.case == case]
    np.testing.assert_allclose(10 ** -evidence[expected.index].abs(), expected.p, rtol=1e-7)
    np.testing.assert_array_equal(np.sign(evidence[expected.index]), np.sign(expected.t))


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("plain", {}),
        ("covariates", {"covariates": ("age", "batch")}),
        ("paired", {"donor": "twin"}),
        ("gaps", {"covariates": ("age",)}),
    ],
)
def test_the_moderated_t_is_limmas(compare, tumours, case, options):
    values, sheet = tumours
    if case == "gaps":
        row, column = np.indices(values.shape) + 1
        values = values.mask(((row * 7 + column * 3) % 11 < row % 5) | (row == 13) & (column <= 8))
    assert_as_limma(contrast_of(compare, values, sheet, **options), case)


def test_counts_are_filtered_normalised_and_weighted_as_by_voom(compare):
    counts, sheet = (
        pd.read_csv(BUNDLE / "cortex" / name, index_col=0)
        for name in ("zeisel.csv.gz", "zeisel.samples.csv")
    )
    sheet = sheet[sheet.cell_type.isin(["Int1", "Int2"])]
    assert_as_limma(contrast_of(compare, counts[sheet.index], sheet, ("Int1", "Int2")), "counts")


def test_the_set_test_is_limmas_camera(tumours):
    values, sheet = tumours
    design = (sheet.condition == "Basal").to_numpy(float), np.zeros(16, int), np.empty((16, 0))
    model = Contrast.fit(values.to_numpy().T, *design)
    members, expected = csr_array(np.arange(300)[None] < 40, dtype=float), LIMMA.loc["correlation"]
    assert camera.correlations(model.residuals(), members) == pytest.approx([expected.t])
    lists = Lists.from_ranks([rank_scores(model.tests()[1], 0)[0]])
    evidence, _ = camera.camera(lists, members, np.full((1, 1), 0.1), np.array([298]))
    assert 10 ** -abs(evidence.item()) == pytest.approx(expected.p)


def test_a_permuted_design_gives_what_fitting_it_afresh_would():
    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=(12, 40)), rng.uniform(0.5, 2, (12, 40))
    others = np.arange(12) // 4, rng.normal(size=(12, 1)), weights
    model = Contrast.fit(values, np.arange(12) % 2, *others)
    designs = permuted(model, 3, rng)
    for design, t in zip(designs, model.scores(designs)[:, 0], strict=True):
        afresh = Contrast.fit(values, design, *others)
        object.__setattr__(afresh, "prior", model.prior)
        np.testing.assert_allclose(t, afresh.tests()[1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"contrast": ("Basal", "Her3")}, "no sample of “Her3”.*Basal and LumA"),
        ({"covariates": ("condition",)}, "covariates cannot be told from"),
        ({"donor": "condition"}, "too few independent samples"),
    ],
)
def test_a_contrast_that_cannot_be_made_says_why(compare, tumours, options, message):
    with pytest.raises(InputError, match=message):
        contrast_of(compare, *tumours, **options)


@pytest.mark.parametrize(("studies", "at_least"), [(2, 2), (4, 2), (4, 3)])
def test_adafilter_rejects_what_its_definition_does(studies, at_least):
    p = np.random.default_rng(0).random((studies, 300)) ** np.repeat([1, 8], 150)
    f, s = np.sort(p, axis=0)[at_least - 2 : at_least] * (studies - at_least + 1)
    for level in (0.01, 0.05, 0.2):
        cut = max(g for g in s if g * (f <= g).sum() <= level * (s <= g).sum())
        np.testing.assert_array_equal(adafilter(p, at_least) <= level, s <= cut)


def test_genes_that_are_real_in_one_study_only_do_not_pass_for_replicated():
    rng = np.random.default_rng(0)
    real = np.zeros((2, 5000))
    real[:, :250], real[0, 250:750], real[1, 750:1250] = 3, 3, -3
    calls = np.array(
        [
            replication_q(signed_evidence(real + rng.normal(size=real.shape), 1e9), 2) <= 0.05
            for _ in range(20)
        ]
    )
    true = calls[:, 0, :250].sum()
    assert 1 - true / calls.sum() < 0.05
    assert true > 20 * 100


def test_basal_against_luminal_replicates_the_oestrogen_response(files):
    specification = files.example(examples.CONTRAST).model_copy(update={"resamples": 99})
    found = Compared(files.run(specification))
    assert found.pairs[["verdict", "null"]].to_numpy().tolist() == [["match", "samples"]]
    genes = found.replication("genes", [0, 1]).query("q <= 0.05").set_index("gene")
    assert set(genes.direction[["ESR1", "FOXA1"]]) == {"down"}
    first = found.replication("pathways", [0, 1]).iloc[0]
    assert (first["name"], first.direction) == ("ESTROGEN RESPONSE EARLY", "down")
    assert first.q <= 0.05


def test_unrelated_experiments_share_genes_but_are_not_said_to_match(compare, testdata):
    found = compare(sorted((testdata / "de").glob("*.gz")), resamples=200)
    assert set(found.tables["pairs"].verdict) == {"none"}
    assert found.summary[0].startswith("No pair stands out")
    assert "of macrophage_ifng is tied" in found.summary[1]
    assert found.summary[2].endswith("so that is no match.")


def test_a_table_of_only_significant_rows_gets_no_q(compare):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"logFC": rng.normal(size=50), "P.Value": rng.uniform(0, 0.01, 50)})
    found = compare(*([(f"{n}.csv", table.rename(index="item{}".format))] for n in "ab"))
    assert Compared(found).tested == []
    assert "only its significant rows" in " ".join(found.account)
