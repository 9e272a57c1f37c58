"""The sample descriptions above the table of a GEO series matrix."""

from collections.abc import Sequence

from reproscope.data.errors import InputError
from reproscope.data.reading import limits
from reproscope.data.reading.grid import Row
from reproscope.data.reading.layout.table import GridTable
from reproscope.data.spelling import label_key

BEGIN, END = "!series_matrix_table_begin", "!series_matrix_table_end"
_PREFIX = "!sample_"


def sample_rows(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row.cells[0].lower().startswith(_PREFIX)]


def sample_facts(rows: list[Row], columns: Sequence[int], name: str) -> list[tuple[str, list[str]]]:
    """Named columns for a sheet, the characteristics first.

    GEO packs each sample's "key: value" characteristics to the top, so one line may mix keys.
    """
    traits: dict[str, tuple[str, list[str]]] = {}
    fields: dict[str, tuple[str, list[str]]] = {}
    for row in sample_rows(rows):
        field = row.cells[0][len(_PREFIX) :]
        for sample, column in enumerate(columns):
            if not (text := row.cells[column] if column < len(row.cells) else ""):
                continue
            facts, title = fields, field
            if field.lower().startswith("characteristics") and ":" in text:
                key, text = (part.strip() for part in text.split(":", 1))
                facts, title = traits, key + (" (channel 2)" if field.endswith("2") else "")
            if (key := label_key(title)) not in facts:
                cells_so_far = (len(traits) + len(fields)) * len(columns)
                limits.check(cells_so_far, limits.MAX_TEXT_CELLS, "sample descriptions", name)
                facts[key] = title, [""] * len(columns)
            cells = facts[key][1]
            cells[sample] = f"{cells[sample]}; {text}" if cells[sample] else text
    return [*traits.values(), *fields.values()]


def check_has_rows(table: GridTable) -> None:
    if sample_rows(table.grid.head) and not table.head:
        raise InputError(
            f"{table.report.name} describes its samples but has no measurements, as is usual in "
            "GEO for sequencing. Take the matrix from the series' supplementary files, and use "
            "this file as its sample sheet."
        )


def check_complete(table: GridTable, ended: bool) -> None:
    if not ended and any(row.cells[0].lower() == BEGIN for row in table.grid.head):
        raise InputError(
            f"{table.report.name} is cut short: it has no line {END}. Download it again."
        )
