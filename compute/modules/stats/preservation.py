"""The density and connectivity statistics of Langfelder, Luo, Oldham and Horvath (2011).

With r a pair's correlation, a its adjacency, kIM a gene's summed adjacency within the module and
kME its correlation with the eigengene:

    mean_cor            mean of sign(r in the reference) · r in the test
    mean_adj            mean of a in the test
    prop_var_explained  mean of kME² in the test
    mean_kme            |mean of sign(kME in the reference) · kME in the test|
    cor_kim, cor_kme    correlation between the data sets of kIM, and (absolute) of kME
    cor_cor             correlation between the data sets of r

A correlation is NaN where either side is constant.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from reproscope.compute.core.kernel import kernel
from reproscope.compute.modules.stats.correlations import Correlations, pair_count
from reproscope.compute.modules.stats.eigengene import leading_eigenvalue

DENSITY = ["mean_cor", "mean_adj", "prop_var_explained", "mean_kme"]
CONNECTIVITY = ["cor_kim", "cor_kme", "cor_cor"]
STATISTICS = DENSITY + CONNECTIVITY
NETWORKS = ("unsigned", "signed", "signed-hybrid")
_UNSIGNED, _SIGNED = 0, 1
_EXACT = 1e-6  # of the eigenvector: as near as float32 comes
_CONSTANT = 1e-11  # of the sum of squares: a spread that is rounding alone
_FAST = {"reassoc", "contract"}


class ModuleNetworks(NamedTuple):
    """Several modules' networks in one data set, laid end to end for the kernels."""

    sizes: np.ndarray
    pairs: np.ndarray
    first_pair: np.ndarray  # where each module's pairs begin
    first_gene: np.ndarray  # and its part of `kim` and `kme`
    sums: np.ndarray  # modules × 3: Σr, Σr² and Σa
    kim: np.ndarray
    kme: np.ndarray


def networks_of(data: Correlations, modules: Sequence[np.ndarray], network: str) -> ModuleNetworks:
    kind = NETWORKS.index(network)
    each = [nested(data.pairs(genes), np.array([len(genes)]), kind, _EXACT) for genes in modules]
    joined = ModuleNetworks(*map(np.concatenate, zip(*each, strict=True)))
    pairs = np.array([len(one.pairs) for one in each])
    return joined._replace(
        first_pair=pairs.cumsum() - pairs, first_gene=joined.sizes.cumsum() - joined.sizes
    )


def composites(by_statistic: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each module's median over the density statistics, and over those of connectivity."""
    table = pd.DataFrame(by_statistic, columns=STATISTICS)
    return table[DENSITY].median(axis=1).to_numpy(), table[CONNECTIVITY].median(axis=1).to_numpy()


def median_rank(observed: np.ndarray) -> np.ndarray:
    """The median of a module's seven ranks, as WGCNA has it. Rank 1 is the best preserved."""
    return pd.DataFrame(observed).rank(ascending=False).median(axis=1).to_numpy()


@kernel(fastmath=_FAST, error_model="numpy")
def nested(pairs: np.ndarray, sizes: np.ndarray, kind: int, tolerance: float) -> ModuleNetworks:
    """The networks of the first `size` genes, for each of the rising `sizes`, in one pass."""
    first_gene = sizes.cumsum() - sizes
    sums = np.empty((len(sizes), 3))
    kim, kme = np.empty(sizes.sum(), np.float32), np.empty(sizes.sum(), np.float32)
    degrees, vector = np.zeros(sizes[-1], np.float32), np.ones(sizes[-1], np.float32)
    total, squares, adjacencies, done, eigenvalue = 0.0, 0.0, 0.0, 1, 1.0
    for n, size in enumerate(sizes):
        for i in range(done, size):
            row, degree, image = pairs[pair_count(i) :], np.float32(0), np.float32(0)
            for j in range(i):
                r, a = np.float64(row[j]), _adjacency(row[j], kind)
                total += r
                squares += r * r
                degree += a
                degrees[j] += a
            for j in range(done):
                image += row[j] * vector[j]
            # A new gene's weight is guessed from the last eigengene, which it will hardly move.
            degrees[i], vector[i] = degree, image / eigenvalue
            adjacencies += float(degree)
        done, eigenvalue = size, leading_eigenvalue(pairs, vector[:size], tolerance)
        sums[n] = total, squares, adjacencies
        for i in range(size):
            kim[first_gene[n] + i] = degrees[i]
            kme[first_gene[n] + i] = vector[i] * np.sqrt(eigenvalue)
    return ModuleNetworks(sizes, pairs, np.zeros_like(sizes), first_gene, sums, kim, kme)


@kernel(fastmath=_FAST, error_model="numpy")
def statistics(reference: ModuleNetworks, test: ModuleNetworks, partners: np.ndarray) -> np.ndarray:
    """Modules × STATISTICS. Module n of the reference meets `partners[n]` of the test."""
    found = np.empty((len(partners), 7))
    for n, t in enumerate(partners):
        size, count = reference.sizes[n], pair_count(reference.sizes[n])
        ours, theirs = reference.pairs[reference.first_pair[n] :], test.pairs[test.first_pair[t] :]
        aware, products = 0.0, 0.0
        for i in range(count):
            aware += _as_signed(theirs[i], ours[i])
            products += np.float64(ours[i]) * theirs[i]
        here = slice(reference.first_gene[n], reference.first_gene[n] + size)
        there = slice(test.first_gene[t], test.first_gene[t] + size)
        our_kme, their_kme, aware_kme, explained = reference.kme[here], test.kme[there], 0.0, 0.0
        for i in range(size):
            aware_kme += _as_signed(their_kme[i], our_kme[i])
            explained += their_kme[i] ** 2
        a, b = reference.sums[n], test.sums[t]
        found[n] = (
            aware / count,
            b[2] / count,
            explained / size,
            abs(aware_kme) / size,
            _correlation(reference.kim[here], test.kim[there]),
            abs(_correlation(our_kme, their_kme)),
            _from_sums(count, a[0], a[1], b[0], b[1], products),
        )
    return found


@kernel(fastmath=_FAST)
def mean_correlations(reference: np.ndarray, test: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """2 × sizes: mean |r| in the reference, and mean_cor, of the first `size` genes' pairs."""
    means, absolute, aware, done = np.empty((2, len(sizes))), 0.0, 0.0, 0
    for n, size in enumerate(sizes):
        ours, theirs = reference[done : pair_count(size)], test[done:]
        for i in range(len(ours)):
            absolute += abs(ours[i])
            aware += _as_signed(theirs[i], ours[i])
        done = pair_count(size)
        means[0, n], means[1, n] = absolute / done, aware / done
    return means


@kernel(fastmath=_FAST)
def _adjacency(r: np.float32, kind: int) -> np.float32:
    """|r|⁶, ((1 + r)/2)¹² or max(r, 0)⁶: WGCNA's powers, whatever found the modules."""
    half = (np.float32(1) + r) * np.float32(0.5)
    base = half * half if kind == _SIGNED else r if kind == _UNSIGNED or r > 0 else np.float32(0)
    square = base * base
    return square * square * square


@kernel()
def _as_signed(value: np.float32, sign: np.float32) -> np.float32:
    return value if sign > 0 else -value if sign < 0 else np.float32(0)


@kernel(fastmath=_FAST, error_model="numpy")
def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    sum_a, sum_b, squares_a, squares_b, products = 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(len(a)):
        x, y = np.float64(a[i]), np.float64(b[i])
        sum_a, squares_a = sum_a + x, squares_a + x * x
        sum_b, squares_b = sum_b + y, squares_b + y * y
        products += x * y
    return _from_sums(len(a), sum_a, squares_a, sum_b, squares_b, products)


@kernel(error_model="numpy")
def _from_sums(
    n: int, sum_a: float, squares_a: float, sum_b: float, squares_b: float, products: float
) -> float:
    spread_a, spread_b = squares_a - sum_a**2 / n, squares_b - sum_b**2 / n
    if spread_a <= _CONSTANT * squares_a or spread_b <= _CONSTANT * squares_b:
        return np.nan
    return (products - sum_a * sum_b / n) / np.sqrt(spread_a * spread_b)
