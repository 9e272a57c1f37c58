"""Where a server and its workers keep things, and how much they may use."""

from dataclasses import dataclass
from pathlib import Path

from reproscope.data.cache import Cache
from reproscope.data.store import Store


@dataclass(frozen=True)
class Settings:
    folder: Path
    quota_bytes: int | None = None
    cache_bytes: int = 8 * 10**9
    scheduler: str | None = None

    def store(self) -> Store:
        return Store(self.folder, self.quota_bytes)

    def cache(self) -> Cache:
        return Cache(self.folder / "cache" / "reproscope-derived", self.cache_bytes)
