"""Tests 3 and 4 on a study: the ones that need classes."""

from functools import cache

import numpy as np
import pandas as pd

from reproscope.compute.sessions.findings.record import Findings
from reproscope.compute.sessions.stats.accuracy import accuracy_p, session_accuracies
from reproscope.compute.sessions.stats.classifier import Classifier
from reproscope.compute.sessions.stats.design import Unanswerable, too_few
from reproscope.compute.sessions.stats.effect import Effect
from reproscope.compute.sessions.stats.effort import Effort
from reproscope.compute.sessions.stats.fisher import fisher_scores
from reproscope.compute.sessions.stats.generalisation import generalisation
from reproscope.compute.sessions.stats.splits import MIN_PER_CLASS
from reproscope.compute.sessions.stats.uncertainty import either_p, ratio
from reproscope.compute.sessions.summary import verdicts
from reproscope.data.notes import note


def compare_classes(found: Findings, effort: Effort, seed: int) -> None:
    layout = found.study.layout

    @cache
    def classifier() -> Classifier:
        return Classifier.of(found.study.profiles)

    def require_classes() -> None:
        layout.design.require_repeats()
        if not layout.contrast:
            raise Unanswerable(layout.no_contrast)

    def pattern() -> verdicts.Verdict:
        require_classes()
        return _pattern(found, classifier(), effort, seed)

    def transfer() -> verdicts.Verdict:
        require_classes()
        return _transfer(found, classifier(), effort, seed)

    found.test(3, pattern)
    found.test(4, transfer)
    if "patterns" in found.tables and (effort.mixes < effort.fisher_mixes):
        template = (
            "As the study is large, classifiers were fitted to {mixes:,} mixes for each of "
            "{splits} splits. The settings “mixes” and “splits” override this."
        )
        found.study.notes.append(note("method", template, mixes=effort.mixes, splits=effort.splits))
    for name, test in (("patterns", 3), ("generalisation", 4)):
        if name in found.tables and (left := len(layout.sessions) - len(found.tables[name])):
            template = (
                "Test {test} leaves out {left:#session}, for having fewer than {least} usable "
                "samples of a class."
            )
            found.study.notes.append(
                note("samples", template, test=test, left=left, least=MIN_PER_CLASS)
            )


def _place(values: np.ndarray, mixes: np.ndarray) -> np.ndarray:
    """The share of each row's mixes below its value, with ties counted half."""
    return (1 + np.sign((values[:, None] - mixes).round(9))).mean(axis=1) / 2


def _pattern(
    found: Findings, classifier: Classifier, effort: Effort, seed: int
) -> verdicts.Verdict:
    study, design, runner = found.study, found.study.layout.design, found.runner
    fisher = fisher_scores(
        study.profiles, design, mixes=effort.fisher_mixes, seed=seed, runner=runner
    )
    fits = session_accuracies(
        classifier,
        design,
        mixes=effort.mixes,
        splits=effort.splits,
        resamples=effort.shuffles,
        seed=seed,
        runner=runner,
    )
    fits = [each for each in fits if each.session in fisher.sessions]
    plain = np.array([each.plain for each in fits])
    balanced = np.array([each.balanced for each in fits])
    names = [study.layout.sessions[each] for each in fisher.sessions]
    found.tables["patterns"] = pd.DataFrame(
        {
            "session": names,
            "samples": [each.samples for each in fits],
            "fisher": fisher.pure_average,
            "mixed_fisher": fisher.mixed_average.mean(axis=1),
            "fisher_percentile": _place(fisher.pure_average, fisher.mixed_average),
            "accuracy": plain[:, 0],
            "mixed_accuracy": plain[:, 1:].mean(axis=1),
            "balanced_accuracy": balanced[:, 0],
            "mixed_balanced_accuracy": balanced[:, 1:].mean(axis=1),
            "accuracy_percentile": _place(balanced[:, 0], balanced[:, 1:]),
        }
    )
    mixed = ratio(np.nansum(fisher.mixed, axis=0), (~np.isnan(fisher.mixed)).sum(axis=0))
    found.tables["fisher"] = pd.DataFrame(
        {"feature": study.features, "mixed": mixed}
        | {f"in {name}": scores for name, scores in zip(names, fisher.pure, strict=True)}
    )
    found.arrays |= {"mixed_fisher": fisher.mixed_average, "mixed_accuracy": balanced[:, 1:]}
    pure, mixed_accuracy = balanced[:, 0].mean(), balanced[:, 1:].mean()
    fisher_p, svm_p = (fisher.p, accuracy_p(fits)) if effort.shuffles else (np.nan, np.nan)
    found.tables["pattern_tests"] = pd.DataFrame(
        {
            "measure": ["average Fisher score", "balanced accuracy"],
            "single_sessions": [fisher.pure_average.mean(), pure],
            "mixed_sessions": [fisher.mixed_average.mean(), mixed_accuracy],
            "p": [fisher_p, svm_p],
        }
    )
    unsure = too_few(min(effort.fisher_mixes, effort.shuffles) // 2)  # Simes's rule may double p
    effect = Effect(fisher.effect, p=either_p(fisher_p, svm_p), too_small=unsure)
    by_chance = (
        fisher.mixed_average.mean(axis=0) / fisher.pure_average.mean(),
        np.mean([each.relabelled for each in fits], axis=0),
    )
    unnoticed = 2 * by_chance[0].std(), 2 * by_chance[1].std()
    return verdicts.pattern(effect, (pure, mixed_accuracy), (fisher_p, svm_p), unnoticed)


def _transfer(
    found: Findings, classifier: Classifier, effort: Effort, seed: int
) -> verdicts.Verdict:
    layout = found.study.layout
    loss, targets = generalisation(
        classifier,
        layout.design,
        mixes=effort.mixes,
        splits=effort.splits,
        resamples=effort.shuffles,
        seed=seed,
        runner=found.runner,
    )
    table = found.tables["generalisation"] = pd.DataFrame(
        {
            "target": layout.sessions[each.session],
            "samples": each.samples,
            "mixed_accuracy": each.mixed,
            "ideal_accuracy": each.ideal,
            "mixed_balanced_accuracy": each.mixed_balanced,
            "ideal_balanced_accuracy": each.ideal_balanced,
            "loss": each.loss.size,
            "ci_low": each.loss.low,
            "ci_high": each.loss.high,
            "p": each.loss.p,
        }
        for each in targets
    )
    ideal, mixed = table["ideal_balanced_accuracy"].mean(), table["mixed_balanced_accuracy"].mean()
    return verdicts.transfer(loss, ideal, mixed)
