"""Pairs the names of a table's rows with those of its columns."""

import re

from reproscope.compute.agreement.conditions import namesake
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.reading.labelled import LabelledTable
from reproscope.data.spelling import label_key
from reproscope.data.wording import listing

_ANSWERS = {
    **dict.fromkeys(
        ["yes", "y", "pos", "positive", "+", "true", "present", "detected", "1"], "yes"
    ),
    **dict.fromkeys(["no", "n", "neg", "negative", "-", "false", "absent", "0"], "no"),
}


def names_of(table: LabelledTable, name: str) -> tuple[list[str], list[str]]:
    """Names on one side serve the other too; with none, both are numbered."""
    if table.rows and not table.columns and not any(map(str.isalpha, "".join(table.rows))):
        size = len(table.rows)
        if table.rows not in ([*map(str, range(first, first + size))] for first in (0, 1)):
            raise InputError(
                f"{name} has {size} rows, with {size + 1} numbers in each. It should be square. If "
                "the first column holds names, add a first row with the same names."
            )
    names = table.rows or table.columns or [str(n + 1) for n in range(len(table.values))]
    return names, table.columns or names


def pair_names(
    names: list[str], others: list[str], whose: str, others_whose: str
) -> tuple[list[int], list[Note]]:
    """Where in `others` each name is. They pair by name, less any tag that all share, as in
    CRBL-GTEx; then by meaning, as Yes with Pos; and by position if none matches."""
    own, theirs = _untagged(names), _untagged(others)
    matches = [namesake(name, theirs) for name in own]
    if len(names) == len(others) == len(set(filter(None, matches))):
        return [theirs.index(str(match)) for match in matches], []
    answers = [[_ANSWERS.get(label_key(name)) for name in side] for side in (own, theirs)]
    if by_meaning := all(side in (["yes", "no"], ["no", "yes"]) for side in answers):
        order = [answers[1].index(answer) for answer in answers[0]]
        template = "Different names were paired by their meaning: {pairs:&20}."
    elif len(names) == len(others) and not any(matches):
        order = list(range(len(names)))
        template = "No names match, so they were paired by position: {pairs:&20}. Check that."
    else:
        raise InputError(
            f"The names of {whose} ({listing(names, 10)}) are not those of {others_whose} "
            f"({listing(others, 10)}). Give both the same names, once each."
        )
    pairs = [f"{name} = {others[n]}" for name, n in zip(names, order, strict=True)]
    return order, [note("samples", template, caution=not by_meaning, pairs=pairs)]


def _untagged(names: list[str]) -> list[str]:
    words = [re.split(r"[-_. ](?=\w)", name) for name in names]
    shared = set(words[0]).intersection(*words)
    bare = [" ".join(word for word in own if word not in shared) for own in words]
    return bare if all(bare) and len(set(bare)) == len(bare) else names
