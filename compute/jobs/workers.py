"""A warm pool of spawned processes, any of which can be killed without harming the others."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any

import pebble


class Worker:
    """One process. A pebble pool breaks when an idle member dies, so each has its own pool."""

    def __init__(self) -> None:
        self._pool: pebble.ProcessPool | None = None
        self._lock = threading.RLock()
        self._retired = False

    def start(self) -> pebble.ProcessPool:
        with self._lock:
            if self._retired:
                raise RuntimeError("The server is stopping")
            if self._pool is None or not self._pool.active:
                self.kill()
                self._pool = pebble.ProcessPool(
                    max_workers=1,
                    initializer=_initialise,
                    context=multiprocessing.get_context("spawn"),
                )
                _ = self._pool.active  # asking is what starts the process
            return self._pool

    def schedule(self, work: Callable[[], Any]) -> Future[Any]:
        return self.start().schedule(work)

    def kill(self, *, for_good: bool = False) -> None:
        """Returns once the process is gone."""
        with self._lock:
            self._retired |= for_good
            if self._pool is not None:
                self._pool.stop()
                self._pool.join()
                self._pool = None


class Workers:
    def __init__(self, size: int, warm_up: Callable[[], Any]) -> None:
        self._warm_up = warm_up
        self._all = [Worker() for _ in range(size)]
        self._idle = deque(self._all)  # the warmest first
        self._available = threading.Semaphore(size)

    def start(self) -> None:
        self._warm_in_background(len(self._all))

    def use[Outcome](
        self, action: Callable[[Worker], Outcome], *, coldest: bool = False
    ) -> Outcome:
        """Lends an idle worker. If the action is cancelled, its process has gone on return."""
        with self._available:
            worker = self._idle.pop() if coldest else self._idle.popleft()
            killed = False
            try:
                try:
                    return action(worker)
                except BrokenProcessPool:  # it had died before it took this work
                    return action(worker)
            except CancelledError, pebble.ProcessExpired:
                killed = True
                worker.kill()
                raise
            finally:
                (self._idle.append if killed else self._idle.appendleft)(worker)
                if killed and not coldest:
                    self._warm_in_background(1)

    def stop(self) -> None:
        for worker in self._all:
            worker.kill(for_good=True)

    def _warm_in_background(self, workers: int) -> None:
        """One at a time: the first compiles, if need be, and the others load what it has cached."""

        def warm() -> None:
            for _ in range(workers):
                # Whatever stops a warm-up stops a job too, and is reported there.
                with suppress(Exception):
                    self.use(lambda worker: worker.schedule(self._warm_up).result(), coldest=True)

        threading.Thread(target=warm, daemon=True).start()


def living_processes() -> set[int | None]:
    """This one and its workers."""
    return {os.getpid(), *(child.pid for child in multiprocessing.active_children())}


def _initialise() -> None:
    # pebble's own handler would wait until a kernel returns.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)  # pages stay quick while every core computes


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
