"""What each column of a table of numbers is for."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import Literal

import numpy as np

from reproscope.data.errors import InputError
from reproscope.data.identifiers.translate import are_genes, vocabulary
from reproscope.data.numbers import EMPTY, NUMBER, TEXT
from reproscope.data.reading import names
from reproscope.data.reading.layout.identifier import (
    identifier_column,
    is_counter,
    other_identifiers,
    spoilt,
)
from reproscope.data.reading.layout.table import GridTable
from reproscope.data.reading.layout.templates import first_match, matches, pattern_of
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.source import ReadOptions
from reproscope.data.spelling import MISSING_NUMBERS, label_key
from reproscope.data.wording import listing, shorten

Holding = Literal["sample", "feature", "score"]  # what each column of numbers is
_FLAGS = "Reverse|Decoy|Potential contaminant|Contaminant|Only identified by site"
_FLAGGED = re.compile(r"(?i)\+|true")


@dataclass(frozen=True)
class ColumnRoles:
    identifier: int
    values: list[int]
    annotations: list[int]  # the remaining columns are empty
    flags: dict[int, re.Pattern[str]]  # columns, and their cells that mark a row to leave out
    other_ids: list[int]  # annotations that could name the rows too

    def words(self, width: int, value: str) -> list[str]:
        words = dict.fromkeys(self.annotations, "annotation") | dict.fromkeys(self.values, value)
        words[self.identifier] = "identifier"
        return [words.get(column, "empty") for column in range(width)]


def assign_roles(table: GridTable, options: ReadOptions, holding: Holding) -> ColumnRoles:
    report = table.report
    report.choices["id_column"] = table.columns[:2000]
    identifier = identifier_column(table, options)
    blank = (table.types == EMPTY).all(axis=0)
    others = [
        column
        for column, name in enumerate(table.header)
        if column != identifier and (name or not blank[column] or not table.header_line)
    ]
    if options.sample_columns:
        chosen = matching(table, options.sample_columns, "sample_columns")
    elif table.measure and holding != "score":
        chosen = set(table.measures[table.measure])
    else:
        known = table.tool.annotations if table.tool else ""
        free = [c for c in others if c not in table.groups and not matches(known, table.header[c])]
        chosen = set(_measured(table, free, holding))
        chosen |= {column for columns in table.measures.values() for column in columns}
    chosen |= matching(table, options.measured_columns or (), "measured_columns")
    chosen -= matching(table, options.annotation_columns or (), "annotation_columns")
    values = [column for column in others if column in chosen]
    annotations = [column for column in others if column not in chosen]
    described = [table.columns[column] for column in annotations if column not in table.groups]
    report.guessed |= {"id_column": table.columns[identifier], "annotation_columns": described}
    report.choices |= {
        "annotation_columns": [table.columns[column] for column in values[:2000]],
        "measured_columns": [table.columns[c] for c in annotations[:2000] if table.numeric[c]],
        "sample_columns": [table.columns[c] for c in others[:2000] if table.numeric[c]],
    }
    if described:
        report.note(
            "layout",
            "Took {columns:#column} as annotation, not measurements: {columns:&8}.",
            columns=described,
        )
    roles = _roles(table, options, identifier, values, annotations)
    if options.id_column is None and not (table.tool and table.tool.identifiers):
        _check_identifiers(table, roles)
    return roles


def long_roles(table: GridTable, options: ReadOptions) -> ColumnRoles:
    identifier, values = identifier_column(table, options), list(table.measures[table.measure])[:1]
    table.report.choices["id_column"] = table.columns[:2000]
    table.report.guessed["id_column"] = table.columns[identifier]
    others = [c for c in range(len(table.header)) if c != identifier and c not in values]
    return _roles(table, options, identifier, values, others)


def _roles(
    table: GridTable,
    options: ReadOptions,
    identifier: int,
    values: list[int],
    annotations: list[int],
) -> ColumnRoles:
    flags = {c: _FLAGGED for c in annotations if matches(_FLAGS, table.header[c])}
    for title, marks in table.tool.flags.items() if table.tool else ():
        if (column := first_match(title, table.header)) is not None:
            flags[column] = pattern_of(marks)
    others = [] if options.id_column else other_identifiers(table, identifier)
    return ColumnRoles(
        identifier, values, annotations, flags, [c for c in others if c in annotations]
    )


def _check_identifiers(table: GridTable, roles: ColumnRoles) -> None:
    """Refuse a guess that would take a column of measurements for the names of the rows."""
    title, cells = table.header[roles.identifier], table.cells(roles.identifier)
    if any(
        title and table.header[c] == title and table.cells(c) != cells for c in roles.annotations
    ):
        raise InputError(
            f"{table.report.name} has two different columns called {shorten(title)}, as when "
            "tables stand side by side. Keep one table in each file."
        )
    if not table.numeric[roles.identifier] or table.declared or not roles.values:
        return
    if table.header_line and names.names_identifiers(title):
        return
    in_order = sorted(cells, key=lambda cell: (len(re.split("[.,]", cell)[0]), cell))
    whole = all(cell.isdecimal() for cell in cells) and len(set(cells)) > 0.9 * len(cells)
    if whole and all(map(str.isdecimal, table.cells(roles.values[0]))):  # as counts are too
        whole = vocabulary(cells).of_genes
    alike = names.shape(title) in {names.shape(table.header[c]) for c in roles.values} - {""}
    if alike or names.names_result(title) or not (whole or cells in (in_order, in_order[::-1])):
        raise Unreadable(
            f"{table.report.name} seems to have no column of identifiers: its first column, "
            f"{shorten(table.columns[roles.identifier])}, holds numbers like the others "
            f"({listing(cells, 3)}). Add the features' names as a first column, or set "
            "id_column if these are their names.",
            remedies=["id_column"],
        )


def _measured(table: GridTable, columns: list[int], holding: Holding) -> list[int]:
    if table.declared:
        # Some writers leave out the Description column that GCT 1.2 calls for.
        bare = len(columns) == table.declared[1] and not any(
            describes_rows(table, c) for c in columns[:1]
        )
        return columns if bare else columns[table.declared[2] :]
    worded = (table.types == TEXT).any(axis=0) & ~table.numeric
    if holding == "feature":
        described = _covariates(table, columns, worded)
    else:
        described = _annotations(table, columns, holding)
    measured: list[int] = []
    for column in columns:
        if column in described or (not measured and _numbers_the_rows(table, column, holding)):
            continue
        # A column of words among the samples that also has numbers is a damaged sample.
        damaged = worded[column] and measured and (table.types[:, column] == NUMBER).mean() > 0.1
        if not worded[column] or damaged or spoilt(table, column):
            measured.append(column)
    codes = _numeric_ids(table, measured) if holding == "sample" else set()
    return [column for column in measured if column not in codes]


def _numeric_ids(table: GridTable, columns: list[int]) -> set[int]:
    """Columns at either end whose whole numbers all differ, and are unlike the samples' values."""
    if len(columns) < 3:
        return set()
    inner = columns[len(columns) // 2 :][:5]
    others = [cell for column in inner for cell in table.cells(column)[:100]]
    digits = [len(fit[1]) for cell in others if (fit := re.fullmatch(r"-?(\d+)[.,]\d*", cell))]
    found = set()
    for column in {*columns[:3], *columns[-2:]}:
        title, cells = table.header[column], table.cells(column)
        codes = [
            re.sub(r"\.0$|\s", "", cell) for cell in cells if cell.lower() not in MISSING_NUMBERS
        ]
        if (
            len(codes) < 6
            or not all(map(str.isdecimal, codes))
            or len(set(codes)) < 0.9 * len(codes)
        ):
            continue
        lengths = sorted(map(len, codes))
        larger = len(digits) > len(others) / 2 and lengths[len(codes) // 10] > max(digits) + 1
        kin = sum(bool(names.mentions_id(table.header[c])) for c in inner if c != column)
        if larger or (names.mentions_id(title) and not kin):
            found.add(column)
    return found


def describes_rows(table: GridTable, column: int) -> bool:
    """By its name. But decimals under Protein or Transcript are amounts, and not identifiers."""
    name = table.header[column]
    if label_key(name) in ("protein", "transcript", "peptide", "metabolite", "gene"):
        return not table.numeric[column] or all(map(str.isdecimal, table.cells(column)))
    return names.names_annotation(name)


def _numbers_the_rows(table: GridTable, column: int, holding: Holding) -> bool:
    name, cells = table.header[column], table.cells(column)
    if not cells or not is_counter(cells) or (holding == "score" and name.lower() == "rank"):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    if name.startswith("Unnamed: 0") or (column == 0 and names.counts_rows(name)):
        return True
    in_step = len(cells) > 5 and steps == {1} and cells[0] in "01"
    return in_step and (column == 0 or names.counts_rows(name))


def _annotations(table: GridTable, columns: list[int], holding: Holding) -> set[int]:
    """Columns that their names show to describe the features."""
    found = {column for column in columns if describes_rows(table, column)}
    doubtful = {column for column in found if names.could_be_sample(table.header[column])}
    # RT or Start is an annotation beside m/z or Chr. Alone it may be a sample.
    chemical = re.search(r"(?i)m.?z|mass|compound|metabolite|feature", table.header[0])
    sure = [c for c in found - doubtful if table.numeric[c] or "chr" in table.header[c].lower()]
    if not (chemical or sure):
        found -= doubtful
    results = {column for column in columns if names.names_result(table.header[column])}
    if holding == "sample" and results:
        results |= {c for c in columns if names.names_signed_statistic(table.header[c])}
        results |= {c for c in columns if table.header[c] in ("B", "F", "LR") and len(results) > 2}
        found |= results
    if holding == "sample":
        # Group means or fold changes beside the samples; but a table of nothing else has these.
        rest = [c for c in columns if table.numeric[c] and c not in found]
        tests = (names.mentions_summary, names.mentions_fold_change)
        derived = {c for c in rest if any(test(table.header[c]) for test in tests)}
        found |= derived if len(derived) < len(rest) / 2 else set()
    return found


def _covariates(table: GridTable, columns: list[int], worded: np.ndarray) -> set[int]:
    """With samples in rows: usual covariates, a measure of the class, and words before genes."""
    tests = (names.names_groups, names.names_covariates, names.names_samples, names.names_subjects)
    found = {column for column in columns if any(test(table.header[column]) for test in tests)}
    for word in (column for column in columns[:50] if worded[column]):
        stem = label_key(table.header[word])
        kin = [c for c in columns if c != word and label_key(table.header[c]).startswith(stem)]
        if kin == [word + 1] and len(stem) > 4:
            found.add(word + 1)
    genes = [table.header[column] for column in columns[len(columns) // 2 :][:40]]
    for column in columns[:50] if are_genes(genes) else ():
        if vocabulary([table.header[column]]).of_genes:
            break
        if names.is_word_among_codes(table.header[column], genes):
            found.add(column)
    return found


def matching(table: GridTable, patterns: tuple[str, ...], option: str) -> set[int]:
    found = set()
    keys = [label_key(name) for name in table.columns] if patterns else []
    for pattern in patterns:
        if "*" not in pattern or pattern in table.columns:
            found.add(names.choose(table.columns, pattern, option, table.report.name))
            continue
        wanted = label_key(pattern).replace("[", "[[]").replace("?", "[?]")
        hits = {column for column, key in enumerate(keys) if fnmatchcase(key, wanted)}
        if not hits:
            raise Unreadable(
                f"No column of {table.report.name} fits {shorten(pattern)}. Change {option}; the "
                f"columns are {listing(table.columns, 20)}.",
                remedies=[option],
            )
        found |= hits
    return found
