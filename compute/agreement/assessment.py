"""All that resampling adds to the estimates: intervals, p, verdicts and what to compare λ with."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.compute.agreement.options import VERDICTS, DrawCounts, pairs_needed
from reproscope.compute.agreement.specification import letter
from reproscope.compute.agreement.stats import bootstrap, subsampling
from reproscope.compute.agreement.stats.networks import Networks
from reproscope.compute.agreement.stats.permutation_test import permutation_test
from reproscope.compute.agreement.stats.random_sets import against_random_sets
from reproscope.compute.agreement.stats.scan import Scan
from reproscope.compute.core.inference import LEVEL, q_values

# A table always has these, empty if nothing was resampled.
_FIXED = ["ci_low", "ci_high", "chance_lambda", "p", "q", "shuffles"]
_AFTER_VERDICT = ["random_lambda", "specific_p"]


@dataclass(frozen=True, eq=False)
class Assessment:
    table: pd.DataFrame  # the estimates, and more columns
    equal_pairing: np.ndarray | None = None  # pathways × conditions
    curve: np.ndarray | None = None  # as `subsampling.lambda_by_share` gives it

    @classmethod
    def pending(cls, estimates: pd.DataFrame) -> Assessment:
        empty = dict.fromkeys(_FIXED, np.nan) | {"verdict": ""}
        return cls(estimates.assign(**empty | dict.fromkeys(_AFTER_VERDICT, np.nan)))

    def order(self) -> np.ndarray:
        """By evidence where there is any: λ alone puts large pathways first by luck."""
        table = self.table
        if "t" not in table:
            return np.argsort(-table["lambda"].to_numpy(), kind="stable")
        return np.lexsort([-table["t"], table["p"], table["verdict"].map(VERDICTS.index)])


def assess(
    scan: Scan, estimates: pd.DataFrame, usable: np.ndarray, effort: DrawCounts, seed: int
) -> Assessment:
    rngs = iter(np.random.default_rng(seed).spawn(6))
    intervals = bootstrap.sample_intervals(scan, effort.bootstraps, next(rngs))
    test = permutation_test(
        scan,
        next(rngs),
        fewest=effort.fewest_permutations,
        most=effort.most_permutations,
        enough_as_large=effort.enough_as_large,
    )
    table = estimates.assign(
        # The interval was centred on a λ that can differ in its last digits.
        ci_low=np.minimum(intervals[:, 0], estimates["lambda"]),
        ci_high=np.maximum(intervals[:, 1], estimates["lambda"]),
        chance_lambda=test.chance_lambda,
        p=test.p,
        q=q_values(test.p),
        shuffles=test.permutations,
    )
    table["verdict"] = verdicts(table, scan.networks.conditions)
    table["random_lambda"], table["specific_p"] = against_random_sets(
        scan, test.t, usable, effort.random_sets, next(rngs)
    )
    equal = subsampling.pairing_at_equal_sizes(scan, effort.subsamples, next(rngs))
    table = table.assign(t=test.t, settled=test.settled, equal_size_lambda=equal.mean(axis=1))
    if halves := subsampling.ceiling(scan, effort.subsamples, next(rngs)):
        own = {f"own_lambda_{letter(n).lower()}": each for n, each in enumerate(halves.own.T)}
        table = table.assign(
            **own,
            ceiling=halves.own.min(axis=1),
            halves_lambda=halves.between,
            halves_chance=halves.chance,
        )
    curve = subsampling.lambda_by_share(scan, effort.subsamples, next(rngs))
    return Assessment(table, equal, curve if curve.size else None)


def verdicts(table: pd.DataFrame, conditions: int) -> np.ndarray:
    paired = (table["r"] * conditions).round()
    pairs_up = (paired >= pairs_needed(conditions)) & (table["lambda"] > table["chance_lambda"])
    return np.where(table["q"] <= LEVEL, np.where(pairs_up, "distinguishes", "recurs"), "none")


def curve_table(curve: np.ndarray, table: pd.DataFrame, networks: Networks) -> pd.DataFrame:
    """Each pathway's curve ends at its λ of all the samples."""
    sizes, columns = subsampling.curve_sizes(networks), ["lambda", "ci_low", "ci_high"]
    points = np.hstack([curve, table[columns].to_numpy()[:, None]])
    samples = [own.mean() for own in (*sizes.values(), networks.sizes)]
    return pd.DataFrame(
        {
            "pathway": np.repeat(table["pathway"].to_numpy(), len(samples)),
            "share_of_samples": np.tile([*sizes, 1], len(table)),
            "samples_per_condition": np.tile(samples, len(table)),
            **dict(zip(columns, points.reshape(-1, 3).T, strict=True)),
        }
    )
