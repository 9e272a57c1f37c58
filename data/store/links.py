"""A link is a random token for one run of an analysis, with its title and note."""

import secrets
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from reproscope.data.source import Frozen, ReadOptions
from reproscope.data.store.disk import Disk, now
from reproscope.data.store.records import Record, Records
from reproscope.data.versions import FORMAT

MAX_TITLE = 200
MAX_NOTE = 5000


class Origin(Frozen):
    """The upload that an input was taken from, and how the library read it at the time."""

    upload: str
    options: ReadOptions


class Link(Record):
    key: str  # names the result, which identical analyses share
    specification: dict[str, Any]
    title: str = Field(max_length=MAX_TITLE)
    note: str = Field("", max_length=MAX_NOTE)
    example: str | None = None
    origins: dict[str, Origin] = Field(default_factory=dict)  # by the digest of each input
    format: int = 1  # of the specification


class Links(Records[Link]):
    def __init__(self, disk: Disk) -> None:
        super().__init__(disk, "links", Link)

    def create(self, **fields: Any) -> Link:
        return self.put(
            Link(id=secrets.token_hex(16), created=now(), **{"format": FORMAT} | fields)
        )

    def edit(
        self, link: Link, before: Mapping[str, str], after: Mapping[str, str]
    ) -> dict[str, str]:
        """Saves the texts that differ from `before`, unless someone else has changed one of them.

        Then nothing is saved, and what they wrote is returned.
        """
        changes = {name: text for name, text in after.items() if text != before[name]}
        with self._lock:
            stored = dict(self.get(link.id) or link)
            clashes = {n: stored[n] for n in changes if stored[n] not in (before[n], after[n])}
            if not clashes:
                self.update(link.id, **changes)
        return clashes

    def revoke(self, link: Link) -> Link:
        """The old token stops working, and the result moves to a new one."""
        with self._lock:
            link = self.get(link.id) or link  # with any edit made meanwhile
            renewed = self.put(link.model_copy(update={"id": secrets.token_hex(16)}))
            self.delete(link)
        return renewed
