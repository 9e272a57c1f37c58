"""A table of measurements as a Matrix."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from reproscope.data.content import Matrix, Sheet
from reproscope.data.errors import InputError
from reproscope.data.infinities import hide_infinities
from reproscope.data.reading import names
from reproscope.data.reading.body import FLAGGED, REMARK, TOTALS, Body, no_rows, unnamed
from reproscope.data.reading.grid import Report
from reproscope.data.reading.layout import geo
from reproscope.data.reading.layout.kinds import guess_orientation
from reproscope.data.reading.layout.roles import Holding, Roles, assign_roles, maxquant_columns
from reproscope.data.reading.layout.table import Table, note_header
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.reading.sheet import make_sheet
from reproscope.data.source import ReadOptions
from reproscope.data.wording import count, listing


def read_matrix(table: Table, options: ReadOptions) -> Matrix:
    report = table.report
    geo.check_has_rows(table)
    if not table.head:
        raise no_rows(report.name)
    orientation = options.orientation or guess_orientation(table, options)
    report.guessed["orientation"] = orientation
    in_rows = orientation == "samples in rows"
    note_header(table)
    holding: Holding = "feature" if in_rows else "sample"
    roles = assign_roles(table, options, holding)
    _check_columns(table, roles)
    titles = [table.columns[column] for column in roles.values]
    if not in_rows:
        refuse_repeated_samples(titles, report.name)
    body = Body(table, roles, options, keep=roles.annotations if in_rows else [])
    zero_is_missing = not set(roles.values).isdisjoint(maxquant_columns(table))
    values = body.stack(finite(body.parts, report, zero_is_missing=zero_is_missing))
    _check_declared_shape(table, body)
    geo.check_complete(table, body.saw_geo_end)
    corner = table.header[roles.identifier]
    if in_rows:
        report.note("layout", "Each row was taken as a sample, and each column as a feature.")
        facts = [(table.columns[column], cells) for column, cells in body.kept.items()]
        features, samples, values, label = titles, body.ids, values.T, ""
        if facts and names.names_subjects(corner):
            samples = _number_visits(body.ids, corner, report)
            facts.append((corner, body.ids))
        refuse_repeated_samples(samples, report.name)
    else:
        facts = geo.sample_facts(table.grid.head, roles.values, report.name) + _labels(table, roles)
        features, samples, label = body.ids, titles, corner
    if not table.header_line and not in_rows:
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
        sheet=own_sheet(samples, facts, report),
        notes=report.notes,
        preview=report.preview(table.columns, words, [row.cells for row in table.head]),
    )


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
    parts: Iterator[np.ndarray], report: Report, *, zero_is_missing: bool = False
) -> Iterator[np.ndarray]:
    """The same parts with NaN for whatever is no measurement, and a count of those."""
    missing = infinite = zeros = numbers = 0
    for part in parts:
        if not np.isfinite(part).all():
            missing += int(np.isnan(part).sum())
            infinite += int(np.isinf(part).sum())
            hide_infinities(part)
        if zero_is_missing:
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
            "Took {n:#value} of 0, which MaxQuant writes for 'not quantified', as missing.",
            n=zeros,
        )


def refuse_repeated_samples(samples: list[str], name: str) -> None:
    if repeated := [sample for sample, times in Counter(samples).items() if times > 1]:
        raise Unreadable(
            f"{name} has more than one sample called {listing(repeated)}. Give each sample a name "
            "of its own. If these are features and not samples, change orientation.",
            remedies=["orientation"],
        )


def _number_visits(subjects: list[str], title: str, report: Report) -> list[str]:
    """A patient, unlike a sample, may have several rows, each with a description of its own."""
    times, seen = Counter(subjects), Counter[str]()
    samples = []
    for subject in subjects:
        seen[subject] += 1
        samples.append(f"{subject} ({seen[subject]})" if times[subject] > 1 else subject)
    if repeated := sorted(subject for subject in times if times[subject] > 1):
        report.note(
            "samples",
            "Column {column} has {names:&5} more than once. Each row was kept as a "
            "sample of its own, and numbered. Check that this is no typing mistake.",
            column=title,
            names=repeated,
        )
    return samples


def _check_columns(table: Table, roles: Roles) -> None:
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


def _labels(table: Table, roles: Roles) -> list[tuple[str, list[str]]]:
    width = len(table.header)
    padded = [row.cells + [""] * width for row in table.labels]
    return [(cells[0] or "label", [cells[c] for c in roles.values]) for cells in padded]


def _check_declared_shape(table: Table, body: Body) -> None:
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
