"""Which uploads a result was made from, whatever they have been called or told since."""

from dataclasses import dataclass
from typing import Any

from reproscope.compute.core.specification import Specification
from reproscope.compute.migrations import readable_specification
from reproscope.compute.titles import distinct_title
from reproscope.data.source import Source
from reproscope.data.store import Store
from reproscope.data.store.links import MAX_TITLE, Link, Origin
from reproscope.data.store.uploads import Upload, Uploads, most_like
from reproscope.data.wording import shorten

_SET_BY_FORMS = ("kind", "score_column")


@dataclass(frozen=True)
class Reopened:
    specification: Specification  # with its inputs as the library now names and reads them
    upload_ids: dict[Source, str]  # of those that it still has
    corrected: list[str]  # the names of those that it now reads differently


def link_to(specification: Specification, store: Store, **labels: Any) -> Link:
    """A new one, which records the uploads that it was made from."""
    listed = store.uploads.all()
    title = labels.get("title") or specification.title()
    if title == specification.title():  # one that somebody chose stays
        title = distinct_title(title, specification, store.links.all())
    labels["title"] = shorten(title, MAX_TITLE)
    labels["origins"] = {
        source.digest(): Origin(upload=upload.id, options=upload.options)
        for source in specification.sources()
        if (upload := most_like(source, listed))
    }
    fields = specification.model_dump(mode="json")
    return store.links.create(key=specification.key(), specification=fields, **labels)


def inputs_of(link: Link) -> list[Source]:
    specification = readable_specification(link)
    return specification.sources() if specification else []


def reopened(link: Link, specification: Specification, uploads: Uploads) -> Reopened:
    """`specification` is the link's, or one made from it."""
    upload_ids: dict[Source, str] = {}
    corrected: dict[str, None] = {}

    def as_now(source: Source) -> Source:
        origin = link.origins.get(source.digest())
        upload = (origin and uploads.get(origin.upload)) or uploads.entry_for(source)
        if upload is None:
            return source
        # Without a record, an option that the library leaves unset is taken as the form's own.
        then = origin.options if origin and origin.upload == upload.id else source.options
        changes = {
            name: value
            for name, value in upload.options
            if value != getattr(then, name) and (value or origin or name not in _SET_BY_FORMS)
        }
        now = source.read_with(**changes).model_copy(update={"name": upload.name})
        upload_ids[now] = upload.id
        if now.options != source.options:
            corrected[upload.name] = None
        return now

    return Reopened(specification.with_sources(as_now), upload_ids, list(corrected))


def results_from(upload: Upload, store: Store) -> list[Link]:
    """Where the file has several entries, those of this one."""
    entries = store.uploads.entries(upload.sha256)

    def is_this(link: Link, source: Source) -> bool:
        origin = link.origins.get(source.digest())
        recorded = (entry for entry in entries if origin and entry.id == origin.upload)
        entry = next(recorded, None) or most_like(source, entries)
        return source.sha256 == upload.sha256 and entry is not None and entry.id == upload.id

    return [link for link in store.links.all() if any(is_this(link, s) for s in inputs_of(link))]
