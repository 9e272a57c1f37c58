"""What an Agreement preview and result show."""

from functools import partial
from typing import Any

import pandas as pd

from reproscope.components.agreement import scan_figures
from reproscope.components.agreement.matrix_view import estimates, matrix_blocks
from reproscope.components.agreement.network_view import network_blocks
from reproscope.components.core.blocks import (
    Block,
    Bullets,
    Column,
    Section,
    Stat,
    Stats,
    Table,
    Text,
    View,
    pick,
)
from reproscope.compute.agreement.specification import letter
from reproscope.compute.core.inference import LEVEL
from reproscope.data.result import Result
from reproscope.data.wording import count

_NAME, _GENES = (
    Column("name", "Pathway"),
    Column("genes", "Genes", ",d", "Shared genes that were used"),
)
_ESTIMATES = [
    Column("sigma", "σ", ".3f", "The paper's spread of λ, which takes edges as independent"),
    Column("variance", "Variance", ".4f", "σ², which the paper's tables head σ"),
    Column("r", "r", ".2f", "The share of conditions that were paired correctly"),
    Column("benchmark_lambda", "Benchmark λ", ".3f", "λ if the reference study is taken as right"),
]
_UNCERTAINTY = [
    Column("ci_low", "Low", ".2f", "The low end of the 95% interval"),
    Column("ci_high", "High", ".2f", "The high end of the 95% interval"),
    Column("chance_lambda", "Chance", ".2f", "The mean λ with samples shuffled between conditions"),
    Column("p", "p", ".2g", "How often shuffled samples make like conditions as alike"),
    Column("q", "q", ".2g", "p, allowing for the number of pathways"),
]
_P_WITHOUT_LAMBDA = (
    "p is small, but the interval of λ reaches chance. p does not test λ: it asks whether like "
    "conditions resemble each other more than unlike ones overall, which can hold even if none "
    "is surely its counterpart's best match."
)
_COVERAGE = [
    _NAME,
    Column("genes", "Shared", ",d", "Genes that every study has"),
    Column("listed_genes", "Of", ",d", "Genes in the set"),
    Column("reason", "Left out for"),
]


def preview(found: dict[str, Any]) -> list[Block]:
    pathways = pd.DataFrame(found["pathways"])
    left_out = int((pathways["reason"] != "").sum())
    stats = [
        Stat("Conditions", f"{len(found['labels']):,}"),
        Stat("Samples", " + ".join(f"{sum(sizes):,}" for sizes in found["sizes"])),
        Stat("Shared genes", f"{found['genes']:,}"),
        Stat(
            "Pathways",
            f"{len(pathways) - left_out:,}",
            f"{left_out:,} left out" if left_out else "",
        ),
    ]
    return [
        Stats(stats),
        _design(found),
        Table("coverage", "Pathway coverage", "", pathways, _COVERAGE, wide=False),
        Bullets(found["account"]),
    ]


def sections(result: Result) -> list[Section]:
    several = len(result.tables["pathways"]) > 1
    return [
        *([Section("pathways", "All pathways", lambda _: _scan(result))] if several else []),
        Section(
            "pathway",
            "Chosen pathway" if several else "The pathway",
            partial(_pathway, result),
            ("pathway", "studies"),
        ),
        Section(
            "networks",
            "Why it agrees or fails",
            lambda view: network_blocks(result, _chosen(result, view)),
            ("pathway",),
        ),
        Section("inputs", "Samples, and what was left out", lambda _: _inputs(result), folded=True),
    ]


def _scan(result: Result) -> list[Block]:
    table, conditions = result.tables["pathways"], [own[0] for own in result.facts["labels"]]
    resampled = table["p"].notna().any()
    columns = [
        _NAME,
        _GENES,
        Column("lambda", "λ", ".3f"),
        *(_UNCERTAINTY if resampled else []),
        *_ESTIMATES,
    ]
    return [
        scan_figures.leading_pathways(table),
        scan_figures.lambda_against_sigma(table),
        scan_figures.pairing_heatmap(table, result.arrays["pairing"], conditions),
        Table(
            "pathways",
            count(len(table), "pathway"),
            f"In order of {'p, then of the low end of the interval' if resampled else 'λ'}. "
            "In the dashboard, click a row to see its pathway below.",
            table,
            columns,
            select={"pathway": "pathway"},
            chosen={"pathway": table["pathway"].iloc[0]},
        ),
    ]


def _chosen(result: Result, view: View) -> int:
    table = result.tables["pathways"]
    names = dict(zip(table["pathway"], table["name"], strict=True))
    return list(names).index(pick(view, "pathway", names))


def _pathway(result: Result, view: View) -> list[Block]:
    n = _chosen(result, view)
    row = result.tables["pathways"].iloc[n]
    about = [
        row["collection"],
        row["pathway"] if row["collection"] and row["pathway"] != row["name"] else "",
    ]
    about.append(f"{row['genes']:,} of its {count(row['listed_genes'], 'gene')} used")
    return [
        Text(row["name"], "heading"),
        Text(" · ".join(filter(None, about)), "note"),
        estimates(row),
        *(
            [Text(_P_WITHOUT_LAMBDA, "note")]
            if row["p"] <= LEVEL and row["ci_low"] <= row["chance_lambda"]
            else []
        ),
        *matrix_blocks(result, n, view),
    ]


def _inputs(result: Result) -> list[Block]:
    return [
        _design(result.facts),
        Table(
            "pathways_left_out",
            "Pathways left out",
            "",
            result.tables["pathways_left_out"],
            _COVERAGE,
            wide=False,
        ),
        Table(
            "identifiers",
            "Identifiers that were translated, merged or lost",
            "",
            result.tables["identifiers"],
        ),
    ]


def _design(found: dict[str, Any]) -> Table:
    frame = {"Condition": [" = ".join(dict.fromkeys(own)) for own in found["labels"]]}
    frame |= {f"Study {letter(n)}": sizes for n, sizes in enumerate(found["sizes"])}
    caption = "; ".join(f"{letter(n)} is {name}" for n, name in enumerate(found["studies"]))
    return Table(
        "samples", "Samples in each condition", f"{caption}.", pd.DataFrame(frame), wide=False
    )
