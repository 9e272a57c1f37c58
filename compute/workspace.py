"""One installation's library, results and jobs: all that the pages may ask for."""

import hashlib
import io
import logging
import threading
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from reproscope.compute.core.example import Example
from reproscope.compute.core.specification import Specification
from reproscope.compute.jobs import tasks
from reproscope.compute.jobs.queue import WORKERS, JobQueue
from reproscope.compute.jobs.settings import Settings
from reproscope.compute.jobs.workers import Workers, living_processes
from reproscope.compute.migrations import is_revised, specification_of
from reproscope.compute.origins import link_to
from reproscope.compute.titles import distinct_title
from reproscope.data.content import Content
from reproscope.data.errors import InputError, explain
from reproscope.data.library import Library
from reproscope.data.reading import Unreadable
from reproscope.data.result import Result
from reproscope.data.source import Source
from reproscope.data.store.links import Link
from reproscope.data.store.results import DamagedResult, Stage
from reproscope.data.store.uploads import Upload
from reproscope.data.wording import count

log = logging.getLogger(__name__)
_SMALLEST_RESULT_BYTES = 50_000


@dataclass(frozen=True)
class Status:
    state: Literal["done", "running", "failed", "stopped"]
    stage: Stage | None  # what there is to show
    message: str = ""
    fraction: float | None = None
    seconds_left: float | None = None  # of the present step


class Workspace:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = settings.store()
        self.cache = settings.cache()
        self.workers = Workers(WORKERS, tasks.warm_up)
        self._library = Library(self.store.uploads, self.cache)
        self._queue = JobQueue(self.workers)
        self._example_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._linking = threading.RLock()  # no result goes while a link to it is being made

    def tidy(self) -> None:
        """Removes what a killed server left unfinished. Call it before any work starts."""
        self.store.tidy()
        self.cache.sweep()

    def inspect(self, source: Source) -> dict[str, Any]:
        """What the file holds, with the corner of its table. A worker does the reading."""
        self.store.uploads.path(source)
        work = partial(tasks.read_source, self.settings, source)
        found = self._remembered(f"inspect:{source.digest()}", work, [source])
        if "error" in found:
            raise Unreadable(found["error"], found["preview"])
        return found

    def load(self, source: Source) -> Content:
        self.inspect(source)
        return self._library.load(source)

    def read_upload(self, upload: Upload, **changes: Any) -> Upload:
        """Reads it, after any change of name or options, and records what was found."""
        try:
            found = self.inspect(upload.model_copy(update=changes).source())
            preview, error = found["preview"], None
            description = {name: value for name, value in found.items() if name != "preview"}
        except (InputError, OSError, MemoryError) as refusal:
            preview = refusal.preview if isinstance(refusal, Unreadable) else {}
            description, error = None, explain(refusal) or str(refusal)
        taken = preview.get("guessed", {}).get("worksheet")
        others = tuple(w for w in preview.get("choices", {}).get("worksheet", ()) if w != taken)
        findings = {"description": description, "error": error, "worksheets": others}
        try:
            return self.store.uploads.update(upload.id, **changes, **findings) or upload
        except OSError:
            if changes:
                raise
            return upload.model_copy(update=findings)  # on a full disk, it can still be deleted

    def delete_upload(self, upload: Upload) -> None:
        self.cache.forget(upload.sha256)  # first too, in case the server is killed in between
        self.store.uploads.delete(upload)
        self.cache.forget(upload.sha256)
        log.info("Upload %s was deleted", upload.sha256[:12])

    def preview(self, specification: Specification) -> dict[str, Any]:
        work = partial(tasks.preview, self.settings, specification)
        return self._remembered(f"preview:{specification.key()}", work, specification.sources())

    def start(self, specification: Specification, **labels: Any) -> Link:
        """A new link, at which the result appears: at once, if it was ever computed."""
        with self._linking:
            link = link_to(specification, self.store, **labels)
            try:
                self.resume(link)
            except Exception:
                self.store.links.delete(link)
                raise
        return link

    def resume(self, link: Link) -> None:
        damaged = False
        try:
            if (result := self.store.results.load(link.key)) and result.complete:
                return
        except DamagedResult:
            damaged = True
        specification = specification_of(link)
        for source in specification.sources():
            self.store.uploads.path(source)
        self.store.disk.require_room(_SMALLEST_RESULT_BYTES)
        key = specification.key()
        if key != link.key:  # the method has changed since the link was made
            self.store.links.update(link.id, key=key)
            self._drop_if_unlinked(link.key)
        elif damaged:
            log.warning("The result %s is damaged, and is computed again", key)
            self.store.results.delete(key)
        work = partial(tasks.analyse, self.settings, specification)
        self._queue.submit(key, work, link.id, partial(self._after_job, specification))

    def rerun(self, link: Link, specification: Specification) -> Link:
        """By today's method, at a new link. The old result stays."""
        title = distinct_title(link.title, specification, [link])
        return self.start(specification, title=title, note=link.note)

    def result(self, link: Link) -> Result | None:
        """A damaged one is computed again, if that would give the same numbers."""
        try:
            return self.store.results.load(link.key)
        except DamagedResult as damage:
            if is_revised(link):
                raise
            try:
                with self._linking:
                    self.resume(link)
            except InputError as obstacle:
                raise InputError(f"{damage} {obstacle}") from None
            return None

    def status(self, link: Link) -> Status:
        job = self._queue.find(link.key, link.id)
        stage = self.store.results.stage(link.key)
        if stage == "complete":
            return Status("done", stage)
        if job is None:
            return Status("stopped", stage)
        if job.error:
            return Status("failed", stage, job.error)
        if (ahead := self._queue.jobs_ahead(job)) is not None:
            return Status("running", stage, f"Waiting for its turn, {count(ahead, 'job')} ahead")
        step, done, total, left = self.cache.get(f"progress:{link.key}") or ("Working", 0, 0, None)
        return Status("running", stage, step, done / total if total else None, left)

    def cancel(self, link: Link) -> None:
        self._queue.cancel(link.key, link.id)

    def revoke(self, link: Link) -> Link:
        with self._linking:
            renewed = self.store.links.revoke(link)
        self._queue.hand_over(link.key, link.id, renewed.id)
        log.info("A link to %s was revoked", link.key)
        return renewed

    def delete(self, link: Link) -> None:
        self.store.links.delete(link)
        self.cancel(link)
        self._drop_if_unlinked(link.key)
        log.info("A link to %s was deleted", link.key)

    def example_files(self, example: Example) -> dict[str, bytes]:
        return self._queue.call(example.files)

    def open_example(self, example: Example) -> Link:
        with self._example_locks[example.slug]:
            for link in self.store.links.all():
                is_current = link.example == example.slug and not is_revised(link)
                if is_current and self.status(link).state in ("done", "running"):
                    return link
            files = self.example_files(example)
            by_hash = {hashlib.sha256(content).hexdigest(): name for name, content in files.items()}
            specification = example.specification(
                {name: Source(sha256=digest, name=name) for digest, name in by_hash.items()}
            )
            for source in specification.sources():
                content = files[by_hash[source.sha256]]
                self.store.uploads.add_stream(io.BytesIO(content), source, len(content))
            return self.start(
                specification, title=example.title, note=example.caveat, example=example.slug
            )

    def _remembered(
        self, key: str, work: partial[dict[str, Any]], sources: list[Source]
    ) -> dict[str, Any]:
        try:
            return self.cache.remember(key, lambda: self._queue.call(work))
        finally:
            self._forget_deleted(sources)

    def _after_job(self, specification: Specification) -> None:
        """A job may have been killed as it wrote, or have outlived its link or its inputs."""
        key = specification.key()
        self.store.disk.drop_scratch(living_processes)
        self._drop_if_unlinked(key)
        self._forget_deleted(specification.sources())
        self.cache.set(f"progress:{key}", None)
        if self.store.results.stage(key) != "complete":
            self.cache.sweep()

    def _drop_if_unlinked(self, key: str) -> None:
        with self._linking:
            if all(link.key != key for link in self.store.links.all()):
                self.store.results.delete(key)

    def _forget_deleted(self, sources: list[Source]) -> None:
        for source in sources:
            if not self.store.uploads.holds(source.sha256):
                self.cache.forget(source.sha256)
