"""The four tests as plain sentences. A verdict needs both a calibrated p and its interval."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.core.inference import LEVEL
from reproscope.compute.sessions.stats.effect import Effect
from reproscope.data.wording import count

QUESTIONS = {
    1: "Do sessions add noise?",
    2: "Is a sample still itself in another session?",
    3: "Does mixing sessions weaken the class difference?",
    4: "Does a model lose accuracy in a new session?",
}
NOT_ANSWERED, ESTIMATE, TOO_SMALL = "Not answered", "Estimate only", "Too few to tell"
UNCLEAR, NO_SIGN, LITTLE, NO_MODEL = "Unclear", "No sign of it", "Little if any", "No useful model"
# Effects too large to call absent, for as long as the data allow them.
LARGE_DISTANCE, LARGE_LOSS, LARGE_FISHER_LOSS = 0.05, 0.1, 0.15
NEAR_CHANCE = 0.6
_TRIFLES = 0.05, 0.02  # of the Fisher score and of accuracy, however sure
_RECOGNISED = (  # by the share of the way from chance to always being one's own nearest match
    (0.75, "Yes"),
    (0.2, "Partly"),
    (-np.inf, "Barely"),
)
# What each answer claims. It opens the test's sentence, and is a clause of the headline.
CLAIMS = {
    1: {
        "Yes": "sessions add noise",
        LITTLE: "sessions add little noise, if any",
        NO_SIGN: "no added noise was found",
        UNCLEAR: "added noise is neither shown nor ruled out",
    },
    2: {
        "Yes": "samples stay recognisable",
        "Partly": "samples are only partly recognisable",
        "Barely": "samples are barely recognisable",
        "Not shown": "samples could not be recognised",
        UNCLEAR: "it is unclear whether samples can be recognised",
    },
    3: {
        "Yes": "mixing sessions weakens the class difference",
        "No, it looks stronger": "mixing sessions makes the class difference look stronger",
        LITTLE: "mixing sessions changes the class difference little, if at all",
        NO_SIGN: "mixing sessions was not found to change the class difference",
        UNCLEAR: "a weaker class difference in mixed sessions is neither shown nor ruled out",
        NO_MODEL: "no class difference was found for mixing sessions to weaken",
    },
    4: {
        "Yes": "a model loses accuracy in a new session",
        "No, it gains": "a model does better when trained on other sessions",
        LITTLE: "a model loses little accuracy in a new session, if any",
        NO_SIGN: "no loss of accuracy in a new session was found",
        UNCLEAR: "a loss of accuracy in a new session is neither shown nor ruled out",
        NO_MODEL: "no model was found that tells the classes apart",
    },
}
# Only p divides "Little if any" from "No sign of it", and a headline must not hang on its seed.
_NOT_CLEAR = {
    1: "sessions show no clear added noise",
    4: "models show no clear loss in a new session",
}
_NO_CLAIM = {
    ESTIMATE: "as an estimate",
    TOO_SMALL: "there are too few repeats or shuffles to tell",
}


@dataclass(frozen=True)
class Verdict:
    answer: str  # a word or three
    sentence: str
    effect: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    p: float = np.nan
    paper_p: float = np.nan


def percent(share: float) -> str:
    return f"{share:z.1%}" if abs(share) < 0.0995 else f"{share:.0%}"


def signed(value: float, more: str, less: str) -> str:
    return f"{percent(abs(value))} {more if value >= 0 else less}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def judge(effect: Effect, large: float) -> str:
    """The answer for an effect that is sought above 0, and that matters from `large`."""
    if np.isnan(effect.p):
        return ESTIMATE
    if effect.p <= LEVEL and effect.low > 0:
        return "Yes"
    if effect.too_small:
        return TOO_SMALL
    if not effect.high < large:
        return UNCLEAR
    return LITTLE if effect.p <= LEVEL or effect.low > 0 else NO_SIGN


def evidence(effect: Effect, unit: str = "%", lead: str = "") -> str:
    interval = f"95% interval {100 * effect.low:z.1f} to {100 * effect.high:z.1f}{unit}; "
    interval *= not np.isnan(effect.low)
    return "" if np.isnan(effect.p) else f" ({lead}{interval}p = {effect.p:.2g})"


def unanswered(test: int, reason: str) -> Verdict:
    return Verdict(NOT_ANSWERED, f"Test {test} cannot be answered: {reason}.")


def _verdict(test: int, answer: str, effect: Effect, details: str) -> Verdict:
    sentence = f"{capitalised((_NO_CLAIM | CLAIMS[test])[answer])}: {details}."
    if effect.p <= LEVEL and effect.low <= 0 <= effect.high and answer != NO_MODEL:
        sentence += " The p hints at an effect, but the interval includes none."
    return Verdict(answer, sentence, effect.size, effect.low, effect.high, effect.p, effect.paper_p)


def noise(effect: Effect) -> Verdict:
    details = (
        f"two samples are {signed(effect.size, 'further apart', 'closer')} in different sessions "
        f"than in the same one{evidence(effect)}"
    )
    return _verdict(1, judge(effect, LARGE_DISTANCE), effect, details)


def similarity(effect: Effect, found: float, chance: float) -> Verdict:
    beyond_chance = (found - chance) / (1 - chance) if chance < 1 else 0
    how_well = next(answer for least, answer in _RECOGNISED if beyond_chance >= least)
    answer = judge(effect, LARGE_DISTANCE)
    answer = {"Yes": how_well, NO_SIGN: "Not shown", LITTLE: UNCLEAR}.get(answer, answer)
    details = (
        f"across sessions a sample is {signed(effect.size, 'closer to', 'further from')} itself "
        f"than {'to' if effect.size >= 0 else 'from'} other samples{evidence(effect)}, and is its "
        f"own nearest match {percent(found)} of the time, against {percent(chance)} by chance"
    )
    return _verdict(2, answer, effect, details)


def pattern(
    effect: Effect,
    accuracies: tuple[float, float],
    p_values: tuple[float, float],
    unnoticed: tuple[float, float],
) -> Verdict:
    """The Fisher score and accuracy share one p, and the one with the stronger evidence leads.

    There is no interval. `unnoticed` are the losses of each that chance alone could hide.
    """
    pure, mixed = accuracies
    score = f"the average Fisher score is {signed(effect.size, 'lower', 'higher')} when mixed"
    accuracy = (
        f"balanced accuracy is {percent(mixed)} in mixed sessions against {percent(pure)} in "
        "single ones"
    )
    measures = [(effect.size > 0, score), (pure > mixed, accuracy)]
    (weaker, first), (also, second) = measures[::-1] if p_values[1] < p_values[0] else measures
    if np.isnan(effect.p):
        answer = ESTIMATE
    elif effect.too_small and effect.p > LEVEL:
        answer = TOO_SMALL
    elif max(accuracies) < NEAR_CHANCE and (effect.p > LEVEL or p_values[0] > LEVEL):
        answer = NO_MODEL
    elif effect.p <= LEVEL and abs(effect.size) < _TRIFLES[0] and abs(pure - mixed) < _TRIFLES[1]:
        answer = LITTLE
    elif effect.p <= LEVEL:
        answer = "Yes" if weaker else "No, it looks stronger"
    elif effect.size + unnoticed[0] > LARGE_FISHER_LOSS or pure - mixed + unnoticed[1] > LARGE_LOSS:
        answer = UNCLEAR
    else:
        answer = NO_SIGN
    details = f"{first}{evidence(effect)}, {'and' if weaker == also else 'while'} {second}"
    if answer == UNCLEAR:
        details += (
            f". Here chance alone moves the score by up to {percent(unnoticed[0])}, and accuracy "
            f"by {100 * unnoticed[1]:.1f} points"
        )
    return _verdict(3, answer, effect, details)


def transfer(loss: Effect, ideal: float, mixed: float) -> Verdict:
    answer = judge(loss, LARGE_LOSS)
    if answer not in _NO_CLAIM and max(ideal, mixed) < NEAR_CHANCE:
        answer = NO_MODEL
    elif loss.p <= LEVEL and loss.high < 0:
        answer = "No, it gains"
    support = evidence(loss, "", f"a loss of {100 * loss.size:z.1f} points, ")
    details = (
        f"balanced accuracy is {percent(mixed)} when trained on other sessions, against "
        f"{percent(ideal)} when trained on the same one{support}"
    )
    return _verdict(4, answer, loss, details)


def headline(verdicts: dict[int, Verdict], samples: int, sessions: int) -> str:
    """The claims of Tests 1, 2 and 4."""
    study = f"{count(samples, 'sample')} in {count(sessions, 'session')}"
    answers = {test: verdict.answer for test, verdict in sorted(verdicts.items())}
    said = [
        _NOT_CLEAR[test] if answer in (LITTLE, NO_SIGN) else CLAIMS[test].get(answer)
        for test, answer in answers.items()
        if test != 3
    ]
    if any(said):
        return f"{capitalised('; '.join(filter(None, said)))} ({study})."
    if TOO_SMALL in answers.values():
        return f"With {study}, there are too few repeats or shuffles for a verdict."
    if ESTIMATE in answers.values():
        return f"Estimates for {study}, without a verdict."
    return f"A study of {study}, laid out like this, cannot show whether measurements reproduce."
