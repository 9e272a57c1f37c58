"""An analysis that comes with its inputs."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from reproscope import data
from reproscope.compute.core.specification import Specification
from reproscope.data.source import Source

BUNDLE = Path(data.__file__).parent / "bundle"


@dataclass(frozen=True, kw_only=True)
class Example:
    slug: str
    title: str
    caveat: str  # where the data come from and what they cannot show; heads the result
    files: Callable[[], dict[str, bytes]]  # a module-level function: a worker calls it
    specification: Callable[[Mapping[str, Source]], Specification]  # from the files, by name


def as_csv(columns: Mapping[str, object]) -> bytes:
    import pyarrow as pa
    from pyarrow import csv

    csv.write_csv(pa.table(columns), file := io.BytesIO())
    return file.getvalue()
