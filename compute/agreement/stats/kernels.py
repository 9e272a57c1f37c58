"""The compiled core: standardised expression in, sums over edges out.

A pathway's data lie in `panels`, of shape (genes/16, samples, 16). Network n has the samples from
`ends[n]` to `ends[n + 1]`. Its `moments`, of shape (networks, rank + 1, genes), turn the product of
two genes over those samples into their correlation.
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
_inlined: Any = kernel(error_model="numpy", fastmath={"reassoc", "contract"}, forceinline=True)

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
    moments: np.ndarray,
) -> None:
    """Gives place s sample `samples[s]` times `factors[s]`. `moments` get each gene's part along
    each row of `basis`, whose rows are orthonormal or zero within a network; then its scale."""
    rank, lengths = len(basis), np.empty((2, WIDTH), np.float32)
    for panel in range(len(panels)):
        source, target = panel * observed.shape[1] * WIDTH, panel * panels.shape[1] * WIDTH
        for network in range(len(ends) - 1):
            first, end = np.uint64(ends[network]), np.uint64(ends[network + 1])
            # Two sums take turns, so that neither waits for its last addition.
            squares = other_squares = total = other = spread(0)
            for s in range(first, end):
                sample = times(load(observed, source + samples[s] * WIDTH), spread(factors[s]))
                store(panels, target + np.int64(s) * WIDTH, sample)
                squares, other_squares = other_squares, add_product(squares, sample, sample)
                total, other = other, add_product(total, sample, spread(basis[0, s]))
            left = squares = plus(squares, other_squares)
            for b in range(rank):
                if b:
                    total = other = spread(0)
                    for s in range(first, end):
                        sample = load(panels, target + np.int64(s) * WIDTH)
                        total, other = other, add_product(total, sample, spread(basis[b, s]))
                total = plus(total, other)
                store(moments, (network * (rank + 1) + b) * moments.shape[2] + panel * WIDTH, total)
                left = add_product(left, times(total, total), spread(-1))
            store(lengths, 0, squares)
            store(lengths, WIDTH, left)
            for lane in range(WIDTH):
                varies = lengths[1, lane] > np.float32(_ONLY_ROUNDING) * lengths[0, lane]
                scale = np.float32(1) / np.sqrt(lengths[1, lane]) if varies else np.float32(0)
                lengths[0, lane] = scale
            at = (network * (rank + 1) + rank) * moments.shape[2] + panel * WIDTH
            store(moments, at, load(lengths, 0))


@_compiled
def add_edge_sums(
    panels: np.ndarray,
    m: int,
    ends: np.ndarray,
    moments: np.ndarray,
    signed: bool,
    shifts: np.ndarray,
    part: int,
    parts: int,
    first: int,
    turns: np.ndarray,
    batches: np.ndarray,
    sums: np.ndarray,
    degrees: np.ndarray,
) -> None:
    """Adds to the lower triangle of `sums` the products over edges of (network 1's edge, …,
    network K's edge, 1), each edge less its network's shift. If `degrees` has rows, each gene's
    edges are added up in it. Of the gene-gene matrix's strips of rows, this takes every `parts`-th.

    Edges pass through `batches`, of shape (any number, K + 1 or more, BATCH), so one batch serves
    any size of network. `turns` has a row of the panels' networks for each study.

    Permutations share work. A call for the observed networks, with batches enough for all edges,
    keeps those, and in further rows each study's products over all its samples. A later call
    numbers its networks from `first`, and a study's last gets what the others leave of that total.
    """
    count, size, edges = len(sums) - 1, panels.shape[1], batches[0]
    has_totals, rest = len(edges) > count + 1, np.empty(WIDTH * WIDTH, np.float32)
    filled: Any = np.int64(0)
    done = 0
    for top in range(part * _STRIP * WIDTH, m, parts * _STRIP * WIDTH):
        bottom = min(top + _STRIP * WIDTH, m)
        for left in range(0, bottom - 1, WIDTH):
            # A tile of up to 16 × 16, a network at a time, so that its samples stay in the cache.
            for tile in range(max(top, left), bottom, WIDTH):
                height = min(WIDTH, -(-(bottom - tile) // _ROWS) * _ROWS)
                masks = count * BATCH + filled  # row K is 1 where there is an edge
                for r in range(height):
                    lanes = min(tile + r - left, WIDTH) if tile + r < m else 0
                    store(edges, masks + r * WIDTH, load(_FIRST_LANES, lanes * WIDTH))
                for study in range(len(turns)):
                    totals = masks + (study + 1) * BATCH
                    for at in range(0, height * WIDTH, WIDTH):
                        store(rest, at, load(edges, totals + at) if first else spread(0))
                    for turn in range(turns.shape[1]):
                        own = turns[study, turn]
                        start, n = ends[own] * WIDTH, ends[own + 1] - ends[own]
                        out, is_rest = (first + own) * BATCH + filled, turn + 1 == turns.shape[1]
                        for row in range(0, 0 if first and is_rest else height, _ROWS):
                            block = _block(
                                panels, tile * size + start + row, left * size + start, n
                            )
                            for r in range(_ROWS):
                                at = (row + r) * WIDTH
                                store(edges, out + at, block[r])
                                store(rest, at, add_product(load(rest, at), block[r], spread(-1)))
                        for at in range(0, height * WIDTH if first and is_rest else 0, WIDTH):
                            store(edges, out + at, load(rest, at))
                        shift = shifts[own % len(shifts)]
                        _to_edges(
                            edges, out, masks, height, moments, own, tile, left, signed, shift
                        )
                        if len(degrees):
                            _add_degrees(edges, out, height, degrees, first + own, tile, left)
                    for at in range(0, height * WIDTH if has_totals and not first else 0, WIDTH):
                        store(edges, totals + at, times(load(rest, at), spread(-1)))
                filled += height * WIDTH
                if filled + WIDTH * WIDTH > BATCH:
                    _add_products(edges, filled, first, sums)
                    done += 1
                    edges, filled = batches[done % len(batches)], 0
    _add_products(edges, filled, first, sums)


@_inlined
def _to_edges(
    edges: np.ndarray,
    at: int,
    masks: int,
    height: int,
    moments: np.ndarray,
    network: int,
    tile: int,
    left: int,
    signed: bool,
    shift: float,
) -> None:
    """A tile of products becomes one of shifted edges, and 0 where there is no edge."""
    rank, genes = moments.shape[1] - 1, moments.shape[2]
    parts = network * (rank + 1) * genes
    scales = parts + rank * genes
    for r in range(height):
        removed = spread(0)
        for row in range(parts, scales, genes):
            removed = add_product(
                removed, load(moments, row + left), spread_at(moments, row + tile + r)
            )
        scale = times(load(moments, scales + left), spread_at(moments, scales + tile + r))
        edge = times(add_product(load(edges, at + r * WIDTH), removed, spread(-1)), scale)
        edge = plus(edge if signed else absolute(edge), spread(-shift))
        store(edges, at + r * WIDTH, times(edge, load(edges, masks + r * WIDTH)))


@_inlined
def _add_degrees(
    edges: np.ndarray, at: int, height: int, degrees: np.ndarray, network: int, tile: int, left: int
) -> None:
    total, columns = spread(0), network * degrees.shape[1] + left
    for r in range(height):
        edge = load(edges, at + r * WIDTH)
        total = plus(total, edge)
        degrees[network, tile + r] += lane_sum(edge)
    store(degrees, columns, plus(load(degrees, columns), total))


@_inlined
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


@_inlined
def _add_sample(sums: Any, panels: np.ndarray, rows: int, columns: int) -> Any:
    genes = (
        spread_at(panels, rows),
        spread_at(panels, rows + 1),
        spread_at(panels, rows + 2),
        spread_at(panels, rows + 3),
    )
    return _add_four(sums, load(panels, columns), genes)


@_inlined
def _add_four(sums: Any, one: Any, others: Any) -> Any:
    return (
        add_product(sums[0], one, others[0]),
        add_product(sums[1], one, others[1]),
        add_product(sums[2], one, others[2]),
        add_product(sums[3], one, others[3]),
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
    """Two rows by four at a time, for fewer loads and less waiting."""
    last = len(sums) - 1
    for a in range(start, last + 1, 2):
        for b in range(0, min(a + 2, last + 1), 4):
            upper = lower = (spread(0), spread(0), spread(0), spread(0))
            for e in range(0, filled, WIDTH):
                others = (
                    load(edges, b * BATCH + e),
                    load(edges, min(b + 1, last) * BATCH + e),
                    load(edges, min(b + 2, last) * BATCH + e),
                    load(edges, min(b + 3, last) * BATCH + e),
                )
                upper = _add_four(upper, load(edges, a * BATCH + e), others)
                lower = _add_four(lower, load(edges, min(a + 1, last) * BATCH + e), others)
            for n in range(min(4, last + 1 - b)):
                sums[a, b + n] += lane_sum(upper[n])
                if a < last:
                    sums[a + 1, b + n] += lane_sum(lower[n])
