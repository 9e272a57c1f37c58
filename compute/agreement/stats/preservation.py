"""How alike a pathway's networks are: a correlation between each two of them.

edges        of the absolute gene-gene correlations: the paper's, WGCNA's cor.adj at power 1
signed       of the correlations with their signs: WGCNA's cor.cor
degree       of each gene's summed absolute correlations: WGCNA's cor.kIM at power 1
membership   of each gene's correlation with the first principal component: WGCNA's cor.kME
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from reproscope.compute.agreement.options import Statistic
from reproscope.compute.agreement.stats import kernels, layers
from reproscope.compute.agreement.stats.networks import Networks
from reproscope.compute.agreement.stats.resampling import Draws, with_observed_spelled_out
from reproscope.compute.agreement.stats.simd import WIDTH
from reproscope.compute.core.runner import Runner

_ROWS_AT_ONCE = 256
_MOST_KEPT = 2 * 10**7  # observed edges; beyond, they are computed again with every draw
_CELL_FLOPS = 2000  # what NumPy then spends on each correlation of a draw
_TASK_FLOPS = 4e8  # some milliseconds, next to which handing out a task costs nothing
_SPLIT_FLOPS = 1e10  # past which one network is shared out between tasks


def flops(bounds: np.ndarray, genes: Any) -> Any:
    """The rough cost of one set of networks, for a number of genes or an array of them."""
    return (
        genes * (genes + 64) * float(bounds[-1] + len(bounds) ** 2) + _CELL_FLOPS * len(bounds) ** 2
    )


def observed(
    networks: Networks, pathways: Sequence[np.ndarray], statistic: Statistic, runner: Runner
) -> np.ndarray:
    """(pathways, networks, networks); 0 on the diagonal where a correlation is undefined."""
    out = np.empty((len(pathways), networks.count, networks.count))
    costs = flops(networks.bounds, np.array([*map(len, pathways)]))
    is_split = (costs > _SPLIT_FLOPS) & (statistic in ("edges", "signed"))
    stage = "Comparing the networks"
    tasks = batches(np.flatnonzero(~is_split), costs, _TASK_FLOPS)
    shared = networks, pathways, statistic
    for batch, found in zip(tasks, runner.map(_observe, shared, tasks, stage=stage), strict=True):
        out[batch] = found
    for n in np.flatnonzero(is_split).tolist():
        parts = int(np.ceil(costs[n] / _SPLIT_FLOPS * 4))
        whole = (
            _gathered(networks, pathways[n]),
            len(pathways[n]),
            networks.bounds,
            statistic,
            parts,
        )
        layers.correlations_from(
            sum(runner.map(_sum_part, whole, range(parts), stage=stage)), out[n]
        )
    return out


def redrawn(
    networks: Networks, genes: np.ndarray, statistic: Statistic, draws: Draws, hubs: bool = False
) -> np.ndarray:
    """(draws, layers, networks, networks). The first layer has the correlations. If `hubs`, a
    second has their part that is due to degrees, within each study: all, for units of genes."""
    observed, m = _gathered(networks, genes), len(genes)
    count = len(draws.bounds) - 1 + networks.count * draws.after_observed
    out = np.empty((len(draws), 1 + hubs, count, count))
    of_edges, kept = statistic in ("edges", "signed"), len(observed) * (len(observed) + 1) // 8 + 1
    if draws.after_observed and not (of_edges and kept * count * kernels.BATCH < _MOST_KEPT):
        draws = with_observed_spelled_out(networks, draws)
    panels = _panels_like((len(observed), draws.bounds[-1], WIDTH))
    if of_edges:
        signed, turns = statistic == "signed", _turns(draws.bounds, networks.conditions)
        shifts = kernels.typical_edges(observed, m, networks.bounds, signed)
        shape = (kept, count + 1 + len(turns)) if draws.after_observed else (1, count + 1)
        batches = _panels_like((*shape, kernels.BATCH))
        if draws.after_observed:
            batches[:] = 0  # the observed pass multiplies rows that are not yet written
        plan = draws.samples, draws.factors, draws.bases, draws.bounds, turns
        layers.redrawn_correlations(
            observed, networks.sample_scales, m, shifts, *plan, signed, panels, batches, out
        )
        return out
    moments = np.empty((count, draws.bases.shape[1] + 1, len(panels) * WIDTH), np.float32)
    for d in range(len(draws)):
        one = draws[d : d + 1]
        basis = one.bases[0]
        kernels.redraw(observed, one.samples[0], one.factors[0], basis, one.bounds, panels, moments)
        blocks = [
            (block - own[:-1, :m].T @ basis[:, start:end]) * own[-1, :m, None]
            for block, own, (start, end) in zip(
                _blocks(panels, m, one.bounds), moments, pairwise(one.bounds), strict=True
            )
        ]
        _compare_genes(blocks, statistic, out[d, 0])
    out[:, 1:] = out[:, :1]
    return out


def batches(items: np.ndarray, costs: np.ndarray, budget: float) -> list[np.ndarray]:
    """The items in tasks of about `budget`, the dearest first so that none is left to run alone."""
    items = items[np.argsort(-costs[items], kind="stable")]
    task = np.cumsum(costs[items]) // budget
    return np.split(items, np.flatnonzero(np.diff(task)) + 1) if len(items) else []


def _observe(
    shared: tuple[Networks, Sequence[np.ndarray], Statistic], batch: np.ndarray
) -> np.ndarray:
    networks, pathways, statistic = shared
    out = np.empty((len(batch), networks.count, networks.count))
    for n, correlations in zip(batch, out, strict=True):
        own = _gathered(networks, pathways[n]), len(pathways[n]), networks.bounds
        if statistic in ("edges", "signed"):
            layers.correlations_from(_sum_part((*own, statistic, 1), 0), correlations)
        else:
            _compare_genes(_blocks(*own), statistic, correlations)
    return out


def _gathered(networks: Networks, genes: np.ndarray) -> np.ndarray:
    panels = _panels_like((-(-len(genes) // WIDTH), networks.values.shape[1], WIDTH))
    assert panels.shape[1] >= WIDTH  # four networks of five samples are the least
    kernels.gather(networks.values, genes, panels)
    return panels


def _panels_like(shape: tuple[int, ...]) -> np.ndarray:
    """Each sample's lanes fill one cache line, rather than straddling two."""
    size = math.prod(shape)
    spare = np.empty(size + WIDTH, np.float32)
    start = -spare.ctypes.data // spare.itemsize % WIDTH
    return spare[start : start + size].reshape(shape)


def _turns(bounds: np.ndarray, k: int) -> np.ndarray:
    """Each study's networks, its largest last."""
    sizes = np.diff(bounds).reshape(-1, k)
    return sizes.argsort(axis=1, kind="stable") + k * np.arange(len(sizes))[:, None]


def _sum_part(whole: tuple[np.ndarray, int, np.ndarray, Statistic, int], part: int) -> np.ndarray:
    """Of networks that are standardised already."""
    panels, m, ends, statistic, parts = whole
    signed, count = statistic == "signed", len(ends) - 1
    moments = np.ones((count, 1, len(panels) * WIDTH), np.float32)
    shifts, sums = kernels.typical_edges(panels, m, ends, signed), np.zeros((count + 1, count + 1))
    work = np.arange(count)[None], _panels_like((1, count + 1, kernels.BATCH))
    no_degrees = np.empty((0, 0), np.float32)
    kernels.add_edge_sums(
        panels, m, ends, moments, signed, shifts, part, parts, 0, *work, sums, no_degrees
    )
    return sums


def _blocks(panels: np.ndarray, m: int, ends: np.ndarray) -> list[np.ndarray]:
    """Each network as genes × samples."""
    return np.split(panels.mT.reshape(-1, panels.shape[1])[:m], ends[1:-1], axis=1)


def _compare_genes(blocks: list[np.ndarray], statistic: Statistic, out: np.ndarray) -> None:
    profile = _degree if statistic == "degree" else _membership
    terms = np.array([*map(profile, blocks), np.ones(len(blocks[0]))], dtype=np.float64)
    layers.correlations_from(terms @ terms.T, out)
    if statistic == "membership":  # a principal component has no sign of its own
        np.abs(out, out=out)


def _degree(block: np.ndarray) -> np.ndarray:
    strips = (block[top : top + _ROWS_AT_ONCE] for top in range(0, len(block), _ROWS_AT_ONCE))
    return np.concatenate([np.abs(strip @ block.T).mean(axis=1) for strip in strips])


def _membership(block: np.ndarray) -> np.ndarray:
    block = block.astype(np.float64)
    if len(block) > block.shape[1]:
        return block @ np.linalg.eigh(block.T @ block)[1][:, -1]
    strengths, directions = np.linalg.eigh(block @ block.T)
    return directions[:, -1] * np.sqrt(strengths[-1])
