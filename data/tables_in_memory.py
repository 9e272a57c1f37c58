"""Writes a table in memory as a file, so that it is read, kept and hashed like any other."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from reproscope.data.errors import InputError
from reproscope.data.reading.cells.layers import MOST_DENSE, layer_to_sum
from reproscope.data.source import Kind


def write_table(
    table: Any, folder: Path, kind: Kind | None = None, layer: str | None = None
) -> tuple[Path, dict[str, Any]]:
    """The file, and the read options that state what the table's type leaves in no doubt.

    Takes a DataFrame (features in rows), a Series (scores, or labels), an AnnData, a dict of gene
    sets or of scores, or a list of names in ranked order. The same table gives the same bytes.
    """
    path = folder / f"table-{sum(1 for _ in folder.iterdir())}"
    if all(hasattr(table, part) for part in ("X", "obs", "var", "layers")):
        return _write_anndata(table, path, layer), {}
    options: dict[str, Any] = {"header_line": 1}
    if isinstance(table, Mapping) and table and all(map(_is_collection, table.values())):
        if kind not in (None, "gene sets"):
            return write_table(pd.DataFrame(table), folder, kind)
        with path.open("w", encoding="utf-8", newline="") as file:
            rows = ([name, "na", *_ordered(members)] for name, members in table.items())
            csv.writer(file, delimiter="\t").writerows(rows)
        return path, {"kind": "gene sets", "set_layout": "a set per row", "separator": "tab"}
    if isinstance(table, Mapping | pd.Series):
        series = table if isinstance(table, pd.Series) else pd.Series(table or None)
        are_scores = pd.api.types.is_numeric_dtype(series) and kind in (None, "ranked list")
        usual = "score" if are_scores else "label" if _has_names(series.index) else "gene"
        table = series.to_frame(usual if series.name is None else series.name)
        if are_scores and not isinstance(series.index, pd.RangeIndex):
            options |= {"kind": "ranked list", "score_column": _title(table.columns[0])}
    elif isinstance(table, list | tuple | pd.Index) or getattr(table, "ndim", 0) == 1:
        table = pd.DataFrame({"gene": list(table)})
    elif not isinstance(table, pd.DataFrame):
        raise InputError(
            f"A {type(table).__name__} cannot be used as an input. Give a path, an AnnData, or a "
            "DataFrame that names its rows and columns."
        )
    if table.empty:
        raise InputError("The table is empty. Give one that has rows and columns.")
    if kind == "matrix":
        options["orientation"] = "samples in columns"
    pq.write_table(_as_arrow(table, kind), path, write_statistics=False)
    return path, options


def _write_anndata(data: Any, path: Path, layer: str | None) -> Path:
    """Of a large one, only the matrix that will be read."""
    if getattr(data, "isbacked", False):
        if not data.is_view:
            return Path(data.filename)
        data = data.to_memory()
    raw = getattr(data, "raw", None)
    layers = {f"layers/{name}": values for name, values in data.layers.items() if name is not None}
    matrices = {"X": data.X, **layers, "raw/X": None if raw is None else raw.X}
    matrices = {place: values for place, values in matrices.items() if values is not None}
    if len(data.obs) * len(data.var) > MOST_DENSE:
        named = [place for place in matrices if layer in (place, *place.split("/"))]
        wanted = named if layer else [layer_to_sum(list(matrices), lambda p: _stored(matrices[p]))]
        matrices = {place: matrices[place] for place in wanted or matrices}
    with h5py.File(path, "w") as root:
        frames = {"obs": data.obs, "var": data.var} | ({} if raw is None else {"raw/var": raw.var})
        for place, frame in frames.items():
            _write_frame(root.create_group(place), frame)
        for place, values in matrices.items():
            if not hasattr(values, "tocsr"):
                root[place] = np.asarray(values)
                continue
            values = values if values.format == "csc" else values.tocsr()
            for part in ("data", "indices", "indptr"):
                root[f"{place}/{part}"] = getattr(values, part)
            root[place].attrs["encoding-type"] = f"{values.format}_matrix"
            root[place].attrs["shape"] = values.shape
    return path


def _stored(values: Any) -> np.ndarray:
    return values.data if hasattr(values, "tocsr") else np.asarray(values[:50]).ravel()


def _write_frame(group: h5py.Group, frame: pd.DataFrame) -> None:
    def write(place: str, texts: Iterable[object]) -> None:
        group.create_dataset(place, data=list(map(str, texts)), dtype=h5py.string_dtype())

    titles = [_title(title).replace("/", "|") for title in frame]  # a slash would mean a folder
    write("_index", frame.index)
    group.attrs["_index"] = "_index"
    group.attrs.create("column-order", titles, dtype=h5py.string_dtype())
    for title, (_, cells) in zip(titles, frame.items(), strict=True):
        if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf":
            group[title] = cells.to_numpy()
        else:
            group[f"{title}/codes"], categories = pd.factorize(cells)
            write(f"{title}/categories", categories)


def _as_arrow(frame: pd.DataFrame, kind: Kind | None) -> pa.Table:
    columns = [(_title(title), cells) for title, cells in frame.items()]
    only_numbers = all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    needs_names = only_numbers and (kind == "matrix" or not isinstance(frame.index, pd.RangeIndex))
    if needs_names or _has_names(frame.index):
        levels = frame.index.to_frame(index=False).items()
        names = [name or "" for name in frame.index.names]
        columns[:0] = [
            (_title(name), cells) for name, (_, cells) in zip(names, levels, strict=True)
        ]
    return pa.table([_cells(cells) for _, cells in columns], [title for title, _ in columns])


def _has_names(index: pd.Index) -> bool:
    """Sorting or filtering a frame leaves its row numbers out of order, and they are no names."""
    return index.name is not None or not pd.api.types.is_integer_dtype(index)


def _cells(cells: pd.Series) -> pa.Array:
    if pd.api.types.is_float_dtype(cells):
        return pa.array(cells.to_numpy(float, na_value=float("nan")))  # all of a float32's digits
    if pd.api.types.is_integer_dtype(cells):
        return pa.array(cells)
    return pa.array(
        cells.astype(object).map(str, na_action="ignore"), pa.string(), from_pandas=True
    )


def _title(title: object) -> str:
    return "_".join(map(str, title)) if isinstance(title, tuple) else str(title)


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _ordered(members: Iterable[object]) -> list[str]:
    names = list(map(str, members))
    return sorted(names) if isinstance(members, set | frozenset) else names
