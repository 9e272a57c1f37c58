"""What an Agreement preview and result show."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from reproscope.components.agreement.sections import overviews
from reproscope.components.agreement.sections.pathway import Details
from reproscope.components.core.blocks import (
    Block,
    Bullets,
    Column,
    Section,
    Stat,
    Stats,
    Table,
    View,
)
from reproscope.compute.agreement.specification import letter
from reproscope.data.result import Result
from reproscope.data.wording import count

_NAME = Column("name", "Pathway")
_COLUMNS = [
    _NAME,
    Column(
        "verdict", "Verdict", "", "Differences recur; or they do, and distinguish the conditions"
    ),
    Column("lambda", "λ", ".2f", "The share of conditions expected to find their counterpart"),
    Column("q", "q", ".2g", "p, allowing for the number of pathways"),
    Column("genes", "Genes", ",d", "Shared genes that were used"),
    Column("ci_low", "Low", ".2f", "The low end of the 95% interval"),
    Column("ci_high", "High", ".2f", "The high end of the 95% interval"),
    Column("chance_lambda", "Chance", ".2f", "The mean λ with samples shuffled between conditions"),
    Column("p", "p", ".2g", "How often differences recur as well in shuffled samples"),
    Column("random_lambda", "Random", ".2f", "The mean λ of random gene sets of its size"),
    Column("specific_p", "Specific p", ".2g", "How often differences recur as well in random sets"),
    Column("sigma", "σ", ".3f", "The paper's spread of λ, which takes edges as independent"),
    Column("variance", "Variance", ".4f", "σ², which the paper's tables head σ"),
    Column("r", "r", ".2f", "The share of conditions that were paired correctly"),
    Column("benchmark_lambda", "Benchmark λ", ".3f", "λ if the reference study is taken as right"),
]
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
    table, details = result.tables["pathways"], Details(result)
    conditions = [own[0] for own in result.facts["labels"]]

    def tab(
        name: str,
        title: str,
        overview: Callable[[], Sequence[Block]] | None,
        detail: Callable[[View], Sequence[Block]],
    ) -> Section:
        uses = ("pathway", "studies") if name == "pathways" else ("pathway",)
        if overview is None or len(table) == 1:
            return Section(name, title, detail, uses)
        chosen = Section(f"{name}-detail", "Chosen pathway", detail, uses, items=details.items)
        return Section(name, title, lambda _: overview(), detail=chosen)

    tabs = [
        tab("pathways", "Pathways", lambda: [_listed(table)], details.pairing),
        tab("evidence", "Evidence", lambda: _evidence(table), details.evidence),
        tab(
            "conditions",
            "Conditions",
            lambda: [overviews.pairing_heatmap(table, result.tables["conditions"], conditions)],
            details.conditions,
        ),
    ]
    if "ceiling" in table or "lambda_by_samples" in result.tables:
        ceiling = (lambda: [overviews.against_ceiling(table)]) if "ceiling" in table else None
        tabs.append(tab("sample-size", "Sample size", ceiling, details.sample_size))
    return [
        *tabs,
        tab("networks", "Networks", None, details.networks),
        Section("inputs", "Samples", lambda _: _inputs(result), folded=True),
    ]


def _listed(table: pd.DataFrame) -> Table:
    return Table(
        "pathways",
        count(len(table), "pathway"),
        f"The {'strongest evidence' if table['p'].notna().any() else 'highest λ'} comes first.",
        table,
        [column for column in _COLUMNS if _has(table, column.key)],
        select={"pathway": "pathway"},
        chosen={"pathway": table["pathway"].iloc[0]},
    )


def _evidence(table: pd.DataFrame) -> list[Block]:
    return [
        overviews.leading_pathways(table),
        *([overviews.against_random_sets(table)] if _has(table, "random_lambda") else []),
        overviews.lambda_against_sigma(table),
    ]


def _has(table: pd.DataFrame, column: str) -> bool:
    """Estimates leave some columns empty, and results of earlier releases lack some."""
    return column in table and bool((table[column].notna() & (table[column] != "")).any())


def _inputs(result: Result) -> list[Block]:
    return [
        _design(result.facts),
        *(
            [Table("shared_samples", "Samples that are in two studies", "", shared)]
            if (shared := result.tables.get("shared_samples")) is not None
            else []
        ),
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
