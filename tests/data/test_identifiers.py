import numpy as np
import pandas as pd
import pytest

from reproscope.data.content import Matrix, RankedList, Sheet
from reproscope.data.errors import InputError
from reproscope.data.identifiers import align
from reproscope.data.notes import sentences

SYMBOLS = ["BRCA1", "EGFR", "MYC", "TP53"]


def matrix(features, values=None, label=""):
    values = np.ones((len(features), 2)) if values is None else np.array(values, float)
    return Matrix(features=features, samples=["a", "b"], values=values, feature_label=label)


def aligned(*lists, **options):
    return align([matrix(features) for features in lists], "ABC"[: len(lists)], **options)


def outcomes(alignment):
    return {row.identifier: (row.matched_to, row.outcome) for row in alignment.table.itertuples()}


@pytest.mark.parametrize(
    "names",
    [
        ["brca1", "Egfr", "myc", "tp53"],
        ["BRCA1", "ERBB1", "MYC", "p53"],
        ["672", "1956", "4609", "7157"],
        ["672", "1,956", "4,609", "7,157"],
        ["672.0", "1956.0", "4609.0", "7157.0"],
        ["ENSG00000012048.23", "ENSG00000146648.5", "ensg00000136997", "ENSG00000141510.1"],
        ["BRCA1|672", "EGFR|1956", "MYC (4609)", "TP53|7157"],
        ["Brca1", "Egfr", "Myc", "Trp53"],
        ["12189", "13649", "17869", "22059"],
        ["ENSMUSG00000017146", "ENSMUSG00000020122", "ENSMUSG00000022346", "ENSMUSG00000059552.9"],
    ],
)
def test_every_sort_of_name_meets_the_symbols(names):
    alignment = align([matrix(SYMBOLS), matrix(names, label="gene")], "AB")
    assert alignment.rows == [{symbol: row for row, symbol in enumerate(SYMBOLS)}] * 2
    assert alignment.shared == SYMBOLS
    assert alignment.resolve(names) == SYMBOLS


def test_gene_sets_in_other_identifiers_meet_the_rows():
    members = ["672", "ENSG00000146648.5", "myc", "P53", "TP53", "unheard-of"]
    assert aligned(SYMBOLS).resolve(members) == [*SYMBOLS, "unheard-of"]


def test_the_one_renamed_gene_of_a_mouse_set_is_not_lost():
    members = [f"Rpl{n}" for n in range(3, 40)] + ["Trp53"]
    assert "TP53" in aligned(SYMBOLS).resolve(members)


@pytest.mark.parametrize(
    "date", ["2-Sep", "02-sep", "Sep-02", "2.Sep", "2024-09-02", "2-Sep-24", "9/2/2024", "45537"]
)
def test_a_date_that_one_gene_explains_is_restored(date):
    alignment = aligned([*SYMBOLS, date], [*SYMBOLS, "SEPT2"])
    assert outcomes(alignment)[date] == ("SEPTIN2", "matched: date made by a spreadsheet")


@pytest.mark.parametrize(
    ("date", "genes"),
    [
        ("1-Mar", "MARCHF1 or MTARC1"),
        ("2024-03-02", "MARCHF2 or MTARC2"),
        ("9/3/2024", "MARCHF9 or SEPTIN3"),
        ("2002-09-01", "SEPTIN1 or SEPTIN2"),
    ],
)
def test_an_ambiguous_date_is_listed_and_never_guessed(date, genes):
    alignment = aligned([*SYMBOLS, date], [*SYMBOLS, date, *genes.split(" or ")])
    assert alignment.shared == SYMBOLS
    assert outcomes(alignment)[date] == (genes, "ambiguous: left out")
    assert f"A: 1 row left out for naming more than one gene ({date})." in sentences(
        alignment.notes
    )


def test_one_na_is_a_name_and_several_are_gaps():
    assert aligned([*SYMBOLS, "NA"], [*SYMBOLS, "NA", "XK"]).shared == sorted([*SYMBOLS, "NA"])
    assert aligned([*SYMBOLS, "NA"], [*SYMBOLS, "XK"]).shared == SYMBOLS
    several = aligned([*SYMBOLS, "NA", "NA"], [*SYMBOLS, "NA", "NA"])
    assert several.shared == SYMBOLS
    assert "A: 2 rows left out for having no identifier (NA)." in sentences(several.notes)


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1], [1, 2, 0]])
def test_of_repeated_genes_the_highest_mean_stands(order):
    values = np.array([[1, 1], [9, np.nan], [2, 8]])[order]
    alignment = align([matrix(["TP53", "tp53", "TP53"], values)], "A")
    assert values[alignment.rows[0]["TP53"], 0] == 9
    assert "2 rows merged away as repeats, keeping the row with the highest mean" in str(
        sentences(alignment.notes)
    )


def test_of_repeated_scores_the_median_stands():
    scores = pd.DataFrame({"t": [9.0, 1.0, 2.0, 5.0]})
    ranked = RankedList(features=["TP53"] * 3 + ["MYC"], scores=scores, score_column="t")
    assert align([ranked], "A").rows == [{"TP53": 2, "MYC": 3}]


def test_an_alias_beside_its_symbol_is_not_merged_into_it():
    assert aligned([*SYMBOLS, "ERBB1"]).rows[0].keys() == {*SYMBOLS, "ERBB1"}


@pytest.mark.parametrize(
    "items",
    [
        ["glucose", "ATP", "lactate", "NAD", "urea"],
        ["1100", "1102", "1104"],
        [f"{100 + 7.31 * n:.3f}" for n in range(90)],
        ["CO", "Co", "x", "y", "z", "w"],
    ],
)
def test_other_items_pass_through(items):
    alignment = aligned(items, items)
    assert (alignment.shared, alignment.of_genes) == (sorted(items), False)
    assert alignment.table.empty


def test_what_only_one_file_has_is_listed():
    alignment = aligned(SYMBOLS, SYMBOLS[1:])
    assert outcomes(alignment) == {"BRCA1": ("BRCA1", "lost: not in every file")}


def test_a_mismatch_shows_both_sorts_of_identifier():
    message = str(aligned(SYMBOLS, ["1007_s_at", "1053_at"]).mismatch())
    assert "share no identifiers: A has BRCA1" in message
    assert "B has 1007_s_at" in message


def test_a_mapping_table_translates_probes():
    probes = ["1_at", "2_at", "3_at", "4_at"]
    table = pd.DataFrame({"symbol": ["TP53", "MYC", "EGFR /// BRCA1", "---"], "probe": probes})
    mapping = Sheet(table=table, sample_column="symbol")
    alignment = aligned(SYMBOLS, probes, mapping=mapping)
    assert alignment.shared == ["MYC", "TP53"]
    assert outcomes(alignment)["3_at"] == ("BRCA1 or EGFR", "ambiguous: left out")
    with pytest.raises(InputError, match="lists none of your identifiers"):
        aligned(["x", "y"], mapping=mapping)


def test_an_ensembl_id_shared_with_an_overlapping_record_goes_to_the_gene():
    ids = {
        "ENSG00000159216": "RUNX1",  # and an unnamed RNA
        "ENSG00000143384": "MCL1",  # and an antisense RNA
        "ENSG00000109927": "TECTA",  # and a readthrough
        "ENSG00000100197": "CYP2D6",  # and two unnamed copies
        "ENSG00000204209": "DAXX",  # and its neighbour
    }
    assert aligned(list(ids), list(ids.values())).shared == sorted(ids.values())
    copies = aligned([*ids, "ENSG00000189064"], [*ids.values(), "GAGE2A"])
    assert "GAGE2A" not in copies.shared
