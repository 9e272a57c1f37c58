"""The tabs of a comparison of rankings."""

from functools import partial

import pandas as pd

from reproscope.components.core.blocks import (
    Block,
    Bullets,
    Choice,
    Column,
    Section,
    Table,
    Text,
    View,
)
from reproscope.components.rankings.genes import genes_tab
from reproscope.components.rankings.heatmap import heatmap
from reproscope.components.rankings.matches import PAIR, match_blocks
from reproscope.components.rankings.measures import MEASURES
from reproscope.components.rankings.pair import pair_blocks, pair_items
from reproscope.components.rankings.pathways import pathways_tab
from reproscope.compute.rankings.comparison import Compared
from reproscope.data.result import Result

MOST_LISTED = 2_000
_COLUMNS = [
    Column("verdict", "Verdict", hint="Match or reversed where that q is at most 0.05"),
    Column("score", "R2KS", ".3f", MEASURES["score"].meaning),
    Column("q", "q", ".2g", "p, corrected for the number of pairs (Benjamini-Hochberg)"),
    Column("opposite_score", "Opposite", ".3f", MEASURES["opposite_score"].meaning),
    Column("opposite_q", "Opposite q", ".2g"),
    Column("p", "p", ".2g"),
    Column("null", "Null", hint="Permuted samples, or the wide null for bare lists"),
    Column("chance", "Chance", ".3f", "The mean score under that null"),
    Column("shuffled_genes_p", "Shuffled-genes p", ".2g", "The paper's p. It draws no verdict"),
    Column("genes", "Shared", ",d"),
    Column("matched", "End", hint="Which end of the lists gave the score"),
]


def sections(result: Result) -> list[Section]:
    found = Compared(result)
    pair = Section(
        "pair",
        "The pair",
        partial(pair_blocks, found),
        ("a", "b"),
        items=partial(pair_items, found),
    )
    scores = Section("scores", "All scores", partial(_pairs, found))
    ranked = Section("ranked", "The lists", partial(_ranked, found), folded=True)
    if found.facts["query"]:
        return [Section("search", "Search", partial(_search, found), detail=pair), scores, ranked]
    closer = [
        *([genes_tab(found)] if len(found.tested) > 1 else []),
        *([pathways_tab(found)] if len(found.pathways) else []),
    ]
    if len(found.pairs) == 1:
        return [pair, *closer, scores, ranked]
    first = Section("heatmap", "Pairs", partial(_heatmap, found), ("measure",), detail=pair)
    matches = Section("matches", "Best matches", partial(match_blocks, found))
    return [first, *closer, matches, scores, ranked]


def ranking_blocks(how: list[list[str]], lists: pd.DataFrame, noun: str) -> list[Block]:
    columns = [
        Column("list", "List"),
        Column("first", "Starts with", hint=f"Its first {noun}s, of those that can be compared"),
        Column("genes", f"{noun.capitalize()}s", ",d"),
        Column("tied_share", "Tied", ".1%", "The share whose score equals another's"),
        Column("file", "File"),
    ]
    caption = (
        f"Of the {noun}s that it shares with the others, check that each starts with those that "
        "you would put at its top."
    )
    return [
        Bullets([f"{files}: {way}." for files, way in how]),
        Table("lists", "The lists", caption, lists, columns, most_rows=MOST_LISTED),
    ]


def _ranked(found: Compared, _: View) -> list[Block]:
    return ranking_blocks(found.facts["how"], found.lists, found.noun)


def _heatmap(found: Compared, view: View) -> list[Block]:
    known = {key: m.label for key, m in MEASURES.items() if found.pairs[key].notna().any()}
    choice = Choice.of(view, "measure", "Measure", known)
    return [heatmap(found, choice.value), choice]


def _search(found: Compared, _: View) -> list[Block]:
    own, other = ("a", "b") if found.facts["query"] == "a" else ("b", "a")
    names = [Column(other, "List"), *[Column(own, "Query")] * (found.pairs[own].nunique() > 1)]
    kinds = [("mimics", "score", "q"), ("reversers", "opposite_score", "opposite_q")]
    higher = found.pairs[["score", "opposite_score"]].max(axis=1)
    blocks: list[Block] = []
    for name, score, q in kinds[found.facts["ends"] == "opposite" :]:
        p = q.replace("q", "p")
        table = found.pairs.loc[found.pairs[score] >= higher, ["a", "b", "verdict", score, p, q]]
        table = table.sort_values([p, score], ascending=[True, False]).head(MOST_LISTED)
        columns = [*names, Column("verdict", "Verdict"), Column(score, "Score", ".3f")]
        columns = _filled([*columns, Column(q, "q", ".2g")], table)
        caption = "Of the lists that lean this way. pairs.csv has them all."
        title = f"Best {name}"
        blocks.append(Table(name, title, caption, table, columns, PAIR, found.facts["best"]))
    reversed_first = found.pair(*found.best).verdict == "reversed"
    return blocks[::-1] if reversed_first else blocks


def _pairs(found: Compared, _: View) -> list[Block]:
    table = found.pairs.loc[found.order[:MOST_LISTED]]
    a, b = found.facts["sides"] if found.two_sided else ("List", "Against")
    columns, caption = [Column("a", a), Column("b", b), *_COLUMNS], "The best first."
    if len(table) == 1:
        others = list(MEASURES.items())[2:]
        columns = _COLUMNS + [Column(key, m.label, m.format, m.meaning) for key, m in others]
        caption = ""
    if len(table) < len(found.pairs):
        caption += f" These are {len(table):,} of {len(found.pairs):,}; pairs.csv has all."
    select = PAIR if len(table) > 1 else {}
    columns = _filled(columns, table)
    blocks: list[Block] = [
        Table("top-pairs", "Scores", caption, table, columns, select, found.facts["best"])
    ]
    if table.shuffled_genes_p.notna().any():
        caveat = (
            f"The shuffled-genes p treats {found.noun}s as interchangeable. Real ones move in "
            "groups, and some always vary more, so unrelated lists often get a small one."
        )
        blocks.append(Text(caveat, "note"))
    return blocks


def _filled(columns: list[Column], table: pd.DataFrame) -> list[Column]:
    return [column for column in columns if table[column.key].notna().any()]
