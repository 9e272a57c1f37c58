"""Names one dataset in a specification: its files, its sheet, and which part of it is meant."""

from typing import Literal, get_args

from pydantic import Field

from reproscope.data.errors import InputError
from reproscope.data.options import option
from reproscope.data.source import Frozen, Source
from reproscope.data.wording import listing

Role = Literal[
    "condition", "donor", "sample", "session", "group", "run_order", "sample_type", "cell_type"
]
ScaleKind = Literal["logged", "unlogged", "counts"]
ROLE_NAMES: dict[Role, str] = {role: role.replace("_", " ") for role in get_args(Role)}
ROLE_NAMES["group"] = "class"
SCALE_NAMES = {
    "auto": "As detected",
    "counts": "Raw counts",
    "unlogged": "Not logged",
    "logged": "Logged already",
}


class Roles(Frozen):
    """Columns of the sheet. One left unset is guessed, and "" means that there is none."""

    condition: str | None = option(
        None, "Condition column", "Each sample's tissue, subtype or group."
    )
    donor: str | None = option(
        None, "Donor column", "Who gave each sample; resampling keeps them whole."
    )
    sample: str | None = option(None, "Sample column", "What was measured, perhaps several times.")
    session: str | None = option(
        None, "Session column", "The batch, day or instrument of a measurement."
    )
    group: str | None = option(
        None, "Class column", "Each sample's class, such as case or control."
    )
    run_order: str | None = option(
        None, "Run order column", "The order in which the samples were measured."
    )
    sample_type: str | None = option(
        None, "Sample type column", "Marks quality-control runs and blanks."
    )
    cell_type: str | None = option(
        None, "Cell type column", "The type or cluster that cells are summed by."
    )


class DatasetSource(Frozen):
    # Several are joined side by side: a file for each sample, or for each session.
    matrices: tuple[Source, ...] = Field(min_length=1)
    sheet: Source | None = None  # None: the matrix's own annotations, or else its sample names
    # Only the samples with (column, value). Values of one column are alternatives.
    where: tuple[tuple[str, str], ...] = ()
    roles: Roles = Roles()
    assigned: tuple[tuple[str, tuple[str, ...]], ...] = ()  # (condition, samples), given by hand
    by_name: bool = False  # conditions come from the sample names, even if there is a sheet
    scale: Literal["auto", "logged", "unlogged", "counts"] = option(
        "auto", "The values are", labels=SCALE_NAMES
    )
    cells: Literal["auto", "sum", "keep"] = option(
        "auto",
        "Single cells",
        "Large files, and those that name cell types and donors, are summed to pseudobulk.",
        labels={"auto": "As the file suggests", "sum": "Sum them", "keep": "Each is a sample"},
    )

    @property
    def files(self) -> str:
        return listing((source.name for source in self.matrices), 3)

    @property
    def name(self) -> str:
        part = ", ".join(f"{column} = {value}" for column, value in self.where)
        return f"{self.files} ({part})" if part else self.files

    def part(self, column: str, value: str) -> DatasetSource:
        others = (pair for pair in self.where if pair[0] != column)
        return self.model_copy(update={"where": (*others, (column, value))})


def parse_where(text: str) -> tuple[str, str]:
    """`batch=2`, as a command takes it."""
    column, equals, value = text.partition("=")
    if not (equals and column.strip()):
        raise InputError(f"“{text}” should be a column and one of its values, as in batch=2.")
    return column.strip(), value.strip()
