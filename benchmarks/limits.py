"""How near the kernels of Rankings and Sessions come to what one core can do.

python -m benchmarks.limits
"""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.agreement import limit
from benchmarks.timing import best_seconds, print_table
from reproscope.compute.core.runner import Runner
from reproscope.compute.rankings.stats.lists import Lists, all_pairs
from reproscope.compute.rankings.stats.r2ks import r2ks
from reproscope.compute.rankings.stats.scoring import Scoring
from reproscope.compute.sessions.stats.distances import distance_matrix

rng = np.random.default_rng(0)


def rows() -> Iterator[list[str]]:
    lists, pairs = Lists.from_ranks([rng.permutation(20_000) for _ in range(20)]), all_pairs(20)
    ranks, order = lists.rank[0], rng.permutation(20_000)
    one_pass = best_seconds(lambda: ranks.take(order, mode="clip"), 200)
    for name, pivot in (("weighted", 0.2), ("unweighted", 0.0)):
        ours = best_seconds(lambda p=pivot: r2ks(lists, pairs, Scoring(p, "top"))) / len(pairs)
        yield [
            f"R2KS, {name}, unrelated lists",
            "Looking up each gene's rank once",
            f"{one_pass / ours:.0%}",
        ]
    profiles = rng.normal(size=(1000, 5000))
    ours = best_seconds(lambda: distance_matrix(profiles, "absolute", Runner(workers=1)))
    operations = 3 * profiles.size * (len(profiles) - 1) / 2  # subtract, drop the sign, add
    yield [
        "Absolute distances",
        "As many operations in a BLAS product",
        f"{operations / limit() / ours:.0%}",
    ]


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(["Kernel", "Limit", "Share of its speed"], rows())
