"""How often unrelated simulated lists get p ≤ 0.05: `python -m benchmarks.rankings_error_rates`."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from benchmarks.timing import print_table
from reproscope.compute.core.runner import Runner
from reproscope.compute.rankings.stats.batches import score_pairs
from reproscope.compute.rankings.stats.lists import Lists, all_pairs, rank_scores
from reproscope.compute.rankings.stats.profiles import against_median
from reproscope.compute.rankings.stats.scoring import Scoring
from reproscope.compute.rankings.stats.shared_control import allow_for_control, shuffled_scores
from reproscope.compute.rankings.stats.shuffled_genes import chance_levels, null_scores

EACH_SIDE, GENES, DRAWS = 200, 2000, 10_000
CONTROL_DRAWS = 499
SHAPE = (2 * EACH_SIDE, GENES)
SCORINGS = {
    "weighted": Scoring(),
    "weighted, top": Scoring(ends="top"),
    "weighted, opposite": Scoring(ends="opposite"),
    "unweighted": Scoring(0),
}
Simulation = Callable[[np.random.Generator], np.ndarray]


def with_gaps(rng: np.random.Generator) -> np.ndarray:
    gaps = rng.random(SHAPE) < rng.uniform(0, 0.5, (SHAPE[0], 1))
    return np.where(gaps, np.nan, rng.normal(size=SHAPE))


def in_modules(rng: np.random.Generator) -> np.ndarray:
    modules = rng.normal(size=(SHAPE[0], GENES // 50)).repeat(50, axis=1)
    return 0.3**0.5 * modules + 0.7**0.5 * rng.normal(size=SHAPE)


SIMULATIONS: dict[str, Simulation] = {
    "independent genes": lambda rng: rng.normal(size=SHAPE),
    "20 genes only": lambda rng: rng.normal(size=(SHAPE[0], 20)),
    "75% zeros": lambda rng: rng.exponential(size=SHAPE) * (rng.random(SHAPE) < 0.25),
    "0 to 50% missing": with_gaps,
    "modules of 50 genes, r = 0.3": in_modules,
    "some genes always vary more": lambda rng: (
        rng.normal(size=SHAPE) * rng.lognormal(0, 0.5, GENES)
    ),
}


@cache
def null_of(scoring: Scoring, length: int) -> np.ndarray:
    return null_scores(length, scoring, DRAWS, 0, Runner())


def rates(lists: Lists) -> Iterator[str]:
    for scoring in SCORINGS.values():
        found = score_pairs(lists, all_pairs(EACH_SIDE, EACH_SIDE), scoring, Runner())
        p = chance_levels(found.score, found.shared, partial(null_of, scoring)).p
        yield f"{np.mean(p <= 0.05):.1%}"


def rows() -> Iterator[list[str]]:
    for name, simulate in SIMULATIONS.items():
        values = simulate(np.random.default_rng(1))
        yield [name, *rates(Lists.from_ranks([rank_scores(scores, 0)[0] for scores in values]))]
        if name == "75% zeros":
            by_row = np.argsort(np.argsort(-values, kind="stable"))
            yield [f"{name}, if ties kept their row order", *rates(Lists.from_ranks(by_row))]


def control_rows() -> Iterator[list[str]]:
    """Lists of one table, against their own median; in brackets, by random lists alone."""
    for name in ("independent genes", "75% zeros"):
        for size in (4, 10, 50):
            tables = SIMULATIONS[name](np.random.default_rng(1)).reshape(-1, size, GENES)
            tables = [against_median(t, were_unlogged=False) for t in tables[: 2400 // size**2 + 2]]
            yield [name, str(size), *(control_rates(tables, s) for s in SCORINGS.values())]


def control_rates(tables: list[np.ndarray], scoring: Scoring) -> str:
    plain, allowed, null = [], [], partial(null_of, scoring)
    for values in tables:
        lists = Lists.from_ranks([rank_scores(scores, 0)[0] for scores in values])
        found = score_pairs(lists, all_pairs(len(values)), scoring, Runner())
        chance = chance_levels(found.score, found.shared, null)
        plain.append(chance.p <= 0.05)
        shuffled = shuffled_scores(values, scoring, CONTROL_DRAWS, 0, Runner())
        allow_for_control(chance, found.score, found.shared > 0, shuffled, null)
        allowed.append(chance.p <= 0.05)
    return f"{np.mean(allowed):.1%} ({np.mean(plain):.0%})"


if __name__ == "__main__":
    print(f"{EACH_SIDE} × {EACH_SIDE} lists of {GENES:,} genes")
    print_table(["lists", *SCORINGS], rows())
    print_table(["one table, median control", "lists", *SCORINGS], control_rows())
