"""A link is a random token for one run of an analysis, with its title and note."""

import secrets
from typing import Any

from pydantic import Field

from data.store.disk import Disk, now
from data.store.records import Record, Records
from data.versions import FORMAT

MAX_TITLE = 200
MAX_NOTE = 5000


class Link(Record):
    key: str  # names the result, which identical analyses share
    specification: dict[str, Any]
    title: str = Field(max_length=MAX_TITLE)
    note: str = Field("", max_length=MAX_NOTE)
    example: str | None = None
    format: int = 1  # of the specification


class Links(Records[Link]):
    def __init__(self, disk: Disk) -> None:
        super().__init__(disk, "links", Link)

    def create(self, **fields: Any) -> Link:
        return self.put(Link(id=secrets.token_hex(16), created=now(), format=FORMAT, **fields))

    def revoke(self, link: Link) -> Link:
        """The old token stops working, and the result moves to a new one."""
        with self._lock:
            link = self.get(link.id) or link  # with any edit made meanwhile
            renewed = self.put(link.model_copy(update={"id": secrets.token_hex(16)}))
            self.delete(link)
        return renewed
