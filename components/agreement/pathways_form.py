"""The form's step that chooses pathways."""

from typing import Any

from reproscope.components.core.blocks import Text
from reproscope.components.core.form import Form
from reproscope.compute.agreement.options import split_genes
from reproscope.compute.agreement.specification import Coverage, Pathways, Study
from reproscope.data.gene_sets import COLLECTIONS, collection

_WAYS = {
    "collections": "Whole collections",
    "pick": "Search and pick",
    "file": "My own file",
    "genes": "Paste genes",
    "all_genes": "All genes",
    "several": "Combine",
}
_ALL_GENES = (
    "One network of every gene that the studies share. Its estimate takes seconds; resampling "
    "10,000 genes takes a quarter of an hour."
)


def ask_pathways(form: Form, studies: list[Study]) -> Pathways | None:
    way, wanted = form.toggle("way", "Which pathways", _WAYS, "collections"), dict[str, Any]()
    if way in ("collections", "several"):
        offered = {str(key): name for key, name in COLLECTIONS.items()}
        wanted["collections"] = form.multiselect(
            "collections", "Collections", offered, ["hallmark"]
        )
    if way in ("file", "several"):
        hint = "GMT, GMX, or a table with a set and a gene in each row."
        wanted["file"] = form.file("sets", "Gene sets", "gene sets", hint=hint)
    if way == "several":
        hint = "Ids or names, of the collections and the file. Leave it empty for all."
        wanted["picked"] = form.tags("picked", "Only these pathways", (), hint)
    if way in ("genes", "several"):
        hint = "Symbols, Entrez or Ensembl ids, on lines or between commas."
        wanted["genes"] = split_genes(form.text("genes", "Genes", hint=hint, rows=4))
    if way == "several":
        wanted["all_genes"] = form.switch("all_genes", "Add all genes", hint=_ALL_GENES)
    elif way == "all_genes":
        form.show(Text(_ALL_GENES, "note"))
        wanted["all_genes"] = True
    elif way == "pick":
        wanted = _pick(form, studies)
    with form.fold("Size limits"):
        limits = form.options(Pathways)
    return Pathways(**wanted, **limits) if any(wanted.values()) else None


def pathway_answers(wanted: Pathways) -> dict[str, Any]:
    given = [way for way in ("collections", "file", "genes", "all_genes") if getattr(wanted, way)]
    way = given[0] if len(given) == 1 else "several"
    if wanted.picked:
        ids = {name for key in wanted.collections for name in collection(key).names}
        way = "pick" if way == "collections" and ids.issuperset(wanted.picked) else "several"
    return {
        "way": way,
        "collections": list(wanted.collections) or ([] if way == "several" else ["hallmark"]),
        "picked": list(wanted.picked),
        "sets": wanted.file,
        "genes": "\n".join(wanted.genes),
        "all_genes": wanted.all_genes,
    }


def _pick(form: Form, studies: list[Study]) -> dict[str, Any]:
    if not studies:
        wait = "Complete the studies first, so that each pathway can show its coverage."
        form.show(Text(wait, "note"))
        return {}
    mapping = form.peek_file("mapping", "mapping table")
    offered = form.workspace.preview(Coverage(studies=tuple(studies), mapping=mapping))
    labels = {key: label for own in offered.values() for key, label in own.items()}
    hint = (
        f"Type to search {len(labels):,} pathways. Each shows how many of its genes the studies "
        "share."
    )
    picked = form.multiselect("picked", "Pathways", labels, hint=hint)
    return {
        "picked": picked,
        "collections": [key for key in offered if offered[key].keys() & picked],
    }
