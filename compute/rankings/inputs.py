"""From the files of a specification to ranked lists over one set of items."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.core.specification import Context
from reproscope.compute.rankings import account
from reproscope.compute.rankings.files import Part, read_side
from reproscope.compute.rankings.pathways import MeasuredSets, measured_pathways
from reproscope.compute.rankings.ranked import Ranked, of_list
from reproscope.compute.rankings.specification import MAX_LISTS, Rankings
from reproscope.compute.rankings.stats.lists import Lists, all_pairs, inner_products, rank_scores
from reproscope.compute.rankings.stats.permutation_test import Permutable, can_permute
from reproscope.compute.rankings.stats.profiles import are_signatures
from reproscope.compute.rankings.stats.scoring import MIN_SHARED
from reproscope.compute.rankings.tables import MAX_VALUES, of_table
from reproscope.data.content import RankedList, optional_sheet
from reproscope.data.errors import InputError
from reproscope.data.identifiers import Alignment, align
from reproscope.data.notes import Note, note, sentences
from reproscope.data.wording import count, listing, stem

# A search sets a few lists against a library, which is large enough to show what unrelated is.
MOST_QUERIES, SMALLEST_LIBRARY = 10, 200


@dataclass(frozen=True, kw_only=True, eq=False)
class PreparedLists:
    table: pd.DataFrame  # a row per list, side a before side b
    sides: list[str]
    lists: Lists
    values: np.ndarray  # lists × items; NaN for a list that is only an order
    controls: np.ndarray  # for each list, its `Ranked.control`
    studies: list[Permutable]
    tests: np.ndarray  # (evidence, effects) × the lists that have an `effect` × items
    items: list[str]
    noun: str
    typical_length: int  # of the shorter side's lists, before any were cut down
    pairs: np.ndarray
    shared: np.ndarray  # for each pair, the items that both lists have
    query: str | None  # in a search, the side with few lists
    pathways: MeasuredSets | None
    how: list[tuple[str, str]]  # files, and how they were ranked
    notes: list[Note]
    identifiers: pd.DataFrame

    def sentences(self, *, cautions: bool) -> list[str]:
        return sentences(each for each in self.notes if each.caution == cautions)


def preview(specification: Rankings, context: Context) -> dict[str, Any]:
    inputs = prepare(specification, context)
    scored = inputs.shared[inputs.shared >= MIN_SHARED]
    return {
        "sides": inputs.table.side.value_counts().sort_index().tolist(),
        "lists": inputs.table.head(2 * MAX_LISTS).to_dict("list"),
        "pairs": len(scored),
        "shared": [int(scored.min()), int(scored.max())],
        "noun": inputs.noun,
        "how": inputs.how,
        "account": inputs.sentences(cautions=False),
        "cautions": inputs.sentences(cautions=True),
    }


def prepare(specification: Rankings, context: Context) -> PreparedLists:
    sides = [read_side(side, context.load) for side in (specification.a, specification.b) if side]
    parts = [part for side in sides for part in side]
    alignment = align(
        [part.table for part in parts],
        [f"{part.name}, {part.title}" if part.title else part.name for part in parts],
        mapping=optional_sheet(specification.mapping, context.load),
        in_pairs=len(parts) > 2,
        genes=specification.gene_sets is not None,
    )
    noun, in_a = "gene" if alignment.of_genes else "item", len(sides[0])
    items = _comparable_items(parts, in_a, alignment)
    files, places = _ranked(parts, alignment, items)
    notes = [each for part in parts for each in part.notes] + alignment.notes
    notes += [each for file in files for each in file.notes] + account.doubts(
        specification, files, noun
    )
    notes += account.repeated_samples(files, in_a, alignment)
    if len(parts) > 2:
        notes += account.unshared(parts, alignment, items, noun)

    table = _named(files, in_a)
    table = table[_usable(table, files, notes, noun)].sort_values(["side", "list"])
    query = _query(table, len(items))
    numbers = pd.Series(np.arange(len(table)), table.index)  # by place among the files' lists
    numbers = numbers.reindex(range(sum(len(file.names) for file in files)), fill_value=-1)
    own = np.split(numbers.to_numpy(), np.cumsum([len(file.names) for file in files])[:-1])
    table = table.reset_index(drop=True)
    values, tests, studies = _gathered(table, len(items), files, own, places)
    ways = account.ways(files)
    del files  # a library's scores are large, and are all in `values` now

    signature = are_signatures(values) & (table.control == "")
    values[signature] = np.where(values[signature] == 0, np.nan, values[signature])
    rows = int((table.side == "a").sum())
    pairs = all_pairs(rows, len(table) - rows if specification.b else None)
    shared = _shared(table, values, pairs, items, notes, noun)
    lists, tied = _rank(values, specification.seed)
    values[~table.pop("has_values").to_numpy()] = np.nan
    controls = table.pop("control").to_numpy(object)
    starts = zip(lists.order[:, :3].tolist(), lists.length, strict=True)
    table = table.assign(
        genes=lists.length,
        tied_share=tied,
        first=[", ".join(items[k] for k in order[:n]) for order, n in starts],
        signature=signature,
        permuted=_permuted(table, studies, notes),
    )
    notes += account.ranking_notes(table, noun)
    _check_studies(specification, table)
    lengths = list(map(len, alignment.rows))
    return PreparedLists(
        table=table,
        sides=_side_names(sides),
        lists=lists,
        values=values,
        controls=controls,
        studies=studies,
        tests=tests,
        items=items,
        noun=noun,
        typical_length=int(min(np.median(n) for n in (lengths[:in_a], lengths[in_a:]) if n)),
        pairs=pairs,
        shared=shared,
        query=query,
        pathways=None
        if query or signature.all()
        else measured_pathways(specification, alignment, items, context.load, notes),
        how=ways,
        notes=notes,
        identifiers=alignment.table,
    )


def _comparable_items(parts: list[Part], in_a: int, alignment: Alignment) -> list[str]:
    """Those that some pair of lists can share."""
    rows = alignment.rows
    if in_a < len(parts):
        items = set().union(*rows[:in_a]) & set().union(*rows[in_a:])
    else:
        tally = Counter(item for own in rows for item in own)
        tables = [own for part, own in zip(parts, rows, strict=True) if _may_hold_several(part)]
        items = {item for item, files in tally.items() if files > 1}.union(*tables)
        if len(parts) == 1 and not tables:
            raise _only_one(parts[0].name)
    if len(items) >= MIN_SHARED:
        return sorted(items)
    if len(parts) > 1:
        raise alignment.mismatch()
    raise InputError(
        f"{parts[0].name} has only {count(len(items), 'row')} ({listing(sorted(items), 3)}), and "
        f"a comparison needs {MIN_SHARED}. If the items are its columns, change its orientation."
    )


def _may_hold_several(part: Part) -> bool:
    return not (isinstance(part.content, RankedList) or part.file.contrast)


def _only_one(name: str) -> InputError:
    return InputError(f"{name} holds one list. Add another to compare it with.")


def _ranked(
    parts: list[Part], alignment: Alignment, items: list[str]
) -> tuple[list[Ranked], list[np.ndarray]]:
    """Each file's lists, over those of the items that it has; and which those are."""
    files, places = [], []
    for part, row_of in zip(parts, alignment.rows, strict=True):
        rows = np.array([row_of.get(item, -1) for item in items])
        places.append(np.flatnonzero(rows >= 0))
        if not len(places[-1]):
            raise InputError(
                f"{part.name} has none of the other files' identifiers: it has "
                f"{listing(row_of, 3)}, and they have {listing(items, 3)}. Leave it out, or add a "
                "mapping table."
            )
        if isinstance(part.content, RankedList):
            files.append(of_list(part, part.content, rows[places[-1]]))
        else:
            alone = len(parts) == 1
            files.append(of_table(part.file, part.content, rows[places[-1]], alone=alone))
    if len(files) == 1 == len(files[0].names):
        raise _only_one(files[0].file)
    return files, places


def _named(files: list[Ranked], in_a: int) -> pd.DataFrame:
    """Names that clash on one side take their file's name, and then a number."""
    rows = []
    for side, own in (("a", files[:in_a]), ("b", files[in_a:])):
        clashes, seen = Counter(name for file in own for name in file.names), Counter[str]()
        for file in own:
            for name in file.names:
                if clashes[name] > 1 and name != (label := _label(file.file)):
                    name = f"{label}: {name}" if len(file.names) > 1 else label
                while seen[name]:
                    seen[name] += 1
                    name = f"{name} ({seen[name]})"
                seen[name] += 1
                rows.append(
                    (side, name, file.file, file.effect_name, file.has_values, file.control)
                )
    return pd.DataFrame(rows, columns=["side", "list", "file", "effect", "has_values", "control"])


def _label(name: str) -> str:
    """A file's stem, with the part of it that is meant."""
    file, bracket, part = name.rpartition(" (") if name.endswith(")") else (name, "", "")
    return stem(file) + bracket + part


def _side_names(sides: list[list[Part]]) -> list[str]:
    files = [{part.name for part in side} for side in sides]
    names = [
        _label(min(own)) if len(own) == 1 else f"side {letter}"
        for letter, own in zip("AB", files, strict=False)
    ]
    return names if len(set(names)) == len(names) else ["side A", "side B"]


def _query(table: pd.DataFrame, items: int) -> str | None:
    sizes = table.side.value_counts()
    is_search = len(sizes) == 2 and sizes.min() <= MOST_QUERIES and sizes.max() >= SMALLEST_LIBRARY
    if sizes.max() > MAX_LISTS and not is_search:
        raise InputError(
            f"One side has {sizes.max():,} lists, and takes up to {MAX_LISTS:,}. Group its columns "
            f"into conditions, or search it with at most {MOST_QUERIES} lists on the other side."
        )
    if len(table) * items > MAX_VALUES:
        raise InputError(f"These lists hold over {MAX_VALUES:,} values. Compare fewer at a time.")
    return str(sizes.idxmin()) if is_search else None


def _gathered(
    table: pd.DataFrame,
    items: int,
    files: list[Ranked],
    numbers: list[np.ndarray],
    places: list[np.ndarray],
) -> tuple[np.ndarray, np.ndarray, list[Permutable]]:
    values = np.full((len(table), items), np.nan)
    tested = np.flatnonzero(table.effect != "")
    tests, studies = np.full((2, len(tested), items), np.nan), []
    for file, own, at in zip(files, numbers, places, strict=True):
        for number, scores in zip(own, file.scores, strict=True):
            if number >= 0:
                values[number, at] = scores
        if file.effect_name and own[0] >= 0:
            tests[:, np.searchsorted(tested, own[0]), at] = file.evidence, file.effects
        if file.model:
            studies.append(Permutable(file.model, own, at))
    return values, tests, studies


def _rank(values: np.ndarray, seed: int) -> tuple[Lists, np.ndarray]:
    ranks, tied = np.empty(values.shape, np.int32), np.empty(len(values))
    for k, scores in enumerate(values):
        ranks[k], tied[k] = rank_scores(scores, seed)
    return Lists.from_ranks(ranks), tied


def _permuted(table: pd.DataFrame, studies: list[Permutable], notes: list[Note]) -> np.ndarray:
    permuted, few = np.zeros(len(table), bool), []
    for study in studies:
        enough = can_permute(study.model, len(study.lists))
        permuted[study.lists[enough & (study.lists >= 0)]] = True
        few += table.list[study.lists[~enough & (study.lists >= 0)]].tolist()
    if few:
        template = "Too few samples to permute, so tested as bare lists: {names:&5}."
        notes.append(note("method", template, names=dict.fromkeys(few).keys()))
    return permuted


def _check_studies(specification: Rankings, table: pd.DataFrame) -> None:
    tested = int((table.effect != "").sum())
    if specification.at_least and specification.at_least > tested:
        raise InputError(
            f"Nothing can replicate in {specification.at_least} studies, as "
            f"{count(tested, 'list')} here {'has' if tested == 1 else 'have'} p values. Give "
            "tables of results, or matrices with a contrast."
        )


def _usable(table: pd.DataFrame, files: list[Ranked], notes: list[Note], noun: str) -> np.ndarray:
    """A list whose scores are all the same ranks nothing."""
    usable = np.concatenate(
        [
            np.fmax.reduce(file.scores, axis=1) > np.fmin.reduce(file.scores, axis=1)
            for file in files
        ]
    )
    flat, kept = table[~usable], table[usable]
    problem = f"the same score, or none, for every shared {noun}"
    if kept.side.nunique() < table.side.nunique() or len(kept) < 2:
        others = f", unlike {_described(kept)}" if len(kept) else ""
        raise InputError(
            f"Nothing is left to compare: {_described(flat)} {'has' if len(flat) == 1 else 'have'} "
            f"{problem}{others}. Rank by another column; or, if a table's columns are copies of "
            "one another, set the control to none."
        )
    if len(flat):
        template = "{n:#list} left out for having {problem}: {lists}."
        notes.append(note("values", template, n=len(flat), problem=problem, lists=_described(flat)))
    return usable


def _described(lists: pd.DataFrame) -> str:
    return listing(lists.list + " in " + lists.file, 3)


def _shared(
    table: pd.DataFrame,
    values: np.ndarray,
    pairs: np.ndarray,
    items: list[str],
    notes: list[Note],
    noun: str,
) -> np.ndarray:
    present = ~np.isnan(values)
    partial = present[:, ~present.all(axis=0)].astype(np.float32)
    shared = inner_products(partial, pairs).astype(int) + len(items) - partial.shape[1]
    few = shared < MIN_SHARED
    if few.all():
        a, b = (
            f"{_described(table.iloc[[k]])} has {listing(compress(items, present[k]), 3)}"
            for k in pairs[shared.argmax()]
        )
        raise InputError(
            f"No two lists share {MIN_SHARED} {noun}s with scores. The most is {shared.max()}: "
            f"{a}; {b}. Give whole rankings, and not only their top {noun}s."
        )
    if few.any():
        names = table.list.to_numpy()
        examples = listing((f"{names[a]} with {names[b]}" for a, b in pairs[few]), 3)
        template = "{n:#pair} left unscored for sharing fewer than {least} {noun}s: {pairs}."
        notes.append(
            note("values", template, n=few.sum(), least=MIN_SHARED, noun=noun, pairs=examples)
        )
    return shared
