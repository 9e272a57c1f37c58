"""Who is signed in, and until when. The server decides, so a copied cookie ends with the rest."""

import hmac
import secrets
import threading
import time

from reproscope.data.store.disk import Disk

LIFETIME_SECONDS = 30 * 24 * 3600
_FILE = "sign-ins.json"


class SignIns:
    def __init__(self, disk: Disk, key: str) -> None:
        self._disk, self._key = disk, key
        self._lock = threading.Lock()
        self._ends: dict[str, float] = disk.read_own_json(_FILE, dict[str, float]) or {}

    def begin(self) -> str:
        """The cookie's value."""
        token = secrets.token_urlsafe(24)
        self._set(token, time.time() + LIFETIME_SECONDS)
        return token

    def end(self, token: str) -> None:
        if self.holds(token):
            self._set(token, 0)

    def holds(self, token: str) -> bool:
        return self._ends.get(self.signed(token), 0) > time.time()

    def signed(self, text: str) -> str:
        """With the key, so that the file signs nobody in, and a new key signs everyone out."""
        return hmac.new(self._key.encode(), text.encode(errors="replace"), "sha256").hexdigest()

    def _set(self, token: str, end: float) -> None:
        with self._lock:
            ends = self._ends | {self.signed(token): end}
            self._ends = {name: until for name, until in ends.items() if until > time.time()}
            try:
                self._disk.write_json(self._disk.root / _FILE, self._ends)
            except OSError:  # on a full disk, they last until the server stops
                self._disk.remove(self._disk.root / _FILE)
