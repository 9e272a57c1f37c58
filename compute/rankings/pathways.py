"""The gene sets that the lists measured, and each one's test in each list."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from reproscope.compute.rankings.specification import Rankings
from reproscope.compute.rankings.stats import camera
from reproscope.compute.rankings.stats.lists import Lists
from reproscope.compute.rankings.stats.moderated_t import Contrast
from reproscope.compute.rankings.stats.permutation_test import Permutable
from reproscope.data.content import GeneSets, Load, load_as
from reproscope.data.errors import InputError
from reproscope.data.gene_sets import COLLECTIONS, collection
from reproscope.data.identifiers import Alignment
from reproscope.data.notes import Note, note
from reproscope.data.wording import listing

LARGEST = 500
FEWEST_DEGREES = 8  # of freedom, for a contrast's own correlations to be worth their noise


class MeasuredSets(NamedTuple):
    table: pd.DataFrame  # pathway, name, collection, genes
    members: csr_array  # pathways × items


def measured_pathways(
    specification: Rankings, alignment: Alignment, items: list[str], load: Load, notes: list[Note]
) -> MeasuredSets | None:
    listed = []
    for key in dict.fromkeys(specification.pathways) if alignment.of_genes else ():
        sets = collection(key)
        # Hallmark's descriptions are sentences; the others' are names.
        plain = [name.removeprefix("HALLMARK_").replace("_", " ") for name in sets.names]
        names = plain if key == "hallmark" else sets.descriptions
        listed += [
            (*row, COLLECTIONS[key]) for row in zip(sets.names, names, sets.members, strict=True)
        ]
    if source := specification.gene_sets:
        sets, taken = load_as(GeneSets, source, load), {row[0] for row in listed}
        listed += [
            (f"{name} ({source.name})" if name in taken else name, name, members, source.name)
            for name, members in zip(sets.names, sets.members, strict=True)
        ]
    place = {item: k for k, item in enumerate(items)}
    largest = min(LARGEST, len(items) // 2)
    rows, members = [], []
    for id_, name, genes, origin in listed:
        own = sorted(place[gene] for gene in alignment.resolve(genes) if gene in place)
        if camera.SMALLEST <= len(own) <= largest:
            rows.append((id_, name, origin, len(own)))
            members += own
    table = pd.DataFrame(rows, columns=["pathway", "name", "collection", "genes"])
    if source and source.name not in set(table.collection):
        raise InputError(
            f"No set of {source.name} has from {camera.SMALLEST} to {largest} of the lists' "
            f"identifiers. The sets have {listing(listed[-1][2], 3)}; the lists have "
            f"{listing(items, 3)}."
        )
    if rows and (left_out := len(listed) - len(rows)):
        template = "{n:#pathway} left out for having under {least} or over {most} shared genes."
        notes.append(note("pathways", template, n=left_out, least=camera.SMALLEST, most=largest))
    ends = np.append(0, table.genes.to_numpy(int).cumsum())
    matrix = (np.ones(len(members)), members, ends)
    return MeasuredSets(table, csr_array(matrix, (len(rows), len(items)))) if rows else None


def pathway_tests(
    pathways: MeasuredSets, lists: Lists, studies: list[Permutable]
) -> dict[str, np.ndarray]:
    """The result's arrays. Those of the tests are lists × pathways."""
    shape = (len(lists.rank), len(pathways.table))
    correlation, degrees = np.full(shape, camera.ASSUMED_CORRELATION), lists.length - 2.0
    measured = np.zeros(len(lists.rank), bool)
    for model, (number, *_), items in studies:
        if isinstance(model, Contrast) and number >= 0 and model.degrees.max() >= FEWEST_DEGREES:
            correlation[number] = camera.correlations(model.residuals(), pathways.members[:, items])
            degrees[number], measured[number] = min(model.degrees.max(), degrees[number]), True
    evidence, place = camera.camera(lists, pathways.members, correlation, degrees)
    return {
        "pathway_evidence": evidence,
        "pathway_places": place.astype(np.float32),
        "correlation_measured": measured,
        "members": pathways.members.indices.astype(np.int32),
        "member_ends": pathways.members.indptr.astype(np.int64),
    }
