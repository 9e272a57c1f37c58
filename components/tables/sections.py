"""What is shown of λ from a user's own preservation matrix or tables of units."""

from reproscope.components.agreement.sections.matrix import (
    conditions_of,
    confusions,
    leading_stats,
    matrix_blocks,
    pairing_bars,
)
from reproscope.components.core.blocks import Block, Section, Stats, Table, View
from reproscope.data.result import Result


def sections(result: Result) -> list[Section]:
    def build(view: View) -> list[Block]:
        table = result.tables["lambda"]
        return [
            Stats(leading_stats(table.iloc[0])),
            *matrix_blocks(result, 0, view),
            pairing_bars(conditions_of(result, 0)),
            confusions(conditions_of(result, 0)),
            Table("lambda", "Estimates", "", table),
        ]

    return [Section("matrix", "Pairing of conditions", build)]
