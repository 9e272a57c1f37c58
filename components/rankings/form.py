"""The form that sets up a comparison of rankings."""

from typing import Any

import pandas as pd

from reproscope.components.core.blocks import Block, Bullets, Stat, Stats, Text
from reproscope.components.core.form import Answers, Form
from reproscope.components.rankings.sections import ranking_blocks
from reproscope.compute.rankings.specification import (
    DEFAULT_DRAWS,
    DEFAULT_PIVOT,
    RankedFile,
    Rankings,
)
from reproscope.compute.rankings.titles import comparisons
from reproscope.data.content import Matrix, load_as, optional_sheet
from reproscope.data.samples import annotate, likely_condition
from reproscope.data.source import Source
from reproscope.data.wording import listing, shorten

_REPLICATES = {"separate": "No", "by sheet": "By sample sheet", "by name": "By name"}
_CONTROLS = {"auto": "Automatic", "median": "Median", "none": "None"}
_SCALES = {"auto": "Automatic", "logged": "Logged", "unlogged": "Unlogged", "counts": "Counts"}
_TOPS = {"auto": "Automatic", "highest": "Highest", "lowest": "Lowest"}
_ENDS = {"both": "Both", "top": "Top only", "opposite": "Opposite"}


def ask(form: Form) -> Rankings | None:
    a: list[RankedFile] = []
    b: list[RankedFile] = []
    with form.step("1. Lists", half=True):
        hint = "A table with a column for each profile or score, or a file for each ranked list."
        a = _side(form, "a", "Files of side A", hint)
    with form.step("2. Lists to set against them (optional)", half=True):
        hint = "Such as another platform. Without any, side A's lists are compared with each other."
        b = _side(form, "b", "Files of side B", hint)
    with form.step("3. Score"):
        settings = _scoring(form)
        if a:
            return Rankings(a=tuple(a), b=tuple(b), **settings)
    return None


def answers(specification: Rankings) -> Answers:
    found: Answers = {
        name: getattr(specification, name) for name in ("mapping", "weighting", "ends")
    }
    found["pivot"] = round(100 * specification.pivot, 10)
    for side, files in (("a", specification.a), ("b", specification.b)):
        found[side] = [file.source for file in files]
        found[f"{side}-reversed"] = [file.source for file in files if file.top == "lowest"]
        for file in files:
            found |= {
                (side, file.source, name): value
                for name, value in file
                if name != "source" and value is not None
            }
            if column := file.source.options.score_column:
                found[side, file.source, "column"] = column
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
    for source in sources:
        if source not in lists:
            files[source] = _table(
                form, f"{side}-{form.upload_id(source)}", source, len(sources) > 1
            )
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


def _table(form: Form, key: str, source: Source, named: bool) -> RankedFile:
    if named:
        with form.fold(f"How {shorten(source.name, 40)} is ranked"):
            fields = _replicates(form, key, source) | _ranking(form, key)
    else:
        fields = _replicates(form, key, source)
        with form.fold("How it is ranked"):
            fields |= _ranking(form, key)
    return RankedFile(source=source, **fields)


def _replicates(form: Form, key: str, source: Source) -> dict[str, Any]:
    hint = "Makes one list of each condition. By name joins liver_1 and liver_2."
    replicates = form.toggle(
        f"{key}-replicates", "Average replicates", _REPLICATES, "separate", hint
    )
    if replicates != "by sheet":
        return {"replicates": replicates}
    matrix, condition = load_as(Matrix, source, form.load), None
    hint = "Optional, as the table describes its own samples." if matrix.sheet else ""
    sheet = form.file(f"{key}-samples", "Sample sheet", "sample sheet", hint=hint)
    if sheet or matrix.sheet:
        described, name = optional_sheet(sheet, form.load), (sheet or source).name
        found = annotate(matrix, described, matrix_name=source.name, sheet_name=name)
        columns = [column for column in found.table if column != found.key]
        condition = form.guess(f"{key}-condition", "Condition", columns, likely_condition(found))
    return {"replicates": replicates, "samples": sheet, "condition": condition or None}


def _ranking(form: Form, key: str) -> dict[str, Any]:
    control = (
        "Median ranks by the change from each row's median. Automatic does so for profiles, and "
        "leaves fold changes and t statistics as they are."
    )
    return {
        "control": form.toggle(f"{key}-control", "Control", _CONTROLS, "auto", control),
        "scale": form.toggle(f"{key}-scale", "The values are", _SCALES, "auto"),
        "pseudocount": form.number(
            f"{key}-pseudocount", "Pseudocount", 1.0, "Added to unlogged values and counts.", min=0
        ),
        "top": form.toggle(f"{key}-top", "A list starts with its", _TOPS, "auto"),
    }


def _scoring(form: Form) -> dict[str, Any]:
    hint = "Both tries the two tops and the two bottoms. Opposite tries a top with a bottom."
    settings = {
        "ends": form.toggle("ends", "Ends", _ENDS, "both", hint),
        "weighting": form.toggle(
            "weighting",
            "Weighting",
            {"pivot": "Weighted", "none": "Unweighted"},
            "pivot",
            "Weighted counts most what is nearest the end of a list.",
        ),
    }
    with form.fold():
        if settings["weighting"] == "pivot":
            hint = "The share of each list that gets extra weight."
            pivot = form.number("pivot", "Pivot, in %", 100 * DEFAULT_PIVOT, hint, min=0.1, max=100)
            settings["pivot"] = pivot / 100
        hint = "Two columns that translate identifiers, such as probes into genes."
        settings["mapping"] = form.file("mapping", "Mapping table", "mapping table", hint=hint)
        hint = "Pairs of random lists behind each p. 0 gives the scores alone."
        return settings | form.chance(hint, DEFAULT_DRAWS)
