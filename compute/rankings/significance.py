"""Gives each pair the null that its data allow, and so its p."""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from reproscope.compute.core.inference import LEVEL, q_values
from reproscope.compute.core.specification import Context
from reproscope.compute.rankings.inputs import PreparedLists
from reproscope.compute.rankings.specification import Rankings
from reproscope.compute.rankings.stats import list_null, shuffled_genes, spearman
from reproscope.compute.rankings.stats.lists import ABSENT, Lists, rank_scores
from reproscope.compute.rankings.stats.moderated_t import TwoConditions
from reproscope.compute.rankings.stats.permutation_test import SamplePermutation
from reproscope.compute.rankings.stats.r2ks import ROUNDING, r2ks
from reproscope.compute.rankings.stats.scoring import Scoring
from reproscope.compute.rankings.stats.shared_control import shuffled_scores

FURTHER = (1, 2, 5, 10)  # times the permutations, while they are too few to settle a verdict
FEW_PAIRS = 10  # of more, some are always near the threshold
FEWEST_DRAWS = 200  # of the null for bare lists
LONG = 10_000  # shorter lists are noisier and cheaper, so they get up to four times the draws


class Scored(NamedTuple):
    """Pairs that were scored alike: in the direction asked for, and then perhaps the opposite."""

    pairs: np.ndarray
    shared: np.ndarray
    scorings: list[Scoring]
    scores: np.ndarray  # scorings × pairs

    def part(self, these: np.ndarray) -> Scored:
        return Scored(self.pairs[these], self.shared[these], self.scorings, self.scores[:, these])


def significance(
    specification: Rankings, context: Context, inputs: PreparedLists, scored: Scored
) -> dict[str, np.ndarray]:
    """Columns for the table of pairs."""
    by_samples = inputs.table.permuted.to_numpy()[scored.pairs].any(axis=1)
    found = np.empty((3, *scored.scores.shape))
    permutations, widths = np.full((2, len(by_samples)), np.nan)
    if by_samples.any():
        test = _permutation_test(specification, context, inputs, scored.part(by_samples))
        found[..., by_samples] = test.p(), *test.mean_and_95th()
        permutations[by_samples] = test.permutations[0]
    if not by_samples.all():
        bare = scored.part(~by_samples)
        levels = _against_bare_lists(specification, context, inputs, bare)
        found[..., ~by_samples], widths[~by_samples] = levels
    _allow_for_controls(specification, context, inputs, scored, found)
    p, mean, upper = found
    null_of = cache(partial(_shuffled, specification, context, scored.scorings[0]))
    shuffled = shuffled_genes.chance_levels(scored.scores[0], scored.shared, null_of)
    return {
        "null": np.where(by_samples, "samples", "lists"),
        "permutations": permutations,
        "null_width": widths,
        "chance": mean[0],
        "chance_95": upper[0],
        "p": p[0],
        "opposite_p": (p * _looks(p))[-1].clip(max=1),
        "shuffled_genes_score": shuffled[0],
        "shuffled_genes_p": shuffled[1],
    }


def _looks(scores: np.ndarray) -> np.ndarray:
    """The direction that was not asked for is a second look at the pair, so its p is doubled."""
    return np.arange(1, len(scores) + 1)[:, None]


def _permutation_test(
    specification: Rankings, context: Context, inputs: PreparedLists, scored: Scored
) -> SamplePermutation:
    permuted = np.append(inputs.table.permuted, False)
    studies = [s._replace(lists=np.where(permuted[s.lists], s.lists, -1)) for s in inputs.studies]
    pairs, _, scorings, scores = scored
    lists, seed = inputs.lists, specification.seed
    if by_t := [study for study in studies if isinstance(study.model, TwoConditions)]:
        ranks = lists.rank.copy()
        for model, numbers, items in by_t:
            for number, t in zip(numbers, model.scores(model.design[None])[0], strict=True):
                if number >= 0:
                    ranks[number, items] = rank_scores(t, seed)[0]
        lists = Lists.from_ranks(ranks)
        scores = np.array([r2ks(lists, pairs, scoring).score for scoring in scorings])
    test = SamplePermutation(lists, studies, pairs, scores, scorings, seed, context.runner)
    wanted, looks = np.ones(scores.shape, bool), _looks(scores)
    for times in FURTHER:
        test.run(wanted, times * specification.resamples, LEVEL / looks)
        q, reached = np.array([q_values(p) for p in test.p() * looks]), test.reached()
        unsettled = (reached == 0) & (q > LEVEL)
        if len(pairs) <= FEW_PAIRS:  # another seed could put q on the other side
            unsettled |= (reached > 0) & (np.abs(q - LEVEL) * np.sqrt(reached) < 2 * LEVEL)
        wanted &= unsettled
        # The direction that was not asked for is worth more only if nothing is found.
        wanted[1:] &= q[0].min() > LEVEL
    return test


def _against_bare_lists(
    specification: Rankings, context: Context, inputs: PreparedLists, scored: Scored
) -> tuple[np.ndarray, np.ndarray]:
    """(p, the null's mean, its 95th percentile) × scorings × pairs; and each null's width."""
    pairs, shared, scorings, scores = scored
    is_signature = inputs.table.signature.to_numpy()[pairs]
    draws = max(int(specification.resamples * np.clip(LONG / shared.max(), 1, 4)), FEWEST_DRAWS)
    settings = (draws, specification.seed, context.runner)

    @cache
    def nulls(ends: str) -> list[list_null.NullGroup]:
        scoring = replace(scorings[0], ends="top" if ends == "top" else "both")
        if not is_signature.any():
            return list_null.list_nulls(inputs.lists, pairs, shared, scoring, *settings)
        signatures, others = np.where(is_signature[:, 0], pairs.T, pairs.T[::-1])
        rising = [
            np.count_nonzero(inputs.lists.rank[other, inputs.values[signature] > 0] != ABSENT)
            for signature, other in zip(signatures, others, strict=True)
        ]
        return list_null.signature_nulls(np.array(rising), shared, scoring, *settings)

    # The null is symmetric, so opposite ends have that of both.
    groups = [nulls("top" if scoring.ends == "top" else "both") for scoring in scorings]
    width = list_null.SIGNATURE_WIDTH if is_signature.any() else list_null.WIDTH
    queries = pairs[:, int(inputs.query == "b")] if inputs.query else np.zeros(len(pairs))
    found, widths = np.empty((3, *scores.shape)), np.empty(len(pairs))
    for query in np.unique(queries):
        own = queries == query
        judge = partial(list_null.chance_levels, groups, scores, own)
        fitted = width
        if own.sum() >= list_null.FEWEST_TO_FIT:
            fitted = list_null.fitted_width(judge, float(np.median(shared[own])))
        # A table's lists may all be related. Of a library, one asks what stands out from the rest.
        widths[own] = fitted if inputs.query else min(fitted, width)
        found[..., own] = judge(widths[own][0])
    if not is_signature.any():
        signs = np.array([[-1 if scoring.ends == "opposite" else 1] for scoring in scorings])
        correlations = signs * spearman.spearman(inputs.lists, pairs)
        found[0] = spearman.sharpened(found[0], correlations, shared, widths)
    found[0] = found[0].clip(list_null.LEAST_P)
    return found, widths


def _allow_for_controls(
    specification: Rankings,
    context: Context,
    inputs: PreparedLists,
    scored: Scored,
    found: np.ndarray,
) -> None:
    """Lists that were set against one median must also beat shuffles that keep that median."""
    names, control = np.unique(inputs.controls, return_inverse=True)
    a, b = control[scored.pairs.T]
    for number in np.unique(a[a == b]):
        values = inputs.values[(control == number) & (inputs.table.side == "a")]
        if not names[number] or len(values) < 2:
            continue
        draws, seed = specification.resamples, specification.seed
        nulls = shuffled_scores(values, scored.scorings, draws, seed, context.runner)
        these = (a == number) & (b == number)
        for k, null in enumerate(nulls if nulls.size else ()):
            # No 1 is added: this test only holds pairs back, and must put no floor under their p.
            p = 1 - np.searchsorted(null, scored.scores[k, these] - ROUNDING) / len(null)
            levels = np.broadcast_arrays(p, null.mean(), np.quantile(null, 0.95))
            found[:, k, these] = np.maximum(found[:, k, these], levels)


def _shuffled(
    specification: Rankings, context: Context, scoring: Scoring, length: int
) -> np.ndarray:
    draws, seed = specification.resamples, specification.seed
    key = f"rankings-null:{specification.method_version}:{length}:{scoring}:{draws}:{seed}"
    make = partial(shuffled_genes.null_scores, length, scoring, draws, seed, context.runner)
    return np.array(context.remember(key, lambda: make().tolist()))
