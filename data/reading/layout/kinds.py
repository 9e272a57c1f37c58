"""Guesses what a table holds, and which way it lies."""

import re
from itertools import pairwise
from typing import Literal

from reproscope.data.errors import InputError
from reproscope.data.identifiers.translate import are_genes
from reproscope.data.numbers import TEXT
from reproscope.data.reading import names
from reproscope.data.reading.layout import geo
from reproscope.data.reading.layout.identifier import identifier_column, spoilt
from reproscope.data.reading.layout.roles import describes_rows
from reproscope.data.reading.layout.table import GridTable
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.source import Kind, ReadOptions
from reproscope.data.wording import listing

_SAMPLE_CODE = re.compile(r"(?i)(?:GSM|[SED]RR|SAM[NE]A?)\d+|(?:TCGA|GTEX)[-.].*|sample[\W_]?\d+")
_REPLICATE = re.compile(
    r"(?i)(?:.*[\W_])?(?:ctrl|control|case|treated|untreated|wt|ko|patient|subject|donor|mouse|rat"
    r"|tumou?r|normal|healthy|qc|rep|replicate)[\W_]?\d+"
)
_FEATURE_CODE = re.compile(
    r"(?i).+_[as]t|cg\d{8}|ILMN_\d+|A_\d+_P\d+|[a-z]{3}-(?:mir|let)-.+|HMDB\d+|[NX][MR]_[\d.]+"
    r"|(?:otu|asv|peak|feature|gene|probe|protein|metabolite)[\W_]?\d+"
)


def guess_kind(table: GridTable, options: ReadOptions) -> Kind:
    ranks = table.tool and table.tool.kind == "ranked list"
    if (ranks or table.measure) and not (options.score_column or options.sample_columns):
        is_usual = table.measure in ("", *list(table.measures)[:1])
        return "ranked list" if ranks and is_usual else "matrix"
    if geo.sample_rows(table.grid.head):
        return "matrix" if table.head else "sample sheet"
    if lies_sideways(table):
        return "sample sheet"
    if options.sample_columns or table.declared or table.labels:
        return "matrix"
    if options.score_column or len(table.header) == 1:
        return "ranked list"
    key = identifier_column(table, options)
    others = [column for column in range(len(table.header)) if column != key]
    numbers = [
        table.header[column]
        for column in others
        if table.numeric[column]
        and (names.names_summary(table.header[column]) or not describes_rows(table, column))
    ]
    numbers = [name for name in numbers if name not in (table.header[c] for c in table.groups)]
    if _are_results(numbers) and not options.orientation:
        return "ranked list"
    if table.groups:
        return "matrix"
    if _assigns_modules(table, key, numbers):
        return "gene sets"
    if not numbers and _is_spoilt_matrix(table, key, others):
        return "matrix"  # which is refused with the cell that is no number
    if not numbers:
        return "sample sheet" if len(others) > 1 and not table.head else _kind_of_text(table, key)
    if _describes_samples(table, key, numbers):
        return "sample sheet"
    amounts = re.search(r"(?i)count|reads|tpm|fpkm|intensity", numbers[0])
    return "matrix" if len(numbers) > 1 or amounts or options.orientation else "ranked list"


def guess_orientation(
    table: GridTable, options: ReadOptions
) -> Literal["samples in columns", "samples in rows"]:
    key = identifier_column(table, options)
    corner, ids = table.header[key], table.cells(key)
    if table.tool and table.tool.frame and table.tool.frame.samples_in_rows:
        return "samples in rows"
    if table.declared or table.tool or not table.header_line:
        return "samples in columns"
    titles = [name for column, name in enumerate(table.header) if table.numeric[column]][:1000]
    if names.names_features(corner):  # which a table keeps when it is turned in a spreadsheet
        turned = _are_samples(ids) and not _are_samples(titles) and _are_features(titles)
        return "samples in rows" if turned else "samples in columns"
    if _mostly(_SAMPLE_CODE, titles):
        return "samples in columns"
    if _are_features(ids) and not _are_samples(ids):
        outnumbered = _is_wide(table, times=5) and len(titles) >= 20 and _are_features(titles)
        return "samples in rows" if outnumbered else "samples in columns"
    keyed = names.names_samples(corner) or names.names_subjects(corner)
    if _mostly(_SAMPLE_CODE, ids) or _mostly(_FEATURE_CODE, titles) or _are_spectral(titles):
        return "samples in rows"
    if are_genes(titles) and not _are_samples(titles):
        # A few samples can spell genes too: CTRL and WT1, or CD4 and CD14.
        if keyed or _are_samples(ids) or len(titles) >= 20:
            return "samples in rows"
        if len(titles) > 4 and _is_wide(table):
            return "samples in rows"
        if sum(are_genes([title]) for title in titles) > max(3, 0.8 * len(titles)):
            raise _unclear(table, titles, ids)
    if _are_samples(ids) != _are_samples(titles):
        return "samples in rows" if _are_samples(ids) else "samples in columns"
    if table.labels:
        return "samples in columns"
    described = [c for c in range(len(table.header)) if c != key and table.header[c]]
    if not keyed:
        # Features can have a class too, as lipids do, but then they outnumber the samples.
        classed = any(names.names_groups(table.header[c]) for c in described[:20])
        if classed and _is_wide(table):
            return "samples in rows"
        if len(titles) < 100 or not _is_wide(table, times=10):
            return "samples in columns"
        raise _unclear(table, titles, ids)
    worded = any((table.types[:, column] == TEXT).any() for column in described[:5])
    if worded or _is_wide(table) or names.names_subjects(corner):
        return "samples in rows"
    raise _unclear(table, titles, ids)


def _unclear(table: GridTable, titles: list[str], ids: list[str]) -> InputError:
    return Unreadable(
        f"In {table.report.name} the samples could be the columns, such as {listing(titles[:3])}, "
        f"or the rows, such as {listing(ids[:3])}. Set orientation to say where they are.",
        remedies=["orientation"],
    )


def lies_sideways(table: GridTable) -> bool:
    """Whether a sheet has a column for each sample, and a few rows of facts."""
    rows = [*table.labels, *table.head]
    facts = [row for row in rows if names.names_groups(row.cells[0])]
    known = facts + [row for row in rows if names.names_covariates(row.cells[0])]
    across = any(map(names.names_groups, table.header[1:]))
    return bool(facts) and not across and len(known) >= len(rows) / 2


def _is_wide(table: GridTable, times: int = 1) -> bool:
    """Whether the table has more columns than rows."""
    width = len(table.header)
    rows = (int(block.lines[-1]) - table.start for block in table.grid.blocks())
    return all(height * times < width for height in rows)


def _mostly(pattern: re.Pattern[str], words: list[str]) -> bool:
    return sum(bool(pattern.fullmatch(word)) for word in words) > len(words) / 2


def _are_features(words: list[str]) -> bool:
    return _mostly(_FEATURE_CODE, words) or are_genes(words)


def _are_samples(words: list[str]) -> bool:
    return _mostly(_SAMPLE_CODE, words) or _mostly(_REPLICATE, words)


def _are_spectral(titles: list[str]) -> bool:
    """Many columns named by decimals or by numbers in even steps above 1: masses or wavelengths."""
    figures = [title for title in titles if re.fullmatch(r"\d{1,6}(?:[.,]\d+)?", title)]
    if len(figures) < max(50, 0.9 * len(titles)):
        return False
    if not all(figure.isdecimal() for figure in figures):
        return True
    steps = {int(after) - int(before) for before, after in pairwise(figures)}
    return len(steps) == 1 and steps != {1}


def _are_results(numbers: list[str]) -> bool:
    """Whether the number columns are those of a differential expression table."""
    effects = (names.names_fold_change, names.names_p_value, names.names_adjusted_p)
    found = [name for name in numbers if any(test(name) for test in effects)]
    if any(map(names.names_result, found)) or len(found) == len(numbers) > 0:
        return True
    changes = sum(map(names.mentions_fold_change, numbers))
    tests = (names.names_result, names.names_signed_statistic, names.mentions_fold_change)
    others = [name for name in numbers if not any(test(name) for test in tests)]
    # Several fold changes are several comparisons, which make a matrix.
    return changes < 2 and len(others) < len(numbers) / 2


def _assigns_modules(table: GridTable, key: int, numbers: list[str]) -> bool:
    """Genes with their modules, and no numbers but WGCNA's own measures of membership."""
    named = [
        c
        for c, n in enumerate(table.header[:50])
        if c != key and (names.names_colours(n) or names.names_modules(n))
    ]
    measures = [
        name
        for name in numbers
        if not re.match(r"(?i)k\.?me|(?:p\.)?(?:mm|gs)\.|label|locus|$", name)
    ]
    few = any(len(set(table.cells(column))) <= len(table.head) / 2 for column in named)
    return (
        few
        and all(map(names.names_modules, measures))
        and not _are_samples(table.cells(key))
        and any(are_genes(table.cells(c)) for c in range(min(len(table.header), 4)))
    )


def _is_spoilt_matrix(table: GridTable, key: int, others: list[int]) -> bool:
    return bool(others) and all(spoilt(table, c) for c in others) and are_genes(table.cells(key))


def _kind_of_text(table: GridTable, key: int) -> Kind:
    if any(map(names.names_samples, table.header)) or any(map(names.names_groups, table.header)):
        return "sample sheet"
    genes = [
        (bool(name) and names.names_features(name)) or are_genes(table.cells(column))
        for column, name in enumerate(table.header[:20])
    ]
    if not any(genes):
        return "sample sheet"
    if any(map(names.names_sets, table.header)) or (len(genes) > 2 and all(genes)):
        return "gene sets"
    other = table.cells(genes.index(False)) if not all(genes) else []
    return "gene sets" if len(set(other)) < len(other) / 3 else "mapping table"


def _describes_samples(table: GridTable, key: int, numbers: list[str]) -> bool:
    corner = table.header[key]
    measures = [n for n in numbers if not (names.names_covariates(n) or names.names_groups(n))]
    words = len(table.header) - len(numbers) - 1
    if names.names_features(corner) or len(measures) > max(8, 2 * words):
        return False
    if not measures:
        return True
    grouped = any(map(names.names_groups, table.header))
    keyed = names.names_samples(corner) or names.names_subjects(corner)
    about_samples = grouped or (
        (words or len(numbers) == 1) and (keyed or _mostly(_SAMPLE_CODE, table.cells(key)))
    )
    return bool(about_samples) and not are_genes(table.cells(key)) and not are_genes(measures)
