"""Tells whoever is waiting that numba is compiling, as it does on a kernel's first use."""

from contextlib import AbstractContextManager
from typing import Any

from numba.core import event

from reproscope.compute.core.runner import Progress


class _Notice(event.Listener):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._depth = 0  # a kernel compiles those that it calls

    def on_start(self, _: Any) -> None:
        self._depth += 1
        self._progress("Compiling for this machine, which happens only once", 0, 0)

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if not self._depth:
            self._progress("Computing", 0, 0)


def announced(progress: Progress) -> AbstractContextManager[Any]:
    return event.install_listener("numba:compile", _Notice(progress))
