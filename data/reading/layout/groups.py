"""Knows a long table, which has a row for each feature in each sample or cluster."""

from dataclasses import replace
from itertools import combinations, groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reproscope.data.identifiers.translate import are_genes
from reproscope.data.reading import names
from reproscope.data.reading.layout.identifier import identifier_column
from reproscope.data.reading.layout.table import GridTable
from reproscope.data.reading.layout.templates import first_match
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.source import ReadOptions
from reproscope.data.wording import listing

_ROWS_TO_JUDGE = 300_000  # several samples of even a long list of genes
_MOST_NUMBERS = 12  # columns; more are samples side by side


def find_groups(table: GridTable, options: ReadOptions) -> GridTable:
    """If the table is long, with the columns that name each row's feature and its sample."""
    report, tool = table.report, table.tool
    if not table.head or table.declared:
        return table
    if (
        options.shape
        or (tool and tool.groups)
        or (len(table.header) > 2 and 0 < table.numeric.sum() <= _MOST_NUMBERS)
    ):
        report.guessed["shape"] = "wide"
    if options.shape == "wide":
        return table
    if options.group_columns:
        groups = [
            names.choose(table.columns, name, "group_columns", report.name)
            for name in options.group_columns
        ]
        key = _feature_column(table, options, groups)
    elif tool and tool.groups:
        found = (first_match(template, table.header) for template in tool.groups)
        groups = [column for column in found if column is not None]
        key = identifier_column(table, options)
    elif tool and table.measures and any(table.measures[table.measure].values()):
        return table
    else:
        key, groups = _guess(table, options)
    if key is None or not groups:
        if options.shape or options.group_columns:
            report.choices |= dict.fromkeys(("id_column", "group_columns"), table.columns[:2000])
            raise Unreadable(
                f"It is not clear which columns of {report.name} name the features and the "
                f"samples. Set id_column and group_columns, from {listing(table.columns, 20)}.",
                remedies=["id_column", "group_columns"],
            )
        return table
    report.guessed |= {"shape": "long", "group_columns": [table.columns[c] for c in groups]}
    report.choices["group_columns"] = [
        name for c, name in enumerate(table.columns[:2000]) if c != key
    ]
    return replace(table, groups=groups, key=key)


def _names_owners(title: str) -> bool:
    return names.names_samples(title) or names.names_subjects(title)


def _feature_column(table: GridTable, options: ReadOptions, groups: list[int]) -> int | None:
    if options.id_column is not None:
        return identifier_column(table, options)
    columns = [c for c in range(min(len(table.header), 60)) if c not in groups]
    worded = [c for c in columns if not table.numeric[c] and table.cells(c)]
    first = identifier_column(table, options)
    if first in columns and names.names_features(table.header[first]):
        return first
    named = [c for c in worded if names.names_features(table.header[c])]
    named += [
        c
        for c in columns
        if names.names_features(table.header[c]) and not names.names_amounts(table.header[c])
    ]
    if named:
        return named[0]
    others = [
        c
        for c in worded
        if not (_names_owners(table.header[c]) or names.names_groups(table.header[c]))
    ]
    return next((c for c in others if are_genes(table.cells(c))), others[0] if others else None)


def _guess(table: GridTable, options: ReadOptions) -> tuple[int | None, list[int]]:
    """Long, if some columns explain why features repeat, or if a column of samples repeats."""
    titles, width = table.header, len(table.header)
    owners = [c for c in range(min(width, 60)) if _names_owners(titles[c])]
    if width < 3 or not 0 < table.numeric.sum() <= _MOST_NUMBERS:
        return None, []
    owners.sort(key=lambda c: not names.names_samples(titles[c]))
    parts = [
        c
        for c in range(min(width, 60))
        if names.names_parts(titles[c]) or names.names_groups(titles[c])
    ]
    worded = [c for c in range(width) if not table.numeric[c] and table.cells(c)]
    values = [c for c in np.flatnonzero(table.numeric).tolist() if c not in owners + parts]
    values = [c for c in values if not names.names_covariates(titles[c]) and titles[c]] or values[
        -1:
    ] * (not table.header_line)
    if not values:
        return None, []
    key = _feature_column(table, options, owners)
    if key is None:
        return None, []
    # Any other column of text may name the samples, if the table is sorted by it or by feature.
    by_feature = len(set(table.cells(key))) <= len(table.head) / 2
    plain = [c for c in worded if by_feature or _in_runs(table.cells(c))]
    if len(values) > 1 and not any(names.names_amounts(t) or names.names_result(t) for t in titles):
        plain = []
    plain = [
        c for c in plain if c not in owners + parts and not names.describes_features(titles[c])
    ]
    plain.sort(key=lambda c: "sample" not in titles[c].lower())
    candidates = [c for c in dict.fromkeys(owners + parts + plain) if c != key][:6]
    if not candidates:
        return None, []
    rows = _first_rows(table, [key, *candidates])
    features = pc.count_distinct(rows[str(key)]).as_py()
    repeats = len(rows) - features
    for chosen in [*combinations(candidates, 1), *combinations(candidates, 2)]:
        if repeats < max(2, len(rows) / 20):
            break
        explained = len(rows) - _distinct(rows, [key, *chosen]) <= repeats / 10
        levels = _distinct(rows, list(chosen))
        # A protein's sites explain its repeats too, but other proteins do not have those sites.
        crossed = set(plain).isdisjoint(chosen) or len(rows) >= levels * features / 2
        if explained and crossed and levels <= len(rows) / 2:
            return key, list(chosen)
    sure = names.names_features(titles[key]) and not names.names_covariates(titles[values[0]])
    for column in (c for c in candidates if sure and names.names_samples(titles[c])):
        if (samples := _distinct(rows, [column])) <= len(rows) / 2 and features > min(samples, 9):
            return key, [column]
    return None, []


def _in_runs(cells: list[str]) -> bool:
    return len(list(groupby(cells))) == len(set(cells)) <= len(cells) / 3


def _first_rows(table: GridTable, columns: list[int]) -> pa.Table:
    parts, height = [], 0
    for block in table.grid.blocks():
        whole = (block.lines >= table.start) & (np.diff(block.offsets) > max(columns))
        starts = block.offsets[:-1][whole]
        cells = {str(c): pc.utf8_trim_whitespace(block.cells.take(starts + c)) for c in columns}
        part = pa.table(cells)
        parts.append(part.filter(pc.invert(pc.is_in(part[0], pa.array(["", "NA", "-", "---"])))))
        if (height := height + len(starts)) > _ROWS_TO_JUDGE:
            break
    return pa.concat_tables(parts)


def _distinct(rows: pa.Table, columns: list[int]) -> int:
    joined = pc.binary_join_element_wise(*(rows[str(column)] for column in columns), "\t")
    return int(pc.count_distinct(joined).as_py())
