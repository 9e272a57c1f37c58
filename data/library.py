"""Opens the library's files, parsing each only once."""

from dataclasses import fields
from typing import Any

import pandas as pd

from reproscope.data.cache import Cache
from reproscope.data.content import Content, Matrix, Sheet
from reproscope.data.notes import Note
from reproscope.data.reading import read
from reproscope.data.source import Source
from reproscope.data.store.uploads import Uploads


class Library:
    def __init__(self, uploads: Uploads, cache: Cache) -> None:
        self._uploads = uploads
        self._cache = cache

    def load(self, source: Source) -> Content:
        """Matrices come memory-mapped from the cache; other kinds are quick to read again."""
        path = self._uploads.path(source)
        if matrix := self._cached_matrix(source):
            return matrix
        content = read(path, source.name, source.options)
        if isinstance(content, Matrix):
            self._keep(source, content)
        return content

    def _keep(self, source: Source, matrix: Matrix) -> None:
        labels = _fields_but(matrix, "values")
        if matrix.sheet is not None:
            labels["sheet"] = _fields_but(matrix.sheet, "table")
            labels["sheet"]["table"] = matrix.sheet.table.to_dict("list")
        self._cache.set_array(f"values:{source.digest()}", matrix.values, source.sha256)
        self._cache.set(f"labels:{source.digest()}", labels, source.sha256)

    def _cached_matrix(self, source: Source) -> Matrix | None:
        labels = self._cache.get(f"labels:{source.digest()}")
        if labels is None:
            return None
        shape = len(labels["features"]), len(labels["samples"])
        values = self._cache.get_array(f"values:{source.digest()}", shape)
        if values is None:
            return None
        if sheet := labels["sheet"]:
            labels["sheet"] = Sheet(
                **_with_notes(sheet) | {"table": pd.DataFrame(sheet["table"], dtype=str)}
            )
        return Matrix(**_with_notes(labels), values=values)


def _fields_but(content: Content, skipped: str) -> dict[str, Any]:
    found = {f.name: getattr(content, f.name) for f in fields(content) if f.name != skipped}
    return found | {"notes": [n.to_json() if isinstance(n, Note) else n for n in found["notes"]]}


def _with_notes(stored: dict[str, Any]) -> dict[str, Any]:
    return stored | {"notes": [n if isinstance(n, str) else Note(**n) for n in stored["notes"]]}
