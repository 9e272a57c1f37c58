"""A table of results, or bare names in order, as a RankedList."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from reproscope.data.content import RankedList
from reproscope.data.errors import InputError
from reproscope.data.reading import limits
from reproscope.data.reading.body import Body
from reproscope.data.reading.layout.measures import note_measure
from reproscope.data.reading.layout.roles import assign_roles
from reproscope.data.reading.layout.table import GridTable, note_header
from reproscope.data.reading.long import occurrence, spread
from reproscope.data.reading.scores import Scores, choose_score
from reproscope.data.source import ReadOptions
from reproscope.data.wording import listing


def read_ranked(table: GridTable, options: ReadOptions) -> RankedList:
    report = table.report
    note_header(table)
    table = replace(table, measure="") if options.score_column else table
    note_measure(table)
    roles = assign_roles(table, options, "score")
    del report.choices["annotation_columns"], report.choices["sample_columns"]
    body = Body(table, roles, options, keep=[*roles.other_ids, *table.groups])
    values = body.stack(body.parts)
    limits.check(values.size, limits.MAX_TEXT_CELLS, "cells for a ranked list", report.name)
    titles = [table.columns[column] for column in roles.values]
    if repeated := [title for title, times in Counter(titles).items() if times > 1]:
        raise InputError(
            f"{report.name} has several columns called {listing(repeated)}. Rename them."
        )
    scores = {title: np.array(column) for title, column in zip(titles, values.T, strict=True)}
    scores = {title: column for title, column in scores.items() if not np.isnan(column).all()}
    if titles and not scores:
        raise InputError(f"{report.name} has no scores: every value is missing. Export it again.")
    own = {
        c: name
        for c, name in table.measures.get(table.measure, {}).items()
        if table.columns[c] in scores
    }
    chosen: str | None
    if own and all(own.values()):
        scores, lists, chosen = _side_by_side(table, scores), list(own.values()), table.measure
        scored = list(own)
    else:
        wanted = table.columns[min(own)] if own else options.score_column
        scores, chosen = choose_score(scores, wanted, report)
        lists, scored = [], [c for c in roles.values if table.columns[c] == chosen]
    words = roles.words(len(table.header), "number")
    for column in scored:
        words[column] = "score"
    features, other_ids = body.ids, body.other_ids()
    if chosen and table.groups and len(set(groups := _group_names(table, body))) > 1:
        lists, firsts, scores = _one_below_another(table, features, groups, scores, chosen)
        features = [features[row] for row in firsts]
        other_ids = {title: [ids[row] for row in firsts] for title, ids in other_ids.items()}
        for column in table.groups:
            words[column] = "list name"
    if lists:
        report.note("layout", "The file holds {names:#list}: {names:&5}.", names=lists)
    return RankedList(
        features=features,
        scores=pd.DataFrame(scores, index=pd.RangeIndex(len(features))),
        score_column=lists[0] if lists else chosen,
        feature_label=table.header[roles.identifier],
        other_ids=other_ids,
        lists=lists,
        measure=chosen if lists and chosen else "",
        notes=report.notes,
        preview=report.preview(table.columns, words, [row.cells for row in table.head]),
    )


def _side_by_side(table: GridTable, scores: Scores) -> Scores:
    found = {}
    for measure, columns in table.measures.items():
        for column, name in columns.items():
            if (title := table.columns[column]) in scores:
                found[RankedList.column_of(name, measure)] = scores[title]
                if measure == table.measure:
                    found[name] = scores[title]
    return found


def _group_names(table: GridTable, body: Body) -> list[str]:
    """A cluster's number is no name without the word cluster."""
    parts = [
        [
            f"{table.columns[c]} {cell.removesuffix('.0')}".strip()
            if re.fullmatch(r"[\d.]*", cell)
            else cell
            for cell in body.kept[c]
        ]
        for c in table.groups
    ]
    return list(map(table.joined_by.join, zip(*parts, strict=True)))


def _one_below_another(
    table: GridTable, features: list[str], groups: list[str], scores: Scores, chosen: str
) -> tuple[list[str], list[int], Scores]:
    """The lists, a row of the file for each feature, and the scores with a column for each list.

    A feature that comes twice in one list keeps both rows, as in any other list.
    """
    (ids, _), (columns, lists) = (
        pd.factorize(np.array(cells, object)) for cells in (features, groups)
    )
    repeated = occurrence(ids, columns) * len(features) + ids
    _, firsts, rows = np.unique(repeated, return_index=True, return_inverse=True)
    name, found = table.report.name, {}
    limits.check(len(firsts) * len(lists) * len(scores), limits.MAX_HELD_NUMBERS, "scores", name)
    for title, numbers in scores.items():
        for own, column in zip(lists, spread(numbers, rows, columns, name).T, strict=True):
            found[RankedList.column_of(own, title)] = column
            if title == chosen:
                found[own] = column
    return lists.tolist(), firsts.tolist(), found
