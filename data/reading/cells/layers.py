"""When a file is too large to hold cell by cell, and which of its matrices is then summed."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from reproscope.data.scale import Scale, detect_scale

MOST_DENSE = 50_000_000  # cells × features, which take 400 MB
MAX_STORED_VALUES = 5_000_000_000  # of a sparse matrix, which is read in parts
MAX_CELL_LABELS = 200_000_000  # cells × columns that describe them, kept as categories


def scale_of_stored(values: np.ndarray) -> Scale:
    """From some of the numbers that a sparse matrix stores, which leave out its many zeros."""
    some = values[:200_000].astype(float)
    return detect_scale(np.concatenate([some, np.zeros(2 * len(some))])[:, None])


def layer_to_sum(places: Sequence[str], some_values: Callable[[str], np.ndarray]) -> str:
    """The first that holds raw counts. Whole numbers in a layer such as "unspliced" do not do."""
    likely = (place for place in places if re.search("(?i)^X$|count|raw|umi", place))
    counts = (place for place in likely if scale_of_stored(some_values(place)).kind == "counts")
    return next(counts, places[0])
