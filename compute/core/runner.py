"""Runs an analysis's short tasks side by side, and reports how far they are."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

from threadpoolctl import ThreadpoolController

Progress = Callable[[str, int, int], None]


def usable_cores() -> int:
    return os.process_cpu_count() or 1


@lru_cache(1)
def _libraries(_modules: int) -> ThreadpoolController:
    """Finding the loaded BLAS libraries takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


class Runner:
    """Uses threads, so a task should spend its time in BLAS or in `nogil` numba code.

    A task is a module-level function of picklable arguments, since a cluster may run it instead.
    It draws random numbers from its item and the seed alone, never from the number of workers.
    """

    def __init__(self, progress: Progress | None = None, workers: int | None = None) -> None:
        self.progress = progress or (lambda stage, done, total: None)
        self.workers = workers or usable_cores()

    def map[Shared, Item, Output](
        self,
        task: Callable[[Shared, Item], Output],
        shared: Shared,
        items: Sequence[Item],
        *,
        stage: str,
    ) -> list[Output]:
        """`task(shared, item)` for every item, in order. `stage` names the work to the user."""
        outputs: list[Output] = []
        self.progress(stage, 0, len(items))
        for output in self._outputs(task, shared, items):
            outputs.append(output)
            self.progress(stage, len(outputs), len(items))
        return outputs

    def _outputs[Shared, Item, Output](
        self, task: Callable[[Shared, Item], Output], shared: Shared, items: Sequence[Item]
    ) -> Iterator[Output]:
        with _libraries(len(sys.modules)).limit(limits=1), ThreadPoolExecutor(self.workers) as pool:
            yield from pool.map(partial(task, shared), items)
