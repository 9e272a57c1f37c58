"""What changes the same way in several studies, by AdaFilter (Wang and others, 2022)."""

import numpy as np


def replication_q(evidence: np.ndarray, at_least: int) -> np.ndarray:
    """(up, down) × genes: q for changing that way in `at_least` of the studies.

    `evidence` is studies × genes of −log10 p, two-sided, with the sign of the change; NaN where a
    study lacks the gene. The two directions are one family of hypotheses.
    """
    half = 10 ** -np.abs(evidence) / 2
    one_sided = np.hstack([np.where(sign * evidence > 0, half, 1 - half) for sign in (1, -1)])
    return adafilter(one_sided, at_least).reshape(2, -1)


def adafilter(p: np.ndarray, at_least: int) -> np.ndarray:
    """Adjusted p for each column's partial conjunction: that `at_least` of its nulls are false.

    With n studies and r of them wanted, S = (n − r + 1)·p₍ᵣ₎ tests a gene, and F, the same of
    p₍ᵣ₋₁₎, says whether it could pass at all. Benjamini-Hochberg then counts only the genes whose F
    is below S, which are far fewer than all.
    """
    ordered = np.sort(p, axis=0)
    spare = np.count_nonzero(~np.isnan(p), axis=0) - at_least + 1
    tested = np.flatnonzero(spare > 0)
    filtering, selection = (
        ordered[r, tested] * spare[tested] for r in (at_least - 2, at_least - 1)
    )
    rising = np.argsort(selection, kind="stable")
    candidates = np.searchsorted(np.sort(filtering), selection[rising], side="right")
    adjusted = selection[rising] * candidates / np.arange(1, len(tested) + 1)
    q = np.full(p.shape[1], np.nan)
    q[tested[rising]] = np.minimum.accumulate(adjusted[::-1])[::-1].clip(max=1)
    return q
