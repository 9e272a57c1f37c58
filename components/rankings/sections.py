"""The sections of a comparison of rankings."""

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
from reproscope.components.rankings.comparison import Comparison
from reproscope.components.rankings.heatmap import heatmap
from reproscope.components.rankings.measures import MEASURES
from reproscope.components.rankings.pair import pair_blocks
from reproscope.data.result import Result

MOST_PAIRS_LISTED = 2_000


def sections(result: Result) -> list[Section]:
    found = Comparison(result)
    pair = Section("pair", "One pair, close up", partial(pair_blocks, found), ("a", "b"))
    ranked = Section("ranked", "How the lists were ranked", partial(_ranked, found))
    if len(found.pairs) == 1:
        return [pair, Section("scores", "All measures", partial(_pairs, found)), ranked]
    return [
        Section("heatmap", "Which lists match", partial(_heatmap, found), ("measure",)),
        pair,
        Section("matches", "Best matches", partial(_matches, found)),
        Section("scores", "All pairs", partial(_pairs, found)),
        ranked,
    ]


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
        Table("lists", "The lists", caption, lists, columns),
    ]


def _ranked(found: Comparison, _: View) -> list[Block]:
    return ranking_blocks(found.facts["how"], found.lists, found.noun)


def _heatmap(found: Comparison, view: View) -> list[Block]:
    known = {key: m.label for key, m in MEASURES.items() if found.pairs[key].notna().any()}
    choice = Choice.of(view, "measure", "Measure", known)
    return [choice, heatmap(found, choice.value)]


def _matches(found: Comparison, _: View) -> list[Block]:
    lists = found.lists.dropna(subset="best_match")
    in_a = lists.side == "a"
    table = lists[["list", "file", "best_match", "best_score", "best_q"]].assign(
        mutual=lists.mutual.map({True: "yes", False: "no"}),
        a=lists.list.where(in_a, lists.best_match),
        b=lists.best_match.where(in_a, lists.list),
    )
    columns = [
        Column("list", "List"),
        Column("best_match", "Best match"),
        Column("best_score", "R2KS", ".3f"),
        *([Column("best_q", "q", ".2g")] if table.best_q.notna().any() else []),
        Column("mutual", "Mutual", hint="Whether each is the other's best match"),
        *([Column("file", "List's file")] if found.two_sided else []),
    ]
    caption = (
        "Every list has a best match, even a poor one. In the dashboard, a row opens its pair."
    )
    select = {"a": "a", "b": "b"}
    return [
        Table(
            "matches",
            "Each list's best match",
            caption,
            table,
            columns,
            select,
            found.facts["best"],
        )
    ]


def _pairs(found: Comparison, _: View) -> list[Block]:
    table = found.pairs.loc[found.above_chance.fillna(-1).nlargest(MOST_PAIRS_LISTED).index]
    a, b = found.facts["sides"] if found.two_sided and len(table) > 1 else ("List", "Against")
    columns = [
        Column("a", a),
        Column("b", b),
        Column("genes", f"{found.noun.capitalize()}s", ",d", "How many the two lists share"),
        Column("score", "R2KS", ".3f", MEASURES["score"].meaning),
        Column("chance", "Chance", ".3f", "The mean score of unrelated lists"),
        Column("normalised", "Normalised", ".2f", MEASURES["normalised"].meaning),
        Column("p", "p", ".2g"),
        Column("q", "q", ".2g", "p, corrected for the number of pairs (Benjamini-Hochberg)"),
        Column("matched", "End", hint="Which end of the lists gave the score"),
    ]
    if len(table) == 1:
        others = list(MEASURES.items())[2:]
        columns = columns[3:-1] + [Column(key, m.label, m.format, m.meaning) for key, m in others]
    columns = [column for column in columns if table[column.key].notna().any()]
    caption = "Furthest above chance first." if len(table) > 1 else ""
    if len(table) < len(found.pairs):
        caption += (
            f" These are {len(table):,} of {len(found.pairs):,}; the result's pairs.csv has all."
        )
    select = {"a": "a", "b": "b"} if len(table) > 1 else {}
    blocks: list[Block] = [
        Table("top-pairs", "Scores", caption, table, columns, select, found.facts["best"])
    ]
    if table.p.notna().any():
        caveat = (
            f"Judge by the score first. p and q treat {found.noun}s as interchangeable. Real ones "
            "move in groups, and some always vary more, so a small p is easily reached."
        )
        blocks.append(Text(caveat, "note"))
    return blocks
