"""Our numbers against those of WGCNA 1.72-1, which benchmarks/modules_wgcna.R wrote."""

from functools import cache

import numpy as np
import pandas as pd

from reproscope.compute.core.example import BUNDLE
from reproscope.compute.core.runner import Runner
from reproscope.compute.modules.scores import Scorer
from reproscope.compute.modules.stats.standardise import standardise
from tests.files import FIXTURES

PERMUTATIONS = {"unsigned": 50, "signed": 20, "signed-hybrid": 20}  # that WGCNA was given
NAMES = {
    "mean_cor": "meanSignAwareCorDat.pres",
    "mean_adj": "meanAdj.pres",
    "prop_var_explained": "propVarExplained.pres",
    "mean_kme": "meanSignAwareKME.pres",
    "cor_kim": "cor.kIM",
    "cor_kme": "cor.kME",
    "cor_cor": "cor.cor",
}


@cache
def breast():
    """The two studies, standardised, and each colour's rows."""
    studies = (
        pd.read_csv(BUNDLE / f"breast/{n}.csv.gz", index_col=0) for n in ("rnaseq", "microarray")
    )
    colours = pd.read_csv(BUNDLE / "breast_modules/wgcna-modules.csv")["module"]
    modules = {
        colour: np.flatnonzero(colours == colour) for colour in sorted({*colours} - {"grey"})
    }
    return *(standardise(study.to_numpy()) for study in studies), modules


def wgcna(network):
    return pd.read_csv(FIXTURES / f"modules/wgcna-{network}.csv", index_col=0)


def against_wgcna(network, repeats):
    """The largest difference of a statistic, and each Zsummary's in Monte Carlo errors.

    The error is the spread of our own Zsummary over runs with as few permutations as WGCNA had.
    """
    reference, test, modules = breast()
    theirs = wgcna(network).loc[list(modules)]
    scorer = Scorer(reference, test, list(modules.values()), network)
    observed = scorer.estimates()[list(NAMES)].to_numpy() - theirs[list(NAMES.values())].to_numpy()
    runs = np.array(
        [
            scorer.scores(359, PERMUTATIONS[network], seed, Runner(workers=1)).modules["z_summary"]
            for seed in range(repeats)
        ]
    )
    errors = (theirs["Zsummary.pres"].to_numpy() - runs.mean(axis=0)) / runs.std(axis=0, ddof=1)
    return np.abs(observed).max(), errors
