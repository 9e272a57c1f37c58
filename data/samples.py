"""Joins a sample sheet to a matrix, and reads its columns as labels or numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from rapidfuzz import fuzz, process

from reproscope.data.content import Matrix, Sheet
from reproscope.data.errors import InputError
from reproscope.data.numbers import NUMBER, TEXT, BadCell, NumberParser, cell_types
from reproscope.data.spelling import MISSING_LABELS, label_key, name_key
from reproscope.data.wording import count, listing, shorten

_CONDITION_COLUMNS = [
    *("condition", "tissue", "group", "subtype", "region", "brain region", "cell type", "class"),
    *("treatment", "phenotype", "diagnosis", "disease state"),
]
_TOOL_PREFIX = re.compile(r"^(?:lfq[ .]intensity|intensity|ibaq)[ .]", re.IGNORECASE)
_FILE_SUFFIX = re.compile(
    r"(?:[._-]?aligned|[._-](?:sortedbycoord|sorted|sort|dedup|markdup|out|thermo))*"
    r"\.(?:bam|sam|cram|cel|raw|mzml|mzxml|fastq|fq|txt|counts?)(?:\.gz)?$",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Annotations:
    table: pd.DataFrame  # text; a row per matched sample, indexed by its column in the matrix
    key: str  # the column that names the samples
    account: list[str]


def annotate(
    matrix: Matrix, sheet: Sheet | None, *, matrix_name: str, sheet_name: str, noun: str = "sample"
) -> Annotations:
    """The sheet's row for each of the matrix's samples. With no sheet, the matrix's own."""
    if sheet is None:
        sheet, sheet_name = matrix.sheet, matrix_name
    if sheet is None:
        raise InputError(
            f"{matrix_name} says nothing about its samples. Add a sample sheet: a table with a "
            "row for each sample, giving its name and its condition."
        )
    if sheet.sample_column is None:
        return _by_position(matrix.samples, sheet.table, matrix_name, sheet_name)
    key, found = _best_column(matrix.samples, sheet.table, sheet.sample_column)
    names = sheet.table[key].tolist()
    used = {row for rows in found.values() for row in rows}
    spare = sorted({name for row, name in enumerate(names) if row not in used and name})
    absent = sorted(name for column, name in enumerate(matrix.samples) if column not in found)
    if not found:
        raise InputError(
            f"No column of {sheet_name} names the samples of {matrix_name}. The matrix has "
            f"{_with_nearest(absent, spare)}; the sheet's column {shorten(key)} has "
            f"{listing(spare, 3)}. Use the same names in both files, or check that they belong "
            "together and that the matrix's orientation is right."
        )
    _refuse_conflicts(sheet.table, key, found, sheet_name)
    columns = sorted(found)
    table = sheet.table.iloc[[found[column][0] for column in columns]].set_axis(columns)
    pairs = sorted((matrix.samples[column], names[found[column][0]]) for column in columns)
    respelled = [f"{_tail(sample)} = {name}" for sample, name in pairs if sample != name]
    account = [
        f"{matrix_name}: {count(len(found), noun)} matched to column {key} of {sheet_name}"
        + (
            f", {len(respelled):,} despite another spelling ({listing(respelled, 2)})."
            if respelled
            else "."
        )
    ]
    if repeats := len(used) - len(found):
        account.append(f"{sheet_name}: {count(repeats, 'repeated row')} counted once.")
    if absent:
        account.append(
            f"{matrix_name}: {count(len(absent), noun)} left out for having no row in "
            f"{sheet_name}: {_with_nearest(absent, spare)}."
        )
    if spare:
        account.append(
            f"{sheet_name}: {count(len(spare), noun)} not in {matrix_name}: "
            f"{_with_nearest(spare, absent)}."
        )
    return Annotations(table=table, key=key, account=account)


def find_column(table: pd.DataFrame, wanted: str, *, sheet_name: str) -> str:
    if (column := guess_column(table, [wanted])) is None:
        raise InputError(
            f"{sheet_name} has no column called {shorten(wanted)}. Choose one of its columns: "
            f"{listing(table.columns, 30)}."
        )
    return column


def guess_column(table: pd.DataFrame, usual_names: Sequence[str]) -> str | None:
    """The column with the first of these names, in any case, spacing or punctuation."""
    for wanted in usual_names:
        for key in (str, label_key, name_key):
            hits = [column for column in table if key(column) == key(wanted)]
            if hits and key(wanted):
                return min(hits)
    return None


def likely_condition(found: Annotations) -> str | None:
    """A column of a usual name, or else the only one that puts the samples into groups."""
    table = found.table.drop(columns=found.key)
    grouping = [column for column in table if 1 < table[column].nunique() <= len(table) / 2]
    only = grouping if len(grouping) == 1 else list(table)
    return (
        guess_column(table[grouping], _CONDITION_COLUMNS)
        or guess_column(table, _CONDITION_COLUMNS)
        or (only[0] if len(only) == 1 else None)
    )


def condition_column(found: Annotations, wanted: str | None, *, sheet_name: str) -> str:
    if wanted:
        return find_column(found.table, wanted, sheet_name=sheet_name)
    if (column := likely_condition(found)) is None:
        raise InputError(
            f"It is not clear which column of {sheet_name} holds the conditions. Choose one "
            f"(--condition on the command line) of {listing(found.table.columns, 30)}."
        )
    return column


def unify_labels(column: pd.Series) -> tuple[pd.Series, list[str]]:
    """Labels that differ only in case or spacing take their commonest spelling."""
    tally = Counter(column)
    groups = defaultdict(list)
    for label in sorted(tally, key=lambda label: (-tally[label], label.strip(), label)):
        groups["" if label.strip().lower() in MISSING_LABELS else label_key(label)].append(label)
    spelling = dict.fromkeys(groups.pop("", []), "")
    account = []
    for _, labels in sorted(groups.items()):
        chosen = " ".join(labels[0].split())
        spelling |= dict.fromkeys(labels, chosen)
        if len(labels) > 1:
            variants = listing(f'"{label}"' for label in labels)
            account.append(f"In column {column.name}, {variants} were taken as one: {chosen}.")
    return column.map(spelling), account


def as_numbers(column: pd.Series) -> np.ndarray | None:
    """The column as floats, NaN where missing; None if it holds categories."""
    cells = pa.array(column.tolist(), pa.string())
    types = cell_types(cells)
    # Distinct values are counted, so that one word, however frequent, cannot make ages categories.
    if len(set(column[types == NUMBER])) <= len(set(column[types == TEXT])):
        return None
    try:
        values = NumberParser().parse(cells)
    except BadCell as bad:
        raise InputError(
            f'Column {column.name} of the sample sheet holds numbers, but also "{bad.text}", '
            f"which {bad.problem}. Correct it, or leave the cell empty."
        ) from None
    return np.where(np.isfinite(values), values, np.nan)


def conditions_from_names(samples: Sequence[str]) -> list[str]:
    """A proposal: each name less its replicate number, or else the part of it that groups best."""
    names = [_bare(sample) for sample in samples]
    replicate = r"(?i)(?:[\W_]+(?:rep(?:licate)?|r|s)|rep(?:licate)?)?[\W_]*\d+$|[\W_]+[a-z]$"
    proposals = [[re.sub(replicate, "", name) or name for name in names]]
    parts = [re.split(r"[\W_]+", name) for name in names]
    proposals += [list(words) for words in zip(*parts, strict=False)]
    proposals.append([re.split(r"[\W\d_]", name)[0] for name in names])
    for proposal in proposals:
        if all(proposal) and 1 < len(set(proposal)) <= len(names) / 2:
            return proposal
    return proposals[0]


def _bare(name: str) -> str:
    """A name less what tools add: folders, file endings and MaxQuant's prefixes."""
    name = _TOOL_PREFIX.sub("", name.strip())
    stem = _FILE_SUFFIX.sub("", name)
    return re.split(r"[/\\]", stem)[-1] if stem != name else name


def _as_r_writes(name: str) -> str:
    """R turns punctuation into dots, and puts X before a name that starts with no letter."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", name.strip().casefold()))


# From strict to loose. Separators between digits always count: 1_11 is not 11_1.
_SPELLINGS: list[Callable[[str], str]] = [
    str,
    label_key,
    _as_r_writes,
    lambda name: _as_r_writes(_bare(name)),
    lambda name: re.sub(r"(?<!\d)\.(?!$)|\.(?=\D)|(?<!\d)0+(?=\d)", "", _as_r_writes(_bare(name))),
    lambda name: _as_r_writes(_folder(name)),
]


def _folder(name: str) -> str:
    """Some aligners give every sample the same file name, in a folder of its own."""
    parts = re.split(r"[/\\]", name)
    return parts[-2] if len(parts) > 1 and _FILE_SUFFIX.search(name) else name


def _match(samples: list[str], names: list[str]) -> dict[int, list[int]]:
    """Matrix column -> sheet rows. A loose spelling counts only where it is unambiguous."""
    rows_of = defaultdict(list)
    for row, name in enumerate(names):
        if name:
            rows_of[name].append(row)
    found: dict[int, list[int]] = {}
    taken = set()
    for spell in _SPELLINGS:
        columns, spelled = defaultdict(list), defaultdict(list)
        if len(found) == len(samples):
            break
        for column, sample in enumerate(samples):
            columns[spell(sample)].append(column)
        for name in rows_of:
            spelled[spell(name)].append(name)
        for key in columns.keys() & spelled.keys():
            (column, *rivals), (name, *others) = columns[key], spelled[key]
            free = key and column not in found and name not in taken
            if free and not rivals and not others and not _opposed(samples[column], name):
                found[column] = rows_of[name]
                taken.add(name)
    return found


def _opposed(one: str, other: str) -> bool:
    """R would spell CD4+ and CD4- alike, but neither is a spelling of the other."""
    return any({a, b} == {"+", "-"} for a, b in zip(one, other, strict=False))


def _best_column(
    samples: list[str], table: pd.DataFrame, likeliest: str
) -> tuple[str, dict[int, list[int]]]:
    best = likeliest, _match(samples, table[likeliest].tolist())
    for column in sorted(table):
        if table[column].nunique() > len(best[1]) and len(best[1]) < len(samples):
            found = _match(samples, table[column].tolist())
            # A few chance hits, as of ages on samples 1 to 40, do not make a column the key.
            if len(found) > max(len(best[1]), min(len(samples), len(table)) / 2):
                best = column, found
    return best


def _by_position(
    samples: list[str], table: pd.DataFrame, matrix_name: str, sheet_name: str
) -> Annotations:
    if len(table) != len(samples):
        raise InputError(
            f"{sheet_name} has {count(len(table), 'label')} and no sample names, but "
            f"{matrix_name} has {count(len(samples), 'sample')}. Give one label for each sample, "
            "in the matrix's order, or use a sheet that names them."
        )
    line = f"{sheet_name} names no samples, so its labels follow the order of {matrix_name}."
    table = table.reset_index(drop=True).assign(sample=samples)
    return Annotations(table=table, key="sample", account=[line])


def _refuse_conflicts(
    table: pd.DataFrame, key: str, found: dict[int, list[int]], sheet_name: str
) -> None:
    for rows in (rows for rows in found.values() if len(rows) > 1):
        for column in table:
            values = table[column].iloc[rows]
            if len(set(map(label_key, values))) > 1:
                raise InputError(
                    f"{sheet_name} lists sample {shorten(table[key].iloc[rows[0]])} "
                    f"{len(rows)} times, and its rows differ in column {shorten(column)}: "
                    f"{listing(value or 'empty' for value in sorted(set(values)))}. "
                    "Keep one row for each sample."
                )


def _tail(name: str) -> str:
    """Short enough to show in pairs. A path is told by its file name, so its folders go first."""
    return shorten(re.split(r"[/\\]", name)[-1] if len(name) > 34 else name, 34)


def _with_nearest(names: list[str], candidates: list[str], most: int = 5) -> str:
    described = []
    for name in names[:most]:
        near = process.extractOne(
            _bare(name), candidates, scorer=fuzz.ratio, processor=label_key, score_cutoff=60
        )
        described.append(f"{_tail(name)} (nearest: {_tail(near[0])})" if near else _tail(name))
    return listing(described + names[most:], most)
