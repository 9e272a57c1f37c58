"""Each gene's place in its module: its membership, and whether it is a hub that was kept."""

import numpy as np

HUB_SHARE = 0.1
HUB_KEPT = 0.75  # of the membership that a hub has in the test
MOST_DRAWN = 60
OTHER, KEPT, LOST = range(3)


def membership(rows: np.ndarray, scored: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """kME: each standardised row's correlation with the eigengene, `weights @ scored`.

    The eigengene rises with the genes' mean.
    """
    eigengene = weights @ scored
    kme = rows @ eigengene / np.linalg.norm(eigengene)
    return kme if kme.sum() >= 0 else -kme


def hubs(reference: np.ndarray, test: np.ndarray) -> np.ndarray:
    """OTHER, KEPT or LOST for each gene, from its kME. The reference's top tenth are the hubs."""
    count = int(np.ceil(HUB_SHARE * len(reference)))
    top = np.argsort(-np.abs(reference), kind="stable")[:count]
    enough = HUB_KEPT * np.sort(np.abs(test))[-count]
    fates = np.full(len(reference), OTHER, np.int8)
    fates[top] = np.where(np.sign(reference[top]) * test[top] >= enough, KEPT, LOST)
    return fates


def drawn(genes: int) -> np.ndarray:
    """The places, evenly spread, of the genes whose correlations are kept for a picture."""
    return np.linspace(0, genes - 1, min(genes, MOST_DRAWN)).round().astype(int)


def picture(reference: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Correlations in hundredths: the reference's below the diagonal, the test's above it."""
    both = np.tril(reference @ reference.T, -1) + np.triu(test @ test.T, 1)
    return (100 * both).round().astype(np.int8).ravel()
