"""Names one input file, and how it is to be read."""

import hashlib
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from reproscope.data.options import option

Kind = Literal["matrix", "sample sheet", "ranked list", "gene sets", "mapping table"]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Frozen(BaseModel):
    """An immutable, validated record."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()


class ReadOptions(Frozen):
    """Overrides of the reader's guesses. Whatever is left unset is guessed."""

    kind: Kind | None = option(None, "What the file holds")
    worksheet: str | None = option(None, "Worksheet, or R object")
    layer: str | None = option(None, "Matrix of the h5ad file")
    separator: Literal["tab", "comma", "semicolon", "space", "bar", "none"] | None = option(
        None, "Between the columns"
    )
    decimal: Literal["point", "comma"] | None = option(None, "Decimal mark")
    header_line: int | None = option(None, "Line of column names (0 for none)", ge=0)
    orientation: Literal["samples in columns", "samples in rows"] | None = option(
        None, "Which way the table lies"
    )
    tool: str | None = option(None, "Tool whose layout it has")
    measure: str | None = option(None, "Measure to take")
    shape: Literal["wide", "long"] | None = option(None, "Wide or long table")
    group_columns: tuple[str, ...] | None = option(None, "Samples or lists are named by")
    id_column: str | None = option(None, "Column of identifiers")
    annotation_columns: tuple[str, ...] | None = option(None, "Also take as annotation")
    measured_columns: tuple[str, ...] | None = option(None, "Also take as measurements")
    sample_columns: tuple[str, ...] | None = option(None, "Take only these as measurements")
    score_column: str | None = option(None, "Rank by")
    set_layout: Literal["a set per row", "a set per column", "a member per row"] | None = option(
        None, "Layout of the gene sets"
    )
    class_order: Literal["GenePattern", "GSEA"] | None = option(None, "Made for which program")


class Source(Frozen):
    sha256: Digest
    name: str
    options: ReadOptions = ReadOptions()

    def read_with(self, **options: Any) -> Source:
        return self.model_copy(update={"options": self.options.model_copy(update=options)})
