"""What every analysis has in common: a specification in, results out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import BaseModel

from reproscope.compute.core.runner import Runner
from reproscope.data.options import option
from reproscope.data.source import Frozen, Source

if TYPE_CHECKING:
    from reproscope.data.content import Content
    from reproscope.data.result import Result

MAX_RESAMPLES = 100_000


@dataclass(frozen=True)
class Context:
    """The outside world, as an analysis sees it."""

    load: Callable[[Source], Content]
    runner: Runner = field(default_factory=Runner)
    # remember(key, make) gives make()'s JSON value, from the cache where it can.
    remember: Callable[[str, Callable[[], Any]], Any] = lambda key, make: make()


class Specification(Frozen):
    """Everything that decides an analysis's numbers.

    It imports none of the code that runs it, so the web server and `--help` never wait for numba.
    That code lies beside it: `run` and `warm_up` in analysis.py, and `preview` in inputs.py.
    """

    method_version: ClassVar[int] = 1  # raise it when the same specification gives other numbers

    kind: str
    resamples: int = option(
        1000, "Resamples", "0 gives the estimates alone.", ge=0, le=MAX_RESAMPLES
    )
    seed: int = option(0, "Seed", "The same seed gives the same numbers.", ge=0, lt=2**32)

    def title(self) -> str:
        raise NotImplementedError

    def preview(self, context: Context) -> dict[str, Any]:
        """What was understood of the inputs, as JSON. Raises InputError where `run` would."""
        return self._beside("inputs").preview(self, context)

    def run(self, context: Context) -> Iterator[Result]:
        """Yields the estimates (`complete=False`) once they exist, then the complete result."""
        return self._beside("analysis").run(self, context)

    @classmethod
    def warm_up(cls) -> None:
        """Loads or compiles the kernels. An idle worker calls it, so that no job has to wait."""
        getattr(cls._beside("analysis"), "warm_up", lambda: None)()

    @classmethod
    def _beside(cls, name: str) -> ModuleType:
        return import_module(f"..{name}", cls.__module__)

    def key(self) -> str:
        return f"{self.kind}-{self.method_version}-{self.digest()[:40]}"

    def sources(self) -> list[Source]:
        found: dict[Source, Source] = {}
        self.with_sources(lambda source: found.setdefault(source, source))
        return list(found)

    def with_sources(self, change: Callable[[Source], Source]) -> Self:
        return _changed(self, change)


@dataclass(frozen=True)
class Migration:
    """Takes what one kind of analysis stored in one format to the next format."""

    # The stored fields, as fields that ask the same question.
    specification: Callable[[dict[str, Any]], dict[str, Any]] = lambda fields: fields
    # The stored numbers, laid out as the views expect them. It computes no new statistic.
    result: Callable[[Result], Result] = lambda result: result


def kind_of(key: str) -> str:
    return key.rsplit("-", 2)[0]


def method_version_of(key: str) -> int:
    return int(key.split("-")[-2])


def _changed(value: Any, change: Callable[[Source], Source]) -> Any:
    if isinstance(value, Source):
        return change(value)
    if isinstance(value, BaseModel):
        return value.model_copy(update={name: _changed(part, change) for name, part in value})
    return tuple(_changed(part, change) for part in value) if isinstance(value, tuple) else value
