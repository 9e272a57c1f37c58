"""The kappa analysis, as the frame sees it."""

from reproscope.components.core.page import Page
from reproscope.components.kappa import form, sections

PAGE = Page(
    kind="kappa",
    name="λ and κ",
    question="How does λ compare with Cohen's κ, and how large a difference can it detect?",
    form=form.ask,
    answers=form.answers,
    sections=sections.sections,
    preview=sections.preview,
    parent="agreement",
)
