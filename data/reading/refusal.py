"""The error for a file that cannot be read as it stands."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from reproscope.data.errors import InputError, machine_trouble
from reproscope.data.wording import shorten


class Unreadable(InputError):
    """With the read options that may help, and what was found before the refusal."""

    def __init__(
        self, message: str, preview: dict[str, Any] | None = None, *, remedies: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.preview = {"remedies": list(remedies)} | (preview or {})

    @property
    def remedies(self) -> list[str]:
        return list(self.preview["remedies"])


@contextmanager
def damage(name: str, what: str) -> Iterator[None]:
    """Libraries for binary formats answer a damaged file with errors of every sort."""
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError) or machine_trouble(error):
            raise
        raise InputError(
            f"{name} could not be read as {what}: it may be damaged, cut short or protected "
            f"({shorten(str(error))}). Download or save it again."
        ) from None
