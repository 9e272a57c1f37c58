"""Of the columns that name a table's rows, the one that the other tables share."""

from collections.abc import Sequence
from dataclasses import replace

from reproscope.data.content import Matrix, RankedList
from reproscope.data.identifiers.translate import text_key, vocabulary
from reproscope.data.notes import Note, note
from reproscope.data.spelling import MISSING_LABELS

_GAIN = 1.5  # times as many shared rows, for which a file's own column is given up
_OWN = ""  # stands for a table's own column, whatever it is called


def shared_identifiers(
    tables: Sequence[Matrix | RankedList], names: Sequence[str], *, genes: bool = False
) -> tuple[list[Matrix | RankedList], list[Note]]:
    """The same rows, under other names where those match far better.

    With `genes`, only names of genes count as matches, since gene sets are to be looked up.
    """
    if not any(table.other_ids for table in tables) or (len(tables) < 2 and not genes):
        return list(tables), []
    own = [_keys(table.features, table.feature_label, genes) for table in tables]
    as_given = _matches(own)
    if as_given * _GAIN > sum(
        min(len(tables[0].features), len(t.features)) for t in tables[1:] or tables
    ):
        return list(tables), []
    options = [
        {_OWN: keys} | {title: _keys(ids, title, genes) for title, ids in table.other_ids.items()}
        for table, keys in zip(tables, own, strict=True)
    ]
    plans = [
        [title, *(_best(each, keys) for each in options[1:])] for title, keys in options[0].items()
    ]
    merits = [
        _matches([each[title] for each, title in zip(options, plan, strict=True)]) for plan in plans
    ]
    if max(merits) <= as_given * _GAIN:
        return list(tables), []
    plan = plans[merits.index(max(merits))]
    template = (
        "Matched by column {column}, which names more of the {what} than {own} does. To use "
        "another, set id_column."
    )
    what = "genes" if genes else "other files' rows"
    notes = {
        name: note(
            "identifiers",
            template,
            file=name,
            column=title,
            what=what,
            own=table.feature_label or "the first",
        )
        for table, name, title in zip(tables, names, plan, strict=True)
        if title
    }
    return [
        replace(table, features=table.other_ids[title], feature_label=title) if title else table
        for table, title in zip(tables, plan, strict=True)
    ], list(notes.values())


def _keys(identifiers: list[str], label: str, only_genes: bool) -> set[str]:
    named = [name for name in set(identifiers) if name.lower() not in MISSING_LABELS]
    words = vocabulary(named, label)
    matches = [(name, words.translate(name)) for name in named]
    return {m.target if m else text_key(name) for name, m in matches if m or not only_genes}


def _matches(keys: list[set[str]]) -> int:
    """Of each table with the first."""
    return sum(len(keys[0] & other) for other in keys[1:] or keys)


def _best(options: dict[str, set[str]], wanted: set[str]) -> str:
    return max(options, key=lambda title: len(options[title] & wanted) * (1 if title else _GAIN))
