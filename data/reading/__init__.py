"""Reads the files that people have. `read` is the one way in, for the page and the command line.

A file is unpacked, becomes a grid of text cells, has its table found and its columns given roles,
and is then read whole as one kind of content. Every guess on the way is a field of ReadOptions.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from reproscope.data.reading.refusal import Unreadable
from reproscope.data.source import ReadOptions

# The server imports `limits` from this package, and should not wait for pandas to do so.
if TYPE_CHECKING:
    from reproscope.data.content import Content

__all__ = ["Unreadable", "describe", "read", "read_text"]


def read(path: Path, name: str, options: ReadOptions = ReadOptions()) -> Content:  # noqa: B008
    """What the file holds. `name` is the user's name for it; bad input raises InputError."""
    from reproscope.data.reading.dispatch import read_content

    return read_content(path, name, options)


def read_text(path: Path) -> str:
    """In whichever encoding it was saved."""
    from reproscope.data.reading.formats.text import file_text

    with path.open("rb") as file:
        return "".join(file_text(file, path.name)())


def describe(content: Content) -> dict[str, Any]:
    """A summary in JSON values."""
    from reproscope.data.content import Cells, GeneSets, Matrix, RankedList, Sheet

    features: list[str] | None = None
    samples: list[Any] | None = None
    extra: dict[str, Any] = {}
    match content:
        case Matrix() | Cells():
            features, samples = content.features, content.samples
            extra = {"sample_annotations": list(content.sheet.table)[1:] if content.sheet else []}
        case RankedList(lists=[_, *_]):
            features = content.features
            extra = {"score_column": content.measure, "lists": content.lists}
        case RankedList():
            features = content.features
            extra = {"score_column": content.score_column, "columns": list(content.scores)}
        case GeneSets():
            features = list(dict.fromkeys(gene for genes in content.members for gene in genes))
            extra = {"n_sets": len(content.names), "first_set": content.names[0]}
        case Sheet(table=table, sample_column=key):
            samples = [None] * len(table) if key is None else table[key].tolist()
            extra = {"sample_column": key, "columns": list(table)}
    return {
        "kind": content.kind,
        "n_features": None if features is None else len(features),
        "n_samples": None if samples is None else len(samples),
        "first_feature": features[0] if features else None,
        "first_sample": samples[0] if samples else None,
        **extra,
        **content.preview.get("summary", {}),
        "notes": list(map(str, content.notes)),
    }
