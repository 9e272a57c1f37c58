"""A matrix built row by row, in memory while it is of a usual size and on disk after that."""

import tempfile
from collections.abc import Iterable
from itertools import chain

import numpy as np

from reproscope.data.reading import limits

_IN_MEMORY_CELLS = 2**25


def stack(parts: Iterable[np.ndarray], width: int, name: str) -> np.ndarray:
    """The parts one below another, as float64."""
    values = np.empty(_IN_MEMORY_CELLS)  # only what is written to takes up memory
    parts, height = iter(parts), 0
    for part in parts:
        start, stop = height * width, (height + len(part)) * width
        if stop > len(values):
            parts = chain([values[:start].reshape(height, width), part], parts)
            return _on_disk(parts, width, name)
        values[start:stop] = part.ravel()
        height += len(part)
    values.resize((height, width), refcheck=False)
    return values


def _on_disk(parts: Iterable[np.ndarray], width: int, name: str) -> np.ndarray:
    """The file has no name, and goes with the array."""
    height = 0
    with tempfile.TemporaryFile() as file:
        for part in parts:
            height += len(part)
            limits.check(height * width, limits.MAX_CELLS, "numbers", name)
            file.write(np.ascontiguousarray(part, dtype=np.float64).ravel().data)
        file.flush()
        return np.memmap(file, np.float64, "c", shape=(height, width))
