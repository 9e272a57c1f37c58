"""The compiled core: standardised expression in, correlations between networks out.

A pathway's data lie in `panels`, of shape (genes/16, samples, 16). Network n has the samples
from `ends[n]` to `ends[n + 1]`, over which every gene has mean 0 and length 1, so that the product
of two genes is their correlation.
"""

from typing import Any

import numpy as np

from reproscope.compute.agreement.stats.simd import (
    FITS_ONE_REGISTER,
    WIDTH,
    absolute,
    add_product,
    lane_sum,
    load,
    plus,
    spread,
    spread_at,
    store,
    times,
    transpose,
)
from reproscope.compute.core.kernel import kernel

_compiled: Any = kernel(error_model="numpy", fastmath={"reassoc", "contract"})

_ONLY_ROUNDING = 1e-5  # the share of a gene's squared length that float32 may leave of a constant
_ROWS = 4  # a block of 4 × 16 correlations fills the registers that are free for sums
_STRIP = 4  # panels of rows that stay in the cache while all the columns pass by
BATCH = 1024  # edges that are summed in float32 before they go into float64
_FIRST_LANES = np.tri(WIDTH + 1, WIDTH, -1, np.float32).ravel()  # row n has n ones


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
    samples: np.ndarray,
    factors: np.ndarray,
    basis: np.ndarray,
    ends: np.ndarray,
    panels: np.ndarray,
) -> None:
    """The networks in which place s holds sample `samples[s]` times `factors[s]`, less what lies
    along the rows of `basis`, which are orthonormal or zero within each network."""
    along = np.empty((2, WIDTH), np.float32)
    last = len(basis) - 1
    for panel in range(len(panels)):
        source, target = panel * observed.shape[1] * WIDTH, panel * panels.shape[1] * WIDTH
        for network in range(len(ends) - 1):
            first, end = np.uint64(ends[network]), np.uint64(ends[network + 1])
            # Two sums take turns, so that neither waits for its last addition.
            squares = other_squares = total = other_total = spread(0)
            for s in range(first, end):
                sample = times(load(observed, source + samples[s] * WIDTH), spread(factors[s]))
                store(panels, target + np.int64(s) * WIDTH, sample)
                squares, other_squares = other_squares, add_product(squares, sample, sample)
                total, other_total = other_total, add_product(total, sample, spread(basis[last, s]))
            squares, total = plus(squares, other_squares), plus(total, other_total)
            left = add_product(squares, times(total, total), spread(-1))
            for b in range(last):
                part = _remove(panels, target, basis[b], first, end)
                left = add_product(left, times(part, part), spread(-1))
            store(along, 0, squares)
            store(along, WIDTH, left)
            for lane in range(WIDTH):
                varies = along[1, lane] > np.float32(_ONLY_ROUNDING) * along[0, lane]
                along[0, lane] = np.float32(1) / np.sqrt(along[1, lane]) if varies else 0
            scale, total = load(along, 0), times(total, spread(-1))
            for s in range(first, end):
                at = target + np.int64(s) * WIDTH
                centred = add_product(load(panels, at), total, spread(basis[last, s]))
                store(panels, at, times(centred, scale))


@_compiled
def _remove(panels: np.ndarray, at: int, direction: np.ndarray, first: int, end: int) -> Any:
    """Takes one direction out of a panel's genes, and returns how much of it each had."""
    total = other = spread(0)
    for s in range(first, end):
        sample = load(panels, at + np.int64(s) * WIDTH)
        total, other = other, add_product(total, sample, spread(direction[s]))
    total = times(plus(total, other), spread(-1))
    for s in range(first, end):
        place = at + np.int64(s) * WIDTH
        store(panels, place, add_product(load(panels, place), total, spread(direction[s])))
    return total


@_compiled
def add_edge_sums(
    panels: np.ndarray,
    m: int,
    ends: np.ndarray,
    signed: bool,
    shifts: np.ndarray,
    part: int,
    parts: int,
    first: int,
    batches: np.ndarray,
    sums: np.ndarray,
    degrees: np.ndarray,
) -> None:
    """Adds to the lower triangle of `sums` the products over edges of (network 1's edge, …,
    network K's edge, 1), each edge less its network's shift. If `degrees` has rows, each gene's
    edges are added up in it. Of the gene-gene matrix's strips of rows, this takes every `parts`-th.

    Edges pass through `batches`, of shape (any number, K + 1, BATCH), so one batch serves any size
    of network. The panels' networks are numbered from `first`. Those before are an earlier call's,
    which had batches enough to keep all their edges.
    """
    count, size, edges = len(sums) - 1, panels.shape[1], batches[0]
    filled: Any = np.int64(0)
    done = 0
    for top in range(part * _STRIP * WIDTH, m, parts * _STRIP * WIDTH):
        bottom = min(top + _STRIP * WIDTH, m)
        for left in range(0, bottom - 1, WIDTH):
            # A tile of up to 16 × 16, a network at a time, so that its samples stay in the cache.
            for tile in range(max(top, left), bottom, WIDTH):
                height = min(WIDTH, -(-(bottom - tile) // _ROWS) * _ROWS)
                for r in range(height):  # the last row is 1 where there is an edge
                    lanes = min(tile + r - left, WIDTH) if tile + r < m else 0
                    mask = load(_FIRST_LANES, lanes * WIDTH)
                    store(edges, count * BATCH + filled + r * WIDTH, mask)
                for own in range(len(ends) - 1):
                    network, start, n = first + own, ends[own] * WIDTH, ends[own + 1] - ends[own]
                    shift, total = spread(-shifts[own % len(shifts)]), spread(0)
                    for row in range(0, height, _ROWS):
                        block = _block(panels, tile * size + start + row, left * size + start, n)
                        for r in range(_ROWS):
                            at = filled + (row + r) * WIDTH
                            edge = plus(block[r] if signed else absolute(block[r]), shift)
                            edge = times(edge, load(edges, count * BATCH + at))
                            store(edges, network * BATCH + at, edge)
                            total = plus(total, edge)
                            if len(degrees):
                                degrees[network, tile + row + r] += lane_sum(edge)
                    if len(degrees):
                        at = network * degrees.shape[1] + left
                        store(degrees, at, plus(load(degrees, at), total))
                filled += height * WIDTH
                if filled + WIDTH * WIDTH > BATCH:
                    _add_products(edges, filled, first, sums)
                    done += 1
                    edges, filled = batches[done % len(batches)], 0
    _add_products(edges, filled, first, sums)


@_compiled
def _block(panels: np.ndarray, rows: int, columns: int, n: int) -> Any:
    first = odd = (spread(0), spread(0), spread(0), spread(0))
    # Where there are registers to spare, the odd samples get sums of their own: twice as fast.
    paired = n - n % 2 if FITS_ONE_REGISTER else 0
    for at in range(0, paired * WIDTH, 2 * WIDTH):
        first = _add_sample(first, panels, rows + at, columns + at)
        odd = _add_sample(odd, panels, rows + at + WIDTH, columns + at + WIDTH)
    for at in range(paired * WIDTH, n * WIDTH, WIDTH):
        first = _add_sample(first, panels, rows + at, columns + at)
    return (
        plus(first[0], odd[0]),
        plus(first[1], odd[1]),
        plus(first[2], odd[2]),
        plus(first[3], odd[3]),
    )


@_compiled
def _add_sample(sums: Any, panels: np.ndarray, rows: int, columns: int) -> Any:
    others = load(panels, columns)
    return (
        add_product(sums[0], others, spread_at(panels, rows)),
        add_product(sums[1], others, spread_at(panels, rows + 1)),
        add_product(sums[2], others, spread_at(panels, rows + 2)),
        add_product(sums[3], others, spread_at(panels, rows + 3)),
    )


@_compiled
def typical_edges(panels: np.ndarray, m: int, ends: np.ndarray, signed: bool) -> np.ndarray:
    """Measured from these, float32 sums stay precise even when all edges are nearly equal."""
    typical = np.zeros(len(ends) - 1, np.float32)
    edges, partners = np.empty(WIDTH, np.float32), min(m, WIDTH) - 1
    for network in range(len(ends) - 1):
        start = ends[network] * WIDTH
        store(edges, 0, _block(panels, start, start, ends[network + 1] - ends[network])[0])
        for g in range(1, partners + 1):
            typical[network] += (edges[g] if signed else abs(edges[g])) / partners
    return typical


@_compiled
def _add_products(edges: np.ndarray, filled: int, start: int, sums: np.ndarray) -> None:
    for a in range(start, len(sums)):
        for b in range(0, a + 1, 3):  # three at a time, for fewer loads and less waiting
            first = second = third = spread(0)
            for e in range(0, filled, WIDTH):
                one = load(edges, a * BATCH + e)
                first = add_product(first, one, load(edges, b * BATCH + e))
                second = add_product(second, one, load(edges, min(b + 1, a) * BATCH + e))
                third = add_product(third, one, load(edges, min(b + 2, a) * BATCH + e))
            sums[a, b] += lane_sum(first)
            if b + 1 <= a:
                sums[a, b + 1] += lane_sum(second)
            if b + 2 <= a:
                sums[a, b + 2] += lane_sum(third)
