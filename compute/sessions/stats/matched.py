"""Tests 1 and 2, which are one comparison with samples and sessions in exchanged roles.

Profiles fall into *blocks* and carry *labels*. Between every two blocks, the distances of profiles
with the same label (matched) are set against those with different labels (unmatched).

    test                    blocks     labels     matched pair
    1. inter-session noise  samples    sessions   two samples in one session
    2. profile similarity   sessions   samples    one sample in two sessions

In both, an unmatched pair is two samples in two sessions. Unmatched pairs are weighted so that
every two blocks count equally on both sides: an incomplete design cannot then fake an effect.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln, stdtr

from reproscope.compute.core.inference import LEVEL
from reproscope.compute.core.kernel import kernel
from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.stats.design import Design, Unanswerable, batches, shuffle_within
from reproscope.compute.sessions.stats.effect import Effect
from reproscope.compute.sessions.stats.uncertainty import jackknife_interval, ratio, upper_p

PAPER_PAIRS = 1000
_SHUFFLES_PER_TASK = 250
_MOST_PAIRS = 200_000
_SMALLEST_P = 1e-300  # stands in where the t-test's p would round to 0


@dataclass(frozen=True, eq=False)
class _Pairs:
    distances: np.ndarray
    block: np.ndarray
    label: np.ndarray
    first: np.ndarray  # rows of the matched pairs
    second: np.ndarray
    weight: np.ndarray  # blocks × blocks: what each of their unmatched pairs counts for


def session_noise(
    distances: np.ndarray, design: Design, *, resamples: int, seed: int, runner: Runner
) -> Effect:
    """Test 1. The effect is across/within − 1: how much further apart sessions put two samples."""
    pairs = _matched_pairs(distances, design, design.sample, design.session)
    if not distances[pairs.first, pairs.second].any():
        raise Unanswerable("the samples are identical within every session")
    found = _compare(pairs, design, resamples, seed, runner, "Test 1")
    return replace(found, size=1 / found.size - 1, low=1 / found.high - 1, high=1 / found.low - 1)


def profile_similarity(
    distances: np.ndarray, design: Design, *, resamples: int, seed: int, runner: Runner
) -> Effect:
    """Test 2. The effect is 1 − own/other: how much closer a sample is to itself than to others."""
    pairs = _matched_pairs(distances, design, design.session, design.sample)
    found = _compare(pairs, design, resamples, seed, runner, "Test 2")
    return replace(found, size=1 - found.size, low=1 - found.high, high=1 - found.low)


def batch_separation(
    distances: np.ndarray, group: np.ndarray, session: np.ndarray, *, resamples: int, seed: int
) -> Effect:
    """Without repeats: across/within − 1 among profiles of one group, shuffled within groups."""
    rng = np.random.default_rng([seed, 8])
    alike, together = np.triu(group[:, None] == group, 1), session[:, None] == session
    sums, counts = np.zeros((2, 2, group.max() + 1))
    for side, pairs in enumerate((alike & together, alike & ~together)):
        sums[side] = np.bincount(group, distances.sum(axis=1, where=pairs))
        counts[side] = np.bincount(group, pairs.sum(axis=1))
    both = counts.all(axis=0)
    if not sums[0, both].any():
        raise Unanswerable("no class has samples both in one session and in different ones")
    size = (ratio(sums[1], counts[1]) * counts[0])[both].sum() / sums[0, both].sum() - 1
    pairs = rng.permutation(np.flatnonzero(alike & together))[:_MOST_PAIRS]
    first, second = np.divmod(np.sort(pairs), len(group))
    null = np.zeros(1 + resamples)
    for batch in batches(len(null), _SHUFFLES_PER_TASK):
        rows = shuffle_within(group, batch.stop - batch.start, rng).T.astype(np.uint32, order="C")
        if not batch.start:
            rows[:, 0] = range(len(group))
        _add_pairs(distances, first, second, np.ones(len(first)), rows, null[batch])
    return Effect(size, p=upper_p(-null[0], -null[1:]))


def _matched_pairs(
    distances: np.ndarray, design: Design, block: np.ndarray, label: np.ndarray
) -> _Pairs:
    design.require_repeats()
    has = np.zeros((block.max() + 1, label.max() + 1))
    has[block, label] = 1
    matched = has @ has.T
    weight = np.nan_to_num(ratio(matched, np.outer(*[has.sum(axis=1)] * 2) - matched))
    np.fill_diagonal(weight, 0)
    first, second = np.nonzero(np.triu(label[:, None] == label, 1))
    usable = weight[block[first], block[second]] > 0
    if not usable.any():
        raise Unanswerable("no repeated sample shares a session with another sample")
    return _Pairs(distances, block, label, first[usable], second[usable], weight)


def _compare(
    pairs: _Pairs, design: Design, resamples: int, seed: int, runner: Runner, stage: str
) -> Effect:
    """The effect here is the matched over the unmatched mean distance."""
    estimate, left_out = _ratios(pairs, design.sample)
    if np.isnan(estimate):
        raise Unanswerable("all the profiles are identical")
    log_orders = gammaln(np.bincount(pairs.block) + 1)
    too_small = bool(log_orders.sum() - log_orders.max() < -np.log(LEVEL))
    if not resamples:
        return Effect(estimate, too_small=too_small)
    tasks = [(seed, batch) for batch in batches(resamples, _SHUFFLES_PER_TASK)]
    null = np.concatenate(runner.map(_shuffled_sums, pairs, tasks, stage=stage))
    observed = _matched_sums(pairs, np.arange(len(pairs.block))[None])[0]
    paper_p = _paper_p(pairs, np.random.default_rng(seed))
    low, high = jackknife_interval(estimate, left_out)
    return Effect(estimate, low, high, upper_p(-observed, -null), too_small, paper_p)


def _ratios(pairs: _Pairs, sample: np.ndarray) -> tuple[float, np.ndarray]:
    """Matched over unmatched mean distance: of all samples, and without each one in turn."""
    n = sample.max() + 1
    a, b = sample[pairs.first], sample[pairs.second]

    def matched(values: np.ndarray) -> np.ndarray:
        own = np.bincount(a, values, n) + np.bincount(b, values * (a != b), n)
        return values.sum() - np.append(0, own)

    def unmatched(row_sums: np.ndarray) -> np.ndarray:
        return row_sums.sum() / 2 - np.append(0, np.bincount(sample, row_sums))

    sums, weights = np.empty((2, len(sample)))
    for rows in batches(len(sample), 256):
        weight = pairs.weight[pairs.block[rows]][:, pairs.block]
        weight *= pairs.label[rows, None] != pairs.label
        sums[rows], weights[rows] = np.vecdot(weight, pairs.distances[rows]), weight.sum(axis=1)
    ratios = ratio(
        ratio(matched(pairs.distances[pairs.first, pairs.second]), matched(np.ones(len(a)))),
        ratio(unmatched(sums), unmatched(weights).round(9)),
    )
    return float(ratios[0]), ratios[1:][unmatched(weights)[1:] < unmatched(weights)[0]]


def _shuffled_sums(pairs: _Pairs, task: tuple[int, slice]) -> np.ndarray:
    seed, batch = task
    rng = np.random.default_rng([seed, 1, batch.start])
    return _matched_sums(pairs, shuffle_within(pairs.block, batch.stop - batch.start, rng))


def _matched_sums(pairs: _Pairs, relabellings: np.ndarray) -> np.ndarray:
    """Matched minus unmatched distance, up to a constant that no relabelling changes."""
    weights = 1 + pairs.weight[pairs.block[pairs.first], pairs.block[pairs.second]]
    sums = np.zeros(len(relabellings))
    rows = np.ascontiguousarray(relabellings.T, np.uint32)
    _add_pairs(pairs.distances, pairs.first, pairs.second, weights, rows, sums)
    return sums


@kernel()
def _add_pairs(
    distances: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    sums: np.ndarray,
) -> None:
    for pair in range(len(first)):
        a, b, weight = rows[first[pair]], rows[second[pair]], weights[pair]
        for shuffle in range(len(sums)):
            sums[shuffle] += weight * distances[a[shuffle], b[shuffle]]


def _paper_p(pairs: _Pairs, rng: np.random.Generator) -> float:
    """Each random matched pair (a, b) against a and another profile from b's block."""
    a, b = np.append(pairs.first, pairs.second), np.append(pairs.second, pairs.first)
    sizes = np.bincount(pairs.block)
    drawn = rng.choice(np.flatnonzero(sizes[pairs.block[b]] > 1), PAPER_PAIRS)
    a, b = a[drawn], b[drawn]
    order = np.argsort(pairs.block, kind="stable")
    size, start = sizes[pairs.block[b]], (np.cumsum(sizes) - sizes)[pairs.block[b]]
    other = order[start + (np.argsort(order)[b] - start + rng.integers(1, size)) % size]
    gain = pairs.distances[a, other] - pairs.distances[a, b]
    t = ratio(gain.mean() * np.sqrt(PAPER_PAIRS), gain.std(ddof=1))
    return float(np.maximum(stdtr(PAPER_PAIRS - 1, -t), _SMALLEST_P))
