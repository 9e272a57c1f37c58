"""The genes that replicate, and one of them close up."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import (
    Block,
    Column,
    Figure,
    Item,
    Section,
    Stat,
    Stats,
    Table,
    Text,
    View,
    pick,
)
from reproscope.components.rankings.replication import MOST_SHOWN, USES, Scope, scope_of
from reproscope.compute.core.inference import LEVEL
from reproscope.compute.rankings.comparison import Compared

_MOST_DRAWN, _MOST_BEHIND, _MOST_ROWS = 2_500, 400, 2_000
_KINDS = {"Not significant": theme.CHANCE, "Opposite": theme.ORANGE, "Same direction": theme.BLUE}


def genes_tab(found: Compared) -> Section:
    detail = Section(
        "gene",
        f"One {found.noun}",
        partial(_gene, found),
        (*USES, "gene"),
        items=partial(_items, found),
    )
    title = f"{found.noun.capitalize()}s"
    return Section("genes", title, partial(_overview, found), USES, detail=detail)


def _items(found: Compared) -> Iterator[Item]:
    scope = scope_of(found, {})
    table = _tests(found, scope) if found.has_p(scope.numbers) else found.genes
    return (Item(gene, {"gene": gene}) for gene in table.gene.tolist())


def _tests(found: Compared, scope: Scope) -> pd.DataFrame:
    return found.replication("genes", scope.numbers, scope.at_least)


def _overview(found: Compared, view: View) -> list[Block]:
    scope, noun = scope_of(found, view), found.noun
    if not found.has_p(scope.numbers):
        text = (
            f"One of {scope.pair.names} has no p values, so no {noun} gets a q. The pair's own tab "
            f"lists the {noun}s that lead both lists."
        )
        return [Text(text, "note"), *scope.choices]
    tests = _tests(found, scope)
    if tests.empty:
        return [Text(f"No {noun} has a p value in enough of the lists.", "note"), *scope.choices]
    evidence, effects = found.gene_tests(scope.numbers)
    table = tests[tests.q <= LEVEL].copy()
    columns = [Column("gene", noun.capitalize()), Column("direction", "Direction")]
    columns.append(Column("q", "q", ".2g", "The false discovery rate, by AdaFilter"))
    for k, (key, title) in enumerate(zip(scope.keys, scope.titles, strict=True)):
        table[f"effect_{key}"] = effects[k, table.index]
        table[f"p_{key}"] = 10 ** -np.abs(evidence[k, table.index])
        if k < MOST_SHOWN:
            columns.append(Column(f"effect_{key}", title, ".2f", _effect(found, scope, k)))
    listed = partial(
        Table,
        columns=columns,
        select={"gene": "gene"},
        chosen={"gene": tests.gene.iloc[0]},
        most_rows=_MOST_ROWS,
    )
    opposite = table.direction == "opposite"
    caption = f"Of those listed, at most {LEVEL:.0%} are expected to be false calls."
    blocks: list[Block] = [*scope.choices]
    if len(scope.numbers) == 2:
        table["pair_verdict"] = scope.pair.scores.verdict
        figure = _scatter(found, scope, _points(tests, effects, found.genes.gene), 340)
        note = f"Where there are thousands, only some are drawn. Search finds any {noun}."
        blocks.append(Figure("effects", "Effect against effect", note, figure, wide=True))
    blocks += [
        Text(scope.sentence(tests, noun), "note"),
        listed("replicated", "In the same direction", caption, table[~opposite]),
    ]
    if opposite.any():
        blocks.append(listed("opposite", "In opposite directions", "", table[opposite]))
    return blocks


def _gene(found: Compared, view: View) -> list[Block]:
    scope, noun = scope_of(found, view), found.noun
    if not found.has_p(scope.numbers) or (tests := _tests(found, scope)).empty:
        return []
    genes = found.gene_numbers
    name = pick(view, "gene", genes, tests.gene.iloc[0])
    gene, (evidence, effects) = genes[name], found.gene_tests(scope.numbers)
    if gene not in tests.index:
        return [Text(f"{name} has no p value in enough of these lists.", "note")]
    studies = pd.DataFrame(
        {
            "list": scope.titles,
            "effect": effects[:, gene],
            "p": 10 ** -np.abs(evidence[:, gene]),
            "rank": pd.Series(found.arrays["ranks"][scope.numbers, gene] + 1).where(
                lambda r: r > 0
            ),
        }
    )
    blocks: list[Block] = [
        Text(name, "heading"),
        Text(scope.outcome(tests[tests.index == gene].iloc[0])),
    ]
    if len(studies) > 2:
        columns = [Column("list", "List"), Column("effect", "Change", ".2f")]
        columns += [Column("p", "p", ".2g"), Column("rank", "Rank", ",d")]
        return [*blocks, Table("gene", "In each study", "", studies, columns)]
    stats = [
        Stat(title, f"{effect:+.2f}", f"p = {p:.2g}, rank {rank:,.0f}")
        for title, effect, p, rank in studies.to_numpy()
    ]
    behind = tests.index[:: 1 + len(tests) // _MOST_BEHIND]
    traces = [
        _trace(effects[:, behind], theme.CHANCE, 4) | {"hoverinfo": "skip"},
        _trace(effects[:, [gene]], theme.MARK, 11)
        | {"mode": "markers+text", "text": [theme.text(name)], "textposition": "top center"},
    ]
    figure = _scatter(found, scope, [trace | {"showlegend": False} for trace in traces], 280)
    caption = f"Beside some of the other {noun}s."
    return [*blocks, Stats(stats), Figure("gene", "Its two effects", caption, figure)]


def _effect(found: Compared, scope: Scope, k: int) -> str:
    return found.lists.effect.iloc[scope.numbers[k]]


def _points(tests: pd.DataFrame, effects: np.ndarray, genes: pd.Series) -> list[dict[str, Any]]:
    kinds = (tests.q <= LEVEL) * (1 + (tests.direction != "opposite"))
    traces = []
    for kind, (name, colour) in enumerate(_KINDS.items()):
        own = tests.index[kinds == kind]
        own = own[:_MOST_BEHIND].union(own[:: 1 + len(own) // _MOST_DRAWN])
        names = genes.array.take(own).tolist()
        hover = "%{text}<br>%{x:.2f} and %{y:.2f}<extra></extra>"
        described = {"name": name, "text": theme.texts(names), "hovertemplate": hover}
        selects = {"meta": theme.selects(gene=("point", names))}
        traces += [_trace(effects[:, own], colour, 5 if kind else 4) | described | selects] * bool(
            names
        )
    return traces


def _trace(effects: np.ndarray, colour: str, size: int) -> dict[str, Any]:
    x, y = effects.round(3).tolist()
    marker = {"color": colour, "size": size, "opacity": 1 if size > 5 else 0.6}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker}


def _scatter(
    found: Compared, scope: Scope, traces: list[dict[str, Any]], height: int
) -> dict[str, Any]:
    x, y = (
        theme.axis(zeroline=True, zerolinecolor=theme.CHANCE)
        | {
            "title": {
                "text": f"{theme.text(title, 30)}<br>{theme.text(_effect(found, scope, k), 30)}",
                "font": {"size": 12},
            }
        }
        for k, title in enumerate(scope.titles)
    )
    return theme.figure(traces, height=height, xaxis=x, yaxis=y, showlegend=True)
