"""One verdict for each module, from how it stands against random genes of its size."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from reproscope.compute.core.inference import LEVEL

PRESERVED = "preserved"
WEAK = "weakly preserved"
NOT_PRESERVED = "not preserved"
LIKE_RANDOM = "like random genes"
TOO_SMALL = "too small to tell"
VERDICTS = [PRESERVED, WEAK, NOT_PRESERVED, LIKE_RANDOM, TOO_SMALL]

MARGIN = 0.05  # a mean correlation that is less above that of random genes hardly matters
_ONE_SIDED = NormalDist().inv_cdf(1 - LEVEL)


def verdicts(table: pd.DataFrame, samples: int) -> np.ndarray:
    """`samples` counts the test's independent samples.

    A large q alone never says "not preserved". That takes a test of its own: that mean_cor is
    below the random genes' plus MARGIN, allowing for the chance in which genes and which samples.
    """
    found, worthwhile = table["mean_cor"], table["random_mean_cor"] + MARGIN
    # The standard error of the mean correlation of genes that follow one factor.
    by_samples = worthwhile * (1 - worthwhile) * np.sqrt(2 / (samples - 1))
    upper = found + _ONE_SIDED * np.hypot(by_samples, table["random_sd"])
    above, below = table["q"] <= LEVEL, upper < worthwhile
    faded = table["kept"] < table["kept"][above & (found >= worthwhile)].median() / 2
    usual_share = table["random_mean_cor"] / table["random_reference_cor"]
    lost = found < table["reference_cor"] * usual_share / 2
    excess_at_home = table["reference_cor"] - table["random_reference_cor"]
    loose = excess_at_home + _ONE_SIDED * table["random_reference_sd"] < MARGIN
    tight = (table["reference_p"] <= LEVEL) & (excess_at_home >= 2 * MARGIN)
    rules = [  # the first that holds decides
        # In sparse counts, any well-measured genes lead random ones by a little.
        (above & (found < worthwhile) & ~tight, LIKE_RANDOM),
        (above & ((found < worthwhile) | faded), WEAK),
        (above, PRESERVED),
        (below & (tight | lost), NOT_PRESERVED),
        (below | loose, LIKE_RANDOM),
    ]
    return np.select([holds for holds, _ in rules], [verdict for _, verdict in rules], TOO_SMALL)
