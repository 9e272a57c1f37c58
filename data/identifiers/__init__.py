"""Matches the rows of several tables, and the members of gene sets, by what they stand for."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from reproscope.data.content import Matrix, RankedList, Sheet
from reproscope.data.errors import InputError
from reproscope.data.identifiers.columns import shared_identifiers
from reproscope.data.identifiers.duplicates import merging_rule
from reproscope.data.identifiers.genes import EITHER
from reproscope.data.identifiers.mapping import mapping_lookup
from reproscope.data.identifiers.members import Members
from reproscope.data.identifiers.translate import (
    ALIAS,
    DATE,
    MAPPED,
    UNNAMED,
    Match,
    Vocabulary,
    text_key,
    vocabulary,
)
from reproscope.data.notes import Note, note
from reproscope.data.spelling import MISSING_LABELS
from reproscope.data.wording import count, listing

Matches = dict[str, Match | None]  # for each distinct identifier of one table
_LEFT_OUT = "ambiguous: left out"
_UNNAMED = "no identifier: left out"
_KEPT = "ambiguous: kept under its own name"
_MERGED = "merged: another row stands for it"
_LOST = "lost: not in every file"


@dataclass(frozen=True, kw_only=True, eq=False)
class Alignment:
    rows: list[dict[str, int]]  # for each table, canonical id -> row number
    shared: list[str]  # the canonical ids in every table, sorted
    notes: list[Note]
    table: pd.DataFrame  # file, identifier, matched_to, outcome: all but the as-is matches
    of_genes: bool
    examples: list[str]  # what each file's identifiers look like
    members: Members

    def resolve(self, ids: Sequence[str]) -> list[str]:
        """A gene set's members in canonical form, each once. Unknown ones stay as they are."""
        return self.members.resolve(ids)

    def mismatch(self) -> InputError:
        """For when the tables share too few identifiers."""
        shared = (
            f"only {count(len(self.shared), 'identifier')}" if self.shared else "no identifiers"
        )
        return InputError(
            f"The files share {shared}: {'; '.join(self.examples)}. Gene symbols, Entrez and "
            "Ensembl ids of human and mouse are matched automatically. For probes or other "
            "species add a mapping table, or choose another column with id_column. Numbers are "
            "sure to be read as Entrez ids if their column is headed Entrez."
        )


def align(
    tables: Sequence[Matrix | RankedList],
    names: Sequence[str],
    *,
    mapping: Sheet | None = None,
    in_pairs: bool = False,
    genes: bool = False,
) -> Alignment:
    """Give every row a canonical id: the official human symbol of a gene, otherwise its text.

    Where tables are compared `in_pairs`, a row is not counted as lost for missing from some.
    With `genes`, gene sets are to be looked up, so a column of genes is preferred to other names.
    """
    notes: list[Note] = []
    if not mapping:
        tables, notes = shared_identifiers(tables, names, genes=genes)
    lookup = mapping_lookup(mapping, [table.features for table in tables]) if mapping else {}
    translated = [_translate(table, lookup) for table in tables]
    matches = [found for found, _ in translated]
    _withdraw_clashing_aliases(matches)
    ids = _canonical_ids(matches)
    chosen = [_choose_rows(table, known) for table, known in zip(tables, ids, strict=True)]
    rows = [kept for kept, _ in chosen]
    shared = set(rows[0]).intersection(*rows[1:])
    of_genes = any(words.of_genes for _, words in translated)
    noun = "gene" if of_genes else "feature"

    records = []
    for index, (table, name) in enumerate(zip(tables, names, strict=True)):
        used = set(rows[index]) if in_pairs else shared
        outcomes = _outcomes(table.features, matches[index], ids[index], rows[index], used)
        records += [(name, *outcome) for outcome in outcomes]
        notes += _notes(name, outcomes, matches[index], chosen[index][1])
    if len(tables) > 1 and not in_pairs:
        notes.append(note("identifiers", f"The files share {{n:#{noun}}}.", n=len(shared)))
    return Alignment(
        rows=rows,
        shared=sorted(shared),
        notes=notes,
        table=pd.DataFrame(records, columns=["file", "identifier", "matched_to", "outcome"]),
        of_genes=of_genes,
        examples=[
            f"{name} has {listing(table.features, 3)}"
            for table, name in zip(tables, names, strict=True)
        ],
        members=Members(ids, of_genes),
    )


def _translate(table: Matrix | RankedList, lookup: dict[str, str]) -> tuple[Matches, Vocabulary]:
    mapped = {name: lookup.get(name.upper(), name) for name in table.features}
    words = vocabulary(list(mapped.values()), "" if lookup else table.feature_label)
    matches: Matches = {}
    for name, target in mapped.items():
        match = words.translate(target)
        if target != name:
            sure = match and EITHER not in match.target
            match = Match(match.target if match and sure else target, MAPPED)
        matches[name] = match
    # One NA may be a gene. Several are rows for which some look-up found no name.
    gaps = Counter(name for name in table.features if name.lower() in MISSING_LABELS)
    matches |= {name: Match(EITHER, UNNAMED) for name, times in gaps.items() if times > 1}
    return matches, words


def _withdraw_clashing_aliases(matches: list[Matches]) -> None:
    """A file that lists an alias beside another name of the gene means two things by them.

    The alias then keeps its own name in every file, so that like is still compared with like.
    """
    clashing = set()
    for found in matches:
        spellings = defaultdict(set)
        for name, match in found.items():
            if match:
                spellings[match.target].add(name.upper())
        clashing |= {key for keys in spellings.values() if len(keys) > 1 for key in keys}
    for found in matches:
        for name, match in found.items():
            if match and match.how == ALIAS and name.upper() in clashing:
                found[name] = Match(f"{match.target}{EITHER}another gene", ALIAS)


def _canonical_ids(matches: list[Matches]) -> list[dict[str, str]]:
    """Each table's identifier -> canonical id."""
    targets = []
    for found in matches:
        own = {}
        for name, match in found.items():
            if match and EITHER not in match.target:
                own[name] = match.target
            elif not match or match.how not in (DATE, MAPPED, UNNAMED):
                own[name] = name
        targets.append(own)
    keys = {target: text_key(target) for own in targets for target in own.values()}
    spellings = {keys[target]: target for target in sorted(keys, reverse=True)}
    # Where one file has both, as with Co and CO, letter case carries meaning.
    tallies = [Counter(keys[target] for target in set(own.values())) for own in targets]
    exact = {key for tally in tallies for key, times in tally.items() if times > 1}
    final = {target: target if key in exact else spellings[key] for target, key in keys.items()}
    return [{name: final[target] for name, target in own.items()} for own in targets]


def _choose_rows(table: Matrix | RankedList, ids: dict[str, str]) -> tuple[dict[str, int], str]:
    groups = defaultdict(list)
    for row, name in enumerate(table.features):
        if name in ids:
            groups[ids[name]].append(row)
    choose, rule = merging_rule(table)
    return {key: rows[0] if len(rows) == 1 else choose(rows) for key, rows in groups.items()}, rule


def _outcomes(
    features: list[str],
    matches: Matches,
    ids: dict[str, str],
    rows: dict[str, int],
    shared: set[str],
) -> list[tuple[str, str, str]]:
    outcomes = []
    for row, name in enumerate(features):
        match, target = matches[name], ids.get(name)
        if match and match.how == UNNAMED:
            outcomes.append((name, "", _UNNAMED))
        elif target is None:
            outcomes.append((name, match.target if match else "", _LEFT_OUT))
        elif rows[target] != row:
            outcomes.append((name, target, _MERGED))
        elif match and EITHER in match.target:
            outcomes.append((name, match.target, _KEPT if target in shared else _LOST))
        elif target not in shared:
            outcomes.append((name, target, _LOST))
        elif target != name:
            outcomes.append((name, target, f"matched: {match.how if match else 'spelling'}"))
    return outcomes


def _notes(
    file: str, outcomes: list[tuple[str, str, str]], matches: Matches, rule: str
) -> list[Note]:
    ways = Counter(
        match.how
        for name, match in matches.items()
        if match and match.target != name and EITHER not in match.target
    )
    notes = []
    if ways:
        detail = "; ".join(f"{how}: {times:,}" for how, times in sorted(ways.items()))
        template = "{n:#identifier} translated ({ways})."
        notes.append(note("identifiers", template, file=file, n=ways.total(), ways=detail))
    for outcome, wording in (
        (_MERGED, "merged away as repeats, keeping the row with {rule}"),
        (_LEFT_OUT, "left out for naming more than one gene"),
        (_UNNAMED, "left out for having no identifier"),
        (_KEPT, "matched by name alone, as the name could mean more than one gene"),
        (_LOST, "not found in every other file"),
    ):
        if names := sorted(name for name, _, what in outcomes if what == outcome):
            examples = listing(dict.fromkeys(names), 3)
            template = "{n:#row} " + wording + " ({examples})."
            notes.append(
                note("identifiers", template, file=file, n=len(names), examples=examples, rule=rule)
            )
    return notes
