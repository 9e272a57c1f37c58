"""A bounded queue in which identical requests share a job and long jobs starve no short ones."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from pebble import ProcessExpired

from reproscope.compute.jobs.workers import Worker, Workers
from reproscope.data.errors import InputError, explain

log = logging.getLogger(__name__)

Lane = Literal["regular", "express"]
LANES: dict[Lane, int] = {"regular": 2, "express": 1}
WORKERS = sum(LANES.values()) + 1  # one is kept from jobs, for the forms' previews
EXPRESS_SECONDS = 20.0
MAX_WAITING = 32


@dataclass(eq=False)
class Job:
    key: str
    work: Callable[[], Any]
    tidy: Callable[[], None]  # called after each attempt, once its process can write no more
    watchers: set[str] = field(default_factory=set)
    lane: Lane | None = None  # None while it waits
    future: Future[Any] | None = None
    too_long_for_express: bool = False
    error: str | None = None
    finished: threading.Event = field(default_factory=threading.Event)


class JobQueue:
    """Jobs take the regular lanes in turn. While those are full, each waiting job is tried in the
    express lane. It goes back to waiting if, within `express_seconds`, it has neither finished
    nor reached its turn.
    """

    def __init__(self, workers: Workers, express_seconds: float = EXPRESS_SECONDS) -> None:
        self._workers = workers
        self._express_seconds = express_seconds
        self._lock = threading.RLock()
        self._watched: dict[str, Job] = {}
        self._unfinished: list[Job] = []  # oldest first

    def submit(
        self, key: str, work: Callable[[], Any], watcher: str, tidy: Callable[[], None]
    ) -> Job:
        with self._lock:
            job = self._watched.get(key)
            if job is None or job.finished.is_set():
                if len(self._in(None)) >= MAX_WAITING:
                    raise InputError(
                        f"{MAX_WAITING} jobs are waiting already. Cancel one, or try again later."
                    )
                # Whoever saw it fail follows the new attempt too.
                job = self._watched[key] = Job(key, work, tidy, job.watchers if job else set())
                self._unfinished.append(job)
                log.info("Job %s joined the queue, at place %d", key, len(self._unfinished))
            job.watchers.add(watcher)
            self._dispatch()
            return job

    def find(self, key: str, watcher: str) -> Job | None:
        """The watcher's job, if it is waiting, running or has failed."""
        with self._lock:
            job = self._watched.get(key)
            return job if job and watcher in job.watchers else None

    def jobs_ahead(self, job: Job) -> int | None:
        """None unless it is waiting."""
        with self._lock:
            return self._unfinished.index(job) if job in self._in(None) else None

    def hand_over(self, key: str, watcher: str, successor: str) -> None:
        with self._lock:
            if job := self.find(key, watcher):
                job.watchers ^= {watcher, successor}

    def cancel(self, key: str, watcher: str) -> None:
        """The job itself stops only when nobody is waiting for it any more."""
        with self._lock:
            if not (job := self.find(key, watcher)):
                return
            job.watchers.remove(watcher)
            if job.watchers:
                return
            del self._watched[key]
            if job in self._in(None):
                self._unfinished.remove(job)
                job.finished.set()
            elif job.future:
                job.future.cancel()

    def call(self, work: Callable[[], Any]) -> Any:
        """Runs something brief at once, outside the lanes."""
        try:
            return self._workers.use(lambda worker: worker.schedule(work).result())
        except (ProcessExpired, BrokenProcessPool) as error:
            raise InputError(_message(error)) from error

    def _in(self, lane: Lane | None) -> list[Job]:
        return [job for job in self._unfinished if job.lane == lane]

    def _dispatch(self) -> None:
        for job in self._unfinished:
            free = [lane for lane, size in LANES.items() if len(self._in(lane)) < size]
            was_waiting = job.lane is None
            if "regular" in free:
                job.lane = "regular"
            elif "express" in free and was_waiting and not job.too_long_for_express:
                job.lane = "express"
            if was_waiting and job.lane:
                threading.Thread(target=self._supervise, args=(job,), daemon=True).start()

    def _supervise(self, job: Job) -> None:
        started, again, failure = time.monotonic(), False, None
        try:
            self._workers.use(lambda worker: self._attempt(job, worker))
            log.info("Job %s finished in %.1f s", job.key, time.monotonic() - started)
        except CancelledError:
            again = bool(job.watchers and job.future and job.future.cancelled())
            log.info("Job %s %s", job.key, "waits for its turn" if again else "was cancelled")
        except Exception as error:
            failure = _message(error)
            log.warning("Job %s failed: %r", job.key, error, exc_info=not explain(error))
        try:
            job.tidy()
        finally:
            self._release(job, failure, again=again)

    def _attempt(self, job: Job, worker: Worker) -> None:
        future = worker.schedule(job.work)
        with self._lock:
            job.future = future
            if not job.watchers:
                future.cancel()
        with suppress(TimeoutError):
            future.exception(self._express_seconds)
        with self._lock:
            if job.lane == "express" and future.cancel():
                job.too_long_for_express = True
        future.result()

    def _release(self, job: Job, failure: str | None, *, again: bool) -> None:
        with self._lock:
            job.lane, job.future, job.error = None, None, failure
            if not (again and job.watchers):
                self._unfinished.remove(job)
                if not failure and self._watched.get(job.key) is job:
                    del self._watched[job.key]
                job.finished.set()
            self._dispatch()


def _message(error: Exception) -> str:
    if isinstance(error, ProcessExpired | BrokenProcessPool):
        return (
            "The process doing this work died, most often for lack of memory. "
            "Nothing else was affected. Try again, or try a smaller input."
        )
    return explain(error) or (
        f"ReproScope hit a fault of its own ({type(error).__name__}). "
        "The server's log has the details."
    )
