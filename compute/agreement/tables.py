"""λ and its companions, as tables. `z` has the shape (pathways, pairs of studies, k, k)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reproscope.compute.agreement.specification import letter
from reproscope.compute.agreement.stats.matrices import against_reference
from reproscope.compute.agreement.stats.networks import study_pairs
from reproscope.compute.agreement.stats.pairing import benchmark_lambda, pairing

Labels = Sequence[Sequence[str]]  # for each condition, its name in each study
_CELLS_AT_ONCE = 10**6


def estimate(
    z: np.ndarray, variance: np.ndarray, studies: int, reference: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """A row for each pathway, and its conditions' pairing probabilities."""
    columns, probabilities = [], []
    step = max(1, _CELLS_AT_ONCE // z[0].size)
    for start in range(0, len(z), step):
        part = z[start : start + step], np.broadcast_to(variance, z.shape)[start : start + step]
        found = pairing(*part)
        benchmark = benchmark_lambda(*(against_reference(x, studies, reference) for x in part))
        columns.append([found.lambda_, found.variance, np.sqrt(found.variance), benchmark, found.r])
        probabilities.append(found.probabilities)
    names = ["lambda", "variance", "sigma", "benchmark_lambda", "r"]
    return pd.DataFrame(np.hstack(columns).T, columns=names), np.concatenate(probabilities)


def condition_table(
    z: np.ndarray, probabilities: np.ndarray, labels: Labels, pathways: np.ndarray
) -> pd.DataFrame:
    """Each condition's nearest rival: the one whose network comes closest to taking its place."""
    k, names = len(labels), np.array([own[0] for own in labels], dtype=object)
    leads = np.diagonal(z, axis1=-2, axis2=-1)[..., None] - np.maximum(z, z.mT)
    leads = leads.min(axis=1)
    leads[:, np.arange(k), np.arange(k)] = np.inf
    return pd.DataFrame(
        {
            "pathway": np.repeat(pathways, k),
            "condition": np.tile(names, len(z)),
            "pairing_probability": probabilities.ravel(),
            "nearest_rival": names[leads.argmin(axis=-1).ravel()],
            "lead": leads.min(axis=-1).ravel(),
        }
    )


def preservation_table(z: np.ndarray, labels: Labels, pathways: np.ndarray) -> pd.DataFrame:
    pathway, pair, row, column = np.indices(z.shape).reshape(4, -1)
    one, other = np.array(study_pairs(len(labels[0])))[pair].T
    names = np.array(labels, dtype=object)
    letters = np.array([letter(n) for n in range(names.shape[1])], dtype=object)
    return pd.DataFrame(
        {
            "pathway": pathways[pathway],
            "row_study": letters[one],
            "row_condition": names[row, one],
            "column_study": letters[other],
            "column_condition": names[column, other],
            "z": z.ravel(),
        }
    )
