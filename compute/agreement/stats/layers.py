"""Kernels that turn sums over edges into correlations between networks, and those into T."""

from typing import Any

import numpy as np

from reproscope.compute.agreement.stats.kernels import add_edge_sums, redraw
from reproscope.compute.core.kernel import kernel

_compiled: Any = kernel(error_model="numpy", fastmath={"reassoc", "contract"})

_NO_SPREAD = 1e-11  # a variance of edges that is only rounding


@_compiled
def correlations_from(sums: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Returns 1 over the length of each network's centred edges. A network whose edges are all
    equal has 0, and correlates with nothing, itself included."""
    count = len(out)
    edges, scales = sums[count, count], np.zeros(count)
    for a in range(count):
        mean = sums[count, a] / edges
        squares = sums[a, a] - mean * sums[count, a]
        if squares > _NO_SPREAD * edges:
            scales[a] = 1 / np.sqrt(squares)
        for b in range(a + 1):
            out[a, b] = out[b, a] = (sums[a, b] - mean * sums[count, b]) * scales[a] * scales[b]
    return scales


@_compiled
def _hub_parts(degrees: np.ndarray, m: int, scales: np.ndarray, out: np.ndarray) -> None:
    """The part of each correlation between networks that their genes' degrees account for."""
    standard = np.empty((m, len(out)))
    for a in range(len(out)):
        mean, scale = 0.0, scales[a] / np.sqrt(m - 2)
        for g in range(m):
            mean += degrees[a, g]
        for g in range(m):
            standard[g, a] = (degrees[a, g] - mean / m) * scale
    out[:] = 0
    for g in range(m):
        for a in range(len(out)):
            own = standard[g, a]
            for b in range(len(out)):
                out[a, b] += own * standard[g, b]


@_compiled
def redrawn_correlations(
    observed: np.ndarray,
    bounds: np.ndarray,
    m: int,
    shifts: np.ndarray,
    samples: np.ndarray,
    factors: np.ndarray,
    bases: np.ndarray,
    ends: np.ndarray,
    signed: bool,
    panels: np.ndarray,
    batches: np.ndarray,
    out: np.ndarray,
) -> None:
    """`out[d, 0]` for each draw d, and their hub parts if there is an `out[d, 1]`. A single row of
    `samples` or `bases` serves every draw. If `out` has room, the observed networks come first."""
    count, zero, one = out.shape[2], np.int64(0), np.int64(1)  # a literal would compile once more
    first, sums = count - (len(ends) - 1), np.zeros((count + 1, count + 1))
    degrees = np.zeros(((out.shape[1] - 1) * count, len(panels) * panels.shape[2]), np.float32)
    if first:
        add_edge_sums(observed, m, bounds, signed, shifts, zero, one, zero, batches, sums, degrees)
    for d in range(len(out)):
        redraw(observed, samples[d % len(samples)], factors[d], bases[d % len(bases)], ends, panels)
        sums[first:], degrees[first:] = 0, 0
        add_edge_sums(panels, m, ends, signed, shifts, zero, one, first, batches, sums, degrees)
        scales = correlations_from(sums, out[d, 0])
        if len(degrees):
            _hub_parts(degrees, m, scales, out[d, 1])


@_compiled
def recurrence(layers: np.ndarray, genes: np.ndarray, k: int, pairs: np.ndarray) -> np.ndarray:
    """T, by pathway, draw and pair of studies. With D[i] condition i's standardised edges less
    their mean over the study's conditions, it is Σ ⟨D_A[i], D_B[i]⟩ over the spread that this sum
    has if one study's genes are relabelled (Mantel 1967). Differences that lie in a few hub genes
    correlate by luck far more than the rest do, so the spread has a term for each."""
    out = np.zeros((layers.shape[0], layers.shape[1], len(pairs)))
    blocks = np.empty((5, k, k))
    for n, d, pair in np.ndindex(out.shape):
        m, a, b = genes[n], pairs[pair, 0] * k, pairs[pair, 1] * k
        _centre(layers[n, d, 0], a, b, blocks[4])
        for layer in range(2):
            _centre(layers[n, d, layer], a, a, blocks[layer])
            _centre(layers[n, d, layer], b, b, blocks[2 + layer])
        product = hubs = rests = 0.0
        for i in range(k):
            product += blocks[4, i, i]
            for j in range(k):
                hubs += blocks[1, i, j] * blocks[3, i, j]
                rests += (blocks[0, i, j] - blocks[1, i, j]) * (blocks[2, i, j] - blocks[3, i, j])
        variance = hubs / (m - 1) + rests / (m * (m - 3) / 2)
        if variance > 1e-20:
            out[n, d, pair] = product / np.sqrt(variance)
    return out


@_compiled
def _centre(matrix: np.ndarray, top: int, left: int, out: np.ndarray) -> None:
    """A block of the matrix, less its row and column means."""
    k = len(out)
    for i in range(k):
        total = 0.0
        for j in range(k):
            total += matrix[top + i, left + j]
        for j in range(k):
            out[i, j] = matrix[top + i, left + j] - total / k
    for j in range(k):
        total = 0.0
        for i in range(k):
            total += out[i, j]
        for i in range(k):
            out[i, j] -= total / k
