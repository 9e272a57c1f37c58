"""Reads the files of one side: each gives a dataset, or one ranked list, or several."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby

import pandas as pd

from reproscope.compute.rankings.specification import RankedFile
from reproscope.compute.rankings.stats.scoring import MIN_SHARED
from reproscope.compute.rankings.titles import comparisons
from reproscope.data.content import GeneSets, Load, Matrix, RankedList, Sheet, load_as
from reproscope.data.dataset import Dataset, load_dataset
from reproscope.data.dataset_source import Role
from reproscope.data.errors import InputError
from reproscope.data.notes import Note
from reproscope.data.reading.names import names_features
from reproscope.data.reading.scores import SIGNED_P

ROLES: tuple[Role, ...] = ("condition", "donor")
_DECIDED_HERE = ("ranking", "infinity")  # the reader's topics that the ranking reports for itself


@dataclass(frozen=True)
class Part:
    file: RankedFile
    content: Dataset | RankedList
    title: str | None = None  # if it is one of several lists in its file

    @property
    def name(self) -> str:
        return self.content.name if isinstance(self.content, Dataset) else self.file.source.name

    @property
    def table(self) -> Matrix | RankedList:
        return self.content.matrix if isinstance(self.content, Dataset) else self.content

    @property
    def notes(self) -> list[Note]:
        notes = (each for each in self.content.notes if each.topic not in _DECIDED_HERE)
        return [each if each.file else each.about(self.name) for each in notes]


def read_side(files: tuple[RankedFile, ...], load: Load) -> list[Part]:
    parts = []
    for _, alike in groupby(files, lambda file: file.model_dump(exclude={"source"})):
        first, *others = group = list(alike)
        if others and _are_samples(group, load):
            source = first.dataset(*(file.source for file in others))
            parts.append(Part(first, load_dataset(source, load, ROLES)))
        else:
            parts += [part for file in group for part in _parts(file, load)]
    return parts


def has_conditions(file: RankedFile) -> bool:
    return file.replicates != "separate" or file.contrast is not None


def _are_samples(files: list[RankedFile], load: Load) -> bool:
    """Files of one amount for each gene, as Salmon writes, that are to be put into conditions."""

    def is_sample(content: object) -> bool:
        if isinstance(content, RankedList) and content.score_column and not content.lists:
            return not (content.scores[content.score_column] < 0).any()
        return isinstance(content, Matrix) and len(content.samples) == 1

    return has_conditions(files[0]) and all(is_sample(load(file.source)) for file in files)


def _parts(file: RankedFile, load: Load) -> list[Part]:
    source = file.source
    content = load(source)
    if isinstance(content, RankedList):
        columns = [] if source.options.score_column else comparisons(list(content.scores))
        several = [Part(file, content.one(title), title) for title in content.lists] or [
            # The derived columns are of the first comparison alone.
            Part(
                file,
                replace(
                    content,
                    scores=content.scores.drop(columns=SIGNED_P, errors="ignore"),
                    score_column=title,
                ),
                title,
            )
            for title in columns
        ]
        return several or [Part(file, content)]
    if not isinstance(content, Sheet | GeneSets):
        if not has_conditions(file) and load_dataset(file.dataset(), load).cells is not None:
            file = file.model_copy(update={"replicates": "by sheet"})  # a list for each cell type
        roles = ROLES if has_conditions(file) else ()
        return [Part(file, load_dataset(file.dataset(), load, roles))]
    layout = content.preview["guessed"].get("set_layout", "a set per column")
    if source.options.kind or layout != "a set per column" or ".gmx" in source.name.lower():
        raise InputError(
            f"{source.name} was read as {content.kind}, with nothing to rank. Give a table of "
            "numbers or a list of names, or set its kind to matrix or ranked list."
        )
    # Text alone: lists of names side by side, or else one list beside its descriptions.
    text = load_as(Sheet, source.read_with(kind="mapping table"), load)
    lists = {title: [name for name in cells if name] for title, cells in text.table.items()}
    tally = Counter(name for names in lists.values() for name in set(names))
    lists = {
        title: names
        for title, names in lists.items()
        if sum(tally[name] > 1 for name in set(names)) >= MIN_SHARED
    }
    if len(lists) < 2 or any(map(names_features, lists)):
        as_list = source.read_with(kind="ranked list")
        return _parts(file.model_copy(update={"source": as_list}), load)
    bare = RankedList(features=[], scores=pd.DataFrame(), score_column=None, notes=text.notes)
    return [Part(file, replace(bare, features=names), str(title)) for title, names in lists.items()]
