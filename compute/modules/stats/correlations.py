"""The correlations among any genes of one data set.

The correlations of m genes are kept as *pairs*: the lower triangle, row by row. The pairs of the
first k genes are then the first k(k − 1)/2 values, so one random draw serves every module size.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reproscope.compute.core.kernel import kernel

_MOST_GENES_HELD = 5000  # whose whole matrix takes 100 MB


@dataclass(frozen=True, eq=False)
class Correlations:
    """Looks correlations up where the genes are few, and multiplies where they are many."""

    standardised: np.ndarray
    whole: np.ndarray | None

    @classmethod
    def of(cls, standardised: np.ndarray) -> Self:
        few = len(standardised) <= _MOST_GENES_HELD
        return cls(standardised, standardised @ standardised.T if few else None)

    def pairs(self, genes: np.ndarray) -> np.ndarray:
        if self.whole is not None:
            return _triangle(self.whole, genes)
        rows = self.standardised[genes]
        return _triangle(rows @ rows.T, np.arange(len(genes)))


@kernel()
def pair_count(genes: int) -> int:
    return genes * (genes - 1) // 2


@kernel()
def _triangle(matrix: np.ndarray, genes: np.ndarray) -> np.ndarray:
    pairs = np.empty(pair_count(len(genes)), np.float32)
    for i in range(len(genes)):
        row, out = matrix[genes[i]], pairs[pair_count(i) :]
        for j in range(i):
            out[j] = row[np.uintp(genes[j])]  # unsigned, or numba checks for a negative index
    return pairs
