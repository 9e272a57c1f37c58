"""Tables of text: sample sheets and identifier mappings."""

import re
from collections import Counter

import pandas as pd

from reproscope.data.content import Sheet
from reproscope.data.errors import InputError
from reproscope.data.reading import limits, names
from reproscope.data.reading.body import is_remark, no_rows, ragged
from reproscope.data.reading.grid import Grid, Report
from reproscope.data.reading.layout import geo
from reproscope.data.reading.layout.identifier import is_counter
from reproscope.data.reading.layout.kinds import lies_sideways
from reproscope.data.reading.layout.table import GridTable, note_header
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.source import ReadOptions
from reproscope.data.spelling import MISSING_LABELS
from reproscope.data.wording import listing, shorten

Columns = list[tuple[str, list[str]]]


def read_sheet(table: GridTable, options: ReadOptions) -> Sheet:
    report = table.report
    if described := geo.sample_rows(table.grid.head):
        facts = geo.sample_facts(
            described, range(1, max(len(row.cells) for row in described)), report.name
        )
        facts.sort(key=lambda fact: fact[0].lower() != "geo_accession")
        if not facts:
            raise no_rows(report.name)
        if not table.head:
            report.summary["n_features"] = 0
        return make_sheet(facts, 0, report)
    note_header(table)
    columns = text_columns(table)
    guess = "samples in columns" if lies_sideways(table) else "samples in rows"
    report.guessed["orientation"] = options.orientation or guess
    if report.guessed["orientation"] == "samples in columns":
        rows = zip(*([title, *cells] for title, cells in columns), strict=True)
        columns = [(row[0], list(row[1:])) for row in rows]
        report.note("layout", "Each column was taken as a sample.")
    titles = [title for title, _ in columns]
    if options.id_column is None:
        key = 0 if options.kind == "mapping table" else _sample_column(columns)
    else:
        key = names.choose(titles, options.id_column, "id_column", report.name)
    report.guessed["id_column"], report.choices["id_column"] = titles[key], titles[:2000]
    return make_sheet(columns, key, report, verbatim=options.kind == "mapping table")


def text_columns(table: GridTable) -> Columns:
    """The whole table, less remarks, repeats of the header and columns with nothing in them."""
    width, report = len(table.header), table.report
    rows, remarks = [], []
    for row in table.grid.rows():
        if row.line < table.start:
            continue
        if (is_remark(row, width) and row.filled == 1) or row.cells == table.header:
            remarks.append(row.cells[0])
        elif len(row.cells) > width:
            raise ragged(report.name, row, width)
        else:
            rows.append(row.cells + [""] * (width - len(row.cells)))
            limits.check(len(rows) * width, limits.MAX_TEXT_CELLS, "cells of text", report.name)
    if not rows:
        raise no_rows(report.name)
    if remarks:
        report.note("layout", "Left out {remarks:#remark}: {remarks:&3}.", remarks=remarks)
    columns = zip(table.header, table.columns, zip(*rows, strict=True), strict=True)
    return [(title, list(cells)) for name, title, cells in columns if name or any(cells)]


def make_sheet(
    columns: Columns, key: int | None, report: Report, *, verbatim: bool = False
) -> Sheet:
    titles = _distinct([title for title, _ in columns], report)
    data = {
        title: cells if index == key or (verbatim and index == 0) else _blank_missing(cells)
        for index, (title, (_, cells)) in enumerate(zip(titles, columns, strict=True))
    }
    pairs = (
        zip(cells, data[title], strict=True)
        for title, (_, cells) in zip(titles, columns, strict=True)
    )
    if blanked := Counter(old for pair in pairs for old, new in pair if old != new):
        report.note(
            "values",
            "Took {n:#cell} as missing: {texts:&5}.",
            n=blanked.total(),
            texts=sorted(blanked),
        )
    roles = ["identifier" if index == key else "annotation" for index in range(len(titles))]
    corner = list(zip(*(cells[:8] for cells in data.values()), strict=True))
    return Sheet(
        table=pd.DataFrame(data, dtype="str"),
        sample_column=None if key is None else titles[key],
        notes=report.notes,
        preview=report.preview(titles, roles, corner),
    )


def read_cls(grid: Grid, options: ReadOptions) -> Sheet | None:
    """GSEA's class file: "samples classes 1", "# names", then a label for each sample."""
    lines = [" ".join(row.cells).strip() for row in grid.head]
    for index, line in enumerate(lines[:5]):
        shape = re.fullmatch(r"(\d{1,9})\s+(\d{1,9})\s+1", line)
        if shape and len(lines) > index + 2 and lines[index + 1].startswith("#"):
            break
    else:
        return None
    classes, labels = lines[index + 1][1:].split(), " ".join(lines[index + 2 :]).split()
    seen = list(dict.fromkeys(labels))
    if len(labels) != int(shape[1]) or len(seen) > len(classes):
        raise InputError(
            f"{grid.report.name} announces {shape[1]} samples in {len(classes)} named classes, but "
            f"has {len(labels):,} labels of {len(seen):,} sorts. Correct its first two lines."
        )
    if not set(seen) <= set(classes):
        by_case = {name.lower(): name for name in classes}
        if all(label.lower() in by_case for label in seen):
            naming = {label: by_case[label.lower()] for label in seen}
        else:
            order = _class_order(seen, classes, grid.report, options)
            naming = dict(zip(order, classes, strict=False))
        labels = [naming[label] for label in labels]
        pairs = listing(f"{label} is {name}" for label, name in naming.items())
        grid.report.note(
            "samples", "The labels were named from the second line: {pairs}.", pairs=pairs
        )
    grid.report.note("samples", "The file names no samples: its labels follow the matrix's order.")
    return make_sheet([("label", labels)], None, grid.report)


def _class_order(
    seen: list[str], classes: list[str], report: Report, options: ReadOptions
) -> list[str]:
    """The labels in the order of their names. GenePattern and GSEA differ on this."""
    numbered = [str(number) for number in range(len(classes))]
    if not set(seen) <= set(numbered) or seen == numbered[: len(seen)]:
        return seen
    if options.class_order is None:
        first = next(n for n, label in enumerate(seen) if label != str(n))
        raise Unreadable(
            f"In {report.name} the label {seen[first]} is {shorten(classes[int(seen[first])])} to "
            f"GenePattern, which names the labels by number, but {shorten(classes[first])} to "
            "GSEA, which names them in order of first appearance. Set class_order to GenePattern "
            "or GSEA, whichever the file was made for.",
            remedies=["class_order"],
        )
    return numbered if options.class_order == "GenePattern" else seen


def _blank_missing(cells: list[str]) -> list[str]:
    return ["" if cell.lower() in MISSING_LABELS else cell for cell in cells]


def _sample_column(columns: Columns) -> int:
    def merit(index: int) -> tuple[bool, bool, bool, int]:
        title, cells = columns[index]
        distinct = len(set(cells) - {""})
        usual = names.names_samples(title)
        return distinct > 0.9 * len(cells), usual, usual or not is_counter(cells), -index

    return max(range(len(columns)), key=merit)


def _distinct(titles: list[str], report: Report) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for title in titles:
        name = title
        while name in seen:
            seen[title] += 1
            name = f"{title} ({seen[title]})"
        seen[name] += 1
        distinct.append(name)
    if renamed := [new for new, old in zip(distinct, titles, strict=True) if new != old]:
        report.note(
            "layout", "Columns with a repeated name were numbered: {names:&5}.", names=renamed
        )
    return distinct
