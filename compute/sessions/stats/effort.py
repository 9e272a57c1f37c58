"""How much resampling a study gets. A large one needs less for the same precision."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.sessions.stats.design import NO_CLASS, Design
from reproscope.compute.sessions.stats.splits import FOLDS

PAPER_MIXES, USUAL_SPLITS = 1000, 30
_FULL_EFFORT = 4 * 100**3  # sessions × samples³, to which the time of the fits is proportional
_FULL_VALUES = 10_000_000  # to which that of the Fisher scores is


@dataclass(frozen=True)
class Effort:
    fisher_mixes: int
    mixes: int  # for classifiers
    splits: int
    shuffles: int  # for classifiers, each of which refits every split and session

    @classmethod
    def plan(
        cls, design: Design, features: int, mixes: int | None, splits: int | None, resamples: int
    ) -> Effort:
        sizes = np.bincount(design.session[design.classes[design.sample] != NO_CLASS])
        share = min(_FULL_EFFORT / max(int((sizes**3).sum()), 1), 1)
        fisher_share = _FULL_VALUES / max(int(sizes.sum()) * features, _FULL_VALUES)
        return cls(
            fisher_mixes=mixes or max(int(round(PAPER_MIXES * fisher_share, -1)), 200),
            mixes=mixes or max(int(round(PAPER_MIXES * share, -1)), 20),
            splits=splits or min(max(round(100 * share), 1) * FOLDS, USUAL_SPLITS),
            shuffles=min(resamples, 199 if share > 0.2 else 79),
        )
