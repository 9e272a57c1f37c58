"""From files to standardised values and modules, for each test data set with the reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.agreement.pathways import bundled
from reproscope.compute.core.shared_samples import shared_samples
from reproscope.compute.core.specification import Context
from reproscope.compute.modules.specification import ROLES, Modules
from reproscope.compute.modules.stats.standardise import standardise
from reproscope.data.content import GeneSets, Load, load_as, optional_sheet
from reproscope.data.dataset import Dataset, load_dataset
from reproscope.data.dataset_source import DatasetSource
from reproscope.data.errors import InputError
from reproscope.data.identifiers import Alignment, align
from reproscope.data.identifiers.translate import are_genes
from reproscope.data.notes import Note, note, sentences
from reproscope.data.spelling import MISSING_LABELS, label_key
from reproscope.data.wording import count, listing

FEWEST_SAMPLES = 6
_ADVISED_SAMPLES = 15
_POOLS_OF_CELLS = 60
_MOST_PAIRS = 100_000_000  # of genes within modules, over all tests: 400 MB
_UNASSIGNED = MISSING_LABELS | {"grey", "gray", "megrey", "0", "m0", "me0", "-1", "unassigned"}


@dataclass(frozen=True)
class Module:
    id: str
    name: str
    members: Sequence[str]
    bundled: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class DatasetPair:
    """The reference and one test, on the genes that are usable in both."""

    name: str
    genes: list[str]
    reference: np.ndarray  # standardised, genes × samples
    test: np.ndarray
    independent_samples: int  # of the test
    modules: pd.DataFrame  # module, name, genes, listed_genes
    members: dict[int, np.ndarray]  # by row of `modules`, for those with enough genes


@dataclass(frozen=True, eq=False)
class Prepared:
    comparisons: list[DatasetPair]
    notes: list[Note]


def dataset_of(source: DatasetSource, load: Load) -> Dataset:
    return load_dataset(source, load, ROLES, replicates=_POOLS_OF_CELLS)


def preview(specification: Modules, context: Context) -> dict[str, Any]:
    prepared = prepare(specification, context.load)
    return {
        "comparisons": [
            {
                "Test": each.name,
                "Its samples": each.test.shape[1],
                "Reference samples": each.reference.shape[1],
                "Usable shared genes": len(each.genes),
                "Modules to score": len(each.members),
            }
            for each in prepared.comparisons
        ],
        "cautions": sentences(each for each in prepared.notes if each.caution),
        "account": sentences(each for each in prepared.notes if not each.caution),
    }


def prepare(specification: Modules, load: Load) -> Prepared:
    notes: list[Note] = []
    sources = [specification.reference, *specification.tests]
    datasets = [dataset_of(source, load) for source in sources]
    (_, reference), *tests = _large_enough(specification.names(), datasets, notes)
    modules = list(_modules(specification, reference, load, notes))
    mapping = optional_sheet(specification.mapping, load)
    of_genes = bool(specification.collections) or are_genes(list(modules[0].members[:200]))
    alignments: dict[tuple[str, ...], Alignment] = {}  # parts of one file have the same rows
    comparisons, pairs = [], 0
    for name, test in tests:
        if (key := (*test.file_names, *test.features)) not in alignments:
            names = [*reference.file_names, *test.file_names]
            alignments[key] = align(
                [reference.matrix, test.matrix], names, mapping=mapping, genes=of_genes
            )
        own = _compare(name, (reference, test), alignments[key], modules, specification, notes)
        comparisons.append(own)
        pairs += sum(
            min(len(rows), specification.largest) ** 2 // 2 for rows in own.members.values()
        )
        if pairs > _MOST_PAIRS:
            raise InputError(
                f"The modules hold over {_MOST_PAIRS:,} pairs of genes, counting each test data "
                "set. Use fewer modules or tests, or lower the most genes scored (--largest)."
            )
    return Prepared(comparisons, notes)


def _large_enough(
    names: list[str], datasets: list[Dataset], notes: list[Note]
) -> list[tuple[str, Dataset]]:
    """A small test is left out if another remains, since a split often has a rare value."""
    kept = []
    for n, (name, dataset) in enumerate(zip(names, datasets, strict=True)):
        samples = len(dataset.samples)
        facts: dict[str, Any] = {"file": dataset.name, "caution": True, "n": samples}
        if samples >= FEWEST_SAMPLES:
            kept.append((name, dataset))
            notes += dataset.notes
            if samples < _ADVISED_SAMPLES:
                template = "Correlations from {n:#sample} are rough; {advised} or more are advised."
                notes.append(note("samples", template, advised=_ADVISED_SAMPLES, **facts))
        elif n and any(len(other.samples) >= FEWEST_SAMPLES for other in datasets[1:]):
            notes.append(note("samples", "Left out, as it has only {n:#sample}.", **facts))
        else:
            raise InputError(
                f"{dataset.name} has {count(samples, 'sample')}, and correlations between genes "
                f"need at least {FEWEST_SAMPLES}. Add samples, or choose a larger part."
            )
    return kept


def _modules(
    specification: Modules, reference: Dataset, load: Load, notes: list[Note]
) -> Iterator[Module]:
    own: list[str] = []
    if source := specification.modules:
        sets = load_as(GeneSets, source, load)
        notes += (each.about(source.name) for each in sets.notes)
        for name, members in zip(
            sets.names, _named(sets.members, source.name, reference, notes), strict=True
        ):
            if label_key(name) in _UNASSIGNED:
                template = "“{name}” marks {n:#unassigned gene}, and is no module."
                notes.append(
                    note("pathways", template, file=source.name, name=name, n=len(members))
                )
            else:
                own.append(name)
                yield Module(name, name, members)
        if not own:
            raise InputError(f"{source.name} has no module: all its genes are unassigned.")
    for key in dict.fromkeys(specification.collections):
        for pathway in bundled(key):
            id_ = f"{pathway.id} ({pathway.origin})" if pathway.id in own else pathway.id
            yield Module(id_, pathway.name, pathway.members, bundled=True)


def _named(
    members: list[list[str]], file: str, reference: Dataset, notes: list[Note]
) -> list[list[str]]:
    """R saves a bare vector of colours beside row numbers, which would pass for Entrez ids."""
    listed, genes = [gene for own in members for gene in own], reference.features
    if len(set(listed) & set(reference.samples)) > len(set(listed) & set(genes)) + 2:
        raise InputError(
            f"The genes of {file} are the columns of {reference.name}. Transpose the matrices, or "
            "change their orientation to samples in rows."
        )
    if set(listed) != {str(n + 1) for n in range(len(listed))} or set(listed) <= set(genes):
        return members
    if len(listed) != len(genes):
        raise InputError(
            f"{file} has row numbers in place of genes: {len(listed):,}, where {reference.name} "
            f"has {count(len(genes), 'row')}. Save it with the genes' names."
        )
    template = "It has row numbers in place of genes, and was taken in the reference's order."
    notes.append(note("pathways", template, file=file))
    return [[genes[int(number) - 1] for number in own] for own in members]


def _compare(
    name: str,
    datasets: tuple[Dataset, Dataset],
    alignment: Alignment,
    modules: list[Module],
    specification: Modules,
    notes: list[Note],
) -> DatasetPair:
    if len(alignment.shared) < specification.smallest:
        raise alignment.mismatch()
    notes += alignment.notes
    genes = np.array(alignment.shared, object)
    values, usable = [], np.ones(len(genes), bool)
    for dataset, rows in zip(datasets, alignment.rows, strict=True):
        own, fit = _usable(dataset, genes, np.array([rows[gene] for gene in genes]), notes)
        values.append(standardise(own, specification.correlation))
        usable &= fit
    reference, test = (each if usable.all() else each[usable] for each in values)
    table, members = _members(name, modules, alignment, genes[usable], specification, notes)
    twins = shared_samples(reference, test, datasets[0].samples, datasets[1].samples)
    if shared := sorted({datasets[1].samples[n] for _, n in twins}):
        template = (
            "It seems to share {names:#sample} with the reference ({names:&3}), which makes "
            "modules look better preserved than they are."
        )
        notes.append(note("samples", template, file=name, caution=True, names=shared))
    donors = datasets[1].labels("donor")
    people = test.shape[1] if donors is None else len({*donors} - {""}) + np.sum(donors == "")
    return DatasetPair(
        name=name,
        genes=genes[usable].tolist(),
        reference=reference,
        test=test,
        independent_samples=max(int(people), 2),
        modules=table,
        members=members,
    )


def _usable(
    dataset: Dataset, genes: np.ndarray, rows: np.ndarray, notes: list[Note]
) -> tuple[np.ndarray, np.ndarray]:
    """Its values, logged if need be, and which genes can have a correlation."""
    is_raw = dataset.scale.kind == "counts" or dataset.scale.needs_log
    values, logged = dataset.log2(rows) if is_raw else (dataset.values(rows), [])
    notes += logged
    gaps = ~np.isfinite(values)
    values[gaps] = np.nan
    sparse = gaps.mean(axis=1) > 0.5
    constant = ~sparse & (np.fmax.reduce(values, axis=1) == np.fmin.reduce(values, axis=1))
    for lost, template in (
        (sparse, "{names:#gene} left out for missing in over half the samples ({names:&3})."),
        (constant, "{names:#gene} left out for having one value in every sample ({names:&3})."),
    ):
        if lost.any():
            notes.append(note("values", template, file=dataset.name, names=genes[lost]))
    usable = ~(sparse | constant)
    if filled := gaps[usable].sum():
        share = filled / gaps[usable].size
        template = (
            "{n:#missing value} ({share:.1%}) taken as their gene's average, which lowers "
            "correlations by about that share."
        )
        facts = {"n": filled, "share": share}
        notes.append(note("values", template, file=dataset.name, caution=share > 0.1, **facts))
    return values, usable


def _members(
    name: str,
    modules: list[Module],
    alignment: Alignment,
    genes: np.ndarray,
    specification: Modules,
    notes: list[Note],
) -> tuple[pd.DataFrame, dict[int, np.ndarray]]:
    row_of = {gene: row for row, gene in enumerate(genes)}
    smallest, largest = specification.smallest, specification.largest
    records, members, left_out = list[tuple[str, str, int, int]](), {}, 0
    for module in modules:
        rows = sorted(row_of[gene] for gene in alignment.resolve(module.members) if gene in row_of)
        if len(rows) >= smallest:
            members[len(records)] = np.array(rows)
        elif module.bundled:
            left_out += 1
            continue
        records.append((module.id, module.name, len(rows), len(module.members)))
    if not members:
        raise InputError(
            f"No module has {smallest} usable genes that the reference and {name} share. The "
            f"modules have {listing(modules[0].members, 3)}; the data share "
            f"{count(len(genes), 'usable gene')}, such as {listing(alignment.shared[:3])}. Name "
            "the modules' genes as the reference does."
        )
    table = pd.DataFrame(records, columns=["module", "name", "genes", "listed_genes"])

    def tell(template: str, **facts: Any) -> None:
        notes.append(note("pathways", template, file=name, **facts))

    if left_out:
        tell("{n:#pathway} left out for having under {m} usable genes.", n=left_out, m=smallest)
    found, listed = table[["genes", "listed_genes"]].sum()
    if found < listed:
        template = (
            "{found:,} of the modules' {listed:#member} are usable here and in the reference."
        )
        is_own = not any(module.bundled for module in modules)
        tell(template, found=found, listed=listed, caution=is_own and bool(found < listed / 2))
    if large := table["name"][table["genes"] > largest].tolist():
        tell("{names:#module} scored on {n:,} genes ({names:&3}).", names=large, n=largest)
    if ruling := table["name"][table["genes"] > 0.8 * len(genes)].tolist():
        template = (
            "Nearly all the genes are in {names:&3}, so random genes are hardly different from "
            "it. Give the whole matrices, not the module's rows alone."
        )
        tell(template, names=ruling, caution=True)
    return table, members
