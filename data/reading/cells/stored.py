"""What every format of single cells gives once it is open."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

# The cell, the feature and the value of some of the stored numbers.
Triplets = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(kw_only=True, eq=False)
class Stored:
    ids: dict[str, list[str]]  # the columns that name the features, the chosen one first
    cells: list[str]
    parts: Iterator[Triplets] | Iterator[np.ndarray]  # if `dense`, blocks of cells × features
    dense: bool = False
    are_cells: bool = True  # False for a dense matrix with few zeros, whose rows are samples
    facts: dict[str, pd.Categorical] = field(default_factory=dict)
    feature_types: list[str] = field(default_factory=list)  # as Cell Ranger gives them

    @property
    def features(self) -> list[str]:
        return next(iter(self.ids.values()))

    def triplets(self) -> Iterator[Triplets]:
        first = 0
        for part in self.parts:
            if isinstance(part, tuple):
                yield part
                continue
            cells, features = np.nonzero(part)
            yield cells + first, features, part[cells, features]
            first += len(part)
