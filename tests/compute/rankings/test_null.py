import itertools

import numpy as np
import pytest

from reproscope.compute.core.runner import Runner
from reproscope.compute.rankings.stats.lists import ABSENT, Lists, rank_scores
from reproscope.compute.rankings.stats.r2ks import r2ks
from reproscope.compute.rankings.stats.scoring import Scoring
from reproscope.compute.rankings.stats.shuffled_genes import chance_levels, null_scores


def rejected(ranks, scoring):
    found = r2ks(Lists.from_ranks(ranks), np.arange(len(ranks)).reshape(-1, 2), scoring)
    _, p = chance_levels(
        found.score, found.shared, lambda n: null_scores(n, scoring, 4000, 0, Runner())
    )
    return np.mean(p <= 0.05)


@pytest.mark.parametrize("scoring", [Scoring(), Scoring(0), Scoring(ends="opposite")])
def test_unrelated_lists_of_mostly_zeros_reject_at_five_percent(scoring):
    rng = np.random.default_rng(0)
    values = rng.exponential(size=(3000, 400)) * (rng.random((3000, 400)) < 0.25)
    assert 0.03 < rejected([rank_scores(row, 0)[0] for row in values], scoring) < 0.07


def test_one_shared_tie_order_would_always_reject():
    rng = np.random.default_rng(0)
    values = rng.exponential(size=(100, 400)) * (rng.random((100, 400)) < 0.25)
    assert rejected(np.argsort(np.argsort(-values, kind="stable")), Scoring()) == 1


def test_ranking_puts_infinities_at_the_ends_and_counts_ties():
    rank, tied = rank_scores(np.array([0.0, -np.inf, np.nan, np.inf, -0.0, 2]), 0)
    assert rank[[3, 5, 1, 2]].tolist() == [0, 1, 4, ABSENT]
    assert (sorted(rank[[0, 4]]), tied) == ([2, 3], 0.4)


def test_ties_follow_the_seed_and_the_ranking_but_not_the_units():
    scores = np.arange(100.0) // 25
    np.testing.assert_array_equal(rank_scores(scores, 1)[0], rank_scores(3 * scores + 1, 1)[0])
    assert (rank_scores(scores, 1)[0] != rank_scores(scores, 2)[0]).any()


def test_p_matches_the_enumeration_of_all_orders():
    lists = Lists.from_ranks(list(itertools.permutations(range(6))))
    found = r2ks(lists, np.array([(0, k) for k in range(720)]), Scoring(0))
    exact = (found.score >= found.score[:, None] - 1e-9).mean(axis=1)
    null = null_scores(6, Scoring(0), 20_000, 0, Runner())
    np.testing.assert_allclose(
        chance_levels(found.score, found.shared, lambda n: null)[1], exact, atol=0.015
    )


def test_the_weighted_score_of_long_unrelated_lists_nears_its_limit():
    u = np.linspace(0, 1, 1001)  # the cut-off, as a share of the pivot at 0.2
    limit = np.max(0.6 * (u**2 - 4 * u**3 / 3 + u**4 / 2) - 0.04 * u**2)
    null = null_scores(20_000, Scoring(ends="top"), 500, 0, Runner())
    assert null.mean() == pytest.approx(limit, abs=0.001)


def test_the_null_is_the_same_with_any_workers():
    one, three = (null_scores(300, Scoring(), 1234, 5, Runner(workers=k)) for k in (1, 3))
    assert len(one) == 1234
    np.testing.assert_array_equal(one, three)


def test_near_lengths_share_the_null_of_the_shortest():
    shared = np.array([1040, 1000, 1060, 50, 51])
    found = chance_levels(np.zeros(5), shared, lambda n: np.full(9, float(n)))
    assert found[0].tolist() == [1000, 1000, 1060, 50, 51]
