"""A null for bare lists that is as wide as real unrelated lists are.

Shuffled genes are too narrow a null, for two reasons. The same genes vary most in every
experiment, so each gene keeps here its distance from the middle of both lists, and only its side
is drawn again. And genes move in modules, so each draw has a correlation ρ = tanh θ of its own,
with θ normal about 0. Its standard deviation, the width, comes from random splits of real cohorts.
"""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

from reproscope.compute.core.kernel import kernel
from reproscope.compute.core.runner import Runner
from reproscope.compute.rankings.stats.lists import Lists, all_pairs
from reproscope.compute.rankings.stats.normal_scores import normal_scores
from reproscope.compute.rankings.stats.r2ks import ROUNDING, r2ks
from reproscope.compute.rankings.stats.scoring import Scoring
from reproscope.compute.rankings.stats.search import shared_order

WIDTH = 0.25
SIGNATURE_WIDTH = 0.5  # a signature's genes were chosen for moving together, so they do so again
_MARGIN = 1.2  # on a fitted width, since real tails are heavier than normal
OWN_NULL_UP_TO = 10  # pairs
FEWEST_TO_FIT = 100  # pairs, for them to show the width themselves
DRAWS_PER_TASK = 50
FURTHEST_THETA, FINEST_THETA = 3.5, 0.1
LEAST_P = 1e-7  # no model of real lists deserves belief further out
SAME_NULL_WITHIN = 1.25  # of the lists' lengths, and of how far they share their extreme items
_TELLING_THETA, _CELLS, _LEAST_UNIT = 0.55, 8, 0.03
_PAIRS_PER_TASK = 1_000
_STRIDE = 64  # between two draws' places in one run of random numbers


class Null(NamedTuple):
    """Scores in rising order, with the θ behind each.

    The θ lie on a fixed grid that reaches far into the tails, and are weighed afterwards. So p
    hardly depends on the seed, has no floor of 1/draws, and can be had for any width.
    """

    scores: np.ndarray
    theta: np.ndarray

    def weights(self, width: float) -> np.ndarray:
        spacing = np.hypot(self.theta, FINEST_THETA)
        weights = np.exp(-0.5 * (self.theta / width) ** 2) * spacing
        return weights / weights.sum()

    def p(self, scores: np.ndarray, width: float) -> np.ndarray:
        tail = np.append(self.weights(width)[::-1].cumsum()[::-1], 0)
        # A score past every draw gets the tail of the highest, which is all that they show.
        at = np.searchsorted(self.scores, scores - ROUNDING).clip(max=len(self.scores) - 1)
        return tail[at].clip(max=1)

    def mean_and_95th(self, width: float) -> tuple[float, float]:
        weights = self.weights(width)
        return weights @ self.scores, self.scores[np.searchsorted(weights.cumsum(), 0.95)]


class NullGroup(NamedTuple):
    """Pairs that share a null. Each one's score is compared with it in its own `unit`."""

    members: np.ndarray
    unit: np.ndarray
    null: Null


def list_nulls(
    lists: Lists,
    pairs: np.ndarray,
    shared: np.ndarray,
    scoring: Scoring,
    draws: int,
    seed: int,
    runner: Runner,
) -> list[NullGroup]:
    """The null of every pair. Pairs that are alike share one, drawn from each of them in turn."""
    batches = np.array_split(pairs, 1 + len(pairs) // _PAIRS_PER_TASK)
    stage = "Scoring unrelated lists"
    unit = np.concatenate(runner.map(_expect, (lists, scoring), batches, stage=stage))
    few = len(pairs) <= OWN_NULL_UP_TO
    groups = list(np.arange(len(pairs))[:, None]) if few else _alike(shared, unit)
    tasks = _tasks(groups, draws, seed)
    found = runner.map(_redraw_sides, (lists, pairs, unit, scoring, seed), tasks, stage=stage)
    return _gathered(groups, unit, tasks, found)


def signature_nulls(
    rising: np.ndarray, shared: np.ndarray, scoring: Scoring, draws: int, seed: int, runner: Runner
) -> list[NullGroup]:
    """The null of pairs in which one list only says which `rising` of `shared` items go up.

    In the other list, those lie 2·sinh θ standard deviations above the rest.
    """
    groups = _alike(shared, np.minimum(rising, shared - rising).clip(1) / shared)
    tasks = _tasks(groups, draws, seed)
    found = runner.map(
        _shift_rising, (rising, shared, scoring, seed), tasks, stage="Scoring unrelated lists"
    )
    return _gathered(groups, np.ones(len(shared)), tasks, found)


def chance_levels(
    groups: list[list[NullGroup]], scores: np.ndarray, wanted: np.ndarray, width: float
) -> np.ndarray:
    """(p, the null's mean, its 95th percentile) × directions × the `wanted` pairs."""
    found = np.empty((3, *scores.shape))
    for k, own in enumerate(groups):
        for members, unit, null in own:
            found[0, k, members] = null.p(scores[k, members] / unit, width)
            found[1:, k, members] = np.outer(null.mean_and_95th(width), unit)
    return found[..., wanted]


def fitted_width(levels_at: Callable[[float], np.ndarray], length: float) -> float:
    """A little over the least width at which at most a tenth of the pairs have p ≤ 0.1.

    Among many pairs most are unrelated, and the related only widen it. Below 1.5/√length,
    the noise of a single draw would rule the far tail, which the grid of θ does not reach.
    """
    widths = np.geomspace(1.5 / length**0.5, 2, 200).tolist()
    at = bisect_left(widths, True, key=lambda width: np.mean(levels_at(width)[0] <= 0.1) <= 0.1)
    return _MARGIN * widths[min(at, len(widths) - 1)]


def expected_scores(lists: Lists, pairs: np.ndarray, scoring: Scoring) -> np.ndarray:
    """Roughly, each pair's score at a θ that is just significant.

    It is high where the lists have the same items near their ends. In units of it, pairs have
    nearly the same null.
    """
    edges = np.linspace(0, min(scoring.pivot, 0.5) or 0.5, _CELLS + 1)
    size = -ndtri((edges[:-1] + edges[1:]) / 2)
    agreeing = expit(np.sinh(2 * _TELLING_THETA) * np.outer(size, size))
    cells = np.zeros((len(pairs), 2, 2, _CELLS, _CELLS), np.float32)
    room = np.empty((6, lists.rank.shape[1] + 1), np.int32)
    _weigh_ends(lists, np.ascontiguousarray(pairs, np.int64), float(scoring.pivot), room, cells)
    held = np.stack([cells.sum(axis=2), cells.sum(axis=1)])[:, :, : 1 + (scoring.ends != "top")]
    inside = (held * agreeing.astype(np.float32)).cumsum(axis=-1).cumsum(axis=-2)
    best = (inside - np.outer(edges[1:], edges[1:]).astype(np.float32)).max(axis=(2, 3, 4))
    return best.mean(axis=0, dtype=float).clip(_LEAST_UNIT)


@kernel()
def _weigh_ends(
    lists: Lists, pairs: np.ndarray, pivot_share: float, room: np.ndarray, cells: np.ndarray
) -> None:
    """cells[pair, end of a, end of b, depth in a, depth in b] gains the items' share of weight."""
    for pair in range(len(pairs)):
        n, order_a, _, _, rank_b = shared_order(lists, pairs[pair, 0], pairs[pair, 1], room)
        pivot = round(pivot_share * n)
        per_weight = np.float32(1 / (pivot * (pivot + 1.0) * (pivot + 2.0) / 6 + (n - pivot)))
        reach = max(min(pivot, n // 2) if pivot_share else n // 2, 1)
        per_cell = (_CELLS << 32) // reach
        xs, places = room[4], room[5]
        for end in range(2):
            found = 0  # each is written, and kept only if the count moves on
            for x in range(reach):
                place = rank_b[np.uint32(order_a[np.uint64(n - 1 - x if end else x)])]
                xs[np.uint64(found)], places[np.uint64(found)] = x, place
                found += int(np.uint32(place - reach) >= np.uint32(n - 2 * reach))
            own = cells[pair, end].reshape(-1)
            for k in range(found):
                depth, y = xs[k], min(places[k], n - 1 - places[k])
                row = (y != places[k]) * _CELLS + (depth * per_cell >> 32)
                height = max(pivot - max(depth, y), 1)
                weight = np.float32(height * (height + 1) >> 1) * per_weight
                own[np.uint64(row * _CELLS + (y * per_cell >> 32))] += weight


Task = tuple[int, int, np.ndarray]  # its number in its group, the pair to draw from, and the θ


def _alike(*features: np.ndarray) -> list[np.ndarray]:
    steps = (np.log(each / each.min()) // np.log(SAME_NULL_WITHIN) for each in features)
    key = sum(step * 1000**k for k, step in enumerate(steps))
    return [np.flatnonzero(key == value) for value in np.unique(key)]


def _tasks(groups: list[np.ndarray], draws: int, seed: int) -> list[Task]:
    each = -(-draws // DRAWS_PER_TASK)
    reach = np.arcsinh(FURTHEST_THETA / FINEST_THETA)
    theta = FINEST_THETA * np.sinh(np.linspace(-reach, reach, each * DRAWS_PER_TASK))
    rng = np.random.default_rng(seed)
    return [
        (k, int(pair), theta[k::each])
        for members in groups
        for k, pair in enumerate(np.resize(rng.permutation(members), each))
    ]


def _gathered(
    groups: list[np.ndarray], unit: np.ndarray, tasks: list[Task], found: list[np.ndarray]
) -> list[NullGroup]:
    scores = np.reshape(found, (len(groups), -1))
    theta = np.reshape([task[2] for task in tasks], scores.shape)
    order = np.argsort(scores, axis=1, kind="stable")
    return [
        NullGroup(members, unit[members], Null(scores[k, order[k]], theta[k, order[k]]))
        for k, members in enumerate(groups)
    ]


def _generator(seed: int, theta: np.ndarray) -> np.random.Generator:
    return np.random.default_rng([seed, round(1e9 * abs(theta[0]))])


def _expect(shared: tuple[Lists, Scoring], pairs: np.ndarray) -> np.ndarray:
    return expected_scores(shared[0], pairs, shared[1])


def _redraw_sides(
    shared: tuple[Lists, np.ndarray, np.ndarray, Scoring, int], task: Task
) -> np.ndarray:
    (lists, pairs, unit, scoring, seed), (number, pair, theta) = shared, task
    _, a, b = lists.shared_ranks(*np.roll(pairs[pair], number))  # each list is held in turn
    n = len(a)
    normal = normal_scores(n)
    outside_in = np.argsort(np.minimum(2 * b, 2 * (n - 1 - b) + 1))
    a, b = a[outside_in], b[outside_in]
    rank, order = np.empty((2, 1 + len(theta), n), np.int32)
    rank[0], order[0, a] = a, np.arange(n)
    noise = _generator(seed, theta).logistic(size=n + _STRIDE * len(theta))
    _deal_sides(normal[a] * np.abs(normal[b]), np.sinh(2 * theta), noise, rank[1:], order[1:])
    drawn = Lists(rank, order, np.full(len(rank), n))
    return r2ks(drawn, all_pairs(1, len(theta)), scoring).score / unit[pair]


@kernel()
def _deal_sides(
    pull: np.ndarray, slopes: np.ndarray, noise: np.ndarray, rank: np.ndarray, order: np.ndarray
) -> None:
    """From the outside in, each item goes to the top with probability logistic(slope · pull).

    With slope = 2ρ/(1 − ρ²) and pull = a·|b|, that is P(b > 0) for normal scores of correlation ρ.
    """
    n = len(pull)
    for draw in range(len(slopes)):
        top, own = 0, noise[draw * _STRIDE :]
        for item in range(n):
            up = own[item] < slopes[draw] * pull[item]
            place = top if up else n - 1 - item + top
            rank[draw, item], order[draw, np.uint64(place)] = place, item
            top += up


def _shift_rising(shared: tuple[np.ndarray, np.ndarray, Scoring, int], task: Task) -> np.ndarray:
    (rising, lengths, scoring, seed), (_, pair, theta) = shared, task
    items = np.arange(lengths[pair])
    values = _generator(seed, theta).normal(size=(len(theta), len(items)))
    values[:, : rising[pair]] += 2 * np.sinh(theta)[:, None]
    drawn = Lists.from_ranks(np.vstack([items, np.argsort(np.argsort(-values))]))
    return r2ks(drawn, all_pairs(1, len(theta)), scoring).score
