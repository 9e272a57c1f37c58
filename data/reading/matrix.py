"""A table of measurements as a Matrix."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reproscope.data.content import Matrix, Preview, Sheet
from reproscope.data.errors import InputError
from reproscope.data.infinities import hide_infinities
from reproscope.data.reading import limits, names
from reproscope.data.reading.body import FLAGGED, REMARK, TOTALS, Body, no_rows, unnamed
from reproscope.data.reading.grid import Report
from reproscope.data.reading.layout import geo
from reproscope.data.reading.layout.kinds import guess_orientation
from reproscope.data.reading.layout.measures import note_measure, zero_is_missing
from reproscope.data.reading.layout.roles import ColumnRoles, Holding, assign_roles, matching
from reproscope.data.reading.layout.table import GridTable, note_header
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.reading.sheet import make_sheet
from reproscope.data.source import ReadOptions
from reproscope.data.wording import count, listing, stem

_TOOL_ENDING = re.compile(
    r"(?i)[._-]?(?:ReadsPerGene\.out|abundance|quant(?:\.genes)?|genes|isoforms)?\.\w+(?:\.gz)?$"
)


def read_matrix(table: GridTable, options: ReadOptions) -> Matrix:
    report = table.report
    geo.check_has_rows(table)
    if not table.head:
        raise no_rows(report.name)
    orientation = options.orientation or guess_orientation(table, options)
    report.guessed["orientation"] = orientation
    in_rows = orientation == "samples in rows"
    note_header(table)
    holding: Holding = "feature" if in_rows else "sample"
    table = _as_chosen(table, options)
    note_measure(table)
    roles = assign_roles(table, options, holding)
    _check_columns(table, roles)
    titles = [table.columns[column] for column in roles.values]
    repeats = bool(table.tool and table.tool.repeats_samples)
    samples = [] if in_rows else _sample_names(table, roles)
    facts = [] if in_rows else facts_of(samples, table)
    samples = number_repeats(samples, "", report) if repeats else samples
    refuse_repeated_samples(samples, report.name)
    body = Body(table, roles, options, keep=roles.annotations if in_rows else roles.other_ids)
    tool = table.tool.name if table.tool and zero_is_missing(table) else None
    values = body.stack(finite(body.parts, report, zero_means_missing_to=tool))
    _check_declared_shape(table, body)
    geo.check_complete(table, body.saw_geo_end)
    corner = table.header[roles.identifier]
    if in_rows:
        report.note("layout", "Each row was taken as a sample, and each column as a feature.")
        facts = [(table.columns[column], cells) for column, cells in body.kept.items()]
        features, samples, values, label = titles, body.ids, values.T, ""
        facts = [fact for fact in facts if any(fact[1]) or not table.tool]
        if repeats or (facts and names.names_subjects(corner)):
            samples = number_repeats(body.ids, corner, report)
            facts += [(corner, body.ids)] if samples != body.ids or not repeats else []
        labels = sorted(_labels(table, roles), key=lambda row: not names.mentions_genes(row[0]))
        other_ids = {title: ids for title, ids in labels if names.names_other_ids(title)}
        refuse_repeated_samples(samples, report.name)
    else:
        facts += geo.sample_facts(table.grid.head, roles.values, report.name) + _labels(
            table, roles
        )
        features, other_ids, label = body.ids, body.other_ids(), corner
    if not table.header_line and not in_rows and not table.tool:
        report.summary["first_sample"] = None
    if flagged := len(body.left_out.get(FLAGGED, ())):
        report.summary["n_features"] = len(features) + flagged
        report.summary["n_features_unflagged"] = len(features)
    words = roles.words(len(table.header), holding)
    return Matrix(
        features=features,
        samples=samples,
        values=values,
        feature_label=label,
        other_ids=other_ids,
        measure=table.measure,
        sheet=own_sheet(samples, facts, report),
        notes=report.notes,
        preview=report.preview(table.columns, words, [row.cells for row in table.head]),
    )


def _as_chosen(table: GridTable, options: ReadOptions) -> GridTable:
    """Columns that the user names may be another measure's, or no measure's."""
    if not (options.sample_columns and table.measures):
        return table
    chosen = matching(table, options.sample_columns, "sample_columns")
    measure = next((name for name, own in table.measures.items() if chosen <= own.keys()), "")
    table.report.guessed.pop("measure", None)
    return replace(table, measure=measure)


def _sample_names(table: GridTable, roles: ColumnRoles) -> list[str]:
    """Less the measure's name. A file of one sample names it by its own name."""
    titles = [table.columns[column] for column in roles.values]
    own = table.measures.get(table.measure, {})
    if not table.tool or table.tool.keeps_titles:
        return titles
    if len(titles) == 1 and own.get(roles.values[0]) == "":
        name = table.report.name
        return [_TOOL_ENDING.sub("", name) or stem(name)]
    plain = [own.get(column) or title for column, title in zip(roles.values, titles, strict=True)]
    return plain if len(set(plain)) == len(plain) else titles


def facts_of(samples: list[str], table: GridTable) -> list[tuple[str, list[str]]]:
    """What lines outside the table say of each sample."""
    titles = dict.fromkeys(title for facts in table.facts.values() for title in facts)
    limits.check(len(titles) * len(samples), limits.MAX_TEXT_CELLS, "facts", table.report.name)
    return [(t, [table.facts.get(sample, {}).get(t, "") for sample in samples]) for t in titles]


def preview_of(matrix: Matrix, report: Report) -> Preview:
    """For a matrix that the file does not lay out as one."""
    corner = [
        [name, *(f"{value:g}".replace("nan", "") for value in row[:8])]
        for name, row in zip(matrix.features[:8], matrix.values, strict=False)
    ]
    roles = ["identifier"] + ["sample"] * len(matrix.samples)
    return report.preview([matrix.feature_label, *matrix.samples], roles, corner)


def own_sheet(
    samples: list[str], facts: list[tuple[str, list[str]]], report: Report
) -> Sheet | None:
    if not facts:
        return None
    report.note(
        "samples",
        "The file describes its samples by {columns:&5}.",
        columns=[name for name, _ in facts],
    )
    sheet = make_sheet([("sample", samples), *facts], 0, Report(report.name))
    report.sheet = sheet.preview
    return sheet


def finite(
    parts: Iterator[np.ndarray], report: Report, *, zero_means_missing_to: str | None = None
) -> Iterator[np.ndarray]:
    """The same parts with NaN for whatever is no measurement, and a count of those."""
    missing = infinite = zeros = numbers = 0
    for part in parts:
        if not np.isfinite(part).all():
            missing += int(np.isnan(part).sum())
            infinite += int(np.isinf(part).sum())
            hide_infinities(part)
        if zero_means_missing_to:
            zeros += int((part == 0).sum())
            part[part == 0] = np.nan
        numbers += part.size
        yield part
    if numbers and numbers == missing + infinite + zeros:
        raise InputError(f"{report.name} has no numbers: every value is missing. Export it again.")
    if missing:
        report.note("values", "Found {n:#value} missing.", n=missing)
    if infinite:
        report.note(
            "infinity",
            "Took {n:#value} of plus or minus infinity, such as the logarithm of 0, as missing.",
            n=infinite,
        )
    if zeros:
        report.note(
            "values",
            "Took {n:#value} of 0, which {tool} writes for 'not quantified', as missing.",
            tool=zero_means_missing_to,
            n=zeros,
        )


def refuse_repeated_samples(samples: list[str], name: str) -> None:
    if repeated := [sample for sample, times in Counter(samples).items() if times > 1]:
        raise Unreadable(
            f"{name} has more than one sample called {listing(repeated)}. Give each sample a name "
            "of its own. If these are features and not samples, change orientation.",
            remedies=["orientation"],
        )


def number_repeats(subjects: list[str], title: str, report: Report) -> list[str]:
    """A patient or a control, unlike a sample, may be measured several times."""
    times, seen = Counter(subjects), Counter[str]()
    samples = []
    for subject in subjects:
        seen[subject] += 1
        samples.append(f"{subject} ({seen[subject]})" if times[subject] > 1 else subject)
    if repeated := sorted(subject for subject in times if times[subject] > 1):
        report.note(
            "samples",
            "{where} has {names:&5} more than once. Each was kept as a "
            "sample of its own, and numbered. Check that this is no typing mistake.",
            where=f"Column {title}" if title else "The header",
            names=repeated,
        )
    return samples


def _check_columns(table: GridTable, roles: ColumnRoles) -> None:
    name = table.report.name
    if not roles.values:
        raise Unreadable(
            f"{name} has no column of numbers: its columns are {listing(table.columns)}. A matrix "
            "has a row for each feature and a column for each sample. If it is one, set "
            "separator or header_line; otherwise change kind.",
            remedies=["separator", "header_line", "kind"],
        )
    for column in roles.values if table.header_line else ():
        if not table.header[column]:
            raise unnamed(name, column)


def _labels(table: GridTable, roles: ColumnRoles) -> list[tuple[str, list[str]]]:
    width = len(table.header)
    padded = [row.cells + [""] * width for row in table.labels]
    gap = re.compile(r"-666(?:[.,]0+)?" if table.declared else "")  # GCT's missing annotation
    return [
        (
            cells[0] or "label",
            ["NA" if cells[c] and gap.fullmatch(cells[c]) else cells[c] for c in roles.values],
        )
        for cells in padded
    ]


def _check_declared_shape(table: GridTable, body: Body) -> None:
    rows = len(body.ids) + sum(len(ids) for why, ids in body.left_out.items() if why != REMARK)
    if table.declared and table.declared[0] not in (
        rows,
        rows - len(body.left_out.get(TOTALS, ())),
    ):
        raise InputError(
            f"{table.report.name} announces {count(table.declared[0], 'row')} on its second line "
            f"but has {rows:,}. It may be cut short. If rows were added or removed on purpose, "
            "correct that number."
        )
