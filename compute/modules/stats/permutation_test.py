"""Two nulls from one draw of random genes.

*Shuffled*, WGCNA's: the module stays in the reference and meets random genes in the test. It gives
the Z scores. Any real genes beat it, since a gene is like itself in two data sets.
*Random sets*: the same random genes in both data sets. It gives p.
"""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.core.kernel import kernel
from reproscope.compute.core.runner import Runner
from reproscope.compute.modules.stats.correlations import Correlations
from reproscope.compute.modules.stats.preservation import (
    NETWORKS,
    STATISTICS,
    ModuleNetworks,
    mean_correlations,
    nested,
    statistics,
)

_FEWEST_IN_TASK = 25
_MOST_TASKS = 200
_ROUGH = 0.005  # of the eigenvector; the eigenvalue's error goes with its square


@dataclass(frozen=True, eq=False)
class Nulls:
    mean: np.ndarray  # modules × STATISTICS, shuffled
    deviation: np.ndarray
    random_sets: np.ndarray  # `mean_correlations`: 2 × distinct sizes × permutations
    size_of: np.ndarray  # each module's place among the distinct sizes


@dataclass(frozen=True, eq=False)
class _Shared:
    reference: Correlations
    test: Correlations
    modules: ModuleNetworks
    network: str
    seed: int


def permute(
    reference: Correlations,
    test: Correlations,
    modules: ModuleNetworks,
    network: str,
    permutations: int,
    seed: int,
    runner: Runner,
    stage: str,
) -> Nulls:
    """`modules` are the reference's networks."""
    step = max(_FEWEST_IN_TASK, permutations // _MOST_TASKS)
    tasks = [(first, min(step, permutations - first)) for first in range(0, permutations, step)]
    shared = _Shared(reference, test, modules, network, seed)
    outputs = runner.map(_draws, shared, tasks, stage=stage)
    count, total, squares = np.sum([moments for moments, _ in outputs], axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = total / count
        deviation = np.sqrt((squares - total * mean) / (count - 1))
    return Nulls(
        mean=mean,
        deviation=np.where(deviation > 1e-6 * np.abs(mean), deviation, np.nan),
        random_sets=np.concatenate([draws for _, draws in outputs], axis=-1),
        size_of=np.unique(modules.sizes, return_inverse=True)[1],
    )


def _draws(shared: _Shared, task: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    first, count = task
    rng, kind = np.random.default_rng([shared.seed, first]), NETWORKS.index(shared.network)
    sizes, size_of = np.unique(shared.modules.sizes, return_inverse=True)
    moments = np.zeros((3, len(size_of), len(STATISTICS)))
    random_sets = np.empty((2, len(sizes), count), np.float32)
    for n in range(count):
        genes = rng.choice(len(shared.test.standardised), sizes[-1], replace=False)
        pairs = shared.test.pairs(genes)
        _tally(moments, statistics(shared.modules, nested(pairs, sizes, kind, _ROUGH), size_of))
        random_sets[..., n] = mean_correlations(shared.reference.pairs(genes), pairs, sizes)
    return moments, random_sets


@kernel()
def _tally(moments: np.ndarray, found: np.ndarray) -> None:
    for (module, statistic), value in np.ndenumerate(found):
        if np.isfinite(value):
            for power in range(3):
                moments[power, module, statistic] += value**power
