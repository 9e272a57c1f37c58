"""Which of a table's columns ranks its rows, with the right sign and no infinity."""

from collections.abc import Callable

import numpy as np

from reproscope.data.reading import names
from reproscope.data.reading.grid import Report
from reproscope.data.spelling import name_key

Scores = dict[str, np.ndarray]
SIGNED_P, UNSIGNED_P, REVERSED_RANK = "signed -log10 p", "-log10 p", "reversed rank"
_CHANGES = (
    names.names_fold_change,
    lambda title: names.mentions_fold_change(title) and not names.mentions_p_value(title),
)
_INFINITE = 1e308  # older Cuffdiff writes the largest number in place of infinity


def choose_score(given: Scores, wanted: str | None, report: Report) -> tuple[Scores, str | None]:
    """With the scores that can be derived from those given."""
    scores = {
        title: np.where(np.abs(column) > _INFINITE, np.copysign(np.inf, column), column)
        for title, column in given.items()
    }
    scores |= _derived(scores)
    chosen, change = _default_score(scores), _first(scores, *_CHANGES)
    statistic = chosen if chosen and change and names.names_signed_statistic(chosen) else None
    opposed = bool(statistic and change and _oppose(scores[statistic], scores[change]))
    if statistic and opposed:
        scores[chosen := f"reversed {statistic}"] = -scores[statistic]
    default = chosen
    if wanted is not None:
        chosen = list(scores)[names.choose(list(scores), wanted, "score_column", report.name)]
    report.guessed["score_column"], report.choices["score_column"] = chosen, list(scores)
    if chosen is None:
        report.note("ranking", "There are no scores, so the order of the rows is the ranking.")
        return scores, None
    report.note("ranking", "Ranked by {column}, highest first.", column=chosen)
    if opposed and chosen in (statistic, default):
        report.note(
            "values",
            "The sign of {statistic} opposes that of {change}, so genes that go up come last."
            if chosen == statistic
            else "The sign of {statistic} opposes that of {change}, and was reversed.",
            statistic=statistic,
            change=change,
            caution=chosen == statistic,
        )
    if statistic and change and chosen == default:
        _place_on_off_rows(scores, chosen, change, report)
    elif infinite := int(np.isinf(scores[chosen]).sum()):
        _note_infinite(infinite, chosen, report)
    if missing := int(np.isnan(scores[chosen]).sum()):
        report.note("values", "Found no {column} for {n:#row}.", column=chosen, n=missing)
    return {title: _bounded(column) for title, column in scores.items()}, chosen


def _oppose(statistic: np.ndarray, change: np.ndarray) -> bool:
    """Only a logged change has a sign."""
    both = np.isfinite(statistic) & np.isfinite(change)
    signs = np.sign(statistic[both]) * np.sign(change[both])
    return bool((change < 0).any() and (signs < 0).sum() > max(2, 0.9 * np.count_nonzero(signs)))


def _place_on_off_rows(scores: Scores, chosen: str, change: str, report: Report) -> None:
    """A gene that is absent on one side has an infinite fold change, and often no statistic."""
    on_off = np.isinf(scores[change]) & ~np.isfinite(scores[chosen])
    if infinite := int((np.isinf(scores[chosen]) & ~on_off).sum()):
        _note_infinite(infinite, chosen, report)
    if on_off.any():
        scores[chosen] = np.where(on_off, scores[change], scores[chosen])
        report.note(
            "values",
            "Placed {n:#row} with an infinite {change} and no finite {column} at the ends.",
            n=on_off.sum(),
            change=change,
            column=chosen,
        )


def _note_infinite(number: int, column: str, report: Report) -> None:
    template = "Placed {n:#infinite value} of {column} just beyond the most extreme finite one."
    report.note("values", template, n=number, column=column)


def _bounded(scores: np.ndarray) -> np.ndarray:
    """Infinite scores, which come of p = 0, keep their place at the ends but become finite."""
    largest = np.abs(scores[np.isfinite(scores)]).max(initial=0)
    beyond = max(largest + 1, np.nextafter(largest, np.inf))
    return np.where(np.isinf(scores), np.copysign(beyond, scores), scores)


def _first(scores: Scores, *tests: Callable[[str], bool]) -> str | None:
    return next((title for test in tests for title in scores if test(title)), None)


def _are_signs(scores: np.ndarray) -> bool:
    return bool(np.nanmin(scores) == -1 and np.nanmax(scores) <= 1 and not np.nansum(scores % 1))


def _derived(scores: Scores) -> Scores:
    """Scores that are high for the top genes, from columns that are low for them."""
    derived = {}
    plain = {title: column for title, column in scores.items() if "log" not in title.lower()}
    title = _first(plain, names.names_p_value, names.names_adjusted_p, names.mentions_p_value)
    if title and np.nanmin(scores[title]) >= 0 and np.nanmax(scores[title]) <= 1:
        effect = _first(
            scores, *_CHANGES, names.names_signed_statistic, lambda t: _are_signs(scores[t])
        )
        name = SIGNED_P if effect else UNSIGNED_P
        with np.errstate(divide="ignore"):
            derived[name] = -np.log10(scores[title])
        if effect:
            ratio = name_key(effect) in ("fc", "foldchange") and np.nanmin(scores[effect]) >= 0
            sign = np.sign(scores[effect] - ratio)
            derived[name] = np.where(sign == 0, 0, derived[name]) * sign
    title = _first(scores, lambda title: name_key(title) in ("rank", "ranking", "order"))
    if title and np.nanmin(scores[title]) >= 0 and not np.nansum(_bounded(scores[title]) % 0.5):
        derived[REVERSED_RANK] = -scores[title]
    return {
        n: column for n, column in derived.items() if n not in scores and not np.isnan(column).all()
    }


def _default_score(scores: Scores) -> str | None:
    """A signed statistic, or else the fold change, or else what comes nearest to them."""
    return _first(
        scores,
        # DESeq2's likelihood ratio test also calls its statistic "stat", but it has no sign.
        lambda title: names.names_signed_statistic(title) and bool(np.nanmin(scores[title]) < 0),
        *_CHANGES,
        names.names_signed_statistic,
        lambda title: title in (SIGNED_P, UNSIGNED_P, REVERSED_RANK),
        lambda title: bool(np.nanmin(scores[title]) < 0),
        lambda title: not names.names_other_result(title),
        bool,
    )
