"""The modules analysis, as the frame sees it."""

from reproscope.components.core.page import Page
from reproscope.components.modules import form, sections
from reproscope.compute.modules.examples import PLATFORMS, SUBTYPES

PAGE = Page(
    kind="modules",
    name="Modules",
    question="Are my co-expression modules preserved in another data set?",
    needs="modules, as from WGCNA, the matrix that they came from, and another to test them in",
    finds="a module or gene",
    form=form.ask,
    answers=form.answers,
    sections=sections.sections,
    preview=form.preview,
    examples=[PLATFORMS, SUBTYPES],
)
