"""Which column names a table's rows, and which others could."""

import re

from reproscope.data.numbers import EMPTY
from reproscope.data.reading import names
from reproscope.data.reading.layout.table import GridTable
from reproscope.data.reading.layout.templates import first_match
from reproscope.data.source import ReadOptions
from reproscope.data.spelling import name_key

# An assembler numbers these anew in each run, so they mean nothing in another file.
_LOCAL = re.compile(r"(?:XLOC|TCONS)_\d+|(?:MSTRG|STRG|CUFF)(?:\.\d+)+")
_SPOILT_NUMBER = re.compile(
    r"[<>≤≥~=$€£'(]*\s*[-+−]?\d[\d.,]*(?:[eE][-+]?\d+)?(?:\s*[%*)]+| \S+)?|#.*"
)
_MOST_OTHERS = 4


def identifier_column(table: GridTable, options: ReadOptions) -> int:
    """The first column, unless it is empty, counts the rows or holds measurements."""
    if options.id_column is not None:
        return names.choose(table.columns, options.id_column, "id_column", table.report.name)
    if table.key is not None:
        return table.key
    if tool := table.tool:
        wanted = tool.identifiers_for.get(table.measure, tool.identifiers)
        if (column := first_match(wanted, table.header)) is not None:
            return column
    first = _first_naming(table)
    better = (c for c in other_identifiers(table, first) if _stands_for(table, first, c))
    return first if table.declared else next(better, first)


def other_identifiers(table: GridTable, identifier: int) -> list[int]:
    """Columns that may name the rows as another file does, genes first."""
    width = len(table.header)
    found = [
        column
        for column in dict.fromkeys([*range(min(width, 60)), *range(max(width - 20, 0), width)])
        if column != identifier
        and names.names_other_ids(table.header[column])
        and (
            not table.numeric[column]
            or "id" in name_key(table.header[column])
            or "entrez" in name_key(table.header[column])
        )
        and set(table.cells(column)) - {"-", "NA"}
        and not _are_local(table.cells(column))
    ]
    return sorted(found, key=lambda c: not names.mentions_genes(table.header[c]))[:_MOST_OTHERS]


def _stands_for(table: GridTable, first: int, other: int) -> bool:
    """Whether the first column's names are worse than the other's genes.

    To keep row names apart R adds to them, so that RPL3 in a second cluster becomes RPL31.
    """
    if _are_local(table.cells(first)):
        return names.mentions_genes(table.header[other])
    if not names.counts_rows(table.header[first]):
        return False
    rows = [row.cells for row in table.head if len(row.cells) > max(first, other)]
    pairs = [(name_key(cells[first]), name_key(cells[other])) for cells in rows if cells[other]]
    kept = [re.fullmatch(rf"x?{gene}\d*", row_name) for row_name, gene in pairs[:100]]
    return sum(map(bool, kept)) > 0.9 * len(kept)


def _are_local(cells: list[str]) -> bool:
    return sum(bool(_LOCAL.fullmatch(cell)) for cell in cells) > len(cells) / 2


def _first_naming(table: GridTable) -> int:
    filled = (table.types != EMPTY).any(axis=0)
    used = [column for column, name in enumerate(table.header) if name or filled[column]] or [0]
    first, name = used[0], table.header[used[0]]
    if table.declared or names.names_features(name) or names.names_samples(name):
        return first
    ends = dict.fromkeys(used[:60] + used[-20:])
    distinct = [c for c in ends if len(set(table.cells(c))) > len(table.head) / 2]
    named = [c for c in distinct if table.header[c] and names.names_identifiers(table.header[c])]
    if not table.numeric[first] or (first not in distinct and named):
        misplaced = first not in distinct or names.describes_features(name)
        return named[0] if named and misplaced else first
    if first in named or not (name or is_counter(table.cells(first))):
        return first
    worded = [c for c in distinct if not table.numeric[c] and not spoilt(table, c)]
    nameless = [c for c in distinct if name and not table.header[c]]
    named = [c for c in named if not (names.counts_rows(table.header[c]) and table.numeric[c])]
    repeating = [c for c in ends if not table.numeric[c] and names.names_features(table.header[c])]
    return (named or worded or nameless or repeating or [first])[0]


def is_counter(cells: list[str]) -> bool:
    """Whether these could be row numbers, perhaps of a table since filtered or sorted."""
    return all(cell.isdecimal() and len(cell) < 6 for cell in cells)


def spoilt(table: GridTable, column: int) -> bool:
    """Whether the cells are numbers with something stuck to them, such as 12% or <0.5."""
    cells = table.cells(column)
    return sum(bool(_SPOILT_NUMBER.fullmatch(cell)) for cell in cells) > 0.8 * len(cells)
