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
def _hub_parts(degrees: np.ndarray, m: int, k: int, scales: np.ndarray, out: np.ndarray) -> None:
    """The part of each correlation within a study that the genes' degrees account for."""
    means = np.zeros(len(out))
    out[:] = 0
    for a in range(len(out)):
        total = 0.0
        for g in range(m):
            total += degrees[a, g]
        means[a] = total / m
        for b in range(a - a % k, a + 1):
            total = 0.0
            for g in range(m):
                total += (degrees[a, g] - means[a]) * (degrees[b, g] - means[b])
            out[a, b] = out[b, a] = total * scales[a] * scales[b] / (m - 2)


@_compiled
def redrawn_correlations(
    observed: np.ndarray,
    scales: np.ndarray,
    m: int,
    shifts: np.ndarray,
    samples: np.ndarray,
    factors: np.ndarray,
    bases: np.ndarray,
    ends: np.ndarray,
    turns: np.ndarray,
    signed: bool,
    panels: np.ndarray,
    batches: np.ndarray,
    out: np.ndarray,
) -> None:
    """`out[d, 0]` for each draw d, and their hub parts if there is an `out[d, 1]`. A single row of
    `samples` or `bases` serves every draw. If `out` has room for the observed networks too, they
    come first, and the draws are permutations of samples that have these `scales`."""
    count, zero, one = out.shape[2], np.int64(0), np.int64(1)  # a literal would compile once more
    first, genes = count - (len(ends) - 1), len(panels) * panels.shape[2]
    sums = np.zeros((count + 1, count + 1))
    degrees = np.zeros(((out.shape[1] - 1) * count, genes), np.float32)
    moments = np.empty((len(ends) - 1, bases.shape[1] + 1, genes), np.float32)
    in_place = np.arange(len(scales) if first else 0).astype(np.int32)
    for d in range(-1 if first else 0, len(out)):
        order, factor = (in_place, scales) if d < 0 else (samples[d % len(samples)], factors[d])
        redraw(observed, order, factor, bases[d % len(bases)], ends, panels, moments)
        at = zero if d < 0 else first
        sums[at:], degrees[at:] = 0, 0
        add_edge_sums(
            panels, m, ends, moments, signed, shifts, zero, one, at, turns, batches, sums, degrees
        )
        if d >= 0:
            lengths = correlations_from(sums, out[d, 0])
            if len(degrees):
                _hub_parts(degrees, m, turns.shape[1], lengths, out[d, 1])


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
