"""Kills a server at bad moments, and checks what the next one finds."""

import itertools
import random
import threading
import time
from contextlib import suppress
from http.client import HTTPException

import psutil

from reproscope.data.hashing import sha256_of
from reproscope.data.store import Store
from tests.caller import Caller
from tests.server import eventually
from tests.studies import Study

MOMENTS = ["upload", "job", "save", "edit"]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def until_cut_off(requests):
    def make():
        with suppress(OSError, HTTPException):
            requests()

    threading.Thread(target=make, daemon=True).start()


class Ordeal:
    def __init__(self, server):
        self.server, self.caller = server, Caller(server.url)
        self.store, self.random = Store(server.folder), random.Random(0)
        self.seeds, self.twins = itertools.count(), {}
        self.edited = self._start("tables")

    def kill_during(self, moment):
        """Gives the files left half-written, and the seconds for which the workers lived on."""
        token = self._start("tables")
        self.twins[token] = self.caller.finished(token)
        self.caller.finished(self.edited)
        children = self.server.children()
        getattr(self, f"_reach_{moment}")()
        self.server.stop(kill=True)
        killed = time.monotonic()
        eventually(lambda: all(map(has_ended, children)), 30)
        outcome = len(list(self.store.disk.staging.iterdir())), time.monotonic() - killed
        self.server.start()
        self._check()
        return outcome

    def _start(self, kind, **changes):
        return self.caller.start(Study(kind, next(self.seeds), **changes).archive())

    def _reach_upload(self):
        content = b"id,x,y\n" + b"".join(b"g%d,1,%d\n" % (n, n) for n in range(400_000))
        transfer, piece = f"{next(self.seeds):x}", 2**16

        def send():
            for offset in range(0, len(content), piece):
                place = {"size": len(content), "transfer": transfer, "offset": offset}
                self.caller.send("upload", content[offset : offset + piece], **place)

        until_cut_off(send)
        self._watch_for(f"{transfer}.part", self.random.uniform(0, 0.9) * len(content))

    def _reach_edit(self):
        def save():
            for n in itertools.count():
                stored = self.store.links.get(self.edited)
                before = {"title": stored.title, "note": stored.note}
                self.caller.press(self.edited, "save", title=str(n), note="x" * 5000, edited=before)

        until_cut_off(save)
        self._watch_for(f"*.scratch/{self.edited}.json", 0)

    def _reach_job(self):
        key = self.store.links.get(self._start("agreement", resamples=100_000)).key
        if self.random.random() < 0.8:  # otherwise, before it has any estimates
            eventually(lambda: self.store.results.stage(key))

    def _reach_save(self):
        """A save can be over too soon to be seen, so results keep coming."""
        while True:
            key = self.store.links.get(self._start("rankings")).key
            if self._watch_for("*.scratch/*.parquet", 0, lambda key=key: self._is_complete(key)):
                return

    def _is_complete(self, key):
        return self.store.results.stage(key) == "complete"

    def _watch_for(self, pattern, size, missed=lambda: False):
        deadline = time.monotonic() + 300
        while not missed():
            assert time.monotonic() < deadline, "it never happened"
            with suppress(FileNotFoundError):
                if any(p.stat().st_size >= size for p in self.store.disk.staging.glob(pattern)):
                    return True
            time.sleep(0.001)
        return False

    def _check(self):
        assert list(self.store.disk.staging.iterdir()) == []
        assert not self.store.links.damaged() and not self.store.uploads.damaged()
        assert self.caller.finished(self.edited)
        for token, twin in self.twins.items():
            assert self.caller.get(f"/r/{token}.json").json == twin
        for link in self.store.links.all():
            assert not self.caller.is_running(link.id)
            if not self._is_complete(link.key):
                assert "Run again" in self.caller.page(f"/r/{link.id}").text
        for folder in (self.store.folder / "results").iterdir():
            assert self.store.results.load(folder.stem).tables
        files = {path.name: sha256_of(path) for path in (self.store.folder / "files").iterdir()}
        assert all(name == content for name, content in files.items())
        assert files.keys() >= {upload.sha256 for upload in self.store.uploads.all()}
