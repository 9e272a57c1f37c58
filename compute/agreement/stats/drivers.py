"""Which edges and genes carry the differences between conditions that reproduce.

With a and b an edge's standardised weights in two studies, its contribution is
Σ over conditions of (a − mean a)(b − mean b). Averaged over the edges, this is the trace of the
centred matrix of correlations between networks: the lead of like conditions over unlike ones.
"""

from dataclasses import dataclass

import numpy as np

MOST_GENES = 500  # that a result keeps of one pathway, to draw and explain it
_PARTNERS = 128
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Edges:
    first: np.ndarray  # by edge: its two genes
    second: np.ndarray
    weights: np.ndarray  # studies × conditions × edges

    @classmethod
    def of(cls, values: np.ndarray, bounds: np.ndarray, conditions: int, signed: bool) -> Edges:
        """`values` are one pathway's rows of the standardised networks."""
        first, second = np.triu_indices(len(values), 1)
        flat = first * len(values) + second
        blocks = np.split(values, bounds[1:-1], axis=1)
        weights = np.stack([(block @ block.T).take(flat) for block in blocks])
        weights = weights if signed else np.abs(weights)
        return cls(first, second, weights.reshape(-1, conditions, len(flat)))

    def by_gene(self, by_edge: np.ndarray) -> np.ndarray:
        """Each gene takes half of each of its edges."""
        ends = np.concatenate([self.first, self.second])
        return np.bincount(ends, np.tile(by_edge, 2)) / 2


def contributions(weights: np.ndarray) -> np.ndarray:
    """By edge, averaged over the pairs of studies."""
    spread = weights.std(axis=-1, keepdims=True)
    standard = (weights - weights.mean(axis=-1, keepdims=True)) / np.where(spread, spread, 1)
    changes = standard - standard.mean(axis=1, keepdims=True)
    products = changes.sum(axis=0) ** 2 - (changes**2).sum(axis=0)
    return products.sum(axis=0, dtype=float) / (len(weights) * (len(weights) - 1))


def leading_genes(
    values: np.ndarray, bounds: np.ndarray, conditions: int, genes: np.ndarray, signed: bool
) -> np.ndarray:
    """`genes`, or if they are too many, those whose edges to a sample of them contribute most."""
    if len(genes) <= MOST_GENES:
        return genes
    partners = genes[np.linspace(0, len(genes) - 1, _PARTNERS).astype(int)]
    others = np.split(values[partners], bounds[1:-1], axis=1)
    scores = np.empty(len(genes))
    chunks = -(-len(genes) // _ROWS_AT_ONCE)
    for start in range(chunks):  # interleaved, so that each chunk is standardised alike
        rows = genes[start::chunks]
        blocks = np.split(values[rows], bounds[1:-1], axis=1)
        weights = np.stack([block @ other.T for block, other in zip(blocks, others, strict=True)])
        weights[:, rows[:, None] == partners] = 0
        weights = (weights if signed else np.abs(weights)).reshape(-1, conditions, weights[0].size)
        scores[start::chunks] = contributions(weights).reshape(len(rows), -1).sum(axis=1)
    return np.sort(genes[np.argsort(-scores, kind="stable")[:MOST_GENES]])
