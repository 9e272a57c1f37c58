"""Sends an analysis's tasks to a Dask cluster. Data travel through Dask: no disk is shared."""

import hashlib
import pickle
import pkgutil
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from reproscope.compute.core.runner import Progress, Runner
from reproscope.data.errors import InputError
from reproscope.data.versions import current_versions, spelled

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 600  # time for a batch system to start one
_CHECK_SECONDS = 2
_LARGE_BYTES = 2**20


@contextmanager
def open_runner(scheduler: str | None, progress: Progress | None = None) -> Iterator[Runner]:
    """This machine's cores, or the cluster at `scheduler`."""
    if scheduler is None:
        from reproscope.compute.core.compiling import announced

        runner = Runner(progress)
        with announced(runner.progress):
            yield runner
        return
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask. In the checkout, run: bash install cluster"
        ) from error
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}. Is it running?") from error
    # Closing the client, or dying, is what cancels its tasks.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        try:
            yield ClusterRunner(client, progress)
        except KilledWorker as error:
            raise InputError(
                "One task ended several of the cluster's workers in turn, most often for lack of "
                "memory. Give each worker more, or try a smaller input."
            ) from error
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise InputError(
                f"The Dask scheduler at {scheduler} stopped answering. Start it, then run again."
            ) from error


class ClusterRunner(Runner):
    def __init__(self, client: Any, progress: Progress | None) -> None:
        super().__init__(progress)
        self._client = client
        self._sent: dict[bytes, Any] = {}  # futures, by the hash of their bytes
        self._versions = spelled(current_versions())
        self.workers = self._wait_for_threads()
        self._check_installation()
        client.run(_prepare, self._versions)

    def _outputs[Shared, Item, Output](
        self, task: Callable[[Shared, Item], Output], shared: Shared, items: Sequence[Item]
    ) -> Iterator[Output]:
        held = self._send((self._versions, task, shared))
        sealed = [_Sealed(item) for item in items]
        futures = deque(self._client.map(_run, sealed, [held] * len(items), pure=False))
        while futures:
            try:
                # Only this wait has a time limit. On `result`, it would cut a slow download short.
                error = futures[0].exception(_CHECK_SECONDS)
            except TimeoutError:
                self._wait_for_threads()
                continue
            if error:
                self._check_installation()  # a worker may have joined since
            yield futures.popleft().result()

    def _send(self, value: object) -> Any:
        """A large array that the last round had too is not sent again."""
        large: list[memoryview] = []

        def is_small(buffer: pickle.PickleBuffer) -> bool:
            if not (small := buffer.raw().nbytes < _LARGE_BYTES):
                large.append(buffer.raw())
            return small

        rest = pickle.dumps(value, protocol=5, buffer_callback=is_small)
        keys = [hashlib.sha256(buffer).digest() for buffer in large]
        # Unlike scattered data, a task's result is made again if its worker dies.
        self._sent = {
            key: self._sent.get(key)
            or self._client.submit(_Sealed(np.frombuffer(buffer, np.uint8)).open, pure=False)
            for key, buffer in zip(keys, large, strict=True)
        }
        return self._client.submit(_unpickled, rest, *(self._sent[key] for key in keys), pure=False)

    def _check_installation(self) -> None:
        """By a function of Python's own, which a machine without ReproScope can still run."""
        for run in self._client.run_on_scheduler, self._client.run:
            try:
                run(pkgutil.resolve_name, f"{__name__}:CONNECT_SECONDS")
            except ImportError as error:
                raise InputError(
                    f"The cluster cannot run ReproScope ({error}). Install it on every machine."
                ) from error

    def _running_threads(self) -> int:
        """A worker that is short of memory pauses, and takes no task."""
        workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
        return sum(worker["nthreads"] for worker in workers if worker["status"] == "running")

    def _wait_for_threads(self) -> int:
        deadline = time.monotonic() + NO_WORKER_SECONDS
        while not (threads := self._running_threads()):
            if time.monotonic() > deadline:
                raise InputError(
                    f"The cluster has had no worker for {NO_WORKER_SECONDS // 60} minutes, or "
                    "only ones that are paused for lack of memory. Start one with “dask worker”, "
                    "then run again."
                )
            self.progress("Waiting for the cluster's workers", 0, 0)
            time.sleep(0.5)
        return threads


class _Sealed:
    """Keeps Dask from looking inside tuples and lists for tasks of its own."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def open(self) -> Any:
        return self._value


def _unpickled(rest: bytes, *buffers: Any) -> Any:
    return pickle.loads(rest, buffers=buffers)


@cache
def _prepare(versions: str) -> None:
    """On each worker, even one that joins late. Dask's threads are what run side by side."""
    if (found := spelled(current_versions())) != versions:
        raise InputError(
            f"A worker of the cluster has {found}, and this machine {versions}. "
            "Install the same release on both, so that they give the same numbers."
        )
    threadpool_limits(1)


def _run[Output](item: _Sealed, held: tuple[str, Callable[[Any, Any], Output], Any]) -> Output:
    versions, task, shared = held
    _prepare(versions)
    return task(shared, item.open())
