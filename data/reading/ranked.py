"""A table of results, or bare names in order, as a RankedList."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from reproscope.data.content import RankedList
from reproscope.data.errors import InputError
from reproscope.data.reading import limits, names
from reproscope.data.reading.body import Body
from reproscope.data.reading.grid import Report
from reproscope.data.reading.layout.roles import assign_roles
from reproscope.data.reading.layout.table import Table, note_header
from reproscope.data.source import ReadOptions
from reproscope.data.spelling import name_key
from reproscope.data.wording import listing

SIGNED_P, UNSIGNED_P, REVERSED_RANK = "signed -log10 p", "-log10 p", "reversed rank"
_CHANGES = (
    names.names_fold_change,
    lambda title: names.mentions_fold_change(title) and not names.mentions_p_value(title),
)


def read_ranked(table: Table, options: ReadOptions) -> RankedList:
    report = table.report
    note_header(table)
    roles = assign_roles(table, options, "score")
    del report.choices["annotation_columns"], report.choices["sample_columns"]
    body = Body(table, roles, options, keep=[])
    values = body.stack(body.parts)
    limits.check(values.size, limits.MAX_TEXT_CELLS, "cells for a ranked list", report.name)
    titles = [table.columns[column] for column in roles.values]
    if repeated := [title for title, times in Counter(titles).items() if times > 1]:
        raise InputError(
            f"{report.name} has several columns called {listing(repeated)}. Rename them."
        )
    scores = {title: _bounded(values[:, i], title, report) for i, title in enumerate(titles)}
    scores = {title: column for title, column in scores.items() if not np.isnan(column).all()}
    if titles and not scores:
        raise InputError(f"{report.name} has no scores: every value is missing. Export it again.")
    scores |= _derived(scores, report)
    if options.score_column is None:
        chosen = _default_score(scores)
    else:
        position = names.choose(list(scores), options.score_column, "score_column", report.name)
        chosen = list(scores)[position]
    report.guessed["score_column"], report.choices["score_column"] = chosen, list(scores)
    if chosen is None:
        report.note("ranking", "There are no scores, so the order of the rows is the ranking.")
    else:
        report.note("ranking", "Ranked by {column}, highest first.", column=chosen)
        if missing := int(np.isnan(scores[chosen]).sum()):
            report.note("values", "Found no {column} for {n:#row}.", column=chosen, n=missing)
    words = roles.words(len(table.header), "number")
    if chosen in titles:
        words[roles.values[titles.index(chosen)]] = "score"
    return RankedList(
        features=body.ids,
        scores=pd.DataFrame(scores, index=pd.RangeIndex(len(body.ids))),
        score_column=chosen,
        feature_label=table.header[roles.identifier],
        notes=report.notes,
        preview=report.preview(table.columns, words, [row.cells for row in table.head]),
    )


def _bounded(scores: np.ndarray, title: str, report: Report) -> np.ndarray:
    """Infinite scores, which come of p = 0, keep their place at the ends but become finite."""
    infinite = np.isinf(scores)
    if not infinite.any():
        return np.array(scores)
    largest = np.abs(scores[np.isfinite(scores)]).max(initial=0)
    report.note(
        "values",
        "Placed {n:#infinite value} of {column} just beyond the most extreme finite one.",
        n=infinite.sum(),
        column=title,
    )
    beyond = max(largest + 1, np.nextafter(min(largest, 1e308), np.inf))
    return np.where(infinite, np.copysign(beyond, scores), scores)


def _first(scores: dict[str, np.ndarray], *tests: Callable[[str], bool]) -> str | None:
    return next((title for test in tests for title in scores if test(title)), None)


def _are_signs(scores: np.ndarray) -> bool:
    return bool(np.nanmin(scores) == -1 and np.nanmax(scores) <= 1 and not np.nansum(scores % 1))


def _derived(scores: dict[str, np.ndarray], report: Report) -> dict[str, np.ndarray]:
    """Scores that are high for the top genes, from columns that are low for them."""
    derived = {}
    plain = {title: column for title, column in scores.items() if "log" not in title.lower()}
    title = _first(plain, names.names_p_value, names.names_adjusted_p, names.mentions_p_value)
    if title and np.nanmin(scores[title]) >= 0 and np.nanmax(scores[title]) <= 1:
        effect = _first(
            scores, *_CHANGES, names.names_signed_statistic, lambda t: _are_signs(scores[t])
        )
        name = SIGNED_P if effect else UNSIGNED_P
        with np.errstate(divide="ignore"):
            derived[name] = _bounded(-np.log10(scores[title]), name, report)
        if effect:
            ratio = name_key(effect) in ("fc", "foldchange") and np.nanmin(scores[effect]) >= 0
            derived[name] *= np.sign(scores[effect] - ratio)
    title = _first(scores, lambda title: name_key(title) in ("rank", "ranking", "order"))
    if title and np.nanmin(scores[title]) >= 0 and not np.nansum(scores[title] % 0.5):
        derived[REVERSED_RANK] = -scores[title]
    return {name: column for name, column in derived.items() if name not in scores}


def _default_score(scores: dict[str, np.ndarray]) -> str | None:
    """A signed statistic, or else the fold change, or else what comes nearest to them."""
    return _first(
        scores,
        # DESeq2's likelihood ratio test also calls its statistic "stat", but it has no sign.
        lambda title: names.names_signed_statistic(title) and bool(np.nanmin(scores[title]) < 0),
        *_CHANGES,
        names.names_signed_statistic,
        lambda title: title in (SIGNED_P, UNSIGNED_P, REVERSED_RANK),
        lambda title: bool(np.nanmin(scores[title]) < 0),
        lambda title: not names.names_other_result(title),
        bool,
    )
