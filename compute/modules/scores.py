"""The modules of a reference in one test data set, as a table with a row for each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.compute.core.inference import permutation_p, q_values
from reproscope.compute.core.runner import Runner
from reproscope.compute.modules.stats.correlations import Correlations, pair_count
from reproscope.compute.modules.stats.permutation_test import Nulls, permute
from reproscope.compute.modules.stats.preservation import (
    STATISTICS,
    composites,
    median_rank,
    networks_of,
    statistics,
)
from reproscope.compute.modules.verdicts import verdicts

_YARDSTICKS = 12


@dataclass(frozen=True, eq=False)
class ModuleScores:
    modules: pd.DataFrame
    yardsticks: pd.DataFrame  # genes, z_summary: a few random sets, scored as if they were modules


class Scorer:
    """`reference` and `test` are standardised, with the same genes; a module lists their rows."""

    def __init__(
        self, reference: np.ndarray, test: np.ndarray, modules: Sequence[np.ndarray], network: str
    ) -> None:
        self._data = Correlations.of(reference), Correlations.of(test)
        self._network, self._count = network, len(modules)
        # Sizes that the modules have cost next to nothing more.
        sizes = np.unique([len(genes) for genes in modules])
        sizes = sizes[np.linspace(0, len(sizes) - 1, _YARDSTICKS).round().astype(int)]
        rng = np.random.default_rng(0)
        sets = [*modules, *(rng.choice(len(reference), size, replace=False) for size in sizes)]
        self._networks, in_test = (networks_of(data, sets, network) for data in self._data)
        self._test_kme = in_test.kme
        self._observed = statistics(self._networks, in_test, np.arange(len(sets)))

    def estimates(self) -> pd.DataFrame:
        ours, observed = self._networks, self._observed[: self._count]
        table = pd.DataFrame(observed, columns=STATISTICS)
        table["reference_cor"] = [
            np.abs(ours.pairs[first : first + pair_count(size)]).mean(dtype=float)
            for first, size in zip(ours.first_pair[: self._count], ours.sizes, strict=False)
        ]
        return table.assign(
            kept=table["mean_cor"] / table["reference_cor"], median_rank=median_rank(observed)
        )

    def memberships(self, module: int) -> list[np.ndarray]:
        """kME in the reference and in the test, up to its sign, of the genes that were given."""
        first, size = self._networks.first_gene[module], self._networks.sizes[module]
        return [kme[first : first + size] for kme in (self._networks.kme, self._test_kme)]

    def scores(
        self, samples: int, permutations: int, seed: int, runner: Runner, stage: str = ""
    ) -> ModuleScores:
        nulls = permute(
            *self._data, self._networks, self._network, permutations, seed, runner, stage
        )
        z = (self._observed - nulls.mean) / nulls.deviation
        table = pd.DataFrame(z, columns=[f"z_{name}" for name in STATISTICS])
        table["z_density"], table["z_connectivity"] = composites(z)
        table["z_summary"] = (table["z_density"] + table["z_connectivity"]) / 2
        yardsticks = table[["z_summary"]].assign(genes=self._networks.sizes)[self._count :]
        estimates = self.estimates()
        table = estimates.join([table[: self._count], _against_random_sets(estimates, nulls)])
        return ModuleScores(table.assign(verdict=verdicts(table, samples)), yardsticks)


def _against_random_sets(estimates: pd.DataFrame, nulls: Nulls) -> pd.DataFrame:
    size_of = nulls.size_of[: len(estimates)]
    in_reference, in_test = np.sort(nulls.random_sets, axis=-1)

    def p_of(observed: pd.Series, draws: np.ndarray) -> np.ndarray:
        # A draw of the module's own genes must count, however it was rounded.
        below = [
            np.searchsorted(draws[size], np.float32(value - 1e-6))
            for size, value in zip(size_of, observed, strict=True)
        ]
        return permutation_p(draws.shape[1] - np.array(below), draws.shape[1])

    p = p_of(estimates["mean_cor"], in_test)
    return pd.DataFrame(
        {
            "p": p,
            "q": q_values(p),
            "reference_p": p_of(estimates["reference_cor"], in_reference),
            "random_mean_cor": in_test.mean(axis=1, dtype=float)[size_of],
            "random_sd": in_test.std(axis=1, dtype=float)[size_of],
            "random_95": np.quantile(in_test, 0.95, axis=1).astype(float)[size_of],
            "random_reference_cor": in_reference.mean(axis=1, dtype=float)[size_of],
            "random_reference_sd": in_reference.std(axis=1, dtype=float)[size_of],
        }
    )
