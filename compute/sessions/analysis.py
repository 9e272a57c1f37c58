"""From named runs to results: the estimates first, then the whole."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.compute.sessions.findings import checks, classes, corrections, features, profiles
from reproscope.compute.sessions.findings.record import Findings
from reproscope.compute.sessions.inputs import read_runs
from reproscope.compute.sessions.preparation.axis import axis_title
from reproscope.compute.sessions.preparation.layout import lay_out
from reproscope.compute.sessions.preparation.preprocess import Processed, preprocess
from reproscope.compute.sessions.preparation.runs import Runs
from reproscope.compute.sessions.preparation.study import assemble, varying_features
from reproscope.compute.sessions.simulate import small_runs
from reproscope.compute.sessions.specification import USUAL_ICC, Sessions
from reproscope.compute.sessions.stats.anova import anova
from reproscope.compute.sessions.stats.corrections import correct
from reproscope.compute.sessions.stats.effort import Effort
from reproscope.compute.sessions.summary.methods import methods
from reproscope.compute.sessions.summary.overall import summary
from reproscope.data.notes import sentences
from reproscope.data.result import Result

_LONG_TABLE = 5000  # rows, past which only the CSV file has them


def run(specification: Sessions, context: Context) -> Iterator[Result]:
    yield from analyse(read_runs(specification, context.load), specification, context.runner)


def warm_up() -> None:
    settings = Sessions.model_construct(mixes=2, splits=3, resamples=2)  # type: ignore[call-arg]
    list(analyse(small_runs(), settings, Runner()))


def analyse(runs: Runs, settings: Sessions, runner: Runner) -> Iterator[Result]:
    layout = lay_out(runs.table, settings.contrast)
    processed = preprocess(runs, settings.preprocessing, runner)
    varying = varying_features(processed.values, layout, runs.origin)
    measurements = corrections.measurements(runs, processed, layout)
    trial = corrections.trial(measurements, layout, varying)
    if settings.correct != "none":
        runner.progress("Correcting", 0, 0)
        correct(settings.correct, measurements)
    arrays = processed.arrays | _matrix(runs, processed)
    study = assemble(runs, processed, layout, varying)
    design, seed, resamples = layout.design, settings.seed, settings.resamples
    effort = Effort.plan(design, len(study.features), settings.mixes, settings.splits, resamples)
    found = Findings(study, runner, arrays=arrays | {"matrix_tested": varying})
    found.facts = layout.facts() | {
        "distance": settings.distance,
        "correct": settings.correct,
        "min_icc": settings.min_icc,
        "feature_label": runs.feature_label,
        "axis_title": ""
        if runs.axis is None
        else axis_title(runs.feature_label, spectra=runs.spectra),
        "preprocessing": sentences(processed.notes),
        "run_names": runs.table["measurement"].tolist(),
        "run_sessions": runs.table["session"].tolist(),
        "features": len(study.features),
        "comparable": int(study.comparable.sum()),
        "effort": asdict(effort),
    }
    asked = [str(each) for each in runs.notes if each.topic == "method"]
    prepared = [*asked, str(processed.notes[0])]

    def snapshot(*, complete: bool) -> Result:
        tables = {"tests": found.tests_table(), **found.tables}
        held = {*tables, *found.arrays, *found.facts}
        long = [name for name, table in tables.items() if len(table) > _LONG_TABLE]
        cautions = [str(each) for each in runs.notes if each.caution]
        return Result(
            summary=[
                *summary(layout, found.tests, found.checks, tables, settings.correct),
                *asked,
                *cautions,
            ],
            account=sentences([*runs.notes, *layout.notes(), *processed.notes, *study.notes]),
            methods=methods(settings, prepared, layout, effort, found.tests, held),
            facts=found.facts | {"checks": dict(found.checks), "csv_only": long},
            tables=tables,
            arrays=dict(found.arrays),
            complete=complete,
        )

    distances = profiles.measure_distances(study, settings.distance, runner)
    profiles.describe(found, distances, settings.distance)
    profiles.compare_profiles(found, distances, resamples, seed)
    if design.repeats.max() > 1:
        fitted = anova(study.profiles, design.sample, design.session, runner)
        least = settings.min_icc or USUAL_ICC
        found.checks["drift"] = checks.drift(found, fitted)
        found.checks["reliability"] = features.reliable(found, fitted, least, log2=processed.log2)
        found.check("swaps", "Labels cannot be checked", checks.suspects, fitted)
        found.check(
            "odd", "No odd session can be named", checks.odd_sessions, distances, resamples, seed
        )
    if design.n_sessions > 1 and not design.linked:
        found.check(
            "batches", "Batches cannot be compared", features.batches, distances, resamples, seed
        )
    del distances
    yield snapshot(complete=False)
    found.check(
        "corrections",
        "No correction is recommended, as none can be judged",
        corrections.compare,
        *trial,
        settings.correct,
    )
    classes.compare_classes(found, effort, seed)
    yield snapshot(complete=True)


def _matrix(runs: Runs, processed: Processed) -> dict[str, np.ndarray]:
    """The values as they are analysed, with what it takes to hand them back in the user's order."""
    return {
        "matrix": processed.values.astype(np.float32),
        "matrix_features": np.array(runs.features)[processed.columns],
        "matrix_rows": np.argsort(runs.file_rows[processed.columns]),
        "matrix_columns": np.argsort(runs.table.index),
    }
