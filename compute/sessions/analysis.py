"""From named runs to results: the estimates first, then the whole."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.findings import checks
from reproscope.compute.sessions.findings.classes import Effort, compare_classes
from reproscope.compute.sessions.findings.profiles import (
    compare_profiles,
    describe,
    measure_distances,
)
from reproscope.compute.sessions.findings.record import Findings
from reproscope.compute.sessions.preparation.layout import lay_out
from reproscope.compute.sessions.preparation.preprocess import preprocess, resolve
from reproscope.compute.sessions.preparation.runs import Runs
from reproscope.compute.sessions.preparation.study import assemble
from reproscope.compute.sessions.stats.anova import anova
from reproscope.compute.sessions.summary import verdicts
from reproscope.compute.sessions.summary.methods import methods
from reproscope.data.result import Result
from reproscope.data.wording import count

if TYPE_CHECKING:
    from reproscope.compute.sessions.specification import Sessions

_CHECKS = ("swaps", "odd", "drift", "qc")


def analyse(runs: Runs, settings: Sessions, runner: Runner) -> Iterator[Result]:
    layout = lay_out(runs.table, settings.contrast)
    options = resolve(runs, settings.preprocessing)
    processed = preprocess(runs, options, runner)
    study = assemble(runs, processed, layout)
    effort = Effort.plan(layout.design, settings.mixes, settings.splits, settings.resamples)
    found = Findings(study, runner, arrays=dict(processed.arrays))
    found.facts = layout.facts() | {
        "distance": settings.distance,
        "axis_title": "" if runs.axis is None else runs.axis_title,
        "preprocessing": processed.account,
        "run_names": study.run_names,
        "run_sessions": study.run_sessions,
        "features": len(study.features),
        "comparable": int(study.comparable.sum()),
        "effort": asdict(effort),
    }
    account = [*runs.account, *layout.describe(), *processed.account]

    def snapshot(*, complete: bool) -> Result:
        done = {name: found.checks[name] for name in _CHECKS if name in found.checks}
        # Without repeats, the checks would only give the tests' reason three times more.
        said = _CHECKS if layout.design.repeats.max() > 1 else ("qc",)
        doubtful = len(found.tables.get("suspects", ()))
        summary = [
            verdicts.headline(found.tests, len(layout.samples), len(layout.sessions))
            + f" Check {count(doubtful, 'measurement')} first." * bool(doubtful),
            *(verdict.sentence for _, verdict in sorted(found.tests.items())),
            *filter(None, [layout.confounding()]),
            *(sentence for name, sentence in done.items() if name in said),
        ]
        return Result(
            summary=summary,
            account=[*account, *study.account],
            methods=methods(settings, processed.account[0], layout, effort, found.tests),
            facts=found.facts | {"checks": done},
            tables={"tests": found.tests_table(), **found.tables},
            arrays=dict(found.arrays),
            complete=complete,
        )

    distances = measure_distances(study, settings.distance, runner)
    describe(found, distances, settings.distance)
    compare_profiles(found, distances, settings.resamples, settings.seed)
    design = layout.design
    if design.repeats.max() > 1:
        fitted = anova(study.profiles, design.sample, design.session, runner)
        found.check("drift", "Drift cannot be measured", lambda: checks.drift(found, fitted))
        found.check("swaps", "Labels cannot be checked", lambda: checks.suspects(found, fitted))
    found.check(
        "odd",
        "No odd session can be named",
        lambda: checks.odd_sessions(found, distances, settings.resamples, settings.seed),
    )
    yield snapshot(complete=False)
    compare_classes(found, effort, settings.seed)
    yield snapshot(complete=True)
