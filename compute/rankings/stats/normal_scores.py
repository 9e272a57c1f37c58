"""Ranks as the values that normal scores would have."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri


@lru_cache(maxsize=8)
def normal_scores(length: int) -> np.ndarray:
    """For each position of a list, the top being highest."""
    return -ndtri((np.arange(length) + 0.5) / length)
