"""Trains and tests on rows of one matrix, learning nothing from rows that it may not see."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.sessions.stats.design import batches
from reproscope.compute.sessions.stats.svm import decision_values
from reproscope.compute.sessions.stats.uncertainty import column_means, ratio

_TILE = 2048  # features
_LARGE = 2_000_000  # values, past which single precision halves the time
_REFILLED = 500_000_000  # profiles² × features with gaps, for each split


@dataclass(frozen=True, eq=False)
class Classifier:
    """A linear SVM is blind to a shift of all rows, so features without gaps need one Gram matrix
    for good. Features with gaps add theirs afresh for each split, once the gaps are filled. In a
    large study, where a few rows hardly move a mean, gaps are filled once from all the rows.
    """

    gram: np.ndarray
    gappy: np.ndarray  # profiles × features with gaps

    @classmethod
    def of(cls, profiles: np.ndarray) -> Classifier:
        complete = ~np.isnan(profiles.min(axis=0))
        complete |= len(profiles) ** 2 * int((~complete).sum()) > _REFILLED
        precision = np.float32 if profiles.size > _LARGE else np.float64
        gram = np.zeros((len(profiles),) * 2)
        for columns in batches(profiles.shape[1], _TILE):
            tile = profiles[:, columns].compress(complete[columns], axis=1)
            tile = (tile - column_means(tile)).astype(precision, copy=False)
            np.copyto(tile, 0, where=np.isnan(tile))
            gram += tile @ tile.T
        gappy = profiles.compress(~complete, axis=1)
        gappy -= np.fmin.reduce(gappy)  # so that a gap can be made 0 by `fmax`
        return cls(gram, gappy)

    def correct(
        self,
        rows: np.ndarray,
        classes: np.ndarray,
        tested: np.ndarray,
        *,
        learn_from: np.ndarray,
    ) -> np.ndarray:
        """Data sets × tested samples: 1 where the class is called rightly, ½ on a tie.

        `rows` is data sets × samples. Gaps take the feature's mean over the rows `learn_from`.
        """
        gram = self.gram
        if self.gappy.size:
            used = np.flatnonzero(np.bincount(rows.ravel()))
            gram = gram[np.ix_(used, used)] if len(used) < len(gram) else gram.copy()
            for columns in batches(self.gappy.shape[1], _TILE):
                gram += _filled_gram(self.gappy[:, columns], used, learn_from)
            rows = np.searchsorted(used, rows)
        decisions = decision_values(gram, rows[:, ~tested], classes[~tested], rows[:, tested])
        return (1 + np.sign(decisions) * (2 * classes[tested] - 1)) / 2


def _filled_gram(gappy: np.ndarray, used: np.ndarray, learn_from: np.ndarray) -> np.ndarray:
    known = gappy[learn_from]
    counts = len(known) - np.isnan(known).sum(axis=0)
    means = ratio(np.fmax(known, 0, out=known).sum(axis=0), counts)
    filled = gappy[used]
    filled -= means
    np.copyto(filled, 0, where=np.isnan(filled))
    return filled @ filled.T
