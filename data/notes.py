"""What was done to a user's data, as records that become sentences only where they are shown."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from string import Formatter
from typing import Any, Literal

from reproscope.data.wording import count, listing

Topic = Literal[
    "layout",  # how a file was read: its header, its columns, its worksheet
    "ranking",  # the column that a list is ranked by, and which way
    "infinity",
    "values",  # missing, dropped or merged numbers
    "cells",  # single cells and their sums
    "samples",  # the join to the sheet, roles, samples left out
    "scale",
    "identifiers",
    "pathways",
    "method",
]


@dataclass(frozen=True)
class Note:
    """Code asks for `topic` and `facts`, never for the words. `str(note)` is the sentence."""

    topic: Topic
    template: str
    facts: dict[str, Any] = field(default_factory=dict, hash=False)
    file: str = ""
    caution: bool = False  # the result may mislead unless the user acts

    def __str__(self) -> str:
        sentence = _Wording().vformat(self.template, (), self.facts)
        return f"{self.file}: {sentence}" if self.file else sentence

    def about(self, file: str) -> Note:
        return replace(self, file=file)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Note:
        return cls(**stored)


def note(
    topic: Topic, template: str, /, *, file: str = "", caution: bool = False, **facts: Any
) -> Note:
    """The template is a literal, never an f-string, so that users' text is only ever a fact.

    Besides Python's own formats, `{n:#row}` is "1,200 rows" (for a number, or a list's length;
    `{n:#match/matches}` gives the plural), and `{names:&3}` is "A, B, C and 7 more".
    """
    return Note(topic, template, {key: _plain(fact) for key, fact in facts.items()}, file, caution)


def sentences(notes: Iterable[Note]) -> list[str]:
    """Each different sentence once, in order."""
    return list(dict.fromkeys(map(str, notes)))


def _plain(fact: Any) -> Any:
    """As JSON would give it back."""
    if hasattr(fact, "tolist"):  # numpy and pandas
        return fact.tolist()
    if isinstance(fact, Mapping):
        return {str(key): _plain(value) for key, value in fact.items()}
    if isinstance(fact, Iterable) and not isinstance(fact, str):
        return [_plain(item) for item in fact]
    return fact


class _Wording(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith("#"):
            amount = len(value) if isinstance(value, list) else value
            return count(amount, *format_spec[1:].split("/"))
        if format_spec.startswith("&"):
            return listing(value, int(format_spec[1:] or 5))
        return format(value, format_spec)
