"""Agreement against plain NumPy, on simulated studies of the paper's size. NumPy uses one core.

python -m benchmarks.agreement [--large]
"""

import sys
import tracemalloc
from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import ndtr
from threadpoolctl import threadpool_limits

from benchmarks.timing import best_seconds, print_table
from reproscope.compute.agreement.analysis import warm_up
from reproscope.compute.agreement.options import DrawCounts
from reproscope.compute.agreement.stats import preservation
from reproscope.compute.agreement.stats.bootstrap import sample_intervals
from reproscope.compute.agreement.stats.matrices import assumed_variance, preservation_matrices
from reproscope.compute.agreement.stats.networks import ConditionValues, standardise
from reproscope.compute.agreement.stats.permutation_test import permutation_test
from reproscope.compute.agreement.stats.scan import Scan
from reproscope.compute.agreement.tables import estimate
from reproscope.compute.core.runner import Runner

SAMPLES = [[125, 108, 94, 82], [130, 135, 130, 135]]
GENES, PATHWAYS, RESAMPLES = 9071, 287, 1000
PLAIN_DRAWS = 4  # every draw costs the same, so the baseline is timed on a few
rng = np.random.default_rng(0)


def studies(genes: int, samples: list[list[int]]) -> list[ConditionValues]:
    loadings, groups = rng.standard_normal((genes, 3)) / 2, []
    for sizes in samples:
        values = loadings @ rng.standard_normal((3, sum(sizes))) + rng.standard_normal(
            (genes, sum(sizes))
        )
        for columns in np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1]):
            groups.append(ConditionValues(values=values, rows=np.arange(genes), columns=columns))
    return groups


def plain(blocks: list[np.ndarray], pathways: list[np.ndarray]) -> np.ndarray:
    lambdas, k = [], len(blocks) // 2
    for genes in pathways:
        upper = np.triu_indices(len(genes), 1)
        edges = [np.abs(np.corrcoef(block[genes])[upper]) for block in blocks]
        z, spread = np.arctanh(np.corrcoef(edges)[:k, k:]), np.sqrt(2 / (len(edges[0]) - 3))
        factors = ndtr((z.diagonal()[:, None] - z) / spread) * ndtr(
            (z.diagonal()[:, None] - z.T) / spread
        )
        lambdas.append(4 * factors.prod(axis=1).mean())
    return np.array(lambdas)


def ours(groups: list[ConditionValues], pathways: list[np.ndarray], workers: int = 1) -> np.ndarray:
    networks, _ = standardise(groups, len(groups) // 2, workers)
    observed = preservation.observed(networks, pathways, "edges", Runner(workers=workers))
    z = preservation_matrices(observed, networks.conditions)
    variance = assumed_variance([len(genes) for genes in pathways], "edges")
    return estimate(z, variance, 2, 0)[0]["lambda"].to_numpy()


def megabytes(work: Callable[[], object]) -> str:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:,.0f}"


def row(
    name: str, slow: float, work: Callable[[int], object], flops: float, repeats: int
) -> list[str]:
    one, every = (best_seconds(lambda n=n: work(n), repeats) for n in (1, Runner().workers))
    share = f"{flops / one / limit():.0%}"
    return [
        name,
        f"{slow:.3g}",
        f"{one:.3g}",
        f"{slow / one:.1f}",
        f"{every:.3g}",
        f"{slow / every:.1f}",
        share,
        megabytes(lambda: work(2)),
    ]


def limit() -> float:
    """One core's float32 operations a second in a large BLAS product."""
    square = np.ones((2000, 2000), np.float32)
    return 2 * 2000**3 / best_seconds(lambda: square @ square)


def rows() -> Iterator[list[str]]:
    groups, everything = studies(GENES, SAMPLES), [np.arange(GENES)]
    blocks = [group.values[:, group.columns].copy() for group in groups]
    sizes = rng.lognormal(np.log(45), 0.7, PATHWAYS).clip(10, 500).astype(int)
    pathways = [np.sort(rng.choice(GENES, size, replace=False)) for size in sizes]
    products = (sizes * (sizes - 1)).sum() * np.sum(SAMPLES)
    np.testing.assert_allclose(ours(groups, pathways), plain(blocks, pathways), atol=1e-4)
    slow = best_seconds(lambda: plain(blocks, pathways), 7)
    yield row(
        f"{PATHWAYS} pathways, estimates", slow, lambda n: ours(groups, pathways, n), products, 15
    )

    def plain_draw() -> None:
        plain(
            [
                block[:, rng.integers(block.shape[1], size=block.shape[1])].copy()
                for block in blocks
            ],
            pathways,
        )

    def resample(workers: int) -> int:
        scan = Scan(standardise(groups, 4)[0], pathways, "edges", Runner(workers=workers))
        effort, seeded = DrawCounts.of(RESAMPLES, PATHWAYS), np.random.default_rng(0)
        sample_intervals(scan, effort.bootstraps, seeded)
        test = permutation_test(
            scan,
            seeded,
            fewest=effort.fewest_permutations,
            most=effort.most_permutations,
            enough_as_large=effort.enough_as_large,
        )
        return effort.bootstraps + round(np.average(test.permutations, weights=sizes**2))

    draws = resample(2)
    slow = best_seconds(plain_draw, PLAIN_DRAWS) * draws
    yield row(f"The same, intervals and p ({draws} draws)", slow, resample, products * draws, 1)
    slow, products = best_seconds(lambda: plain(blocks, everything), 1), GENES**2 * np.sum(SAMPLES)
    yield row(f"All {GENES:,} genes", slow, lambda n: ours(groups, everything, n), products, 3)
    if "--large" in sys.argv:
        groups, everything = studies(20_000, [[115] * 20] * 2), [np.arange(20_000)]
        name, products = "20,000 genes, 20 conditions", 20_000**2 * 4600
        yield row(name, np.nan, lambda n: ours(groups, everything, n), products, 1)


if __name__ == "__main__":
    warm_up()
    header = [
        "Job",
        "NumPy, s",
        "Ours, s",
        "Ratio",
        "All cores, s",
        "Ratio",
        "Share of BLAS's speed",
        "Added MB",
    ]
    with threadpool_limits(1):
        print_table(header, rows())
