"""Each finding as a plain sentence. A verdict rests on a calibrated p, never on the paper's."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reproscope.compute.core.inference import LEVEL
from reproscope.data.wording import count, listing, shorten

if TYPE_CHECKING:
    import pandas as pd

    from reproscope.compute.sessions.generalisation import Loss
    from reproscope.compute.sessions.matched import Comparison
    from reproscope.compute.sessions.odd_session import OddSession

QUESTIONS = {
    1: "Do sessions add noise?",
    2: "Is a sample still itself in another session?",
    3: "Does mixing sessions weaken the class difference?",
    4: "Does a model lose accuracy in a new session?",
}
NOT_ANSWERED, ESTIMATE, TOO_SMALL = "Not answered", "Estimate only", "Too few to tell"
_ODD_ENOUGH = 0.1
_NEAR_CHANCE = 0.6
_LARGE_LOSS, _LARGE_FISHER_LOSS = 0.1, 0.15  # too large to call absent, whatever p says
_RECOGNISED = (  # by the share of the way from chance to always being one's own nearest match
    (0.75, ("Yes", "Samples stay recognisable")),
    (0.2, ("Partly", "Samples are only partly recognisable")),
    (-np.inf, ("Barely", "Samples are barely recognisable")),
)


@dataclass(frozen=True)
class Verdict:
    answer: str  # a word or three
    sentence: str
    effect: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    p: float = np.nan
    paper_p: float = np.nan


def unanswered(test: int, reason: str) -> Verdict:
    return Verdict(NOT_ANSWERED, f"Test {test} cannot be answered: {reason}.")


def percent(share: float) -> str:
    return f"{share:.1%}" if abs(share) < 0.0995 else f"{share:.0%}"


def either_p(one: float, other: float) -> float:
    """Simes's p for the hypothesis that neither of two related effects exists."""
    return min(2 * min(one, other), max(one, other))


def _evidence(p: float) -> str:
    return "" if np.isnan(p) else f" (p = {p:.2g})"


def _signed(value: float, more: str, less: str) -> str:
    return f"{percent(abs(value))} {more if value >= 0 else less}"


def _judge(
    p: float, too_small: bool, found: tuple[str, str], absent: tuple[str, str]
) -> tuple[str, str]:
    """The answer, and the words that open its sentence."""
    if np.isnan(p):
        return ESTIMATE, "As an estimate"
    if p <= LEVEL:
        return found
    return (TOO_SMALL, "There are too few repeats or shuffles to tell") if too_small else absent


def noise(test: Comparison) -> Verdict:
    answer, opening = _judge(
        test.p,
        test.too_small,
        ("Yes", "Sessions add noise"),
        ("No sign of it", "No added noise was found"),
    )
    sentence = (
        f"{opening}: two samples are {_signed(test.effect, 'further apart', 'closer')} in "
        f"different sessions than in the same one{_evidence(test.p)}."
    )
    return Verdict(answer, sentence, test.effect, test.low, test.high, test.p, test.paper_p)


def similarity(test: Comparison, found: float, chance: float) -> Verdict:
    beyond_chance = (found - chance) / (1 - chance) if chance < 1 else 0
    answer, opening = _judge(
        test.p,
        test.too_small,
        next(words for least, words in _RECOGNISED if beyond_chance >= least),
        ("Not shown", "Samples could not be recognised"),
    )
    sentence = (
        f"{opening}: across sessions a sample is "
        f"{_signed(test.effect, 'closer to', 'further from')} itself than "
        f"{'to' if test.effect >= 0 else 'from'} other samples{_evidence(test.p)}, and is its own "
        f"nearest match {percent(found)} of the time, against {percent(chance)} by chance."
    )
    return Verdict(answer, sentence, test.effect, test.low, test.high, test.p, test.paper_p)


def pattern(
    effect: float, accuracies: tuple[float, float], p_values: tuple[float, float], too_small: bool
) -> Verdict:
    """The Fisher score and accuracy share one p. The one with the stronger evidence leads."""
    p, (pure, mixed) = either_p(*p_values), accuracies
    measures = [
        (
            effect > 0,
            f"the average Fisher score is {_signed(effect, 'lower', 'higher')} when mixed",
        ),
        (
            pure > mixed,
            f"balanced accuracy is {percent(mixed)} in mixed sessions against {percent(pure)} in "
            "single ones",
        ),
    ]
    (weaker, first), (also, second) = measures[::-1] if p_values[1] < p_values[0] else measures
    level = ("No sign of it", "Mixing sessions was not found to change the class difference")
    if effect > _LARGE_FISHER_LOSS or pure - mixed > _LARGE_LOSS:
        level = ("Unclear", "Mixing sessions may weaken the class difference, or this is chance")
    answer, opening = _judge(
        p,
        too_small,
        ("Yes", "Mixing sessions weakens the class difference")
        if weaker
        else ("No, it looks stronger", "Mixing sessions makes the class difference look stronger"),
        level,
    )
    sentence = f"{opening}{_evidence(p)}: {first}, {'and' if weaker == also else 'while'} {second}."
    return Verdict(answer, sentence, effect, p=p)


def transfer(loss: Loss, too_small: bool, ideal: float, mixed: float) -> Verdict:
    worse = ("Yes", "A model loses accuracy in a new session")
    better = ("No, it gains", "A model does better when trained on other sessions")
    level = ("No sign of it", "No loss of accuracy in a new session was found")
    if loss.high > _LARGE_LOSS:
        level = ("Unclear", "A loss of accuracy in a new session is neither shown nor ruled out")
    if max(ideal, mixed) < _NEAR_CHANCE:
        level = ("No useful model", "The classes are hardly told apart in any session")
    answer, opening = _judge(loss.p, too_small, worse if loss.effect > 0 else better, level)
    interval = (
        ""
        if np.isnan(loss.p)
        else f" (a loss of {100 * loss.effect:z.1f} points, 95% interval {100 * loss.low:z.1f} to "
        f"{100 * loss.high:z.1f}; p = {loss.p:.2g})"
    )
    sentence = (
        f"{opening}: balanced accuracy is {percent(mixed)} when trained on other sessions, against "
        f"{percent(ideal)} when trained on the same one{interval}."
    )
    return Verdict(answer, sentence, loss.effect, loss.low, loss.high, loss.p)


def odd_sessions(odd: OddSession) -> list[int]:
    """Those that stand out both surely and by enough to matter, the furthest first."""
    flagged = np.flatnonzero((odd.p <= LEVEL) & (odd.excess >= _ODD_ENOUGH))
    return sorted(map(int, flagged), key=lambda session: -odd.excess[session])


def odd_one_out(odd: OddSession, sessions: list[str]) -> str:
    flagged = odd_sessions(odd)
    first = flagged[0] if flagged else odd.furthest
    name, p = shorten(sessions[first]), odd.p[first]
    if np.isnan(odd.excess[first]):
        return "No session could be ranked, as the others agree exactly."
    size = (
        f"is {_signed(odd.excess[first], 'further from', 'closer to')} the other sessions than "
        f"they are from each other{_evidence(p)}"
    )
    if not flagged:
        return f"{'' if np.isnan(p) else 'No session stands out. '}The furthest, {name}, {size}."
    if len(flagged) == 1:
        return f"{name} is the odd one out: it {size}."
    return f"{listing(sessions[each] for each in flagged)} stand out. The furthest, {name}, {size}."


def drifting(table: pd.DataFrame, axis_title: str) -> str:
    tested, found = table["q"].notna().sum(), table[table["q"] <= LEVEL]
    if not tested:
        return "Drift cannot be tested: too few samples were measured more than once."
    if found.empty:
        return f"None of the {count(tested, 'feature')} drifts between sessions beyond chance."
    where = f"at {shorten(axis_title)} " if axis_title else ""
    return (
        f"{len(found):,} of {count(tested, 'feature')} {'drifts' if len(found) == 1 else 'drift'} "
        f"between sessions (q ≤ {LEVEL}), most of all {where}{listing(found['feature'][:3])}."
    )


def swapped(suspects: pd.DataFrame, recognised: float, distinct: bool) -> str:
    doubt = (
        ""
        if distinct
        else f" A wrong label is easily missed here: even without the sessions' shifts, only "
        f"{percent(recognised)} of the measurements are nearest to their own sample."
    )
    if suspects.empty:
        return f"No measurement looks swapped or mislabelled.{doubt}"
    sessions = defaultdict(list)  # with two sessions, a swap shows in both and may be in either
    for row in suspects[suspects["finding"] == "swapped"].itertuples():
        sessions[listing(sorted([row.sample, row.resembles]))].append(shorten(row.session))
    cases = [
        f"{pair} look swapped in {' or '.join(dict.fromkeys(where))}"
        for pair, where in sessions.items()
    ] + [
        f"{shorten(row.measurement)} looks like {shorten(row.resembles)}, not {shorten(row.sample)}"
        for row in suspects[suspects["finding"] != "swapped"].itertuples()
    ]
    more = f"; and {len(cases) - 3:,} more" if len(cases) > 3 else ""
    named = "; ".join(cases[:3])
    return f"Check {count(len(suspects), 'measurement')}: {named}{more}.{doubt}"


def overall(verdicts: dict[int, Verdict], samples: int, sessions: int) -> str:
    study = f"{count(samples, 'sample')} in {count(sessions, 'session')}"
    clauses = {
        (1, "Yes"): "sessions add noise",
        (1, "No sign of it"): "no added noise was found",
        (2, "Yes"): "samples stay recognisable",
        (2, "Partly"): "samples are only partly recognisable",
        (2, "Barely"): "samples are barely recognisable",
        (2, "Not shown"): "samples could not be recognised",
        (4, "Yes"): "a model loses accuracy in a new session",
        (4, "No sign of it"): "models show no clear loss in a new session",
        (4, "No, it gains"): "models carry over to a new session",
    }
    said = [
        words
        for (test, answer), words in clauses.items()
        if test in verdicts and verdicts[test].answer == answer
    ]
    if said:
        return f"{listing(said).capitalize()} ({study})."
    if all(verdict.answer == NOT_ANSWERED for verdict in verdicts.values()):
        return (
            f"A study of {study}, laid out like this, cannot show whether measurements reproduce."
        )
    if any(verdict.answer == TOO_SMALL for verdict in verdicts.values()):
        return f"With {study}, there are too few repeats or shuffles for a verdict."
    return f"Estimates for {study}, without a verdict."
