"""A comparison of rankings, in words."""

import pandas as pd

from reproscope.compute.core.inference import LEVEL
from reproscope.compute.rankings.comparison import Compared
from reproscope.data.spelling import loose_key
from reproscope.data.wording import count, listing, shorten

UNRELATED = {"samples": "permuted samples", "lists": "unrelated lists", "genes": "shuffled genes"}
_THRESHOLD = f"q ≤ {LEVEL:g}"


def summary(found: Compared, typical_length: int) -> list[str]:
    best, scored = found.pair(*found.best), found.pairs.dropna(subset="score")
    if len(found.pairs) == 1:
        lines = [verdict(best, _names(found, best), found.facts["ends"])]
    elif pd.isna(best.verdict):
        most = "opposed" if found.facts["ends"] == "opposite" else "alike"
        lines = [f"The most {most} are {_names(found, best)}, which score {best.score:.3f}."]
    else:
        lines = _search(found, scored) if found.facts["query"] else _many(found, scored, best)
    lines += [*_replication(found, best), _scale(found, best), *_nulls(found, scored, best)]
    if found.facts["ends"] != "opposite":
        lines += _best_matches(found)
    if scored.genes.median() < typical_length / 2 and not found.lists.signature.any():
        lines.append(
            f"A typical pair shares under half of its {found.noun}s. The score speaks only of the "
            "order of the shared ones, and not of how many are shared."
        )
    return lines


def verdict(pair: pd.Series, names: str, ends: str, *, among: int = 1) -> str:
    """One pair's. Among others it is judged by q."""
    test = "p" if among == 1 else "q"
    if pd.isna(pair.verdict):
        return f"{names} score {pair.score:.3f}{' reversed' * (ends == 'opposite')}."
    if pair.verdict == "reversed":
        return (
            f"{names} are reversed: what is high in one is low in the other (opposite score "
            f"{pair.opposite_score:.3f}, {test} = {pair[f'opposite_{test}']:.2g})."
        )
    numbers = f"(score {pair.score:.3f}, {test} = {pair[test]:.2g})"
    unrelated = UNRELATED[pair.null]
    if pair.verdict == "match":
        return f"{names} match: they agree more than {unrelated} do {numbers}."
    kind = "reversal" if ends == "opposite" else "match"
    if pair.p <= LEVEL:
        return (
            f"{names} show no {kind} that stands out among {among:,} pairs {numbers}, though "
            f"alone they would have p = {pair.p:.2g}."
        )
    return f"{names} show no {kind}: {unrelated} can score as much {numbers}."


def shared_changes(table: pd.DataFrame, noun: str, pair_verdict: object) -> str:
    """The two counts together, under the pair's own verdict: unrelated lists have both."""
    table = table[table.q <= LEVEL]
    opposite = int((table.direction == "opposite").sum())
    if table.empty:
        return f"No {noun} is shown to change in both ({_THRESHOLD})."
    same = table[table.direction != "opposite"]
    leaders, text = (
        "",
        f"{count(len(same), noun)} {_change(len(same))} in the same direction in both",
    )
    if pair_verdict == "match" and len(same):
        leaders = f" The surest: {listing(same['name' if 'name' in same else 'gene'].head(3))}."
    text += (
        f", and {f'{opposite:,}' if opposite else 'none'} in opposite directions ({_THRESHOLD})."
    )
    if pair_verdict == "none":
        text += " Unrelated experiments share changes too, so that is no match."
    return text + leaders


def changes_across(table: pd.DataFrame, noun: str, at_least: int, studies: int) -> str:
    number = int((table.q <= LEVEL).sum())
    where = f"{'all' if at_least == studies else f'at least {at_least} of the'} {studies} studies"
    return (
        f"{count(number, noun)} {_change(number)} in the same direction in {where} ({_THRESHOLD})."
    )


def _change(number: int) -> str:
    return "changes" if number == 1 else "change"


def _names(found: Compared, pair: pd.Series) -> str:
    a, b = shorten(pair.a), shorten(pair.b)
    if found.two_sided and loose_key(a) == loose_key(b):
        first, second = map(shorten, found.facts["sides"])
        if len(found.pairs) == 1:
            return f"For {a}, " * (a not in (first, second)) + f"{first} and {second}"
        return f"{a} in {first} and {b} in {second}"
    return f"{a} and {b}"


def _many(found: Compared, scored: pd.DataFrame, best: pd.Series) -> list[str]:
    matched, opposed = (int((scored.verdict == kind).sum()) for kind in ("match", "reversed"))
    names, among = _names(found, best), f"of {count(len(scored), 'pair')}"
    if not matched + opposed:
        alone = f"Alone it would have p = {best.p:.2g}, but among so many q = {best.q:.2g}."
        highest = f"The highest, {names}, scores {best.score:.3f}."
        return [f"No pair stands out from chance. {highest}", *[alone] * bool(best.p <= LEVEL)]
    are_reversed = f"{'is' if opposed == 1 else 'are'} reversed"
    if not matched:
        return [
            f"{opposed:,} {among} {are_reversed} ({_THRESHOLD}). The most opposed are {names}, "
            f"which score {best.opposite_score:.3f} with one list turned over."
        ]
    others = f", and {opposed:,} {are_reversed}" if opposed else ""
    return [
        f"{matched:,} {among} {'matches' if matched == 1 else 'match'}{others} ({_THRESHOLD}). "
        f"The closest match is of {names}, which score {best.score:.3f}."
    ]


def _search(found: Compared, scored: pd.DataFrame) -> list[str]:
    own = found.facts["query"]
    other = "b" if own == "a" else "a"
    ordered, lines = found.pairs.loc[found.order], []
    for query, pairs in ordered[ordered.index.isin(scored.index)].groupby(own, sort=False):
        kinds = {"match": "mimic", "reversed": "reverser"}
        if found.facts["ends"] == "opposite":
            del kinds["match"]
        hits = {noun: pairs[other][pairs.verdict == kind] for kind, noun in kinds.items()}
        parts = [
            f"{count(len(names), noun)} (best: {shorten(names.iloc[0], 40)})"
            if len(names)
            else f"no {noun}"
            for noun, names in hits.items()
        ]
        lines.append(
            f"Among {len(pairs):,} lists, {shorten(str(query), 40)} has {' and '.join(parts)} at "
            f"{_THRESHOLD}."
        )
    return lines


def _replication(found: Compared, best: pd.Series) -> list[str]:
    at_least, studies = found.facts["at_least"], found.tested
    numbers = studies if at_least and len(studies) > 2 else found.numbers(*found.best)
    if pd.isna(best.verdict) or not found.has_p(numbers):
        return []
    tables = {found.noun: found.replication("genes", numbers, at_least or 2)}
    if len(found.pathways):
        tables["pathway"] = found.replication("pathways", numbers, at_least or 2)
    if len(numbers) > 2:
        lines = [changes_across(t, noun, at_least, len(studies)) for noun, t in tables.items()]
        doubt = "As no pair matches, these may be changes that unrelated experiments share."
        return lines + [doubt] * (not (found.pairs.verdict == "match").any())
    lines = [shared_changes(table, noun, best.verdict) for noun, table in tables.items()]
    if len(found.pairs) > 1:
        lines[0] = f"{_names(found, best)}: {lines[0]}"
    return lines


def _scale(found: Compared, best: pd.Series) -> str:
    alike = "mirror-image" if found.facts["ends"] == "opposite" else "identical"
    text = f"On {count(int(best.genes), f'shared {found.noun}')}, {alike} lists score "
    text += f"{best.identical_score:.3f}"
    if pd.notna(best.chance):
        text += f", and {UNRELATED[best.null]} about {best.chance:.3f}"
    return f"{text}."


def _nulls(found: Compared, scored: pd.DataFrame, best: pd.Series) -> list[str]:
    if pd.isna(best.verdict):
        return []
    bare, lines = int((scored.null == "lists").sum()), []
    if found.facts["query"] and bare:
        lines.append("Each p says how far a list stands out from the others that were searched.")
    elif 0 < bare < len(scored):
        lines.append(
            f"{count(len(scored) - bare, 'pair')} had samples permuted. The other {bare:,} had too "
            "few, and were tested as bare lists."
        )
    elif bare:
        lines.append(
            "With no samples to permute, p comes from a null as wide as real unrelated lists are "
            "on average. Matrices with their sample sheets give a surer test."
        )
    if best.verdict == "none" and best.null == "samples" and best.p * (best.permutations + 1) < 1.5:
        lines.append(
            f"The highest pair beats all {best.permutations:,} permutations: only more resamples "
            "could show that this is not luck."
        )
    return lines


def _best_matches(found: Compared) -> list[str]:
    lines = []
    if (mutual := found.reciprocal) is not None and (mutual.verdict == "match").any():
        verb = "is" if len(mutual) == 1 else "are"
        lines.append(
            f"{count(len(mutual), 'pair')} {verb} each other's best match, "
            f"{(mutual.verdict == 'match').sum():,} of them with {_THRESHOLD}."
        )
    a, b = (found.lists[found.lists.side == side].dropna(subset="best_match") for side in "ab")
    named = a[a.list.map(loose_key).isin(set(b.list.map(loose_key)))]
    if len(named) < 2:
        return lines
    missed = named[named.list.map(loose_key) != named.best_match.map(loose_key)]
    first, second = found.facts["sides"]
    line = (
        f"Of the {len(named):,} lists in {first} with a namesake in {second}, "
        f"{len(named) - len(missed) if len(missed) else 'all'} score highest with it"
    )
    others = listing((f"{row.list} prefers {row.best_match}" for row in missed.itertuples()), 3)
    return [*lines, f"{line}; {others}." if others else f"{line}."]
