"""A folder of small JSON records, each under its identifier."""

import logging
import re
import threading
from typing import Any

from pydantic import ValidationError

from reproscope.data.source import Frozen
from reproscope.data.store.disk import Disk

log = logging.getLogger(__name__)


class Record(Frozen):
    id: str
    created: str


class Records[R: Record]:
    def __init__(self, disk: Disk, name: str, model: type[R]) -> None:
        self._disk = disk
        self._folder = disk.folder(name)
        self._model = model
        self._lock = threading.RLock()

    def get(self, identifier: object) -> R | None:
        """Takes anything a browser may send: only a well-formed identifier reaches the disk."""
        if not isinstance(identifier, str) or not re.fullmatch(r"[0-9a-f]{32}", identifier):
            return None
        try:
            return self._model.model_validate_json(
                (self._folder / f"{identifier}.json").read_bytes()
            )
        except FileNotFoundError:
            return None
        except ValidationError:
            log.warning("%s/%s….json is damaged, and is passed over", self._folder, identifier[:6])
            return None

    def all(self) -> list[R]:
        """Newest first."""
        found = filter(None, (self.get(path.stem) for path in self._folder.glob("*.json")))
        return sorted(found, key=lambda record: record.created, reverse=True)

    def damaged(self) -> list[str]:
        """The records that cannot be read, by their place in the data folder."""
        paths = self._folder.glob("[0-9a-f]" * 32 + ".json")
        return [f"{path.parent.name}/{path.name}" for path in paths if not self.get(path.stem)]

    def put(self, record: R) -> R:
        self._disk.write_json(self._folder / f"{record.id}.json", record.model_dump(mode="json"))
        return record

    def update(self, identifier: str, **changes: Any) -> R | None:
        with self._lock:
            record = self.get(identifier)
            changed = record and self._model(**{**dict(record), **changes})
            return self.put(changed) if changed and changed != record else record

    def delete(self, record: R) -> None:
        with self._lock:
            self._disk.remove(self._folder / f"{record.id}.json")
