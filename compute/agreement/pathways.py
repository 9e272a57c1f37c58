"""The pathways that were asked for, as far as the studies measured them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.agreement.options import ALL_GENES
from reproscope.compute.agreement.specification import Pathways
from reproscope.data.content import GeneSets, Load, load_as, optional_sheet
from reproscope.data.dataset import Dataset
from reproscope.data.errors import InputError
from reproscope.data.gene_sets import COLLECTIONS, Collection, collection
from reproscope.data.identifiers import Alignment, align
from reproscope.data.notes import Note, note
from reproscope.data.source import Source
from reproscope.data.spelling import label_key
from reproscope.data.wording import count, listing

PASTED = "pasted-genes"


@dataclass(frozen=True)
class Pathway:
    id: str
    name: str
    origin: str
    members: Sequence[str]
    any_size: bool = False  # asked for by name, so it is never too large


@dataclass(frozen=True, kw_only=True, eq=False)
class Measured:
    table: pd.DataFrame  # pathway, name, collection, genes, listed_genes
    genes: list[np.ndarray]  # of each, as sorted rows of the networks
    left_out: pd.DataFrame  # as `table`, with a reason
    notes: list[Note]


def align_studies(datasets: Sequence[Dataset], mapping: Source | None, load: Load) -> Alignment:
    matrices, names = [own.matrix for own in datasets], [own.name for own in datasets]
    return align(matrices, names, mapping=optional_sheet(mapping, load), genes=True)


def coverage(alignment: Alignment) -> dict[str, Any]:
    """For each bundled pathway's id, a label to pick it by."""
    shared, labels = set(alignment.shared), dict[str, Any]()
    for key in COLLECTIONS:
        labels[key] = {
            pathway.id: f"{pathway.name} · {pathway.origin} · {len(shared.intersection(members))} "
            f"of {count(len(members), 'gene')}"
            for pathway in bundled(key)
            for members in [alignment.resolve(pathway.members)]
        }
    return labels


def measure(
    wanted: Pathways, alignment: Alignment, row_of: Mapping[str, int], load: Load
) -> Measured:
    """`row_of` has the genes that can be used."""
    pathways = _asked_for(wanted, alignment, load)
    records, genes = [], []
    for pathway in pathways:
        members = pathway.members if pathway.id == ALL_GENES else alignment.resolve(pathway.members)
        rows = sorted(row_of[gene] for gene in members if gene in row_of)
        reason = ""
        if len(rows) < wanted.smallest:
            reason = f"fewer than {wanted.smallest} usable shared genes"
            reason = reason if rows else "none of its genes is in every study"
        elif len(rows) > wanted.largest and not pathway.any_size:
            reason = f"more than {wanted.largest} shared genes"
        else:
            genes.append(np.array(rows))
        records.append((pathway.id, pathway.name, pathway.origin, len(rows), len(members), reason))
    columns = ["pathway", "name", "collection", "genes", "listed_genes", "reason"]
    table = pd.DataFrame(records, columns=columns)
    if not genes:
        raise _none_fits(table, pathways, alignment, wanted)
    kept = table["reason"] == ""
    notes = [
        note("pathways", "{n:#pathway} left out: {reason}.", n=times, reason=reason)
        for reason, times in sorted(Counter(table["reason"][~kept]).items())
    ]
    return Measured(
        table=table[kept].drop(columns="reason").reset_index(drop=True),
        genes=genes,
        left_out=table[~kept].reset_index(drop=True),
        notes=notes,
    )


def _asked_for(wanted: Pathways, alignment: Alignment, load: Load) -> list[Pathway]:
    pathways = [pathway for key in dict.fromkeys(wanted.collections) for pathway in bundled(key)]
    if wanted.file:
        sets = load_as(GeneSets, wanted.file, load)
        pathways += (
            Pathway(name, name, wanted.file.name, members)
            for name, members in zip(sets.names, sets.members, strict=True)
        )
    if wanted.picked:
        pathways = _picked(pathways, wanted.picked)
    if wanted.genes:
        pathways.append(Pathway(PASTED, "Pasted genes", "", wanted.genes, any_size=True))
    if wanted.all_genes:
        pathways.append(Pathway(ALL_GENES, "All shared genes", "", alignment.shared, any_size=True))
    times = Counter(pathway.id for pathway in pathways)
    distinct = [
        replace(p, id=f"{p.id} ({p.origin})") if times[p.id] > 1 and p.origin else p
        for p in pathways
    ]
    return sorted(distinct, key=lambda pathway: pathway.id)


def bundled(key: Collection) -> Iterator[Pathway]:
    sets = collection(key)
    for id_, description, members in zip(sets.names, sets.descriptions, sets.members, strict=True):
        # Hallmark's descriptions are sentences; the others' are names.
        name = id_.removeprefix("HALLMARK_").replace("_", " ") if key == "hallmark" else description
        yield Pathway(id_, name, COLLECTIONS[key], members)


def _picked(pathways: list[Pathway], picked: Sequence[str]) -> list[Pathway]:
    keys = {label_key(name): name for name in picked}
    found = [p for p in pathways if label_key(p.id) in keys or label_key(p.name) in keys]
    known = {label_key(text) for p in found for text in (p.id, p.name)}
    if unknown := [name for key, name in keys.items() if key not in known]:
        raise InputError(
            f"No pathway is called {listing(unknown)}. Give its id or its name, such as "
            f"{listing((p.id for p in pathways[:2]), 2)}."
        )
    return found


def _none_fits(
    table: pd.DataFrame, pathways: list[Pathway], alignment: Alignment, wanted: Pathways
) -> InputError:
    if not table["genes"].any():
        return InputError(
            "The pathways' identifiers do not match the studies': the pathways have "
            f"{listing(pathways[0].members, 3)}; the studies share {listing(alignment.shared, 3)}. "
            "Use pathways with the same kind of identifier, or add a mapping table."
        )
    return InputError(
        f"No pathway has from {wanted.smallest} to {wanted.largest} usable shared genes: they have "
        f"from {table['genes'].min()} to {table['genes'].max()}, of the "
        f"{count(len(alignment.shared), 'gene')} that the studies share. Choose other pathways, "
        "or change the size limits."
    )
