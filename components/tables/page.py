"""The tables analysis, as the frame sees it."""

from reproscope.components.core.page import Page
from reproscope.components.tables import form, sections

PAGE = Page(
    kind="tables",
    name="λ from your own tables",
    question="What is the λ of a preservation matrix, or of two tables of units by condition?",
    form=form.ask,
    answers=form.answers,
    sections=sections.sections,
    parent="agreement",
)
