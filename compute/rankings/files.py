"""Reads the files of a comparison, matches their identifiers, and says what became of each."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from reproscope.compute.core.specification import Context
from reproscope.compute.rankings.columns import Columns, columns_of
from reproscope.compute.rankings.specification import RankedFile, Rankings
from reproscope.compute.rankings.stats.scoring import MIN_SHARED
from reproscope.compute.rankings.titles import comparisons
from reproscope.data.content import Matrix, RankedList, Sheet, load_as, optional_sheet
from reproscope.data.errors import InputError
from reproscope.data.identifiers import Alignment, align
from reproscope.data.reading.names import names_features
from reproscope.data.wording import count, listing

# The reader's notes on what the ranking decides, and reports, for itself.
_SUPERSEDED = re.compile(r"Ranked by |There are no scores|Took .* infinity")
Part = tuple[RankedFile, Matrix | RankedList, str | None]  # and its name, if it is one of several


def read_sides(
    specification: Rankings, context: Context
) -> tuple[Alignment, list[list[Columns]], list[str]]:
    a, b = (
        [part for file in side for part in _parts(file, context)]
        for side in (specification.a, specification.b)
    )
    parts = a + b
    names = [f"{file.source.name}, {own}" if own else file.source.name for file, _, own in parts]
    contents = [content for _, content, _ in parts]
    mapping = optional_sheet(specification.mapping, context.load)
    alignment = align(contents, names, mapping=mapping, in_pairs=len(parts) > 2)
    read = []
    for (file, content, own), rows in zip(parts, alignment.rows, strict=True):
        columns = columns_of(file, content, rows, context, alone=len(parts) == 1)
        read.append(replace(columns, names=[own]) if own else columns)
    notes = [
        f"{file.source.name}: {note}"
        for file, content, _ in parts
        for note in content.notes
        if not _SUPERSEDED.match(str(note))
    ]
    account = [*dict.fromkeys(notes), *alignment.account]
    account += [line for columns in read for line in columns.account]
    return alignment, [side for side in (read[: len(a)], read[len(a) :]) if side], account


def _parts(file: RankedFile, context: Context) -> list[Part]:
    source = file.source
    content = context.load(source)
    if isinstance(content, Matrix):
        return [(file, content, None)]
    if isinstance(content, RankedList):
        columns = [] if source.options.score_column else comparisons(list(content.scores))
        several: list[Part] = [(file, replace(content, score_column=c), c) for c in columns]
        return several or [(file, content, None)]
    layout = content.preview["guessed"].get("set_layout", "a set per column")
    if source.options.kind or layout != "a set per column" or ".gmx" in source.name.lower():
        raise InputError(
            f"{source.name} was read as {content.kind}, with nothing to rank. Give a table of "
            "numbers or a list of names, or set its kind to matrix or ranked list."
        )
    # Text alone: lists of names side by side, or else one list beside its descriptions.
    text = load_as(Sheet, source.read_with(kind="mapping table"), context.load)
    lists = {title: [name for name in cells if name] for title, cells in text.table.items()}
    tally = Counter(name for names in lists.values() for name in set(names))
    lists = {
        title: names
        for title, names in lists.items()
        if sum(tally[name] > 1 for name in set(names)) >= MIN_SHARED
    }
    if len(lists) < 2 or any(map(names_features, lists)):
        return _parts(
            file.model_copy(update={"source": source.read_with(kind="ranked list")}), context
        )
    return [(file, _bare(names, text.notes), str(title)) for title, names in lists.items()]


def _bare(names: list[str], notes: list[str]) -> RankedList:
    return RankedList(features=names, scores=pd.DataFrame(), score_column=None, notes=notes)


def gaps(files: list[Columns], noun: str) -> list[str]:
    lines = []
    for columns in files:
        if missing := int(np.isnan(columns.scores).sum()):
            lines.append(
                f"{columns.file}: {count(missing, 'missing score')} dropped. "
                f"Each pair of lists uses the {noun}s that both have."
            )
        if infinite := int(np.isinf(columns.scores).sum()):
            lines.append(f"{columns.file}: {count(infinite, 'infinite score')} ranked at the ends.")
    return lines


def unshared(files: list[Columns], items: list[str], noun: str) -> list[str]:
    known = set(items)
    lost = [(c.file, [item for item in c.items if item not in known]) for c in files]
    return [
        f"{file}: {count(len(names), noun)} left out, as the files that it is compared with lack "
        f"them ({listing(names, 3)})."
        for file, names in lost
        if names
    ]


def ways(files: list[Columns]) -> list[tuple[str, str]]:
    names: dict[str, list[str]] = {}
    for columns in files:
        names.setdefault(columns.how, []).append(columns.file)
    return [(listing(dict.fromkeys(group), 12), how) for how, group in names.items()]


def cautions(files: list[Columns]) -> list[str]:
    lines = [line for columns in files for line in columns.cautions]
    levels = [columns.file for columns in files if columns.are_levels]
    changes = [columns.file for columns in files if columns.control]
    if levels and changes:
        lines.append(
            f"Amounts ({listing(levels, 2)}) may be meeting changes from a median "
            f"({listing(changes, 2)}). To compare amounts with amounts, set every control to none."
        )
    return list(dict.fromkeys(lines))
