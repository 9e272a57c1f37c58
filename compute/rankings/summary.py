"""A comparison of rankings, in words."""

from typing import Any

import pandas as pd

from reproscope.compute.core.inference import LEVEL
from reproscope.compute.rankings.inputs import Inputs
from reproscope.compute.rankings.specification import Rankings
from reproscope.compute.rankings.stats.scoring import identical_score
from reproscope.data.spelling import loose_key
from reproscope.data.wording import count, listing, shorten, stem

CITATION = (
    "Ni and Vingron, R2KS: a novel measure for comparing gene expression based on ranked gene "
    "lists, Journal of Computational Biology, 2012"
)
_ENDS = {
    "both": "the larger of the scores from the top and from the bottom of both lists",
    "top": "the score from the top of both lists",
    "opposite": "the larger of the two scores with one list reversed (opposite regulation)",
}


def side_names(specification: Rankings) -> list[str]:
    names = [
        stem(side[0].source.name) if len(side) == 1 else f"side {letter}"
        for letter, side in (("A", specification.a), ("B", specification.b))
        if side
    ]
    return names if len(set(names)) == len(names) else ["side A", "side B"]


def best_pair(pairs: pd.DataFrame) -> pd.Series:
    """Furthest above chance. Few shared items can put a pair there by luck, so q comes first."""
    sure = pairs[pairs.q <= LEVEL]
    among = sure if len(sure) else pairs
    return among.loc[(among.score - among.chance.fillna(0)).idxmax()]


def summary(
    pairs: pd.DataFrame, lists: pd.DataFrame, facts: dict[str, Any], typical_length: int
) -> list[str]:
    scored, noun = pairs.dropna(subset="score"), facts["noun"]
    best = best_pair(pairs)
    beats_every_draw = best.p * (facts["draws"] + 1) < 1.5
    opposite = facts["ends"] == "opposite"
    names = f"{shorten(best.a)} and {shorten(best.b)}"
    if len(facts["sides"]) == 2 and loose_key(best.a) == loose_key(best.b):
        first, second = map(shorten, facts["sides"])
        names = f"{shorten(best.a)} in {first} and {shorten(best.b)} in {second}"
    score = f"{best.score:.3f}" + (" for opposite regulation" if opposite else "")
    if len(pairs) == 1:
        verdict = "more than chance gives" if best.p <= LEVEL else "as unrelated lists often do"
        verdict = f", {verdict} (p = {best.p:.2g})" if pd.notna(best.p) else ""
        lines = [f"{names} score {score}{verdict}."]
    elif best.q > LEVEL and not beats_every_draw:
        lines = [f"No pair stands out from chance. The highest, {names}, scores {score}."]
    else:
        lines = [f"The most {'opposed' if opposite else 'alike'} are {names}, which score {score}."]
    scale = f"{'mirror-image' if opposite else 'identical'} lists score "
    scale += f"{identical_score(int(best.genes), facts['pivot']):.3f}"
    if pd.notna(best.chance):
        scale += (
            f", and unrelated ones about {best.chance:.3f} (95% stay below {best.chance_95:.3f})"
        )
    lines.append(f"On the {count(int(best.genes), noun)} that they share, {scale}.")
    if len(pairs) > 2:
        lines[-1] += f" The median of all {len(scored):,} pairs is {scored.score.median():.3f}."
    if len(pairs) > 1 and best.q > LEVEL and beats_every_draw:
        lines.append(
            f"It beats all {facts['draws']:,} random pairs, but among {len(scored):,} pairs only "
            f"more resamples could show that this is not luck (q = {best.q:.2g})."
        )
    if not opposite:
        lines += _namesakes(lists, facts["sides"])
    if scored.genes.median() < typical_length / 2:
        lines.append(
            f"A typical pair shares under half of its {noun}s. The score speaks only of the order "
            "of the shared ones, and not of how many are shared."
        )
    return lines


def _namesakes(lists: pd.DataFrame, sides: list[str]) -> list[str]:
    a, b = (lists[lists.side == side].dropna(subset="best_match") for side in "ab")
    named = a[a.list.map(loose_key).isin(set(b.list.map(loose_key)))]
    if len(named) < 2:
        return []
    missed = named[named.list.map(loose_key) != named.best_match.map(loose_key)]
    line = (
        f"Of the {len(named):,} lists in {sides[0]} with a namesake in {sides[1]}, "
        f"{len(named) - len(missed) if len(missed) else 'all'} match it best"
    )
    others = listing((f"{row.list} prefers {row.best_match}" for row in missed.itertuples()), 3)
    return [f"{line}; {others}." if others else f"{line}."]


def methods(specification: Rankings, inputs: Inputs, *, complete: bool) -> str:
    noun = inputs.noun
    weighting = (
        f"weighted towards the first {specification.pivot * 100:g}% of each list"
        if specification.weighting == "pivot"
        else "unweighted"
    )
    ways = "; ".join(f"{files}: {how}" for files, how in inputs.how)
    text = (
        f"Ranked lists were compared in ReproScope with the exact R2KS score ({CITATION}), "
        f"{weighting}, taking {_ENDS[specification.ends]}, on the {noun}s that each pair shared. "
        f"The lists were made as follows ({ways}). Ties were broken at random, independently for "
        f"different lists (seed {specification.seed}). Lists were clustered by average linkage."
    )
    if specification.resamples and complete:
        text += (
            f" Chance levels and p values came from {specification.resamples:,} pairs of random "
            f"lists, which treats {noun}s as exchangeable; q values are Benjamini-Hochberg."
        )
    if specification.resamples and complete and inputs.sharing_a_control():
        text += (
            f" Lists with a common control were also tested by shuffling each {noun}'s scores "
            "among them, and the larger p and chance level were kept."
        )
    return text
