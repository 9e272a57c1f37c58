"""Error rates of Agreement's p and interval on simulated studies.

python -m benchmarks.agreement_calibration [RUNS]
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.timing import print_table
from reproscope.compute.agreement.stats.bootstrap import sample_intervals
from reproscope.compute.agreement.stats.matrices import assumed_variance, preservation_matrices
from reproscope.compute.agreement.stats.networks import ConditionValues, Networks, standardise
from reproscope.compute.agreement.stats.pairing import pairing
from reproscope.compute.agreement.stats.permutation_test import permutation_test
from reproscope.compute.agreement.stats.preservation import redrawn
from reproscope.compute.agreement.stats.resampling import unchanged
from reproscope.compute.agreement.stats.scan import Scan
from reproscope.compute.agreement.stats.simulation import SimulatedPathway
from reproscope.compute.core.runner import Runner

CONDITIONS = (2, 4, 10)
SHUFFLES, RESAMPLES = 99, 200
STUDIES_FOR_TRUTH, INTERVALS_PER_PATHWAY = 200, 20
ROUNDING = 0.005  # λ is reported to two decimals


@dataclass(frozen=True)
class Design:
    genes: int = 25
    samples: tuple[int, int] = (40, 40)  # of the first and the last condition
    covariates: int = 0
    heavy_tails: bool = False
    unrelated: float = 0
    donors: bool = False


DESIGNS = {
    "25 genes, 40 samples": Design(),
    "8 samples": Design(samples=(8, 8)),
    "12 to 100 samples": Design(samples=(12, 100)),
    "100 genes": Design(genes=100),
    "3 covariates, 20 samples": Design(covariates=3, samples=(20, 20)),
    "heavy tails": Design(heavy_tails=True),
    "the same donors in each condition": Design(donors=True),
    "unrelated structure": Design(unrelated=0.3),
    "strong unrelated structure, 60 genes, 150 samples": Design(60, (150, 150), unrelated=0.6),
}


def study(rng: np.random.Generator, pathway: SimulatedPathway, design: Design) -> Networks:
    k, groups = pathway.loadings.shape[1], []
    for s in range(2):
        of_donors = rng.standard_normal((design.genes, design.samples[0]))
        for c, n in enumerate(np.linspace(*design.samples, k).astype(int)):
            covariates = rng.standard_normal((design.covariates, n))
            values = pathway.sample(rng, s, c, n, design.heavy_tails)
            values += rng.standard_normal((design.genes, design.covariates)) @ covariates
            places = {"rows": np.arange(design.genes), "columns": np.arange(n)}
            group = ConditionValues(values=values, covariates=covariates, **places)
            if design.donors:
                group = replace(group, values=values + of_donors, donors=np.arange(n))
            groups.append(group)
    return standardise(groups, k)[0]


def scan(networks: Networks) -> Scan:
    return Scan(networks, [np.arange(len(networks.values))], "edges", Runner(workers=1))


def rejections(runs: int, case: tuple[Design, int]) -> float:
    (design, k), rng, rejected = case, np.random.default_rng(1), 0
    for _ in range(runs):
        pathway = SimulatedPathway.draw(rng, design.genes, k, unrelated=design.unrelated)
        scanned = scan(study(rng, pathway, design))
        test = permutation_test(
            scanned, rng, fewest=SHUFFLES, most=SHUFFLES, enough_as_large=SHUFFLES
        )
        rejected += test.p[0] <= 0.05
    return rejected / runs


def coverage(runs: int, case: tuple[Design, int]) -> float:
    """Of the mean λ of repeated studies, over pathways from no agreement to nearly full."""
    (design, k), rng, covered = case, np.random.default_rng(2), []
    variance, genes = assumed_variance(design.genes, "edges"), np.arange(design.genes)
    for shared in np.linspace(0, 0.35, max(2, runs // 2 // INTERVALS_PER_PATHWAY)):
        pathway = SimulatedPathway.draw(
            rng, design.genes, k, shared=shared, unrelated=design.unrelated
        )
        studies = [study(rng, pathway, design) for _ in range(STUDIES_FOR_TRUTH)]
        observed = [redrawn(own, genes, "edges", unchanged(own))[0, 0] for own in studies]
        truth = pairing(preservation_matrices(np.array(observed), k), variance).lambda_.mean()
        for networks in studies[:INTERVALS_PER_PATHWAY]:
            ((low, high),) = sample_intervals(scan(networks), RESAMPLES, rng)
            covered.append(low - ROUNDING <= truth <= high + ROUNDING)
    return float(np.mean(covered))


def rows(runs: int) -> Iterator[list[str]]:
    for name, design in DESIGNS.items():
        cases = [(design, k) for k in CONDITIONS]
        rates = [Runner().map(task, runs, cases, stage=name) for task in (rejections, coverage)]
        yield [name, *(f"{100 * rate:.1f}" for own in rates for rate in own)]


if __name__ == "__main__":
    header = [f"{what}, k = {k}" for what in ("rejects", "covers") for k in CONDITIONS]
    print_table(["Design (%)", *header], rows(int(sys.argv[1]) if sys.argv[1:] else 400))
