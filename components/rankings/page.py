"""The rankings analysis, as the frame sees it."""

from reproscope.components.core.page import Page
from reproscope.components.rankings import form
from reproscope.components.rankings import sections as result
from reproscope.compute.rankings import examples

PAGE = Page(
    kind="rankings",
    name="Rankings",
    question="Do two experiments put the same genes at the top, even on different platforms?",
    needs="two tables of results, ranked lists, or matrices with their sample sheets",
    finds="a list, gene or pathway",
    form=form.ask,
    answers=form.answers,
    preview=form.preview,
    sections=result.sections,
    examples=[examples.CORTEX, examples.CONTRAST, examples.ACROSS_PLATFORMS, examples.GENOME_WIDE],
)
