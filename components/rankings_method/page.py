"""The rankings method analysis, as the frame sees it."""

from reproscope.components.core.page import Page
from reproscope.components.rankings_method import sections

PAGE = Page(
    kind="rankings-method",
    name="How R2KS behaves",
    question="What does the score give by chance, and how does it fall as noise grows?",
    form=sections.ask,
    sections=sections.sections,
    parent="rankings",
)
