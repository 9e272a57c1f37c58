"""What a test measures, with its uncertainty."""

from dataclasses import dataclass
from math import nan


@dataclass(frozen=True)
class Effect:
    size: float
    low: float = nan  # of its 95% interval over samples
    high: float = nan
    p: float = nan  # from permutations
    too_small: bool = False  # so few relabellings exist that no data could reach p ≤ 0.05
    paper_p: float = nan  # one-sided paired t-test on 1,000 random pairs
