"""Each list's best match, and the way from reciprocal ones to Agreement."""

from functools import partial

import pandas as pd

from reproscope.components.core.blocks import Action, Block, Column, Table, View
from reproscope.compute.agreement.specification import Agreement, Pathways, Study
from reproscope.compute.rankings.comparison import Compared
from reproscope.compute.rankings.specification import Rankings

PAIR = {"a": "a", "b": "b"}
_MARGIN = "How far its best match scores above its second best"


def match_blocks(found: Compared, _: View) -> list[Block]:
    blocks: list[Block] = []
    if found.reciprocal is not None:
        a, b = found.facts["sides"] if found.two_sided else ("List", "Against")
        columns = [Column("a", a), Column("b", b), Column("score", "R2KS", ".3f")]
        columns += [Column("q", "q", ".2g"), Column("verdict", "Verdict")]
        columns += [
            Column(f"margin_{k}", f"Margin of {n}", ".3f", _MARGIN)
            for k, n in zip("ab", (a, b), strict=True)
        ]
        title, caption = (
            "Each other's best match",
            "A small margin means that another list fits nearly as well.",
        )
        blocks.append(Table("reciprocal", title, caption, found.reciprocal, columns, PAIR))
        sure = found.reciprocal[found.reciprocal.verdict == "match"]
        if found.facts["has_conditions"] and len(sure) > 1:
            label = f"Compare the networks of the {len(sure)} that match, in Agreement"
            blocks.append(Action("agreement", label, partial(in_agreement, sure), opens_form=True))
    lists = found.lists.dropna(subset="best_match")
    in_a = lists.side == "a"
    table = lists[["list", "file", "best_match", "best_score", "best_q", "margin"]].assign(
        mutual=lists.mutual.map({True: "yes", False: "no"}),
        a=lists.list.where(in_a, lists.best_match),
        b=lists.best_match.where(in_a, lists.list),
    )
    columns = [
        Column("list", "List"),
        Column("best_match", "Best match"),
        Column("best_score", "R2KS", ".3f"),
        Column("best_q", "q", ".2g"),
        Column("margin", "Margin", ".3f", _MARGIN),
        Column("mutual", "Mutual", hint="Whether each is the other's best match"),
        *([Column("file", "List's file")] if found.two_sided else []),
    ]
    columns = [column for column in columns if table[column.key].notna().any()]
    caption = "Every list has a best match, even a poor one."
    return [*blocks, Table("matches", "Each list's best match", caption, table, columns, PAIR)]


def in_agreement(pairs: pd.DataFrame, rankings: Rankings) -> Agreement:
    paired = tuple(zip(pairs.a, pairs.b, strict=True))
    studies = tuple(
        Study(**dict(file.dataset()), paired=own)
        for file, own in ((rankings.a[0], ()), (rankings.b[0], paired))
    )
    return Agreement(
        studies=studies,
        pathways=Pathways(collections=("hallmark",)),
        conditions=tuple(pairs.a),
        mapping=rankings.mapping,
    )
