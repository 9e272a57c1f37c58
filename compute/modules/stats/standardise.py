"""Turns values into rows whose products are correlations."""

import numpy as np
import pandas as pd

_BIWEIGHT_REACH = 9  # median absolute deviations, beyond which a value has no weight


def standardise(values: np.ndarray, correlation: str = "pearson") -> np.ndarray:
    """Rows of length 1: genes × samples, float32. A constant gene's row is 0.

    A missing value becomes its gene's centre, and so adds to no product.
    """
    if correlation == "spearman":
        values = pd.DataFrame(values).rank(axis=1).to_numpy()
    present = ~np.isnan(values)
    sums = values.sum(axis=1, where=present, keepdims=True)
    centred = values - sums / np.maximum(present.sum(axis=1, keepdims=True), 1)
    if correlation == "bicor":
        deviations = values - _median(values)
        reach = _BIWEIGHT_REACH * _median(np.abs(deviations))
        varied = reach[:, 0] > 0  # a gene that is mostly one value keeps Pearson's form
        weights = np.maximum(1 - (deviations[varied] / reach[varied]) ** 2, 0) ** 2
        centred[varied] = deviations[varied] * weights
    centred[~present] = 0
    lengths = np.sqrt(np.einsum("gs,gs->g", centred, centred))[:, None]
    centred /= np.where(lengths > 0, lengths, 1)
    return np.ascontiguousarray(centred, np.float32)


def _median(values: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).median(axis=1).to_numpy()[:, None]
