"""The tabs of a sessions result. A result from before a table existed lacks that table's tab."""

from collections.abc import Callable, Iterable
from functools import partial

from reproscope.components.core.blocks import Block, Item, Section, View
from reproscope.components.sessions.sections import (
    batches,
    checks,
    classes,
    corrections,
    design,
    distances,
    features,
    overview,
    preprocessing,
)
from reproscope.components.sessions.sections.parts import Build, of_test
from reproscope.data.result import Result

type Items = Callable[[Result], Iterable[Item]]


def tabs(result: Result) -> list[Section]:
    def section(
        name: str,
        title: str,
        build: Build,
        *uses: str,
        detail: Section | None = None,
        items: Items | None = None,
    ) -> Section:
        listed = partial(items, result) if items else tuple
        return Section(name, title, partial(build, result), uses, detail=detail, items=listed)

    tables = result.tables
    beside = None
    if "variance" in tables:
        beside = section("batches", "Batch and class", batches.explained)
    elif "drift" in tables and "own_distance" in tables["pca"]:
        beside = section("sample", "Sample", overview.sample, "sample", items=overview.samples)
    found = [section("card", "Overview", overview.card, "colour", "sample", detail=beside)]
    if "drift" in tables:
        odd = section("odd", "Odd sessions", checks.odd_sessions)
        found.append(section("labels", "Faults", checks.suspects, detail=odd))
    if "correct" in result.facts:
        pictures = section(
            "correction",
            "Before and after",
            corrections.before_and_after,
            "correction",
            items=corrections.items,
        )
        beside = pictures if "correction_scores" in result.arrays else None
        found.append(section("corrections", "Corrections", corrections.compared, detail=beside))
    if "drift" in tables:
        one = section("feature", "Feature", features.feature, "feature", items=features.items)
        similarity = section(
            "similarity", "Test 2: profile similarity", of_test(2, distances.compare), "range2"
        )
        models = section("models", "Test 4: model generalisability", of_test(4, classes.models))
        found += [
            section("drift", "Features", features.listed, "icc", detail=one),
            section("noise", "Noise", of_test(1, distances.compare), "range1", detail=similarity),
            section("patterns", "Classes", of_test(3, classes.patterns), "session", detail=models),
        ]
    return [*found, section("design", "Design", _design)]


def _design(result: Result, _: View) -> list[Block]:
    return [*design.layout(result.facts), *preprocessing.before_and_after(result)]
