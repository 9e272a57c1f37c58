"""Opens the library's files, parsing each only once."""

import base64
import hashlib
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import Any, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from reproscope.data.cache import Cache
from reproscope.data.content import Cells, Content
from reproscope.data.notes import Note
from reproscope.data.reading import read
from reproscope.data.source import Source
from reproscope.data.store.uploads import Uploads

_RECORDS = {record.__name__: record for record in get_args(Content)}


class Library:
    def __init__(self, uploads: Uploads, cache: Cache) -> None:
        self._uploads = uploads
        self._cache = cache

    def load(self, source: Source) -> Content:
        """A large matrix comes memory-mapped from the cache."""
        content = self._content(source)
        if isinstance(content, Cells):
            return replace(content, add_up=partial(self._sums, source, len(content.features)))
        return content

    def _sums(self, source: Source, features: int, groups: np.ndarray) -> np.ndarray:
        """Each way of summing a file's cells takes one pass through it."""
        key = f"sums:{source.digest()}:{hashlib.sha256(groups.astype('<i4')).hexdigest()}"
        if (sums := self._cache.get_array(key, (features, groups.max() + 1))) is None:
            cells = read(self._uploads.path(source), source.name, source.options)
            assert isinstance(cells, Cells)
            self._cache.set_array(key, sums := cells.add_up(groups), source.sha256)
        return sums

    def _content(self, source: Source) -> Content:
        path, key = self._uploads.path(source), source.digest()
        if (stored := self._cache.get(f"content:{key}")) and (
            content := self._restored(stored, key)
        ):
            return content
        content = read(path, source.name, source.options)
        self._cache.set(f"content:{key}", self._stored(content, source), source.sha256)
        return content

    def _stored(self, content: Content, source: Source) -> dict[str, Any]:
        """As JSON: each field with the way back to it."""
        parts: dict[str, tuple[str, Any]] = {}
        for name, value in ((f.name, getattr(content, f.name)) for f in fields(content)):
            if isinstance(value, np.ndarray):
                self._cache.set_array(f"{name}:{source.digest()}", value, source.sha256)
                parts[name] = "array", value.shape
            elif isinstance(value, pd.DataFrame):
                parts[name] = "table", _packed(value)
            elif is_dataclass(value):
                parts[name] = "content", self._stored(value, source)  # type: ignore[arg-type]
            elif name == "notes":
                parts[name] = "notes", [each.to_json() for each in value]
            else:
                parts[name] = "plain", None if callable(value) else value
        return {"record": type(content).__name__, "parts": parts}

    def _restored(self, stored: dict[str, Any], key: str) -> Content | None:
        parts = {}
        for name, (way, value) in stored["parts"].items():
            if way == "array":
                if (value := self._cache.get_array(f"{name}:{key}", tuple(value))) is None:
                    return None
            elif way == "table":
                value = pa.ipc.open_stream(base64.b64decode(value)).read_pandas(use_threads=False)
            elif way == "content":
                value = self._restored(value, key)
            elif way == "notes":
                value = list(map(Note.from_json, value))
            parts[name] = value
        return _RECORDS[stored["record"]](**parts)


def _packed(frame: pd.DataFrame) -> str:
    table, sink = pa.Table.from_pandas(frame, nthreads=1), pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return base64.b64encode(sink.getvalue()).decode()
