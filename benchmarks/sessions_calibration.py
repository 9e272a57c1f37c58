"""Error rates of every p, interval and flag of the sessions analysis, on simulated studies.

python -m benchmarks.sessions_calibration [null] [planted] [intervals] [classes] [advice]
"""

import argparse
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from benchmarks.timing import print_table
from reproscope.compute.core.inference import LEVEL, q_values
from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.simulate import simulate_profiles
from reproscope.compute.sessions.stats import held_out
from reproscope.compute.sessions.stats.accuracy import Accuracies, accuracy_p, session_accuracies
from reproscope.compute.sessions.stats.anova import Anova, anova
from reproscope.compute.sessions.stats.classifier import Classifier
from reproscope.compute.sessions.stats.corrections import FITS, Measurements
from reproscope.compute.sessions.stats.design import Unanswerable
from reproscope.compute.sessions.stats.distances import comparable_features, distance_matrix
from reproscope.compute.sessions.stats.effect import Effect
from reproscope.compute.sessions.stats.fisher import fisher_scores
from reproscope.compute.sessions.stats.generalisation import Target, generalisation
from reproscope.compute.sessions.stats.matched import profile_similarity, session_noise
from reproscope.compute.sessions.stats.odd_session import OddSession, odd_session
from reproscope.compute.sessions.stats.suspects import find_suspects
from reproscope.compute.sessions.stats.uncertainty import either_p

FEATURES, SHUFFLES, MIXES, SPLITS = 60, 199, 12, 12
FIT_SHUFFLES = 79  # the fewest that the classifiers get in any study
DESIGNS: dict[str, dict[str, Any]] = {
    "6 × 3": {"samples": 6, "sessions": 3},
    "10 × 2": {"samples": 10, "sessions": 2},
    "30 × 2": {"samples": 30, "sessions": 2},
    "20 × 3": {"samples": 20, "sessions": 3},
    "46 × 4": {"samples": 46, "sessions": 4},
    "20 × 6, 25% absent, 5% gaps": {"samples": 20, "sessions": 6, "absent": 0.25, "gaps": 0.05},
    "20 × 3, heavy tails": {"samples": 20, "sessions": 3, "heavy_tails": True},
}


class Inline(Runner):
    """Thousands of tiny studies would spend their time starting threads."""

    def _outputs(self, task: Any, shared: Any, items: Any) -> Iterator[Any]:
        return (task(shared, item) for item in items)


class Study:
    def __init__(self, seed: int, **settings: Any) -> None:
        self.profiles, self.design = simulate_profiles(features=FEATURES, seed=seed, **settings)
        self.seed, self.runner = seed, Inline()
        self.options: dict[str, Any] = {"seed": seed, "runner": self.runner}
        self.fits = {"mixes": MIXES, "splits": SPLITS, "resamples": FIT_SHUFFLES} | self.options

    @cached_property
    def distances(self) -> np.ndarray:
        kept = self.profiles[:, comparable_features(self.profiles)]
        return distance_matrix(kept, "absolute", self.runner)

    @cached_property
    def test1(self) -> Effect:
        return session_noise(self.distances, self.design, resamples=SHUFFLES, **self.options)

    @cached_property
    def test2(self) -> Effect:
        return profile_similarity(self.distances, self.design, resamples=SHUFFLES, **self.options)

    @cached_property
    def test3_p(self) -> float:
        fisher = fisher_scores(self.profiles, self.design, mixes=SHUFFLES, **self.options)
        return either_p(fisher.p, accuracy_p(self.accuracies))

    @cached_property
    def accuracies(self) -> list[Accuracies]:
        return session_accuracies(Classifier.of(self.profiles), self.design, **self.fits)

    @cached_property
    def test4(self) -> tuple[Effect, list[Target]]:
        return generalisation(Classifier.of(self.profiles), self.design, **self.fits)

    @cached_property
    def odd(self) -> OddSession:
        every = self.design.sample >= 0
        return odd_session(self.distances, self.design, every, resamples=SHUFFLES, seed=self.seed)

    @cached_property
    def drift(self) -> Anova:
        return anova(self.profiles, self.design.sample, self.design.session)

    def suspects(self) -> set[int]:
        rows = np.arange(len(self.profiles))
        with suppress(Unanswerable):
            found, _ = find_suspects(
                self.profiles,
                self.profiles,
                rows,
                self.design,
                shifts=self.drift.shifts,
                features=comparable_features(self.profiles),
                orders=rows[None],
                runner=self.runner,
            )
            return {each.run for each in found}
        return set()

    def advice(self) -> str:
        design, rows = self.design, np.arange(len(self.profiles))
        runs = Measurements(
            values=self.profiles,
            session=design.session,
            block=design.sample,
            order=rows * np.nan,
            qc=rows < 0,
            sessions=design.n_sessions,
            pseudocount=0,
        )
        trial = held_out.Trial(
            runs=runs,
            profile_of_run=rows,
            design=design,
            groups=design.classes,
            comparable=comparable_features(self.profiles),
            repeats=True,
        )
        names = [name for name in FITS if name != "drift"]
        return held_out.recommend(held_out.judge(trial, names, self.runner), design.classes)

    def finds_planted_swap(self) -> bool:
        rows = np.flatnonzero(
            (self.design.session == 0) & (self.design.repeats > 1)[self.design.sample]
        )[:2]
        self.profiles[rows] = self.profiles[rows[::-1]]
        return set(rows) <= self.suspects()

    def finds_planted_odd_session(self) -> bool:
        shift = np.random.default_rng([self.seed, 1]).normal(0, 0.7, FEATURES)
        self.profiles[self.design.session == 1] += shift
        return bool(self.odd.p[1] <= LEVEL)

    def with_shuffled_classes(self) -> Study:
        classes = np.random.default_rng([self.seed, 1]).permutation(self.design.classes)
        self.design = replace(self.design, classes=classes)
        return self


Measures = dict[str, Callable[[Study], float]]


def rates(runs: int, measures: Measures, **settings: Any) -> Iterator[list[str]]:
    """A row for each measure: its mean over the studies that can answer it, in every design."""
    columns = []
    for design in DESIGNS.values():
        values: dict[str, list[float]] = {name: [] for name in measures}
        for seed in range(runs):
            study = Study(seed, **design, **settings)
            for name, measure in measures.items():
                with suppress(Unanswerable):
                    values[name].append(measure(study))
        columns.append([f"{np.mean(each):.1%}" if each else "–" for each in values.values()])
    yield from map(list, zip(measures, *columns, strict=True))


def null(runs: int) -> Iterator[list[str]]:
    no_session_effect: Measures = {
        "Test 1": lambda s: s.test1.p <= LEVEL,
        "Test 1, the paper's t-test": lambda s: s.test1.paper_p <= LEVEL,
        "Test 3": lambda s: s.test3_p <= LEVEL,
        "Test 4": lambda s: s.test4[0].p <= LEVEL,
        "Test 4, one target": lambda s: s.test4[1][0].loss.p <= LEVEL,
        "An odd session": lambda s: np.nanmin(s.odd.p) <= LEVEL,
        "Drift, one feature": lambda s: np.mean(s.drift.p <= LEVEL),
        "Drift, any q ≤ 0.05": lambda s: np.nanmin(q_values(s.drift.p)) <= LEVEL,
    }
    yield from rates(runs, no_session_effect, signal=1.2)
    no_identity: Measures = {
        "Test 2": lambda s: s.test2.p <= LEVEL,
        "Test 2, the paper's t-test": lambda s: s.test2.paper_p <= LEVEL,
        "Any flag, samples all alike": lambda s: bool(s.suspects()),
    }
    yield from rates(runs, no_identity, identity=0, shift=0.5)
    distinct: Measures = {"Any flag, samples distinct": lambda s: bool(s.suspects())}
    yield from rates(runs, distinct, identity=1.5, shift=0.5)


def _shown(effect: Effect) -> bool:
    return effect.p <= LEVEL and effect.low > 0


def planted(runs: int) -> Iterator[list[str]]:
    weak: Measures = {
        "Test 1, shift 0.5": lambda s: _shown(s.test1),
        "Test 2, identity 0.5": lambda s: _shown(s.test2),
    }
    yield from rates(runs, weak, identity=0.5, shift=0.5)
    strong: Measures = {
        "Test 4, shift 2": lambda s: _shown(s.test4[0]),
        "Drifting features, shift 2": lambda s: np.mean(q_values(s.drift.p) <= LEVEL),
    }
    yield from rates(runs, {"Test 3, shift 2": lambda s: s.test3_p <= LEVEL}, shift=2, signal=5)
    yield from rates(runs, strong, shift=2, signal=2)
    yield from rates(runs, {"Odd session, shift 0.7": Study.finds_planted_odd_session})
    yield from rates(runs, {"Swap, identity 1.5": Study.finds_planted_swap}, identity=1.5, shift=1)


def intervals(runs: int) -> Iterator[list[str]]:
    """The truth is the mean estimate over many studies with the same sessions and new samples."""
    for size in (0, 1):
        columns = []
        for design in DESIGNS.values():
            shifts = np.random.default_rng(0).normal(0, size, (design["sessions"], FEATURES))
            found = []
            for seed in range(runs):
                study = Study(seed, **design, signal=1.5)
                study.profiles += shifts[study.design.session]
                with suppress(Unanswerable):
                    tests = study.test1, study.test2, study.test4[0], study.test4[1][0].loss
                    found.append([(each.size, each.low, each.high) for each in tests])
            effect, low, high = np.transpose(found, (2, 0, 1))
            truth = effect.mean(axis=0)
            columns.append([f"{x:.1%}" for x in ((low <= truth) & (truth <= high)).mean(axis=0)])
        names = [f"Test {each}, shift {size}" for each in ("1", "2", "4", "4, one target")]
        yield from map(list, zip(names, *columns, strict=True))


def classes(runs: int) -> Iterator[list[str]]:
    measures: Measures = {
        "Ideal balanced accuracy": lambda s: np.mean(
            [target.ideal_balanced for target in s.with_shuffled_classes().test4[1]]
        ),
        "Mixed balanced accuracy": lambda s: np.mean([t.mixed_balanced for t in s.test4[1]]),
        "Test 4 finds a difference": lambda s: s.test4[0].p <= LEVEL,
    }
    yield from rates(runs, measures, signal=2, shift=1)


def advice(runs: int) -> Iterator[list[str]]:
    yield from rates(runs, {"None advised, no shift": lambda s: s.advice() == "none"}, signal=1.2)
    yield from rates(runs, {"One advised, shift 1": lambda s: s.advice() != "none"}, shift=1)


PARTS = {
    "advice": (advice, "Corrections", 100),
    "null": (null, "False alarms at the 5% level", 1000),
    "planted": (planted, "Planted effects found", 100),
    "intervals": (intervals, "Coverage of 95% intervals", 200),
    "classes": (classes, "Shuffled classes, shift 1", 200),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--runs", type=int, help="studies for each figure")
    arguments = parser.parse_args()
    for part in arguments.parts:
        rows, title, usual_runs = PARTS[part]
        runs = arguments.runs or usual_runs
        print_table([f"{title} ({runs:,} studies each)", *DESIGNS], rows(runs))
