"""An option is declared once, as a field of a record. Forms, commands and functions follow it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo


def option(
    default: Any,
    label: str,
    hint: str = "",
    *,
    labels: Mapping[Any, str] | None = None,
    **limits: Any,
) -> Any:
    """`labels` word the choices of a Literal. `limits` are pydantic's, such as ge and le."""
    extra: Any = {"labels": dict(labels or {})}
    return Field(default, title=label, description=hint, json_schema_extra=extra, **limits)


@dataclass(frozen=True)
class Option:
    name: str
    label: str
    hint: str
    default: Any
    type: Any  # bool, int, float or str: of the value, or of each if it takes `many`
    many: bool
    choices: dict[str, str]  # value: label
    limits: dict[str, float]  # min and max

    @property
    def help(self) -> str:
        shown = ",".join(map(str, self.default)) if self.many and self.default else self.default
        is_plain = self.default is None or self.default is False or shown in ("", ())
        label = self.label if is_plain else f"{self.label} (default: {shown})"
        return f"{label}. {self.hint}".strip()


@cache
def options_of(model: type[BaseModel]) -> dict[str, Option]:
    """Its fields that were declared with `option`."""
    return {name: _option(name, f) for name, f in model.model_fields.items() if f.title}


def take(given: dict[str, Any], model: type[BaseModel]) -> dict[str, Any]:
    """Removes from `given` the options that belong to `model`, and returns them."""
    return {name: given.pop(name) for name in options_of(model) if name in given}


def _option(name: str, field: FieldInfo) -> Option:
    parts = list(_parts(field.annotation))
    choices = [c for part in parts if get_origin(part) is Literal for c in get_args(part)]
    extra: Any = field.json_schema_extra
    return Option(
        name,
        field.title or name,
        field.description or "",
        field.default,
        next((part for part in parts if part in (bool, int, float)), str),
        any(get_origin(part) is tuple for part in parts),
        {choice: extra["labels"].get(choice, str(choice).capitalize()) for choice in choices},
        {
            end: getattr(limit, bound)
            for limit in field.metadata
            for bound, end in {"ge": "min", "gt": "min", "le": "max", "lt": "max"}.items()
            if hasattr(limit, bound)
        },
    )


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    if get_origin(annotation) is not Literal:
        inner = get_args(annotation)
        for part in inner[:1] if get_origin(annotation) is Annotated else inner:
            if part is not NoneType:
                yield from _parts(part)
