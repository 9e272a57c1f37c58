"""The reader's options, as the page and the command line offer them."""

import re
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from reproscope.data.source import ReadOptions


@dataclass(frozen=True)
class ReadOption:
    name: str
    description: str
    type: Any  # str, int or tuple
    choices: tuple[str, ...]


def _option(name: str) -> ReadOption:
    field = ReadOptions.model_fields[name]
    given = get_args(field.annotation)[0]  # each is `something | None`
    if get_origin(given) is Literal:
        return ReadOption(name, field.title or name, str, get_args(given))
    return ReadOption(name, field.title or name, get_origin(given) or given, ())


READ_OPTIONS = [_option(name) for name in ReadOptions.model_fields]


def options_named(message: str) -> list[str]:
    """The options that a refusal gives as its remedy."""
    return [
        word
        for word in re.findall(r"\w+", message.partition(". ")[2])
        if word in ReadOptions.model_fields
    ]
