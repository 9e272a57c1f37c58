"""The compiled core: standardised expression in, correlations between networks out.

A pathway's data lie in `panels`, of shape (genes/16, samples, 16). Network n has the samples
from `ends[n]` to `ends[n + 1]`, over which every gene has mean 0 and length 1, so that the product
of two genes is their correlation. The kernels share a file because numba's cache does not notice
a change to a function in another one.
"""

from typing import Any

import numpy as np

from reproscope.compute.agreement.lanes import (
    WIDTH,
    add_product,
    lane_sum,
    load,
    spread,
    store,
    times,
    transpose,
)
from reproscope.compute.core.kernel import kernel

_compiled: Any = kernel(error_model="numpy", fastmath={"reassoc", "contract"})

NOTHING_LEFT = 1e-9  # of a squared length of 1, once covariates are regressed out
_NO_SPREAD = 1e-11  # a variance of edges that is only rounding
_ROWS = 4  # a block of 4 × 16 correlations fills the registers that are free for sums
_STRIP = 4  # panels of rows that stay in the cache while all the columns pass by
_BATCH = 1024  # edges that are summed in float32 before they go into float64


@_compiled
def centre(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, out: np.ndarray, first: int
) -> np.ndarray:
    """Writes each gene, with mean 0 and length 1, to `out` from column `first`, and returns its
    number of gaps. A gap takes the mean, and a constant gene is all zeros."""
    n = len(columns)
    gaps = np.zeros(len(rows), np.int64)
    gene = np.empty(n)
    for g in range(len(rows)):
        source, target = values[rows[g]], out[g, first : first + n]
        for s in range(n):
            gene[s] = source[np.uint64(columns[s])]
        total, squares = _moments(gene)
        if not np.isfinite(total):
            gaps[g] = _fill_gaps(gene)
            total, squares = _moments(gene)
        mean, squares = gene[0] + total / n, squares - total * total / n
        scale = 1 / np.sqrt(squares) if squares > 0 else 0.0
        for s in range(n):
            target[s] = (gene[s] - mean) * scale
    return gaps


@_compiled
def _moments(gene: np.ndarray) -> tuple[float, float]:
    """Measured from its first value, which makes a constant gene exactly zero."""
    total, squares = 0.0, 0.0
    for s in range(len(gene)):
        total += gene[s] - gene[0]
        squares += (gene[s] - gene[0]) ** 2
    return total, squares


@_compiled
def _fill_gaps(gene: np.ndarray) -> int:
    mean, present = 0.0, 0
    for value in gene:
        if np.isfinite(value):
            present += 1
            mean += (value - mean) / present
    for s in range(len(gene)):
        gene[s] = gene[s] if np.isfinite(gene[s]) else mean
    return len(gene) - present


@_compiled
def gather(values: np.ndarray, genes: np.ndarray, panels: np.ndarray) -> None:
    """The last panel is padded with repeats of the last gene, which are never counted. There are
    at least 16 samples, so the last 16 × 16 tile can overlap the one before."""
    size, rows = values.shape[1], np.empty(WIDTH, np.int64)
    for panel in range(len(panels)):
        for lane in range(WIDTH):
            rows[lane] = genes[min(panel * WIDTH + lane, len(genes) - 1)] * size
        for s in range(0, size, WIDTH):
            start = min(s, size - WIDTH)
            transpose(values, rows, start, panels, (panel * size + start) * WIDTH)


@_compiled
def redraw(
    observed: np.ndarray,
    bounds: np.ndarray,
    design: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    panels: np.ndarray,
    ends: np.ndarray,
) -> None:
    """The networks in which place s holds sample `order[s]` with weight `weights[s]`, and the
    covariates `design[:, s]` are regressed out. Places with no weight are skipped."""
    size = observed.shape[1]
    places, roots = np.empty(size, np.int64), np.empty(size, np.float32)
    basis, scales = np.empty((len(design), size), np.float32), np.empty(WIDTH, np.float32)
    ends[0] = 0
    for network in range(len(bounds) - 1):
        n = 0
        for place in range(bounds[network], bounds[network + 1]):
            places[n], roots[n] = place, np.sqrt(weights[place])
            n += weights[place] > 0
        rank = _orthonormalise(design, places, roots, n, basis)
        for panel in range(len(panels)):
            source, target = panel * size * WIDTH, (panel * size + ends[network]) * WIDTH
            along = spread(0)
            for s in range(n):
                sample = times(load(observed, source + order[places[s]] * WIDTH), spread(roots[s]))
                store(panels, target + s * WIDTH, sample)
                along = add_product(along, sample, spread(basis[0, s]))
            # Each pass removes one direction and measures the next; the last measures what is left.
            for b in range(rank):
                removed, along = times(along, spread(-1)), spread(0)
                for s in range(n):
                    sample = add_product(
                        load(panels, target + s * WIDTH), removed, spread(basis[b, s])
                    )
                    store(panels, target + s * WIDTH, sample)
                    along = add_product(
                        along, sample, spread(basis[b + 1, s]) if b + 1 < rank else sample
                    )
            store(scales, 0, along)
            for lane in range(WIDTH):
                scales[lane] = 1 / np.sqrt(scales[lane]) if scales[lane] > NOTHING_LEFT else 0
            for at in range(target, target + n * WIDTH, WIDTH):
                store(panels, at, times(load(panels, at), load(scales, 0)))
        ends[network + 1] = ends[network] + n


@_compiled
def _orthonormalise(
    design: np.ndarray, places: np.ndarray, roots: np.ndarray, n: int, basis: np.ndarray
) -> int:
    """Gram-Schmidt on the weighted covariates. Returns how many are not redundant."""
    rank = 0
    for covariate in range(len(design)):
        for s in range(n):
            basis[rank, s] = design[covariate, places[s]] * roots[s]
        for b in range(rank + 1):
            along = np.float32(0)
            for s in range(n):
                along += basis[rank, s] * basis[b, s]
            factor = along if b < rank else 1 - 1 / np.sqrt(along)
            for s in range(n):
                basis[rank, s] -= np.float32(factor) * basis[b, s]
        rank += int(along > NOTHING_LEFT)
    return rank


@_compiled
def edge_sums(
    panels: np.ndarray,
    m: int,
    ends: np.ndarray,
    signed: bool,
    part: int,
    parts: int,
    degrees: np.ndarray,
) -> np.ndarray:
    """Sums over edges of the products of (network 1's edge, …, network K's edge, 1), in the
    lower triangle. The gene-gene matrix is walked in blocks, so no edge vector is ever held.
    Of its strips of rows, this takes every `parts`-th. If `degrees` has rows, each gene's
    edges are added up in it."""
    count, size = len(ends) - 1, panels.shape[1]
    sums = np.zeros((count + 1, count + 1))
    edges = np.empty((count + 1, _BATCH), np.float32)  # the last row is 1 where there is an edge
    shifts = _typical_edges(panels, m, ends, signed)
    filled: Any = np.int64(0)
    for top in range(part * _STRIP * WIDTH, m, parts * _STRIP * WIDTH):
        bottom = min(top + _STRIP * WIDTH, m)
        for left in range(0, bottom - 1, WIDTH):
            for row in range(max(top, left), bottom, _ROWS):
                rows, columns = row // WIDTH * size * WIDTH + row % WIDTH, left * size
                for network in range(count):
                    start, n = ends[network] * WIDTH, ends[network + 1] - ends[network]
                    _block(
                        panels, rows + start, columns + start, n, edges, network * _BATCH + filled
                    )
                for r in range(_ROWS):
                    store(edges, count * _BATCH + filled, spread(1))
                    for lane in range(row + r - left if row + r < m else 0, WIDTH):
                        edges[count, filled + lane] = 0
                    filled += WIDTH
                if len(degrees):
                    _add_degrees(edges, filled - _ROWS * WIDTH, row, left, signed, degrees)
                if filled == _BATCH:
                    _add_products(edges, filled, shifts, signed, sums)
                    filled = 0
    _add_products(edges, filled, shifts, signed, sums)
    return sums


@_compiled
def _block(panels: np.ndarray, rows: int, columns: int, n: int, out: np.ndarray, at: int) -> None:
    flat = panels.reshape(-1)[rows:]
    first = second = third = fourth = spread(0)
    for s in range(n):
        others = load(panels, columns + s * WIDTH)
        first = add_product(first, others, spread(flat[s * WIDTH]))
        second = add_product(second, others, spread(flat[s * WIDTH + 1]))
        third = add_product(third, others, spread(flat[s * WIDTH + 2]))
        fourth = add_product(fourth, others, spread(flat[s * WIDTH + 3]))
    store(out, at, first)
    store(out, at + WIDTH, second)
    store(out, at + 2 * WIDTH, third)
    store(out, at + 3 * WIDTH, fourth)


@_compiled
def _add_degrees(
    edges: np.ndarray, at: int, row: int, left: int, signed: bool, degrees: np.ndarray
) -> None:
    for network in range(len(degrees)):
        columns = degrees[network, left : left + WIDTH]
        for r in range(_ROWS):
            block, is_edge, total = (
                edges[network, at + r * WIDTH :],
                edges[-1, at + r * WIDTH :],
                0.0,
            )
            for lane in range(WIDTH):
                edge = (block[lane] if signed else abs(block[lane])) * is_edge[lane]
                columns[lane] += edge
                total += edge
            degrees[network, row + r] += total


@_compiled
def _typical_edges(panels: np.ndarray, m: int, ends: np.ndarray, signed: bool) -> np.ndarray:
    """Measured from these, float32 sums stay precise even when all edges are nearly equal."""
    typical = np.zeros(len(ends) - 1, np.float32)
    edges, partners = np.empty(WIDTH, np.float32), min(m, WIDTH) - 1
    for network in range(len(ends) - 1):
        with_first = spread(0)
        for s in range(ends[network], ends[network + 1]):
            with_first = add_product(with_first, load(panels, s * WIDTH), spread(panels[0, s, 0]))
        store(edges, 0, with_first)
        for g in range(1, partners + 1):
            typical[network] += (edges[g] if signed else abs(edges[g])) / partners
    return typical


@_compiled
def _add_products(
    edges: np.ndarray, filled: int, shifts: np.ndarray, signed: bool, sums: np.ndarray
) -> None:
    count = len(shifts)
    for network in range(count):
        shift = shifts[network]
        for e in range(filled):
            edge = edges[network, e] if signed else abs(edges[network, e])
            edges[network, e] = (edge - shift) * edges[count, e]
    for a in range(count + 1):
        for b in range(0, a + 1, 3):  # three at a time, for fewer loads and less waiting
            first = second = third = spread(0)
            for e in range(0, filled, WIDTH):
                one = load(edges, a * _BATCH + e)
                first = add_product(first, one, load(edges, b * _BATCH + e))
                second = add_product(second, one, load(edges, min(b + 1, a) * _BATCH + e))
                third = add_product(third, one, load(edges, min(b + 2, a) * _BATCH + e))
            sums[a, b] += lane_sum(first)
            if b + 1 <= a:
                sums[a, b + 1] += lane_sum(second)
            if b + 2 <= a:
                sums[a, b + 2] += lane_sum(third)


@_compiled
def correlations_from(sums: np.ndarray, out: np.ndarray) -> None:
    """A network whose edges are all equal correlates with nothing, itself included."""
    count = len(out)
    edges = sums[count, count]
    for a in range(count):
        for b in range(a + 1):
            out[a, b] = sums[a, b] / edges - sums[count, a] * sums[count, b] / edges**2
    for a in range(count):
        for b in range(a):
            defined = min(out[a, a], out[b, b]) > _NO_SPREAD
            out[a, b] = out[b, a] = out[a, b] / np.sqrt(out[a, a] * out[b, b]) if defined else 0.0
    for a in range(count):
        out[a, a] = out[a, a] > _NO_SPREAD


@_compiled
def _hub_parts(sums: np.ndarray, degrees: np.ndarray, m: int, out: np.ndarray) -> None:
    """The part of each correlation between networks that their genes' degrees account for."""
    count = len(out)
    means, squares = np.zeros(count), np.empty(count)
    for a in range(count):
        for g in range(m):
            means[a] += degrees[a, g] / m
        squares[a] = max(sums[a, a] - sums[count, a] ** 2 / sums[count, count], _NO_SPREAD)
    for a in range(count):
        for b in range(count):
            product = 0.0
            for g in range(m):
                product += (degrees[a, g] - means[a]) * (degrees[b, g] - means[b])
            out[a, b] = product / (m - 2) / np.sqrt(squares[a] * squares[b])


@_compiled
def redrawn_correlations(
    observed: np.ndarray,
    m: int,
    bounds: np.ndarray,
    design: np.ndarray,
    orders: np.ndarray,
    weights: np.ndarray,
    signed: bool,
    panels: np.ndarray,
    out: np.ndarray,
) -> None:
    """`out[d, 0]` for each draw d, and their hub parts if there is an `out[d, 1]`. A single row of
    `orders` or `weights` serves every draw."""
    ends = np.empty(len(bounds), np.int64)
    whole = np.int64(1)  # not a literal, which would compile `edge_sums` once more
    degrees = np.empty(((out.shape[1] - 1) * out.shape[2], len(panels) * WIDTH))
    for d in range(len(out)):
        order, weight = orders[d % len(orders)], weights[d % len(weights)]
        redraw(observed, bounds, design, order, weight, panels, ends)
        degrees[:] = 0
        sums = edge_sums(panels, m, ends, signed, whole - 1, whole, degrees)
        correlations_from(sums, out[d, 0])
        if len(degrees):
            _hub_parts(sums, degrees, m, out[d, 1])
