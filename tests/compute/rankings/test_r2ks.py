import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reproscope.compute.core.runner import Runner
from reproscope.compute.rankings.stats.batches import score_pairs
from reproscope.compute.rankings.stats.lists import ABSENT, Lists, all_pairs
from reproscope.compute.rankings.stats.r2ks import r2ks
from reproscope.compute.rankings.stats.scoring import Scoring, identical_score
from reproscope.compute.rankings.stats.search import empty_plane

SHAPES = ["identical", "reversed", "blocks", "unrelated", "related", "opposed", "lattice", "head"]


def literal_weights(n, pivot):
    heights = [round(pivot * n) - t for t in range(n)]
    return [h * (h + 1) // 2 if h >= 1 else 1 for h in heights]


def double_loop(a, b, pivot):
    """The definition, word for word, on two orders of the same items."""
    n, w = len(a), literal_weights(len(a), pivot)
    return max(
        sum(min(w[a.index(item)], w[b.index(item)]) for item in set(a[:i]) & set(b[:j])) / sum(w)
        - i * j / n**2
        for i in range(n + 1)
        for j in range(n + 1)
    )


def every_cell(y, pivot):
    """The same, its inner loop in NumPy. Item x is x-th in one list and y[x]-th in the other."""
    n, w = len(y), literal_weights(len(y), pivot)
    inside, j, total, best = np.zeros(n + 1), np.arange(n + 1), sum(w), 0
    for x in range(n):
        inside[y[x] + 1 :] += min(w[x], w[y[x]])
        best = max(best, (inside / total - (x + 1) * j / n**2).max())
    return best


def shaped(shape, n, rng):
    x = np.arange(n)
    blocks = np.array_split(x, rng.integers(1, 9))
    keys = {
        "identical": x,
        "reversed": -x,
        "blocks": np.concatenate(
            [[blocks[k], blocks[k][::-1], rng.permutation(blocks[k])][rng.integers(3)]
             for k in rng.permutation(len(blocks))]
        ),
        "unrelated": rng.random(n),
        "related": x + rng.normal(0, n * rng.random(), n),
        "opposed": -x + rng.normal(0, n * rng.random(), n),
        "lattice": x * 0.6180339887 % 1,  # as even as can be: nearly every rectangle ties
        "head": np.where(x < n / 20, -1, 1) * rng.random(n),
    }  # fmt: skip
    return np.argsort(np.argsort(keys[shape]))


def score(rank_a, rank_b, pivot=0.2, ends="top"):
    found = r2ks(Lists.from_ranks([rank_a, rank_b]), np.array([[0, 1]]), Scoring(pivot, ends))
    return type(found)(*(column[0] for column in found))


@given(st.integers(1, 14).flatmap(lambda n: st.permutations(range(n))), st.floats(0, 1))
def test_short_lists_equal_the_definition(order, pivot):
    items = list(range(len(order)))
    expected = double_loop(items, list(order), pivot)
    assert score(items, np.argsort(order), pivot).score == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=30)
@given(st.integers(1, 1200), st.sampled_from([0, 0, 0.2, 0.2, 0.01, 0.5, 1]), st.integers(0, 999))
def test_any_length_equals_the_double_loop(shape, n, pivot, seed):
    y = shaped(shape, n, np.random.default_rng(seed))
    assert score(np.arange(n), y, pivot).score == pytest.approx(every_cell(y, pivot), abs=1e-13)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("pivot", [0, 0.2])
def test_long_lists_equal_the_double_loop(shape, pivot):
    y = shaped(shape, 7001, np.random.default_rng(1))
    assert score(np.arange(7001), y, pivot).score == pytest.approx(every_cell(y, pivot), abs=1e-13)


@given(st.sampled_from(SHAPES), st.integers(2, 300), st.sampled_from([0, 0.2]))
def test_ends_reverse_both_lists_and_opposite_reverses_one(shape, n, pivot):
    y = shaped(shape, n, np.random.default_rng(n))
    flipped = n - 1 - y
    both = max(every_cell(y, pivot), every_cell(flipped[::-1], pivot))
    opposite = max(every_cell(flipped, pivot), every_cell(y[::-1], pivot))
    assert score(np.arange(n), y, pivot, "both").score == pytest.approx(both, abs=1e-13)
    assert score(np.arange(n), y, pivot, "opposite").score == pytest.approx(opposite, abs=1e-13)


@given(st.integers(20, 900), st.sampled_from([0, 0.2]), st.sampled_from(["both", "opposite"]))
def test_the_reported_rectangle_gives_the_score(n, pivot, ends):
    rng = np.random.default_rng(n)
    a, b = rng.permutation(n), rng.permutation(n)
    found = score(a, b, pivot, ends)
    x, y = (n - 1 - a if found.match & 2 else a), (n - 1 - b if found.match & 1 else b)
    inside, w = (x < found.cut_a) & (y < found.cut_b), np.array(literal_weights(n, pivot))
    weight = np.minimum(w[x], w[y])[inside].sum()
    assert found.overlap == inside.sum()
    assert found.score == pytest.approx(weight / w.sum() - found.cut_a * found.cut_b / n**2)
    assert score(b, a, pivot, ends).score == pytest.approx(found.score, abs=1e-13)


@given(st.integers(0, 200), st.sampled_from([0, 0.2]))
def test_a_pair_uses_the_items_that_both_lists_have(seed, pivot):
    rng = np.random.default_rng(seed)
    a, b = np.full((2, 200), ABSENT)
    for rank in (a, b):
        length = rng.integers(1, 201)
        rank[rng.permutation(200)[:length]] = np.arange(length)
    both = (a != ABSENT) & (b != ABSENT)
    y = np.argsort(np.argsort(b[both]))[np.argsort(a[both])]
    found = score(a, b, pivot)
    assert found.shared == both.sum()
    assert found.score == pytest.approx(every_cell(y, pivot), abs=1e-13)


def test_lists_with_nothing_in_common_score_nothing():
    found = score([0, 1, ABSENT, ABSENT], [ABSENT, ABSENT, 0, 1])
    assert (found.shared, found.score) == (0, 0)


def test_200_000_items_need_linear_memory():
    x = np.arange(200_000)
    assert score(x, x, 0).score == pytest.approx(0.25, abs=1e-13)
    assert score(x, x).score == pytest.approx(identical_score(200_000, 0.2), abs=1e-13)
    assert sum(part.nbytes for part in empty_plane(200_000)) < 60 * 200_000


def test_workers_change_no_number():
    rng = np.random.default_rng(0)
    lists = Lists.from_ranks([rng.permutation(900) for _ in range(9)])
    one, five = (score_pairs(lists, all_pairs(9), Scoring(), Runner(workers=k)) for k in (1, 5))
    np.testing.assert_array_equal(one, five)


@given(st.integers(0, 99), st.sampled_from([0, 0.02, 0.2]))
def test_a_pair_scores_the_same_after_any_other(seed, pivot):
    rng = np.random.default_rng(seed)
    ranks = [rng.permutation(120) for _ in range(7)]
    lists = Lists.from_ranks([np.where(r < rng.choice([40, 120]), r, ABSENT) for r in ranks])
    pairs, scoring = rng.permutation(all_pairs(7)), Scoring(pivot)
    alone = [r2ks(lists, pair[None], scoring).score[0] for pair in pairs]
    assert r2ks(lists, pairs, scoring).score.tolist() == alone


@pytest.mark.parametrize("scoring", [Scoring(), Scoring(0)])
def test_a_floor_changes_only_the_scores_below_it(scoring):
    rng = np.random.default_rng(0)
    lists = Lists.from_ranks([rng.permutation(500) for _ in range(20)])
    plain = r2ks(lists, all_pairs(20), scoring).score
    floor = plain * rng.uniform(0.8, 1.2, len(plain))
    floored = r2ks(lists, all_pairs(20), scoring, floor).score
    np.testing.assert_allclose(floored, np.maximum(plain, floor), atol=1e-13)
