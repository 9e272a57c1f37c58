"""What sample sizes do to λ: at equal sizes, in halves of each study, and in ever fewer samples."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reproscope.compute.agreement.stats import resampling
from reproscope.compute.agreement.stats.bootstrap import lambda_interval
from reproscope.compute.agreement.stats.networks import Networks, study_pairs
from reproscope.compute.agreement.stats.pairing import pairing
from reproscope.compute.agreement.stats.scan import Comparisons, Scan

SHARES = (1 / 8, 1 / 4, 1 / 2)


@dataclass(frozen=True)
class Ceiling:
    """Mean λ between halves, by pathway."""

    own: np.ndarray  # pathways × studies: of a study's two halves
    between: np.ndarray  # of halves of two studies
    chance: np.ndarray  # the same, with samples shuffled between conditions


def equal_sizes(networks: Networks) -> np.ndarray:
    """Each study's conditions cut to its smallest, as far as their covariates allow."""
    wanted = np.maximum(networks.sizes.min(axis=1), networks.fewest_samples.max(axis=1))
    return np.minimum(networks.sizes, wanted[:, None])


def pairing_at_equal_sizes(scan: Scan, count: int, rng: np.random.Generator) -> np.ndarray:
    """Pathways × conditions. A large condition's network is cleaner, and so attracts every row."""
    draws = resampling.subsamples(scan.networks, equal_sizes(scan.networks), count, rng)
    return scan.map(_mean_pairing, draws, "Pairing the conditions at equal sizes")


def ceiling(scan: Scan, count: int, rng: np.random.Generator) -> Ceiling | None:
    """None if a condition is too small to be halved."""
    networks = scan.networks
    if (resampling.half_sizes(networks) < networks.fewest_samples).any():
        return None
    studies, halves = len(networks.sizes), resampling.halves(networks, count, rng)
    pairs = np.array(study_pairs(2 * studies)) % studies
    is_own, stage = pairs[:, 0] == pairs[:, 1], "Comparing halves of the studies"
    lambdas = scan.map(_mean_by_pair, halves, stage)
    few = halves[: max(2, count // 4)]  # each of which compares at least four pairs of halves
    shuffled = resampling.permutations(networks, len(few), rng)
    mixed = np.take_along_axis(shuffled.samples, few.samples, axis=1)
    few = replace(few, samples=mixed, factors=networks.sample_scales[mixed])
    chance = scan.map(_mean_by_pair, few, stage)
    return Ceiling(
        lambdas[:, is_own], lambdas[:, ~is_own].mean(axis=1), chance[:, ~is_own].mean(axis=1)
    )


def curve_sizes(networks: Networks) -> dict[float, np.ndarray]:
    """For each share of the samples that leaves every network enough, the networks' sizes."""
    sizes = {share: np.ceil(share * networks.sizes).astype(int) for share in SHARES}
    return {share: own for share, own in sizes.items() if (own >= networks.fewest_samples).all()}


def lambda_by_share(scan: Scan, count: int, rng: np.random.Generator) -> np.ndarray:
    """Pathways × `curve_sizes` × (mean λ, and the ends of its interval)."""
    points = [
        scan.map(
            partial(_mean_and_interval, share),
            resampling.subsamples(scan.networks, sizes, count, rng),
            "Measuring λ in fewer samples",
        )
        for share, sizes in curve_sizes(scan.networks).items()
    ]
    return np.stack(points, axis=1) if points else np.empty((len(scan.pathways), 0, 3))


def _mean_pairing(found: Comparisons) -> np.ndarray:
    return pairing(found.z, found.variance).probabilities.mean(axis=1)


def _mean_by_pair(found: Comparisons) -> np.ndarray:
    return pairing(found.z[:, :, :, None], found.variance[..., None]).lambda_.mean(axis=1)


def _mean_and_interval(share: float, found: Comparisons) -> np.ndarray:
    """Subsamples overlap, so they differ less than new studies of their size would."""
    z, variance = found.z, found.variance
    mean = pairing(z, variance).lambda_.mean(axis=1)
    ends = lambda_interval(z.mean(axis=1), z, variance, mean, widening=(1 - share) ** -0.5)
    return np.column_stack([mean, ends])
