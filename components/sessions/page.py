"""The sessions analysis, as the frame sees it."""

from reproscope.components.core.page import Page
from reproscope.components.sessions import form
from reproscope.components.sessions.sections import design
from reproscope.components.sessions.sections.tabs import tabs
from reproscope.compute.sessions.examples import EXAMPLES

PAGE = Page(
    kind="sessions",
    name="Sessions",
    question="Do the same samples give the same results on another day, in another batch or "
    "on another instrument?",
    needs="measurements from several batches, days or instruments, best with some samples repeated",
    finds="a sample or feature",
    form=form.ask,
    answers=form.answers,
    sections=tabs,
    preview=design.preview,
    examples=EXAMPLES,
)
