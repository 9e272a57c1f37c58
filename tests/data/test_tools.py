"""The layouts of tools, under the headers that their manuals and real files have.

The numbers are made up. A column's title says what it holds: see `cell`.
"""

import csv
import io
import random
import re

import numpy as np
import pytest

from reproscope.data.errors import InputError
from reproscope.data.identifiers.columns import shared_identifiers
from reproscope.data.reading import Unreadable, describe
from reproscope.data.reading.layout.tools import TOOLS
from tests.data.test_resaving import resave, workbook
from tests.server import ROOT

GENES = ["TP53", "BRCA1", "EGFR", "MYC", "ESR1", "ERBB2", "GATA3", "PTEN"]
VALUES = [[10.25 + row, 20.75 + row] for row in range(8)]


def cell(title, row):
    """a= and b= are the two samples' measurements, g= the genes and n= other numbers."""
    role, _, _ = title.partition("=")
    fixed = {"a": VALUES[row][0], "b": VALUES[row][1], "g": GENES[row], "n": 3 + row % 3}
    return str((fixed | {"p": f"P0{row}637", "i": 7 * row + 2, "e": "", "z": 0}).get(role, "text"))


def wide(header):
    titles = header.split(" ~ ")
    names = [title.partition("=")[2] or title for title in titles]
    return [names, *([cell(title, row) for title in titles] for row in range(8))]


def text(rows, separator="\t"):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    return file.getvalue()


def each(*templates):
    """The columns of samples a and b; a template with no role holds the measurements."""
    columns = (t if "=" in t else f"{{0}}={t}" for t in templates)
    return " ~ ".join(t.format(sample) for t in columns for sample in "ab")


WIDE = {
    "MaxQuant": (
        "p=Protein IDs ~ g=Gene names ~ n=Intensity ~ n=iBAQ peptides ~ "
        + each("n=Intensity {0}", "n=iBAQ {0}", "LFQ intensity {0}") + " ~ e=Decoy",
        ["LFQ intensity a", "LFQ intensity b"],
    ),
    "MaxQuant TMT": (
        "p=Protein IDs ~ n=Reporter intensity corrected 1 ~ n=Reporter intensity count 1 ~ "
        + each("Reporter intensity corrected 1 {0}", "n=Reporter intensity 1 {0}"),
        ["Reporter intensity corrected 1 a", "Reporter intensity corrected 1 b"],
    ),
    "MaxQuant SILAC": (
        "p=Protein IDs ~ n=Ratio H/L ~ n=Ratio H/L normalized ~ n=Ratio H/L count ~ "
        + each("n=Ratio H/L {0}", "Ratio H/L normalized {0}", "n=Ratio H/L variability [%] {0}")
        + " ~ " + each("n=Ratio H/L iso-count {0}", "n=Intensity {0}", "n=Intensity H {0}"),
        ["Ratio H/L normalized a", "Ratio H/L normalized b"],
    ),
    "FragPipe": (
        "p=Protein ~ p=Protein ID ~ g=Gene ~ n=Protein Probability ~ n=Combined Spectral Count ~ "
        + each("n={0} Spectral Count", "n={0} Unique Spectral Count", "n={0} Intensity")
        + " ~ " + each("{0} MaxLFQ Intensity", "n={0} MaxLFQ Unique Intensity"),
        ["a", "b"],
    ),
    "FragPipe without intensities": (
        "p=Protein ~ p=Protein ID ~ " + each("{0} Spectral Count", "z={0} Intensity"),
        ["a", "b"],
    ),
    "FragPipe channels": (
        "p=Protein ~ p=Protein ID ~ n=Length ~ n=Protein Probability ~ n=Top Peptide Probability ~ "
        "n=Total Peptides ~ n=Razor Spectral Count ~ n=Razor Intensity ~ " + each("{0}"),
        ["a", "b"],
    ),
    "TMT-Integrator": (
        "g=Index ~ n=NumberPSM ~ p=ProteinID ~ n=MaxPepProb ~ n=ReferenceIntensity ~ "
        + each("{0}"),
        ["a", "b"],
    ),
    "Spectronaut": (
        "p=PG.ProteinGroups ~ g=PG.Genes ~ n=PG.Qvalue ~ "
        + each("n=[1] {0}.raw.PG.NrOfPrecursorsIdentified", "[2] {0}.raw.PG.Quantity"),
        ["a.raw", "b.raw"],
    ),
    "DIA-NN": (
        "p=Protein.Group ~ Protein.Names ~ g=Genes ~ e=First.Protein.Description ~ n=N.Sequences ~ "
        + each("{0}.raw"),
        ["a.raw", "b.raw"],
    ),
    "Proteome Discoverer": (
        "Checked ~ p=Accession ~ n=# PSMs ~ n=Abundance Ratio: (b) / (a) ~ "
        + each("n=Abundance: F1: {0}", "Abundances (Normalized): F1: {0}"),
        ["F1: a", "F1: b"],
    ),
    "MZmine 2": (
        "i=row ID ~ n=row m/z ~ e=row ion mobility ~ n=neutral M mass ~ "
        + each("n={0}.mzML Peak RT", "n={0}.mzML Peak height", "{0}.mzML Peak area"),
        ["a.mzML", "b.mzML"],
    ),
    "MZmine 3": (
        "i=id ~ n=mz ~ n=area ~ n=mz_range:min ~ "
        + each("n=datafile:{0}.mzML:mz", "datafile:{0}.mzML:area", "n=datafile:{0}.mzML:height"),
        ["a.mzML", "b.mzML"],
    ),
    "featureCounts": (
        "g=Geneid ~ Chr ~ n=Start ~ n=End ~ Strand ~ n=Length ~ n=level ~ " + each("{0}.bam"),
        ["a.bam", "b.bam"],
    ),
    "Cufflinks": (
        "g=tracking_id ~ locus ~ " + each("{0}_FPKM", "n={0}_conf_lo", "n={0}_conf_hi"),
        ["a", "b"],
    ),
    "several units": ("g=gene ~ n=length ~ " + each("n={0}_count", "{0}_FPKM"), ["a", "b"]),
    "units in front": ("g=gene ~ " + each("TPM.{0}", "n=Read count.{0}"), ["a", "b"]),
}  # fmt: skip


@pytest.mark.parametrize("tool", WIDE)
def test_one_measure_is_taken_however_the_file_is_saved(load, tool):
    header, samples = WIDE[tool]
    rows = wide(header)
    saved = [text(rows), workbook(rows), *(resave(rows, random.Random(n)) for n in range(3))]
    for matrix in map(load, saved):
        assert (matrix.samples, matrix.values.tolist()) == (samples, VALUES)
    rows[0] = [re.sub(r"^(?=\W)", "X", name) for name in rows[0]]
    rows[0] = [re.sub(r"[^\w.]", ".", name) for name in rows[0]]  # as R's read.delim does
    assert load(text(rows)).values.tolist() == VALUES


def test_the_measure_and_the_tool_can_be_changed(load):
    file = text(wide(WIDE["FragPipe"][0]))
    assert load(file).preview["choices"]["measure"][:2] == [
        "MaxLFQ Intensity",
        "MaxLFQ Unique Intensity",
    ]
    for options in ({"measure": "spectral count"}, {"sample_columns": ("a Intensity",)}):
        matrix = load(file, **options)
        assert (matrix.samples[0], matrix.values[0, 0]) == ("a", 3)
    assert len(load(file, tool="none").samples) == 12
    with pytest.raises(Unreadable, match="Set measure to one of: MaxLFQ") as refusal:
        load(file, measure="area")
    assert refusal.value.remedies == ["measure"]


def test_zeros_and_flagged_rows(load):
    rows = wide("p=Protein ~ p=Protein ID ~ " + each("{0} Intensity", "n={0} Spectral Count"))
    rows[1][2] = rows[1][4] = "0"
    rows[2][0] = "contam_sp|P00761|TRYP_PIG"
    matrix = load(text(rows))
    assert len(matrix.features) == 7 and np.isnan(matrix.values[0, 0])
    assert load(text(rows), measure="Spectral Count").values[0, 0] == 0
    rows = wide(WIDE["MaxQuant"][0])
    rows[1][-1] = "+"
    assert load(re.sub(r"\t\n", "\n", text(rows))).values.tolist() == VALUES[1:]


@pytest.mark.parametrize(
    "header",
    [
        "g=Name ~ n=Length ~ n=EffectiveLength ~ a=TPM ~ b=NumReads",
        "g=target_id ~ n=length ~ n=eff_length ~ b=est_counts ~ a=tpm",
        "g=gene_id ~ transcript_id(s) ~ n=effective_length ~ b=expected_count ~ a=TPM ~ n=FPKM",
        "g=gene ~ b=count ~ a=TPM",
    ],
)
def test_quantifiers_give_the_same_unit(load, header):
    matrix = load(text(wide(header)), name="liver.genes.results")
    assert (matrix.samples, matrix.measure, matrix.values[0, 0]) == (["liver"], "TPM", 10.25)
    assert load(text(wide(header)), measure="counts").values[0, 0] == 20.75


@pytest.mark.parametrize(
    ("counts", "measure", "taken"),
    [("90\t3\t89", "reverse", 89), ("90\t88\t4", "forward", 88), ("90\t47\t45", "unstranded", 90)],
)  # fmt: skip
def test_the_strand_of_star_counts_is_told_from_them(load, counts, measure, taken):
    file = "N_unmapped\t9\t9\t9\nN_noFeature\t30\t9000\t35\n" + f"\t{counts}\n".join([*GENES, ""])
    matrix = load(file, name="liver_ReadsPerGene.out.tab")
    assert (matrix.samples, matrix.measure, matrix.values[0, 0]) == (["liver"], measure, taken)
    assert len(load(file.replace("9\t9\t9", "9\t8\t7")).samples) == 3


def test_htseq_names_only_its_columns_of_counts(load):
    rows = [["", "", "", "a.bam"], *([gene, "x", "coding", 5 + n] for n, gene in enumerate(GENES))]
    assert load(text(rows), kind="matrix").samples == ["a.bam"]


@pytest.mark.parametrize(("title", "value"), [("ID2", "12"), ("code", "7.25")])
def test_a_column_of_numeric_ids_is_no_sample(load, title, value):
    rows = [[gene, 31_000 + 977 * n, value, value, value] for n, gene in enumerate(GENES)]
    assert load(text([["gene", title, "a", "b", "c"], *rows])).samples == ["a", "b", "c"]
    if value == "12":
        assert len(load(text([["gene", "ID1", "ID2", "ID3", "ID4"], *rows])).samples) == 4


COLUMNS = [[str(value) for value in column] for column in zip(*VALUES, strict=True)]
FRAMED = {
    "Olink": [
        ["Project", "NPX Signature"],
        ["NPX data"],
        ["Panel", *["Inflammation"] * 11],
        ["Assay", *GENES, "Inc Ctrl 1", "group", "QC Deviation from median"],
        ["Uniprot ID", *(f"P0{n}637" for n in range(8)), "", "", "Inc Ctrl"],
        ["OlinkID", *(f"OID0047{n}" for n in range(8))],
        [],
        ["a", *COLUMNS[0], "9.51", "case", "0.02"],
        ["b", *COLUMNS[1], "9.52", "control", "0.03"],
        [],
        ["LOD", *["1.25"] * 8],
        ["Missing Data freq.", *["3%"] * 8],
    ],
    "SomaScan": [
        *(["^HEADER"], ["!Version", "1.2"], ["^COL_DATA"], ["^ROW_DATA"], ["^TABLE_BEGIN"]),
        ["", "", "", "SeqId", *(f"1000{n}-28" for n in range(8))],
        ["", "", "", "EntrezGeneSymbol", *GENES],
        ["", "", "", "Dilution", *["20"] * 8],
        ["SlideId", "SampleId", "group"],
        ["258495800012", "a", "case", "", *COLUMNS[0]],
        ["258495800012", "b", "control", "", *COLUMNS[1]],
    ],
    "mwTab": [
        ["#METABOLOMICS WORKBENCH STUDY_ID:ST000000"],
        ["VERSION", "1"],
        ["SUBJECT_SAMPLE_FACTORS", "-", "b", "group:control | sex:F", "batch=1; note=a; b"],
        ["SUBJECT_SAMPLE_FACTORS", "-", "a", "group:case | sex:M"],
        ["MS_METABOLITE_DATA_START"],
        ["Samples", "a", "b"],
        ["Factors", "group:case | sex:M", "group:control | sex:F"],
        *([f"acid {n}", *map(str, row)] for n, row in enumerate(VALUES)),
        *(["MS_METABOLITE_DATA_END"], ["METABOLITES_START"], ["acid 0", "100.25"], ["#END"]),
    ],
}


@pytest.mark.parametrize("tool", FRAMED)
def test_a_table_is_cut_from_what_surrounds_it(load, tool):
    rows = FRAMED[tool]
    width = max(map(len, rows))
    padded = [row + [""] * (width - len(row)) for row in rows]
    saved = [text(rows), workbook(rows), *(resave(padded, random.Random(n)) for n in range(6))]
    for matrix in map(load, saved):
        assert (matrix.samples, matrix.values.tolist()) == (["a", "b"], VALUES)
        assert matrix.sheet.table["group"].tolist() == ["case", "control"]
    assert tool == "mwTab" or GENES in (matrix.features, *matrix.other_ids.values())


def test_controls_that_come_on_each_plate_are_numbered(load):
    rows = FRAMED["SomaScan"]
    assert load(text(rows + rows[-1:])).samples == ["a", "b (1)", "b (2)"]


def test_an_mwtab_file_without_its_end_or_without_measurements(load):
    rows = FRAMED["mwTab"]
    with pytest.raises(InputError, match="cut short"):
        load(text(rows[:10]))
    assert load(text(rows[:4])).table["note"].tolist() == ["a; b", ""]
    with pytest.raises(InputError, match="results file"):
        load(text(rows[:4]), kind="matrix")


def long(header, by_sample):
    """s= is the sample, c= its condition and v= the value."""
    titles = header.split(" ~ ")
    pairs = sorted(np.ndindex(8, 2), key=lambda pair: pair[by_sample])
    own = lambda row, n: {"s": "ab"[n], "c": ("case", "control")[n], "v": str(VALUES[row][n])}  # noqa: E731
    rows = [
        [own(row, n).get(t.partition("=")[0], cell(t, row)) for t in titles] for row, n in pairs
    ]
    return [wide(header)[0], *rows]


@pytest.mark.parametrize("by_sample", [0, 1])
@pytest.mark.parametrize(
    "header",
    [
        "g=gene ~ s=sample ~ v=value",
        "s=sample ~ c=group ~ g=gene ~ n=length ~ v=TPM",
        "s=id ~ g=variable ~ v=value",
        "s=icgc_sample_id ~ g=gene_id ~ v=normalized_read_count ~ n=raw_read_count",
        "g=Var1 ~ s=Var2 ~ v=value",
        "s=SampleID ~ g=name ~ v=value",
        "p=compound ~ s=mouse ~ v=micromolar",
        "g=Gene ~ s=Tissue ~ v=nTPM",
        "s=SampleID ~ n=Index ~ p=OlinkID ~ g=Assay ~ n=MissingFreq ~ c=group ~ n=LOD ~ v=NPX",
        "s=Run ~ p=Protein.Group ~ g=Genes ~ n=Precursor.Quantity ~ v=PG.MaxLFQ ~ z=Decoy",
        "c=group ~ s=R.FileName ~ p=PG.ProteinGroups ~ n=PG.Qvalue ~ v=PG.Quantity",
    ],
)
def test_a_long_table_is_a_matrix(load, header, by_sample):
    rows = long(header, by_sample)
    for saved in (text(rows), resave(rows, random.Random(header))):
        matrix = load(saved)
        assert (matrix.samples, matrix.values.tolist()) == (["a", "b"], VALUES)
        if "group" in header:
            assert matrix.sheet.table.rename(columns=str.lower)["group"].tolist() == [
                "case",
                "control",
            ]
    assert describe(load(saved, **matrix.preview["guessed"])) == describe(matrix)


def test_gaps_and_repeats_in_a_long_table(load, monkeypatch):
    monkeypatch.setattr("reproscope.data.reading.formats.text._BLOCK_CHARACTERS", 40)
    rows = long("g=gene ~ s=sample ~ v=value", 1)
    matrix = load(text(rows[:-1] + rows[1:3]))
    np.testing.assert_array_equal(matrix.values, [*VALUES[:-1], [17.25, np.nan]])
    assert [note.facts["n"] for note in matrix.notes if note.topic == "values"] == [2, 1]
    with pytest.raises(Unreadable, match="several values of TP53 in a") as refusal:
        load(text([*rows, ["TP53", "a", "99"]]))
    assert "group_columns" in refusal.value.remedies
    assert len(load(text(rows), shape="wide").features) == 16
    with pytest.raises(InputError, match="Set measure to one of x and y"):
        load(text(long("g=gene ~ s=sample ~ v=x ~ n=y", 1)))


@pytest.mark.parametrize(
    "file",
    [
        "patient,tissue,score\n" + "".join(f"p{n},{t},1.{n}5\n" for n in range(9) for t in "NT"),
        "sample,gene,age\n" + "".join(f"s{n},{GENES[n % 2]},{50 + n}\n" for n in range(18)),
        "gene,group,logFC\n" + "".join(f"{GENES[n % 8]},{'xy'[n % 2]},-{n}\n" for n in range(16)),
    ],
)  # fmt: skip
def test_other_tables_with_repeats_are_not_long(load, file):
    assert load(file).preview["guessed"]["shape"] == "wide"


@pytest.mark.parametrize(
    ("header", "measure"),
    [
        ("n=p_val ~ v=avg_log2FC ~ n=pct.1 ~ s=cluster ~ g=gene", "avg_log2FC"),
        ("s=group ~ g=names ~ v=scores ~ n=pvals", "scores"),
        ("g=gene ~ s=contrast ~ v=logFC ~ n=AveExpr", "logFC"),
    ],
)
def test_a_table_of_markers_gives_a_list_for_each_cluster(load, header, measure):
    ranked = load(text(long(header, 1)[:-1]))
    assert (ranked.lists, ranked.measure, ranked.features) == (["a", "b"], measure, GENES)
    np.testing.assert_array_equal(ranked.scores[["a", "b"]], [*VALUES[:-1], [17.25, np.nan]])
    one = ranked.one("b")
    assert (one.features, one.scores[one.score_column][0]) == (GENES[:-1], 20.75)


def test_cell_ranger_gives_its_fold_changes(load):
    measures = each("n={0} Mean Counts", "{0} Log2 fold change", "n={0} Adjusted p value")
    ranked = load(text(wide(f"p=Feature ID ~ g=Feature Name ~ {measures}")))
    assert ranked.scores[ranked.lists].to_numpy().tolist() == VALUES
    assert ranked.other_ids == {"Feature Name": GENES}


def test_row_names_that_r_made_unique_are_no_genes(load):
    rows = [["", "avg_logFC", "cluster", "gene"]]
    rows += [[f"{g}{end}", 1.5, n, g] for n, end in enumerate(["", "1"]) for g in ("RPL3", "CCL2")]
    ranked = load(text(rows))
    assert (ranked.features, ranked.lists) == (["RPL3", "CCL2"], ["cluster 0", "cluster 1"])


def cuffdiff(changes, statistics):
    header = ["test_id", "gene", "sample_1", "sample_2", "log2(fold_change)", "test_stat"]
    rows = zip(GENES, changes, statistics, strict=True)
    return text(
        [header, *([f"XLOC_00{n}", g, "q1", "q2", c, s] for n, (g, c, s) in enumerate(rows))]
    )


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("infinite", "statistic"), [("inf", "-nan"), ("1.79769e+308",) * 2])
def test_cuffdiff_ranks_genes_that_go_up_first(load, sign, infinite, statistic):
    changes = [3, 2, 1, -1, -2, -3]
    file = cuffdiff(
        [infinite, *changes, f"-{infinite}"], [statistic, *(sign * c for c in changes), statistic]
    )
    ranked = load(file)
    assert ranked.features == GENES
    assert ranked.scores[ranked.score_column].tolist() == [4, *changes, -4]
    cautions = [note.caution for note in load(file, score_column="test_stat").notes]
    assert any(cautions) == (sign == -1)


def test_the_column_that_the_other_file_shares_is_used(load):
    proteins = text(wide(WIDE["DIA-NN"][0]))
    one, genes = load(proteins), load(text(wide("g=gene ~ a=x ~ b=y")))

    def first_names(tables, **options):
        found, _ = shared_identifiers(tables, ["one", "other"][: len(tables)], **options)
        return [table.features[0] for table in found]

    assert first_names([one, genes]) == first_names([genes, one]) == ["TP53", "TP53"]
    assert first_names([one, one]) == ["P00637", "P00637"]
    assert first_names([one, one], genes=True) == ["TP53", "TP53"]
    assert first_names([one], genes=True) == ["TP53"]
    assert first_names([load(proteins, id_column="Protein.Group"), genes]) == ["P00637", "TP53"]


@pytest.mark.parametrize("header", ["g=gene ~ n=label ~ c=color", "g=Gene ~ v=kME ~ c=Colour"])
def test_genes_with_their_modules_are_sets(load, header):
    rows = long(header, 1)
    sets = load(text([rows[0], *rows[1:5], *rows[13:]]))
    assert (sets.names, sets.members) == (["case", "control"], [GENES[:4], GENES[4:]])


def test_the_manual_has_every_tool():
    manual = (ROOT / "docs" / "inputs.md").read_text()
    assert [tool.name for tool in TOOLS if tool.name not in manual] == []


def test_an_olink_control_on_each_plate_leaves_the_others_their_plates(load):
    wells = list(enumerate(["a", "b", "control", "c", "d", "control"]))
    rows = [
        [name, f"OID{k}", "IL6", f"plate {n // 3}", n + 0.25] for k in (1, 2) for n, name in wells
    ]
    matrix = load(text([["SampleID", "OlinkID", "Assay", "PlateID", "NPX"], *rows]))
    assert (matrix.features, matrix.samples[2::3]) == (["IL6"] * 2, ["control (1)", "control (2)"])
    assert matrix.values[1].tolist() == [0.25, 1.25, 2.25, 3.25, 4.25, 5.25]
    assert matrix.sheet.table["PlateID"].tolist()[:4] == ["plate 0", "plate 0", "", "plate 1"]


def test_the_sites_of_proteins_are_no_samples(load):
    rows = [[GENES[n % 8], f"S{n % 11}", n - 9.5, 0.01] for n in range(32)]
    assert load(text([["gene", "site", "logFC", "pvalue"], *rows])).lists == []
