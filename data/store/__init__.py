"""Keeps uploads, results and links for good, in plain formats."""

from pathlib import Path

from data.errors import InputError
from data.store.disk import Disk, read_json
from data.store.links import Links
from data.store.results import Results
from data.store.uploads import Uploads
from data.versions import FORMAT


class Store:
    def __init__(self, folder: Path, quota_bytes: int | None = None) -> None:
        self.folder = folder
        self.disk = Disk(folder, quota_bytes)
        marker = folder / "store.json"
        if not marker.exists():
            self.disk.write_json(marker, {"format": FORMAT})
        elif (found := read_json(marker)["format"]) > FORMAT:
            raise InputError(
                f"The data folder {folder} has format {found}, and this ReproScope reads up to "
                f"{FORMAT}. Upgrade ReproScope, or choose another folder with --data-dir."
            )
        self.uploads = Uploads(self.disk)
        self.results = Results(self.disk)
        self.links = Links(self.disk)

    def tidy(self) -> None:
        """Removes what a killed server left unfinished. Call it before any work starts."""
        for path in list(self.disk.staging.iterdir()):
            self.disk.remove(path)
        if self.uploads.intact():
            self.uploads.drop_unlisted()
        if self.links.intact():
            self.results.keep_only({link.key for link in self.links.all()})
