"""Two raters' cross-tabulation, where λ and Cohen's κ can both be had."""

import numpy as np
import pandas as pd

from reproscope.compute.agreement.stats.pairing import pairing


def measures(counts: np.ndarray) -> pd.DataFrame:
    """P0, κ, r, λ and σ of tables of shape (tables, k, k). Each count is taken as binomial: out of
    its row's total in λ's row factors, and out of its column's in the column factors."""
    counts = counts.astype(float)
    rows, columns = counts.sum(axis=2, keepdims=True), counts.sum(axis=1, keepdims=True)
    units = counts.sum(axis=(1, 2))
    agreeing = np.trace(counts, axis1=1, axis2=2) / units
    by_chance = (columns @ rows)[:, 0, 0] / units**2
    variances = (counts * (1 - counts / np.maximum(totals, 1)) for totals in (rows, columns))
    found = pairing(counts[:, None], *(variance[:, None] for variance in variances))
    return pd.DataFrame(
        {
            "p0": agreeing,
            "kappa": (agreeing - by_chance) / (1 - by_chance),
            "r": found.r,
            "lambda": found.lambda_,
            "sigma": np.sqrt(found.variance),
        }
    )
