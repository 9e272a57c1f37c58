"""A command's or a function's arguments about each of its datasets: sheet, part, roles and scale.

A command takes `--donor` for all of them and `--donor-b` for the second. A function takes one value
for all, or a list with one for each.
"""

import argparse
from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import Any

from reproscope.components.core.command import add_options
from reproscope.components.core.inputs import Inputs, for_each
from reproscope.data.dataset_source import DatasetSource, Role, Roles, parse_where
from reproscope.data.errors import InputError
from reproscope.data.options import options_of, take

_SHEET = {"samples": ("sheet", "S", "Sample sheet")}
_WHERE = {"where": ("where", "COLUMN=VALUE", "Use only these samples; may be repeated")}


class DatasetArguments[Record: DatasetSource]:
    def __init__(
        self,
        roles: Sequence[Role],
        most: int,
        record: type[Record] = DatasetSource,  # type: ignore[assignment]
        pairs: Mapping[str, tuple[str, str, str]] | None = None,
    ) -> None:
        """`record` may declare more options. `pairs` adds some like where: field, shape, help."""
        self._roles, self._letters, self._record = roles, ascii_lowercase[:most], record
        self._pairs = {**_WHERE, **(pairs or {})}
        self._names = ["samples", *self._pairs, *roles, *options_of(record)]

    def declare(self, command: argparse.ArgumentParser) -> None:
        about = "For one alone, end the name in -a for the first, -b for the second, and so on."
        group = command.add_argument_group("for every matrix", about)
        for suffix in ("", *(f"-{letter}" for letter in self._letters)):
            for name, (_, shape, about) in (_SHEET | self._pairs).items():
                action = "append" if name in self._pairs else "store"
                about = argparse.SUPPRESS if suffix else about
                group.add_argument(f"--{name}{suffix}", action=action, metavar=shape, help=about)
            add_options(group, Roles, *self._roles, suffix=suffix, hidden=bool(suffix))
            add_options(group, self._record, suffix=suffix, hidden=bool(suffix))

    def as_keywords(self, given: dict[str, Any], matrices: int) -> dict[str, Any]:
        """--samples-a and --samples-b become samples=[…, …]."""
        for name in self._names:
            common = given.pop(name, None)
            own = {letter: given.pop(f"{name}_{letter}", None) for letter in self._letters}
            for letter in self._letters[matrices:]:
                if own[letter] is not None:
                    option = f"--{name}-{letter}".replace("_", "-")
                    raise InputError(f"{option} is given, but there is no matrix {letter.upper()}.")
            values = [own.get(letter) for letter in ascii_lowercase[:matrices]]
            if name in self._pairs:
                values = [[*(common or ()), *(value or ())] for value in values]
            given[name] = [common if value is None else value for value in values]
        return given

    def sources(
        self, inputs: Inputs, matrices: Mapping[str, Any], options: dict[str, Any]
    ) -> list[Record]:
        """Takes its own out of `options`. The keys of `matrices` name tables in memory."""
        many = [name for name, option in options_of(self._record).items() if option.many]
        for key in (*self._pairs, *many):
            if all(isinstance(part, str) for part in listed(options.get(key))):
                options[key] = [options.get(key)]  # several texts, for every matrix
        each = {key: for_each(options.pop(key, None), len(matrices), key) for key in self._names}
        sources = []
        for n, (name, matrix) in enumerate(matrices.items()):
            own = {key: values[n] for key, values in each.items() if values[n] is not None}
            for key, (field, shape, _) in self._pairs.items():
                own[field] = column_values(own.pop(key, None), shape)
            own |= {key: listed(own[key]) for key in many if key in own}
            parts = tuple(inputs.source(part, "matrix", name) for part in listed(matrix))
            sheet = inputs.optional(own.pop("samples", None), "sample sheet", f"{name} sheet")
            roles = Roles(**take(own, Roles))
            sources.append(self._record(matrices=parts, sheet=sheet, roles=roles, **own))
        return sources


def listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def column_values(given: Any, shape: str = "COLUMN=VALUE") -> tuple[tuple[str, str], ...]:
    """From {"batch": [1, 2]}, or from texts such as "batch=1"."""
    if isinstance(given, Mapping):
        return tuple((str(key), str(value)) for key in given for value in listed(given[key]))
    if bad := [text for text in listed(given) if "=" not in str(text)]:
        raise InputError(f"“{bad[0]}” should be two names, as in {shape}.")
    return tuple(map(parse_where, listed(given)))
