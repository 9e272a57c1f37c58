"""A long table, with a row for each feature in each sample, as a Matrix."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reproscope.data.content import Matrix
from reproscope.data.reading import limits, names
from reproscope.data.reading.body import Body
from reproscope.data.reading.grid import Block, texts
from reproscope.data.reading.layout.identifier import is_counter
from reproscope.data.reading.layout.measures import note_measure, zero_is_missing
from reproscope.data.reading.layout.roles import ColumnRoles, long_roles
from reproscope.data.reading.layout.table import GridTable, note_header
from reproscope.data.reading.layout.templates import first_match
from reproscope.data.reading.matrix import finite, number_repeats, own_sheet
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.source import ReadOptions
from reproscope.data.wording import listing, shorten


class _Coder(dict[str, int]):
    """Numbers each different text in order of first appearance."""

    def codes(self, cells: pa.Array) -> np.ndarray:
        coded = cells.dictionary_encode()
        known = [self.setdefault(text, len(self)) for text in texts(coded.dictionary)]
        return np.array(known, np.int32)[coded.indices.to_numpy()]


class _LongBody(Body):
    """Keeps each name once, and for each row only two numbers. `ids` has each feature once."""

    def __init__(self, table: GridTable, roles: ColumnRoles, options: ReadOptions) -> None:
        super().__init__(table, roles, options, keep=roles.other_ids)
        key = first_match(table.tool.key, table.header) if table.tool else None
        self.key = roles.identifier if key is None or options.id_column else key
        self.features, self.samples = _Coder(), _Coder()
        self.places: list[np.ndarray] = []
        # Columns that describe the samples, for as long as each sample has one text in them.
        described = {*roles.annotations[:100]} - {*roles.other_ids, self.key}
        described -= {*table.groups} if len(table.groups) == 1 else set()
        self.facts: dict[int, dict[int, str | None]] = {column: {} for column in sorted(described)}

    def keep(self, block: Block, starts: np.ndarray, ids: list[str]) -> None:
        def cells(column: int, at: np.ndarray = starts) -> pa.Array:
            return block.cells.take(at + column)

        known = len(self.features)
        features = self.features.codes(cells(self.key))
        parts = (pc.utf8_trim_whitespace(cells(column)) for column in self.table.groups)
        samples = self.samples.codes(pc.binary_join_element_wise(*parts, self.table.joined_by))
        self.places.append(np.stack([features, samples]))
        codes, firsts = np.unique(features, return_index=True)
        new = firsts[codes >= known]
        super().keep(block, starts[new], [ids[row] for row in new.tolist()])
        owners, firsts, back = np.unique(samples, return_index=True, return_inverse=True)
        # A control that comes on every plate must not cost the other samples their plate.
        allowed = (
            len(self.samples) / 4 if self.table.tool and self.table.tool.repeats_samples else 0
        )
        for column, facts in list(self.facts.items()):
            varies = pc.not_equal(cells(column), cells(column, starts[firsts][back]))
            facts |= dict.fromkeys(np.unique(samples[np.asarray(varies)]).tolist())
            own = zip(owners.tolist(), texts(cells(column, starts[firsts])), strict=True)
            facts |= {
                sample: None for sample, text in own if facts.setdefault(sample, text) != text
            }
            if list(facts.values()).count(None) > allowed:
                del self.facts[column]


def read_long(table: GridTable, options: ReadOptions) -> Matrix:
    report = table.report
    note_header(table)
    table = table if table.measures else _with_measures(table, options)
    note_measure(table)
    roles = long_roles(table, options)
    body = _LongBody(table, roles, options)
    missing = table.tool.name if table.tool and zero_is_missing(table) else None
    numbers = body.stack(finite(body.parts, report, zero_means_missing_to=missing))[:, 0]
    rows, columns = np.concatenate(body.places, axis=1)
    samples, origins = list(body.samples), list(range(len(body.samples)))
    named_by = [table.columns[column] for column in table.groups]
    if "" in samples:
        raise Unreadable(
            f"Some rows of {report.name} name no sample in {listing(named_by)}. Fill those cells "
            "in, or choose another column with group_columns.",
            remedies=["group_columns"],
        )
    if table.tool and table.tool.repeats_samples:
        visits = occurrence(rows, columns) * len(samples) + columns
        distinct, columns = np.unique(visits, return_inverse=True)
        origins = (distinct % len(samples)).tolist()
        samples = number_repeats([samples[n] for n in origins], named_by[0], report)
    values = spread(numbers, rows, columns, report.name)
    known = ~np.isnan(numbers)
    if len(clashes := np.flatnonzero(known & (values[rows, columns] != numbers))):
        feature, sample = body.ids[rows[clashes[0]]], samples[columns[clashes[0]]]
        raise Unreadable(
            f"{report.name} is a long table, but has several values of {shorten(feature)} in "
            f"{shorten(sample)}. Set id_column or group_columns to the columns that tell those "
            "rows apart, or summarise them first.",
            remedies=["id_column", "group_columns"],
        )
    report.note(
        "layout",
        "Each row was taken as the {measure} of one {feature} in one {sample:&5}.",
        measure=table.columns[roles.values[0]],
        feature=table.columns[roles.identifier],
        sample=named_by,
    )
    filled = int((~np.isnan(values)).sum())
    if repeats := int(known.sum()) - filled:
        report.note("values", "Counted {n:#row} that gave the same value again once.", n=repeats)
    if gaps := values.size - filled:
        report.note("values", "That leaves {n:,} of {all:#value} missing.", n=gaps, all=values.size)
    facts = [
        (table.columns[column], [own[n] or "" for n in origins])
        for column, own in body.facts.items()
        if len(set(own.values()) - {None}) > 1
    ]
    words = roles.words(len(table.header), "value")
    for column in table.groups:
        words[column] = "sample name"
    return Matrix(
        features=body.ids,
        samples=samples,
        values=values,
        feature_label=table.header[roles.identifier],
        other_ids=body.other_ids(),
        measure=table.measure,
        sheet=own_sheet(samples, facts, report),
        notes=report.notes,
        preview=report.preview(table.columns, words, [row.cells for row in table.head]),
    )


def occurrence(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each pair, how often it has come before."""
    pairs = pd.Series(rows.astype(np.int64) << 32 | columns)
    return pairs.groupby(pairs, sort=False).cumcount().to_numpy()


def spread(numbers: np.ndarray, rows: np.ndarray, columns: np.ndarray, name: str) -> np.ndarray:
    """NaN where no row gives a number."""
    shape = int(rows.max()) + 1, int(columns.max()) + 1
    most = min(limits.MAX_HELD_NUMBERS, max(limits.MAX_SPARSE_CELLS, 200 * len(numbers)))
    if shape[0] * shape[1] > most:
        raise Unreadable(
            f"As a long table, {name} gives {shape[0]:,} features in each of {shape[1]:,} columns: "
            f"more than the {most:,} cells that it may. Check id_column and group_columns.",
            remedies=["id_column", "group_columns", "shape"],
        )
    values, known = np.full(shape, np.nan), ~np.isnan(numbers)
    for part in (~known, known):  # a gap may remember an infinity
        values[rows[part], columns[part]] = numbers[part]
    return values


def _with_measures(table: GridTable, options: ReadOptions) -> GridTable:
    """Each column of numbers is one, but for those that describe the rows."""
    report = table.report
    columns = {
        table.columns[c]: c
        for c in np.flatnonzero(table.numeric).tolist()
        if c not in (table.key, *table.groups)
        and not (c == 0 and names.counts_rows(table.header[c]) and is_counter(table.cells(c)))
    }
    titles = report.choices["measure"] = list(columns)
    likely = [
        t
        for t in titles
        if not (names.names_annotation(t) or names.names_covariates(t) or names.names_groups(t))
    ]
    likely = [t for t in likely if names.names_amounts(t) or names.names_fold_change(t)] or likely
    if options.measure and len(titles) > 1:
        likely = [titles[names.choose(titles, options.measure, "measure", report.name)]]
    elif not likely or (
        len(likely) > 1
        and not (names.names_amounts(likely[0]) or names.names_fold_change(likely[0]))
    ):
        raise Unreadable(
            f"{report.name} is a long table, and it is not clear which column holds its values. "
            f"Set measure to one of {listing(titles, 20) or 'them'}, or set shape to wide.",
            remedies=["measure", "shape"],
        )
    report.guessed["measure"] = likely[0]
    return replace(table, measures={t: {c: ""} for t, c in columns.items()}, measure=likely[0])
