"""Small files that were once misread, each against what its case.txt expects."""

import pytest

from reproscope.data.identifiers import align
from reproscope.data.reading import describe, read

EXPECTED = {
    "cellranger-means-as-lists/differential_expression.csv": {
        "lists": ["Cluster 1", "Cluster 2", "Cluster 3"]
    },
    "compressed-otherwise/pzstd.csv.zst": {"n_features": 12, "n_samples": 6},
    "compressed-otherwise/xz_named.csv.gz": {"n_features": 12, "n_samples": 6},
    "cp1252-sheet/accents.csv": {"kind": "sample sheet", "n_samples": 24},
    "cuffdiff-stat-opposes-fold-change/gene_exp.diff": {"score_column": "reversed test_stat"},
    "cuffdiff-xloc-ids/a.diff": {"first_feature": "TSPAN6"},
    "diann-empty-column-a-sample/report.pg_matrix.tsv": {"n_samples": 16},
    "featurecounts-extra/counts.txt": {"n_samples": 3, "first_sample": "a.bam"},
    "fragpipe-every-column-a-sample/day1.tsv": {"n_samples": 6, "first_sample": "P0"},
    "htseq-header/counts.tsv": {"n_samples": 2, "first_sample": "a.bam"},
    "id-column-as-sample/ID2.csv": {"n_samples": 24},
    "mwtab/study.txt": {"n_features": 40, "n_samples": 16, "sample_annotations": ["Group"]},
    "mzmine/quant.csv": {"first_feature": "200", "n_samples": 16, "first_sample": "run01.mzML"},
    "olink-wide/npx.csv": {"n_features": 12, "n_samples": 16},
    "parquet-range-index/spectra.parquet": {"first_feature": "1000", "n_samples": 6},
    "parquet-range-index/list_column.parquet": {"n_samples": 6},
    "seurat-clusters-pooled/markers.csv": {"lists": ["cluster 0", "cluster 1", "cluster 2"]},
    "somascan-adat/x.adat": {"n_features": 12, "n_samples": 16, "first_sample": "run01"},
    "spectronaut/ibaq.tsv": {"n_samples": 16, "first_sample": "run01.raw"},
    "star-counts/ReadsPerGene.out.tab": {"n_samples": 1},
    "up-down-signature/signature_words.csv": {"kind": "ranked list", "n_features": 200},
}


@pytest.fixture
def case(testdata):
    return lambda name: read(testdata / "cases" / name, name)


@pytest.mark.parametrize("name", EXPECTED)
def test_what_a_case_holds(case, name):
    found = describe(case(name))
    assert {key: found[key] for key in EXPECTED[name]} == EXPECTED[name]


@pytest.mark.parametrize(
    ("folder", "name", "shared"),
    [
        ("gene-column-not-offered", "top.table.tsv", 60),
        ("seurat-rownames-become-other-genes", "markers.csv", 20),
    ],
)
def test_genes_shared_with_the_reference(case, folder, name, shared):
    tables = [case(f"{folder}/{name}"), case(f"{folder}/ref.rnk")]
    assert len(align(tables, ["a", "b"]).shared) == shared


def test_salmon_and_kallisto_agree(case):
    a, b = (case(f"salmon-tpm-against-kallisto-counts/{n}") for n in ("a.sf", "a_abundance.tsv"))
    assert a.values.tolist() == b.values.tolist()
