"""The paper's two experiments on the score itself, both on simulated data."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.compute.rankings.methods import CITATION
from reproscope.compute.rankings.specification import DEFAULT_PIVOT
from reproscope.compute.rankings.stats.batches import measure_pairs, score_pairs
from reproscope.compute.rankings.stats.lists import Lists, all_pairs, rank_scores
from reproscope.compute.rankings.stats.scoring import Scoring
from reproscope.compute.rankings.stats.shuffled_genes import null_scores
from reproscope.compute.rankings_method.specification import RankingsMethod
from reproscope.data.result import Result
from reproscope.data.wording import listing

WEIGHTINGS = {"unweighted": 0.0, "weighted": DEFAULT_PIVOT}
CHANGED_SHARE = 0.1
DEGREES_OF_FREEDOM = 4  # three treated replicates against three controls


def run(specification: RankingsMethod, context: Context) -> Iterator[Result]:
    runner = context.runner
    lengths, levels = sorted(set(specification.lengths)), sorted(set(specification.noise_levels))
    genes, lists, draws = specification.genes, specification.lists, specification.resamples
    null, nulls = null_study(lengths, draws, specification.seed, runner)
    perturbation, examples = perturbation_study(genes, lists, levels, specification.seed, runner)
    weighted = perturbation[perturbation.measure == "weighted"]["mean"]
    unweighted = null[null.weighting == "unweighted"].normalised_95
    sizes = listing((f"{length:,}" for length in lengths), len(lengths))
    design = [
        f"Simulated: {draws:,} pairs of random lists at each length ({sizes} genes), scored from "
        "the top.",
        f"Simulated: one experiment of {genes:,} genes, whose log fold changes m are normal with a "
        "standard deviation of 1.5 for a tenth of the genes and 0.1 for the rest, and whose "
        "standard errors σ are about 0.05.",
        f"At each noise level x it was redrawn {lists:,} times as m + (σ + x·median σ)·t, with t "
        f"from Student's distribution on {DEGREES_OF_FREEDOM} degrees of freedom, and all "
        f"{lists * (lists - 1) // 2:,} pairs were compared at both ends.",
    ]
    yield Result(
        summary=[
            f"As simulated noise rises from {levels[0]:g} to {levels[-1]:g}, the weighted score of "
            f"repeated experiments goes from {weighted.iloc[0]:.2f} to {weighted.iloc[-1]:.2f}.",
            f"For unrelated lists of {lengths[0]:,} to {lengths[-1]:,} genes, the unweighted score "
            f"times √N has its 95th percentile between {unweighted.min():.2f} and "
            f"{unweighted.max():.2f}.",
        ],
        account=design,
        methods=f"The experiments on R2KS ({CITATION}) were repeated in ReproScope with seed "
        f"{specification.seed}. {' '.join(design)}",
        tables={"null": null, "perturbation": perturbation},
        arrays={"nulls": nulls, "examples": examples},
    )


def null_study(
    lengths: Sequence[int], draws: int, seed: int, runner: Runner
) -> tuple[pd.DataFrame, np.ndarray]:
    """A row for each weighting and length, and that row's top-end scores of unrelated lists."""
    rows, nulls = [], []
    for weighting, pivot in WEIGHTINGS.items():
        for length in lengths:
            null = null_scores(length, Scoring(pivot, "top"), draws, seed, runner)
            normalised = null * length**0.5
            nulls.append(null)
            rows.append(
                {
                    "weighting": weighting,
                    "genes": length,
                    "mean": null.mean(),
                    "normalised_mean": normalised.mean(),
                    "normalised_95": np.quantile(normalised, 0.95),
                    "normalised_99": np.quantile(normalised, 0.99),
                }
            )
    return pd.DataFrame(rows), np.array(nulls)


def perturbation_study(
    genes: int, lists_per_level: int, noise_levels: Sequence[float], seed: int, runner: Runner
) -> tuple[pd.DataFrame, np.ndarray]:
    """Each measure's mean and spread over all pairs of noisy repeats of one experiment.

    A gene with log fold change m and standard error σ is redrawn as m + σ′·t, where t follows
    Student's distribution and σ′ = σ + noise·median(σ). Also gives each level's first two rankings.
    """
    rng = np.random.default_rng(seed)
    change, error = _experiment(genes, rng)
    pairs = all_pairs(lists_per_level)
    rows, examples = [], []
    for noise in noise_levels:
        wobble = rng.standard_t(DEGREES_OF_FREEDOM, (lists_per_level, genes))
        values = change + (error + noise * np.median(error)) * wobble
        lists = Lists.from_ranks([rank_scores(scores, seed)[0] for scores in values])
        measures = {
            **{
                name: score_pairs(lists, pairs, Scoring(pivot), runner).score
                for name, pivot in WEIGHTINGS.items()
            },
            **measure_pairs(lists, values, pairs, Scoring(), runner)._asdict(),
        }
        examples.append(lists.rank[:2])
        rows += [
            {"noise": noise, "measure": name, "mean": found.mean(), "sd": found.std(ddof=1)}
            for name, found in measures.items()
        ]
    return pd.DataFrame(rows), np.array(examples)


def _experiment(genes: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Log fold changes, a tenth of them large, and their standard errors."""
    error = 0.05 * np.sqrt(rng.chisquare(DEGREES_OF_FREEDOM, genes) / DEGREES_OF_FREEDOM)
    change = rng.normal(0, np.where(np.arange(genes) < CHANGED_SHARE * genes, 1.5, 0.1))
    return change, error
