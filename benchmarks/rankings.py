"""R2KS against the paper's algorithm, on simulated lists: `python -m benchmarks.rankings`."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from numba import njit

from benchmarks.timing import best_seconds, print_table
from reproscope.compute.core.runner import Runner, usable_cores
from reproscope.compute.rankings.specification import DEFAULT_PIVOT
from reproscope.compute.rankings.stats.batches import score_pairs
from reproscope.compute.rankings.stats.lists import Lists, all_pairs, rank_scores
from reproscope.compute.rankings.stats.r2ks import r2ks
from reproscope.compute.rankings.stats.scoring import Scoring, position_weights

GENES = 20_000
CASES = [  # weighting, the correlation of the scores, the speed-up aimed at
    ("weighted", 0.0, 8000),
    ("weighted", 0.5, 8000),
    ("weighted", 0.9, 8000),
    ("unweighted", 0.5, 2400),
    ("unweighted", 0.9, 2400),
    ("unweighted", 0.0, 800),
    ("unweighted", -0.5, 800),
]
PIVOTS = {"weighted": DEFAULT_PIVOT, "unweighted": 0.0}


@njit(cache=True)
def papers_algorithm(partner: np.ndarray, weights: np.ndarray) -> float:
    """Each cell from its three neighbours, keeping two rows of the table and not all N."""
    n, total, best = len(partner), weights.sum(), 0.0
    above, row = np.zeros(n + 1), np.zeros(n + 1)
    for i in range(n):
        for j in range(n):
            own = min(weights[i], weights[j]) if partner[i] == j else 0.0
            row[j + 1] = row[j] + above[j + 1] - above[j] + own
            best = max(best, row[j + 1] / total - (i + 1) * (j + 1) / n**2)
        above, row = row, above
    return best


@njit(cache=True)
def tuned_algorithm(partner: np.ndarray, weights: np.ndarray) -> float:
    """Still every cell, but with no division, and no cell waiting for its left neighbour."""
    n, per_weight, best = len(partner), 1 / weights.sum(), 0.0
    above, row = np.zeros(n + 1), np.zeros(n + 1)
    for i in range(n):
        per_column, inside = (i + 1) / (n * n), 0.0
        for j in range(n):
            if partner[i] == j:
                inside = min(weights[i], weights[j])
            row[j + 1] = above[j + 1] + inside
            value = row[j + 1] * per_weight - (j + 1) * per_column
            if value > best:
                best = value
        above, row = row, above
    return best


def simulated(genes: int, correlation: float, each_side: int) -> Lists:
    rng = np.random.default_rng(2012)
    signs = np.repeat([1, np.sign(correlation)], each_side)
    common = abs(correlation) ** 0.5 * np.outer(signs, rng.normal(size=genes))
    values = common + (1 - abs(correlation)) ** 0.5 * rng.normal(size=common.shape)
    return Lists.from_ranks([rank_scores(scores, 0)[0] for scores in values])


def kernel_rows() -> Iterator[list[object]]:
    pairs = all_pairs(12, 12)
    for weighting, correlation, aim in CASES:
        lists, scoring = simulated(GENES, correlation, 12), Scoring(PIVOTS[weighting], "top")
        partner = lists.rank[12][lists.order[0]]
        fast = partial(r2ks, lists, pairs, scoring)
        ours, against = best_seconds(fast, 15) / len(pairs), []
        for algorithm in (papers_algorithm, tuned_algorithm):
            slow = partial(algorithm, partner, position_weights(GENES, scoring.pivot))
            assert abs(slow() - fast().score[0]) < 1e-12
            theirs = best_seconds(slow, 2)
            against += [f"{theirs * 1e3:,.0f}", f"{theirs / ours:,.0f}×"]
        yield [weighting, correlation, f"{ours * 1e3:.3f}", *against, f"{aim:,}×"]


def batch_rows() -> Iterator[list[object]]:
    lists, pairs = simulated(GENES, 0.3, 100), all_pairs(100, 100)
    one = None
    for workers in sorted({1, usable_cores()}):
        seconds = best_seconds(partial(score_pairs, lists, pairs, Scoring(), Runner(None, workers)))
        one = one or seconds
        yield [workers, f"{seconds:.2f}", f"{one / seconds:.2f}×"]


def length_rows() -> Iterator[list[object]]:
    for genes in (2_000, 20_000, 200_000, 2_000_000):
        lists, pair = simulated(genes, 0, 1), all_pairs(2)
        work = [partial(r2ks, lists, pair, Scoring(pivot, "top")) for pivot in PIVOTS.values()]
        tracemalloc.start()  # the kernel allocates nothing itself, so this sees all its memory
        work[1]()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        times = [f"{best_seconds(one) * 1e3:.2f}" for one in work]
        yield [f"{genes:,}", *times, f"{peak / genes:.0f}"]


if __name__ == "__main__":
    baselines = ["paper, ms", "ratio", "paper tuned, ms", "ratio"]
    print(f"Per pair, end and core, at {GENES:,} genes")
    print_table(["lists", "correlation", "ours, ms", *baselines, "aim"], kernel_rows())
    print_table(["workers, for 100 × 100 lists", "seconds", "speed-up"], batch_rows())
    print_table(["genes", "weighted, ms", "unweighted, ms", "bytes per gene"], length_rows())
