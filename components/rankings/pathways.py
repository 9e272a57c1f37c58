"""The pathways that replicate, and where one of them lies in each ranking."""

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
from reproscope.compute.rankings.specification import DEFAULT_PIVOT

_MOST_ROWS, _MOST_NAMED, _MOST_STATS = 2_000, 10, 5


def pathways_tab(found: Compared) -> Section:
    uses, items = (*USES, "pathway"), partial(_items, found)
    detail = Section("pathway", "One pathway", partial(_pathway, found), uses, items=items)
    return Section("pathways", "Pathways", partial(_overview, found), USES, detail=detail)


def _tests(found: Compared, scope: Scope) -> pd.DataFrame:
    return found.replication("pathways", scope.numbers, scope.at_least)


def _items(found: Compared) -> Iterator[Item]:
    for id_, name in _tests(found, scope_of(found, {}))[["pathway", "name"]].to_numpy():
        yield Item(name, {"pathway": id_}, id_)


def _overview(found: Compared, view: View) -> list[Block]:
    scope = scope_of(found, view)
    table = _tests(found, scope).copy()
    if table.empty:
        return [Text("These lists have too few genes of any pathway.", "note"), *scope.choices]
    sentence = scope.sentence(table, "pathway")
    columns = [Column("name", "Pathway"), Column("verdict", "Shared change")]
    columns.append(Column("q", "q", ".2g", "The false discovery rate, by AdaFilter"))
    table["verdict"] = table.direction.where(table.q <= LEVEL, "none")
    for key, number in zip(scope.keys, scope.numbers, strict=True):
        table[f"place_{key}"] = found.arrays["pathway_places"][number, table.index]
        table[f"p_{key}"] = 10 ** -np.abs(found.arrays["pathway_evidence"][number, table.index])
    carriers = {}
    for number in table.index[table.q <= LEVEL]:
        genes, carrying = _members(found, scope, number)
        carriers[number] = " ".join(genes.gene.tolist()[: min(carrying, _MOST_NAMED)])
    table["carried_by"] = pd.Series(carriers, dtype="str")
    listed = Table(
        "pathways",
        "Pathways, the surest first",
        "Each is tested in each list, allowing for the correlation of its genes.",
        table,
        [*columns, Column("genes", "Genes", ",d")],
        {"pathway": "pathway"},
        {"pathway": table.pathway.iloc[0]},
        most_rows=_MOST_ROWS,
    )
    return [*scope.choices, listed, Text(sentence, "note")]


def _pathway(found: Compared, view: View) -> list[Block]:
    scope = scope_of(found, view)
    tests = _tests(found, scope)
    if tests.empty:
        return []
    ids = tests.pathway.tolist()
    test = tests.iloc[
        ids.index(pick(view, "pathway", dict(zip(ids, tests.name.tolist(), strict=True))))
    ]
    genes, carriers = _members(found, scope, int(str(test.name)))
    evidence = found.arrays["pathway_evidence"][scope.numbers, int(str(test.name))]
    stats = [
        Stat(title, "Leans up" if own > 0 else "Leans down", f"p = {10 ** -abs(own):.2g}")
        for title, own in zip(scope.titles[:_MOST_STATS], evidence, strict=False)
        if not np.isnan(own)
    ]
    columns = [Column("gene", "Gene")] + [
        Column(f"place_{key}", title, ".1%", "0% is the top, and 100% the bottom")
        for key, title in zip(scope.keys, scope.titles, strict=True)
    ]
    carrying = genes.iloc[:carriers]
    caption = (
        f"Those within {DEFAULT_PIVOT:.0%} of the end towards which the pathway leans. The numbers "
        "are places in each list: 0% is its top, and 100% its bottom."
    )
    return [
        Text(test["name"], "heading"),
        Text(scope.outcome(test)),
        Stats(stats),
        Figure(
            "pathway-places",
            "Its genes in each ranking",
            "A line for each gene, in colour if it lies far out, and so carries the pathway.",
            _barcode(genes, carriers, scope),
        ),
        Table(
            "pathway-genes", "The genes that carry it", caption, carrying, columns[: 1 + MOST_SHOWN]
        ),
    ]


def _members(found: Compared, scope: Scope, pathway: int) -> tuple[pd.DataFrame, int]:
    """Each one's place in each list, from 0 to 1; and how many, from the first on, carry it."""
    members = found.members(pathway)
    ranks = found.arrays["ranks"][np.ix_(scope.numbers, members)]
    places = (
        np.where(ranks < 0, np.nan, ranks + 0.5) / found.lists.genes.to_numpy()[scope.numbers, None]
    )
    lean = np.sign(found.arrays["pathway_evidence"][scope.numbers, pathway])[:, None]
    lean = lean if len(lean) == 2 else np.sign(np.nansum(lean))
    depth = np.sort(np.where(lean < 0, 1 - places, places), axis=0)[scope.at_least - 1]
    order = np.argsort(depth, kind="stable")
    columns = {f"place_{key}": own[order] for key, own in zip(scope.keys, places, strict=True)}
    genes = found.genes.gene.array.take(members[order])
    return pd.DataFrame({"gene": genes, **columns}), int(np.sum(depth <= DEFAULT_PIVOT))


def _barcode(genes: pd.DataFrame, carriers: int, scope: Scope) -> dict[str, Any]:
    keys, traces = scope.keys[:MOST_SHOWN], []
    names, every = theme.texts(genes.gene.tolist()), np.array([genes[f"place_{k}"] for k in keys])
    for own, colour in ((slice(carriers, None), theme.CHANCE), (slice(carriers), theme.BLUE)):
        places = every[:, own]
        trace = {
            "type": "scatter",
            "mode": "markers",
            "x": places.ravel().round(4).tolist(),
            "y": np.repeat(np.arange(len(keys)), places.shape[1]).tolist(),
            "text": names[own] * len(keys),
            "marker": {"symbol": "line-ns", "size": 24, "line": {"color": colour, "width": 1.3}},
            "hovertemplate": "%{text}<br>%{x:.1%}<extra></extra>",
        }
        traces.append(trace)
    ticks: dict[str, Any] = {"tickvals": [0, 0.5, 1], "ticktext": ["Top", "Middle", "Bottom"]}
    return theme.figure(
        traces,
        height=70 + 48 * len(keys),
        xaxis=theme.axis(range=[-0.02, 1.02], **ticks),
        yaxis=theme.label_axis(scope.titles[:MOST_SHOWN], width=36, range=[len(keys) - 0.5, -0.5]),
        showlegend=False,
    )
