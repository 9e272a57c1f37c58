"""When a file is too large to hold cell by cell, and which of its matrices is then summed."""

import numpy as np

from reproscope.data.scale import Scale, detect_scale

MOST_DENSE = 50_000_000  # cells × features, which take 400 MB
MAX_STORED_VALUES = 5_000_000_000  # of a sparse matrix, which is read in parts
MAX_CELL_LABELS = 200_000_000  # cells × columns that describe them, kept as categories


def scale_of_stored(values: np.ndarray) -> Scale:
    """From some of the numbers that a sparse matrix stores, which leave out its many zeros."""
    some = values[:200_000].astype(float)
    return detect_scale(np.concatenate([some, np.zeros(2 * len(some))])[:, None])


def are_counts(values: np.ndarray) -> bool:
    return scale_of_stored(values).kind == "counts"
