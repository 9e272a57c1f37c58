"""The form that sets up a comparison of rankings."""

from typing import Any

import pandas as pd

from reproscope.components.core.blocks import Block, Bullets, Stat, Stats, Text
from reproscope.components.core.dataset_form import ask_part, ask_roles, dataset_answers
from reproscope.components.core.form import Answers, Form, option_answers
from reproscope.components.rankings.sections import ranking_blocks
from reproscope.compute.rankings.files import ROLES
from reproscope.compute.rankings.specification import (
    RankedFile,
    Rankings,
)
from reproscope.compute.rankings.titles import comparisons
from reproscope.data.dataset import load_dataset
from reproscope.data.source import Source
from reproscope.data.wording import listing, shorten

_RANKING = ("control", "scale", "pseudocount", "top")


def ask(form: Form) -> Rankings | None:
    a: list[RankedFile] = []
    b: list[RankedFile] = []
    with form.step("1. Lists", half=True):
        hint = "Results of DESeq2, edgeR or limma, ranked lists, a matrix, or single cells."
        a = _side(form, "a", "Files of side A", hint)
    with form.step("2. Lists to set against them (optional)", half=True):
        hint = "Such as another platform. Without any, side A's lists are compared with each other."
        b = _side(form, "b", "Files of side B", hint)
    with form.step("3. Score, genes and pathways"):
        settings = _scoring(form, len(a) + len(b))
        if a:
            return Rankings(a=tuple(a), b=tuple(b), **settings)
    return None


def answers(specification: Rankings) -> Answers:
    found: Answers = {"mapping": specification.mapping, "gene_sets": specification.gene_sets}
    for side, files in (("a", specification.a), ("b", specification.b)):
        found[side] = [file.source for file in files]
        found[f"{side}-reversed"] = [file.source for file in files if file.top == "lowest"]
        for file in files:
            first, second = file.contrast or (None, None)
            own = option_answers(file) | {
                "column": file.source.options.score_column,
                "samples": file.samples,
                "contrast": first,
                "against": second,
                "covariates": list(file.covariates),
            }
            found |= {(side, file.source, name): v for name, v in own.items() if v is not None}
            of_dataset = dataset_answers("", file.dataset())
            found |= {(side, file.source, f" {name}"): v for name, v in of_dataset.items()}
    return found


def preview(found: dict[str, Any]) -> list[Block]:
    fewest, most = found["shared"]
    shared = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    stats = [
        Stat("Lists", " against ".join(f"{lists:,}" for lists in found["sides"])),
        Stat("Pairs", f"{found['pairs']:,}"),
        Stat(f"Shared {found['noun']}s", shared, "in a pair"),
    ]
    blocks = ranking_blocks(found["how"], pd.DataFrame(found["lists"]), found["noun"])
    notes: list[Block] = [Text("Along the way", "heading"), Bullets(found["account"])]
    cautions = [Text(line, "warning") for line in found["cautions"]]
    return [Stats(stats), *cautions, *blocks, *(notes if found["account"] else [])]


def _side(form: Form, side: str, label: str, hint: str) -> list[RankedFile]:
    sources = form.files(side, label, hint=hint)
    read = {source: form.workspace.inspect(source) for source in sources}
    lists = {source: found for source, found in read.items() if found["kind"] != "matrix"}
    files = _lists(form, side, lists) if lists else {}
    tables = [source for source in sources if source not in lists]
    singles = [source for source in tables if read[source]["n_samples"] == 1]
    for group in filter(None, [singles, *([source] for source in tables if source not in singles)]):
        key = f"{side}-{form.upload_id(group[0])}"
        fields = _table(form, key, group, named=len(sources) > len(group))
        files |= {source: RankedFile(source=source, **fields) for source in group}
    return [files[source] for source in sources]


def _lists(form: Form, side: str, read: dict[Source, dict[str, Any]]) -> dict[Source, RankedFile]:
    """Files with the same columns, as from one tool, share one question."""
    groups: dict[tuple, list[Source]] = {}
    for source, found in read.items():
        if found["kind"] == "ranked list":
            groups.setdefault((found["score_column"], *found["columns"]), []).append(source)
    chosen: dict[Source, Source] = {}
    for (guess, *columns), sources in groups.items():
        if len(columns) > 1 and not comparisons(columns):
            label = f"Rank {listing((shorten(source.name, 40) for source in sources), 2)} by"
            column = form.select(
                f"{side}-{form.upload_id(sources[0])}-column",
                label,
                columns,
                guess,
                clearable=False,
            )
            if column != guess:
                chosen |= {source: source.read_with(score_column=column) for source in sources}
    reverse = form.multiselect(
        f"{side}-reversed",
        "Rank lowest first",
        {form.upload_id(source): source.name for source in read},
        hint="As for a contrast that was taken the other way round.",
    )
    return {
        source: RankedFile(
            source=chosen.get(source, source),
            top="lowest" if form.upload_id(source) in reverse else "auto",
        )
        for source in read
    }


def _table(form: Form, key: str, sources: list[Source], *, named: bool) -> dict[str, Any]:
    """One matrix; or files of one sample each, which are asked about together."""
    name = listing((shorten(source.name, 40) for source in sources), 1) if named else "it"
    fields = {} if named else _conditions(form, key, sources)
    with form.fold(f"How {name} is ranked"):
        fields |= _conditions(form, key, sources) if named else {}
        names = ("scale", "top") if fields.get("contrast") else _RANKING
        return fields | {name: form.option(RankedFile, name, f"{key}-{name}") for name in names}


def _conditions(form: Form, key: str, sources: list[Source]) -> dict[str, Any]:
    source, *others = sources
    if load_dataset(RankedFile(source=source).dataset(), form.load).cells is not None:
        fields = {
            "replicates": "by sheet",
            "cells": form.option(RankedFile, "cells", f"{key}-cells"),
        }
    else:
        fields = {"replicates": form.option(RankedFile, "replicates", f"{key}-replicates")}
    if fields["replicates"] == "separate":
        return fields
    if fields["replicates"] == "by sheet":
        hint = "Not needed if the table describes its own samples."
        fields["samples"] = form.file(f"{key}-samples", "Sample sheet", "sample sheet", hint=hint)
    wanted = ask_part(form, f"{key}-", RankedFile(source=source, **fields).dataset(*others))
    wanted = ask_roles(form, f"{key}-", wanted, load_dataset(wanted, form.load, ROLES), ROLES)
    fields |= {
        "where": wanted.where,
        "condition": wanted.roles.condition,
        "donor": wanted.roles.donor,
    }
    dataset = load_dataset(wanted, form.load, ROLES)
    conditions = sorted(set(dataset.require("condition")) - {""})
    hint = "Ranks by moderated t, and finds the genes that replicate. Empty: a list for each."
    first = form.select(f"{key}-contrast", "Contrast", conditions, hint=hint)
    rest = [name for name in conditions if name != first]
    if first and rest:
        second = form.select(f"{key}-against", "Against", rest, rest[0], clearable=False)
        columns = [c for c in dataset.sheet if c not in (dataset.key, *dataset.roles.values())]
        fields["contrast"] = (first, second)
        if columns:
            fields["covariates"] = form.multiselect(f"{key}-covariates", "Covariates", columns)
    return fields


def _scoring(form: Form, files: int) -> dict[str, Any]:
    settings = form.options(Rankings, "ends", "weighting", "pathways", *["at_least"] * (files > 2))
    with form.fold():
        if settings["weighting"] == "pivot":
            settings |= form.options(Rankings, "pivot")
        settings["gene_sets"] = form.file("gene_sets", "Your own pathways", "gene sets")
        hint = "Two columns that translate identifiers, such as probes into genes."
        settings["mapping"] = form.file("mapping", "Mapping table", "mapping table", hint=hint)
        return settings | form.options(Rankings, "resamples", "seed")
