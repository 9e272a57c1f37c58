"""Offers back the files and results whose records are gone, as after a partial restore."""

from contextlib import suppress

from reproscope.compute.analyses import SPECIFICATIONS
from reproscope.compute.core.specification import kind_of
from reproscope.compute.migrations import stored_specification
from reproscope.compute.origins import inputs_of
from reproscope.data.errors import InputError
from reproscope.data.source import Source
from reproscope.data.store import Store
from reproscope.data.store.links import MAX_TITLE
from reproscope.data.wording import shorten


def found_results(store: Store) -> dict[str, str]:
    """A title for each, by key."""
    keys = (key for key in store.unlinked_results() if kind_of(key) in SPECIFICATIONS)
    return {key: _title(store, key) for key in keys}


def restore_results(store: Store) -> None:
    for key, title in found_results(store).items():
        index = store.results.index(key)
        specification = index.get("specification") or {"kind": kind_of(key)}
        stored_format = index.get("format", 1)
        store.links.create(key=key, specification=specification, format=stored_format, title=title)


def found_files(store: Store) -> dict[Source, int]:
    """With their sizes. One that a result was made from has its name and read options again."""
    sizes = store.uploads.unlisted()
    links = store.links.all() if sizes else []
    known = {source.sha256: source for link in reversed(links) for source in inputs_of(link)}
    return {
        known.get(sha256) or Source(sha256=sha256, name=f"Unnamed file {sha256[:8]}"): size
        for sha256, size in sorted(sizes.items())
    }


def restore_files(store: Store) -> None:
    for source in found_files(store):
        store.uploads.entry_for(source)


def _title(store: Store, key: str) -> str:
    index = store.results.index(key)
    title = next(iter(index.get("summary") or ["A result that cannot be read"]))
    with suppress(KeyError, ValueError, InputError):
        title = stored_specification(index["specification"], index["format"]).title()
    return shorten(str(title), MAX_TITLE)
