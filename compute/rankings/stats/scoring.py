"""How a pair of lists is scored: the options, and the arithmetic that needs no compiler."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.rankings.specification import DEFAULT_PIVOT, Ends

MIN_SHARED = 10  # fewer shared items than this get no score

# A match is one way of laying two lists side by side. Its index is 2·(A reversed) + (B reversed).
MATCHES = ("top", "top of a, bottom of b", "bottom of a, top of b", "bottom")
MATCHES_OF: dict[Ends, tuple[int, ...]] = {"top": (0,), "both": (0, 3), "opposite": (1, 2)}


@dataclass(frozen=True)
class Scoring:
    pivot: float = DEFAULT_PIVOT  # the share of each list that is weighted; 0 is unweighted
    ends: Ends = "both"


def pivot_position(length: int, pivot: float) -> int:
    return round(pivot * length)


def position_weights(length: int, pivot: float) -> np.ndarray:
    """h(h+1)/2 at h places above the pivot, and 1 from the pivot down."""
    height = np.maximum(pivot_position(length, pivot) - np.arange(length, dtype=float), 1)
    return height * (height + 1) / 2


def identical_score(length: int, pivot: float) -> float:
    """The score of a list against itself, which no pair can pass."""
    weights = position_weights(length, pivot)
    return float(
        np.max(weights.cumsum() / weights.sum() - (np.arange(1, length + 1) / length) ** 2)
    )


def identical_scores(lengths: np.ndarray, pivot: float) -> np.ndarray:
    distinct, which = np.unique(np.maximum(lengths, 1), return_inverse=True)
    return np.array([identical_score(length, pivot) for length in distinct.tolist()])[which]
