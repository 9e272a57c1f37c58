"""What worker processes do."""

import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from reproscope.compute.analyses import SPECIFICATIONS
from reproscope.compute.cluster import open_runner
from reproscope.compute.core.runner import Progress
from reproscope.compute.core.specification import Context, Specification
from reproscope.compute.jobs.settings import Settings
from reproscope.data.cache import Cache
from reproscope.data.errors import InputError
from reproscope.data.library import Library
from reproscope.data.reading import Unreadable, describe
from reproscope.data.source import Source
from reproscope.data.store import Store

_REPORT_EVERY_SECONDS = 0.2
_SECONDS_TO_JUDGE_PACE = 2


@dataclass(frozen=True)
class _Folders:
    store: Store
    cache: Cache
    library: Library


def warm_up() -> None:
    for specification in SPECIFICATIONS.values():
        specification.warm_up()


def analyse(settings: Settings, specification: Specification) -> None:
    folders, key = _open(settings), specification.key()
    with _context(settings, _reporter(folders.cache, key)) as context:
        context.runner.progress("Reading the inputs", 0, 0)
        for result in specification.run(context):
            folders.store.results.save(key, result, specification.model_dump(mode="json"))


def preview(settings: Settings, specification: Specification) -> dict[str, Any]:
    folders = _open(settings)
    return specification.preview(Context(folders.library.load, remember=folders.cache.remember))


def read_source(settings: Settings, source: Source) -> dict[str, Any]:
    _open(settings).store.uploads.path(source)  # damage can be mended, so it is not remembered
    try:
        content = _open(settings).library.load(source)
    except InputError as error:  # returned, so that a large bad file is not read again
        return {
            "error": str(error),
            "preview": error.preview if isinstance(error, Unreadable) else {},
        }
    return describe(content) | {"preview": content.preview}


@cache
def _open(settings: Settings) -> _Folders:
    store, cache = settings.store(), settings.cache()
    if multiprocessing.parent_process():
        store.disk.hold_temporary_files()
    return _Folders(store, cache, Library(store.uploads, cache))


@contextmanager
def _context(settings: Settings, progress: Progress) -> Iterator[Context]:
    folders = _open(settings)
    with open_runner(settings.scheduler, progress) as runner:
        yield Context(folders.library.load, runner, folders.cache.remember)


def _reporter(cache: Cache, key: str) -> Progress:
    last = begun = 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last, begun
        if done == 0 or time.monotonic() - last > _REPORT_EVERY_SECONDS:
            last = time.monotonic()
            begun = begun if done else last
            is_known = done and last - begun > _SECONDS_TO_JUDGE_PACE
            left = (last - begun) * (total - done) / done if is_known else None
            cache.set(f"progress:{key}", [stage, done, total, left])

    return report
