"""Keeps uploads, results and links for good, in plain formats.

Only a user's request deletes one. What has lost its record is kept, and can be restored.
"""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from reproscope.data.cache import drop_cache_of_format_1
from reproscope.data.errors import InputError
from reproscope.data.store.disk import Disk
from reproscope.data.store.links import Links
from reproscope.data.store.results import Results
from reproscope.data.store.uploads import Uploads
from reproscope.data.versions import FORMAT

LOCK, ADDRESS = "server.lock", "server-address.json"  # of the server that is using the folder


class Store:
    def __init__(self, folder: Path, quota_bytes: int | None = None) -> None:
        self.folder = folder
        self.disk = Disk(folder, quota_bytes)
        marker = self.disk.read_own_json("store.json", dict[Literal["format"], int]) or {}
        self._format = marker.get("format")
        if (self._format or 0) > FORMAT:
            raise InputError(
                f"The data folder {folder} has format {self._format}, and this ReproScope reads up "
                f"to {FORMAT}. Upgrade ReproScope, or choose another folder with --data-dir."
            )
        self.uploads = Uploads(self.disk)
        self.results = Results(self.disk)
        self.links = Links(self.disk)

    def tidy(self) -> None:
        """Removes what a killed server left unfinished. Call it before any work starts."""
        for path in list(self.disk.staging.iterdir()):
            self.disk.remove(path)
        self.results.drop_replaced_estimates()
        if self._format != FORMAT:
            drop_cache_of_format_1(self.folder / "cache")
            with suppress(OSError):  # a full disk must not keep its owner from freeing it
                self.disk.write_json(self.folder / "store.json", {"format": FORMAT})

    def unlinked_results(self) -> list[str]:
        """Their keys."""
        return sorted(self.results.keys() - {link.key for link in self.links.all()})
