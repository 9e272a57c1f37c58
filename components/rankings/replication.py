"""What the tabs of genes and of pathways share: the lists in which something has to replicate."""

from typing import NamedTuple

import pandas as pd

from reproscope.components.core.blocks import Block, Choice, View, pick
from reproscope.components.rankings.heatmap import labels
from reproscope.components.rankings.pair import Chosen, chosen_pair, pair_choices
from reproscope.compute.core.inference import LEVEL
from reproscope.compute.rankings.comparison import Compared
from reproscope.compute.rankings.summary import changes_across, shared_changes

USES = ("a", "b", "studies")
MOST_SHOWN = 12  # studies, in a table or a picture


class Scope(NamedTuple):
    """The chosen pair, or else all the studies that have p."""

    pair: Chosen
    numbers: list[int]
    titles: list[str]
    at_least: int
    choices: list[Block]

    @property
    def keys(self) -> list[str]:
        """What each list's columns end in."""
        return ["a", "b"] if len(self.numbers) == 2 else self.titles

    def outcome(self, test: pd.Series) -> str:
        """Of one gene or pathway."""
        where = "both" if len(self.numbers) == 2 else f"at least {self.at_least} studies"
        if test.q > LEVEL:
            return f"It is not shown to change in {where} (q = {test.q:.2g})."
        if test.direction == "opposite":
            return f"It goes up in one and down in the other (q = {test.q:.2g})."
        return f"It goes {test.direction} in {where} (q = {test.q:.2g})."

    def sentence(self, table: pd.DataFrame, noun: str) -> str:
        if len(self.numbers) > 2:
            return changes_across(table, noun, self.at_least, len(self.numbers))
        return f"{self.pair.names}: {shared_changes(table, noun, self.pair.scores.verdict)}"


def scope_of(found: Compared, view: View) -> Scope:
    pair, n = chosen_pair(found, view), len(found.tested)
    if n < 3:
        return Scope(pair, pair.numbers, pair.titles, 2, pair_choices(found, pair))
    options = {"pair": "One pair"} | {str(k): f"At least {k} of {n} studies" for k in range(2, n)}
    options[str(n)] = f"All {n} studies"
    value = pick(view, "studies", options, str(found.facts["at_least"] or "pair"))
    choice = Choice("studies", "Replicated in", options, value)
    if value == "pair":
        return Scope(pair, pair.numbers, pair.titles, 2, [choice, *pair_choices(found, pair)])
    titles = labels(found.lists.list.iloc[found.tested].tolist())
    return Scope(pair, found.tested, titles, int(value), [choice])
