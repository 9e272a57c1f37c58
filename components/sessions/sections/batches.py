"""Batches without repeated samples: what batch and class explain, and how a model carries over."""

from reproscope.components.core.blocks import Block, Column, Figure, Table, Text, View
from reproscope.components.sessions.sections.parts import share_bars
from reproscope.compute.sessions.summary.features import WITHOUT_REPEATS, shares
from reproscope.data.result import Result

_LISTED_FEATURES = 3000


def explained(result: Result, _: View) -> list[Block]:
    table = result.tables["variance"]
    session, group, either = shares(table)
    parts = {
        "Batch": session,
        "Class": group,
        "Either": either,
        "Neither": 1 - session - group - either,
    }
    if not any(result.facts["sample_classes"]):
        parts = {"Batch": session, "The rest": 1 - session}
    blocks: list[Block] = [
        Figure(
            "variance",
            "What explains the average feature's variance",
            "“Either” is what batch and class share, as far as they go together."
            * ("Either" in parts),
            share_bars(parts),
            wide=True,
        ),
        Text(WITHOUT_REPEATS, "note"),
    ]
    if (transfer := result.tables.get("transfer")) is not None:
        columns = [
            Column("session", "Batch"),
            Column("samples", "Samples", ",d"),
            Column("accuracy_from_others", "From other batches", ".0%"),
            Column("accuracy_with_own", "With its own too", ".0%"),
        ]
        title, caption = "Accuracy from one batch to another", result.facts["checks"]["transfer"]
        blocks.append(Table("transfer", title, caption, transfer, columns))
    listed = Table(
        "variance",
        "Features, by their share due to batch",
        "Shares are of the variance, beyond chance. q is for a difference between batches.",
        table.sort_values("session_share", ascending=False),
        [
            Column("feature", result.facts["axis_title"] or "Feature"),
            Column("session_share", "Batch", ".0%"),
            Column("class_share", "Class", ".0%"),
            Column("q", "q", ".2g"),
        ],
        most_rows=_LISTED_FEATURES,
    )
    return [*blocks, listed]
