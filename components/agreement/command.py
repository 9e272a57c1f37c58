"""`reproscope agreement` and `rs.agreement`: from their arguments to a specification."""

import argparse
from pathlib import Path
from typing import Any

from reproscope.components.core.command import add_options, comma_separated
from reproscope.components.core.dataset_arguments import DatasetArguments, listed
from reproscope.components.core.inputs import Inputs
from reproscope.compute.agreement.options import (
    ALL_GENES,
    MAX_STUDIES,
    ROLES,
    split_genes,
)
from reproscope.compute.agreement.specification import Agreement, Pathways, Study, letter
from reproscope.data.errors import InputError
from reproscope.data.gene_sets import COLLECTIONS
from reproscope.data.options import take
from reproscope.data.wording import listing

SPECIFICATION = Agreement
_PAIR = "paired", "IN_A=IN_THIS", "Pairs a condition with one of study A; may be repeated"
_STUDIES = DatasetArguments(ROLES, MAX_STUDIES, Study, {"pair": _PAIR})


def declare(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("matrices", type=Path, nargs="+", metavar="MATRIX", help="studies A, B, …")
    add("--split", metavar="COLUMN", help="Makes a study of each of its values in one matrix")
    known = ", ".join([*COLLECTIONS, ALL_GENES])
    about = f"A file of gene sets, or any of {known}, between commas (default: hallmark)"
    add("--pathways", metavar="WHICH", help=about)
    about = "Only this one, by id or name; may be repeated"
    add("--pick", action="append", metavar="PATHWAY", help=about)
    add("--genes", metavar="G1,G2", help="A pathway of your own")
    add_options(command, Pathways)
    add_options(command, Agreement)
    add("--mapping", type=Path, metavar="FILE", help="A table from your identifiers to genes")
    _STUDIES.declare(command)


def as_keywords(given: dict[str, Any]) -> dict[str, Any]:
    return _STUDIES.as_keywords(given, len(given["matrices"]))


def specify(
    inputs: Inputs,
    matrices: Any,
    *,
    split: str | None = None,
    pathways: Any = None,
    pick: Any = (),
    genes: Any = (),
    mapping: Any = None,
    **options: Any,
) -> Agreement:
    matrices, genes = listed(matrices), () if genes is None else genes
    if split and len(matrices) > 1:
        raise InputError("Split takes one matrix, and makes the studies of it.")
    if not split and not 2 <= len(matrices) <= MAX_STUDIES:
        raise InputError(
            f"Give from 2 to {MAX_STUDIES} matrices, one for each study, or split one by a column."
        )
    named = {f"study {letter(n)}": matrix for n, matrix in enumerate(matrices)}
    first, *others = _STUDIES.sources(inputs, named, options)
    studies = _parts(inputs, first, split) if split else [first, *others]
    studies[0] = studies[0].model_copy(update={"paired": ()})  # pairs for all are for the others
    wanted = Pathways(
        **_gene_sets(inputs, pathways, pick, genes),
        picked=tuple(listed(pick)),
        genes=split_genes(genes) if isinstance(genes, str) else tuple(map(str, genes)),
        **take(options, Pathways),
    )
    return Agreement(
        studies=tuple(studies),
        pathways=wanted,
        mapping=inputs.optional(mapping, "mapping table", "mapping"),
        **options,
    )


def _parts(inputs: Inputs, study: Study, column: str) -> list[Any]:
    from reproscope.data.dataset import split

    parts = split(study, column, inputs.load)
    if len(parts) > MAX_STUDIES:
        raise InputError(
            f"{column} has {len(parts):,} values ({listing(part.where[-1][1] for part in parts)}), "
            f"and one run takes {MAX_STUDIES} studies. Choose some, as in --where {column}=…."
        )
    return parts


def _gene_sets(inputs: Inputs, pathways: Any, pick: Any, genes: Any) -> dict[str, Any]:
    if pathways is None:
        pathways = list(COLLECTIONS) if listed(pick) else [] if len(genes) else "hallmark"
    if not all(isinstance(word, str) for word in listed(pathways)):
        return {"file": inputs.source(pathways, "gene sets", "pathways")}
    text, known = ",".join(listed(pathways)), {*COLLECTIONS, ALL_GENES}
    if known.issuperset(words := comma_separated(text.lower())):
        return {
            "collections": [w for w in words if w != ALL_GENES],
            "all_genes": ALL_GENES in words,
        }
    if not Path(text.partition("#")[0]).expanduser().is_file() and not Path(text).is_file():
        raise InputError(
            f"The pathways {text} are neither a file nor one of {', '.join(sorted(known))}."
        )
    return {"file": inputs.source(text, "gene sets")}
