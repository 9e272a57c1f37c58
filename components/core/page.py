"""All that the frame needs to know of one kind of analysis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from reproscope.components.core.blocks import Block, Section
from reproscope.components.core.form import Answers, Form
from reproscope.compute.core.example import Example
from reproscope.compute.core.specification import Specification
from reproscope.data.result import Result


@dataclass(frozen=True, kw_only=True)
class Page:
    kind: str  # the specification's, and the form's address
    name: str
    question: str  # what it answers, in a sentence
    needs: str = ""  # completes "You have …" on the home page
    finds: str = "by name"  # completes "Find …" in a result's search box
    form: Callable[[Form], Specification | None]  # None while an answer is missing
    # Those that give this specification, beyond `option_answers`.
    answers: Callable[[Any], Answers] = lambda specification: {}
    sections: Callable[[Result], Sequence[Section]]
    preview: Callable[[dict[str, Any]], Sequence[Block]] | None = None  # of Specification.preview
    examples: Sequence[Example] = ()
    parent: str | None = None  # the kind that this is a side page of
