"""The sessions analysis, as the frame sees it."""

from functools import partial

from reproscope.components.core.blocks import Section
from reproscope.components.core.page import Page
from reproscope.components.sessions import (
    checks,
    classes,
    design,
    distances,
    form,
    overview,
    preprocessing,
)
from reproscope.components.sessions.parts import Build, of_test
from reproscope.compute.sessions.examples import EXAMPLES
from reproscope.data.result import Result


def sections(result: Result) -> list[Section]:
    def section(name: str, title: str, build: Build, *uses: str) -> Section:
        return Section(name, title, partial(build, result), uses)

    repeats = "drift" in result.tables
    changed = "spectrum" in result.arrays or "quantiles_after" in result.arrays
    offered = [
        section("card", "Report card", overview.card, "colour", "sample"),
        section("labels", "Odd sessions and doubtful labels", checks.odd_ones) if repeats else None,
        section("drift", "Features that drift", checks.drift) if repeats else None,
        section("noise", "Test 1: inter-session noise", of_test(1, distances.compare), "range1"),
        section(
            "similarity", "Test 2: profile similarity", of_test(2, distances.compare), "range2"
        ),
        section(
            "patterns", "Test 3: pattern reproducibility", of_test(3, classes.patterns), "session"
        ),
        section("models", "Test 4: model generalisability", of_test(4, classes.models)),
        section("design", "Design", lambda result, _: design.layout(result.facts)),
        section("preprocessing", "Preprocessing", preprocessing.before_and_after)
        if changed
        else None,
    ]
    return [each for each in offered if each]


PAGE = Page(
    kind="sessions",
    name="Sessions",
    question="Do the same samples give the same results on another day, in another batch or "
    "on another instrument?",
    form=form.ask,
    answers=form.answers,
    sections=sections,
    preview=design.preview,
    examples=EXAMPLES,
)
