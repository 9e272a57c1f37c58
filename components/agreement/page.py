"""The agreement analysis, as the frame sees it."""

from reproscope.components.agreement import form
from reproscope.components.agreement import sections as view
from reproscope.components.core.page import Page
from reproscope.compute.agreement.examples import BRAIN, BREAST, CELL_LINES

PAGE = Page(
    kind="agreement",
    name="Agreement (λ)",
    question=(
        "Which pathways' co-expression networks tell the same tissues apart in independent studies?"
    ),
    needs="two or more expression studies of the same tissues, subtypes or cell types",
    finds="a pathway",
    form=form.ask,
    answers=form.answers,
    sections=view.sections,
    preview=view.preview,
    examples=[BREAST, CELL_LINES, BRAIN],
)
