"""Takes apart an h5ad file of anndata 0.7 or later, or an h5 file of Cell Ranger.

This runs in a process of its own, since the HDF5 library can crash or loop for ever on a damaged
file. The file comes on standard input. Out go lines of JSON, each with any arrays after it.
"""

import faulthandler
import json
import sys
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from reproscope.data.errors import InputError
from reproscope.data.reading import limits
from reproscope.data.reading.cells.layers import (
    MAX_CELL_LABELS,
    MAX_STORED_VALUES,
    MOST_DENSE,
    layer_to_sum,
)
from reproscope.data.reading.names import choose, names_features

type Message = dict[str, Any]
type Node = h5py.Dataset | h5py.Group
_PART_VALUES = 1_000_000
_MOST_LABELS = 20_000  # a column of many cells with more is a measurement, and groups nothing


def main(request: str) -> None:
    asked, out = json.loads(request), sys.stdout.buffer
    patience = asked.pop("patience")
    faulthandler.dump_traceback_later(patience, exit=True)
    try:
        with h5py.File(sys.stdin.buffer, rdcc_nbytes=2**26) as root:
            _refuse_outside_data(root, asked["name"])
            is_anndata = all(isinstance(root.get(key), h5py.Group) for key in ("obs", "var"))
            for message in (_anndata if is_anndata else _cell_ranger)(root, **asked):
                arrays = message.pop("arrays", [])
                message["arrays"] = [(array.dtype.str, array.shape) for array in arrays]
                out.write(json.dumps(message).encode() + b"\n")
                out.writelines(np.ascontiguousarray(array).data for array in arrays)
                out.flush()
                faulthandler.dump_traceback_later(patience, exit=True)
        out.write(b'{"end": true}\n')
    except Exception as error:
        sort = "refusal" if isinstance(error, InputError) else "damage"
        out.write(json.dumps({sort: str(error)}).encode() + b"\n")
    out.flush()


def _anndata(
    root: h5py.File, name: str, layer: str | None, id_column: str | None
) -> Iterator[Message]:
    places = {"X": "X"} if "X" in root else {}
    taken = {"X", "raw"} & {*places, *(["raw"] if "raw/X" in root else [])}
    for title in root.get("layers", ()):  # no name has a slash, so these cannot clash in turn
        places[f"layers/{title}" if title in taken else title] = f"layers/{title}"
    places |= {"raw": "raw/X"} if "raw" in taken else {}
    if not places:
        raise InputError(f"{name} holds no matrix. Write it again with its X.")
    nodes, choices = [root[place] for place in places.values()], list(places)
    chosen = 0 if layer is None else choose(choices, layer, "layer", name)
    _check_size(nodes[chosen], name)
    are_cells = any(isinstance(n, h5py.Group) or np.mean(_first(n) == 0) > 0.5 for n in nodes)
    many = are_cells and np.prod(_shape(nodes[chosen])) > MOST_DENSE
    if many and layer is None:
        chosen = choices.index(layer_to_sum(choices, lambda title: _first(root[places[title]])))
    node, obs = nodes[chosen], root["obs"]
    var = root["raw/var" if places[choices[chosen]] == "raw/X" else "var"]
    height, width = _check_size(node, name)
    most = MAX_CELL_LABELS if many else limits.MAX_TEXT_CELLS
    limits.check(height * len(obs), most, "labels", name)
    labels = [var.attrs["_index"], *_columns(var)]
    label = labels[0 if id_column is None else choose(labels, id_column, "id_column", name)]
    named = [label, labels[0], *filter(names_features, labels)]
    most = min(_MOST_LABELS, height // 2) if many else height
    facts = {title: _coded(obs, title, height, most) for title in _columns(obs)}
    kept = {title: coded for title, coded in facts.items() if coded}
    yield {
        "guessed": {"layer": choices[chosen], "id_column": label},
        "choices": {"layer": choices, "id_column": labels},
        "ids": {title: _texts(var, title, width) for title in dict.fromkeys(named)},
        "cells": _texts(obs, obs.attrs["_index"], height),
        "facts": {title: categories for title, (categories, _) in kept.items()},
        "arrays": [codes for _, codes in kept.values()],
        "dense": isinstance(node, h5py.Dataset),
        "are_cells": bool(are_cells),
    }
    if isinstance(node, h5py.Group):
        by_feature = node.attrs.get("encoding-type") == "csc_matrix"
        yield from _sparse_parts(node, width if by_feature else height, bool(by_feature))
    else:
        step = 1 + _PART_VALUES // width
        yield from ({"arrays": [node[top : top + step]]} for top in range(0, height, step))


def _cell_ranger(
    root: h5py.File, name: str, layer: str | None, id_column: str | None
) -> Iterator[Message]:
    """Since version 3 its one group is "matrix". Before, each genome had a group."""
    choices = [k for k, g in root.items() if isinstance(g, h5py.Group) and "barcodes" in g]
    if not choices:
        raise InputError(
            f"{name} is an HDF5 file, but neither an h5ad file of anndata 0.7 or later nor a "
            "matrix of Cell Ranger. Write it with a current anndata, or export the matrix as CSV."
        )
    layer = choices[0 if layer is None else choose(choices, layer, "layer", name)]
    node = root[layer]
    height, width = _check_size(node, name)
    features = node.get("features")
    var, labels = (features, ["name", "id"]) if features else (node, ["gene_names", "genes"])
    label = labels[0 if id_column is None else choose(labels, id_column, "id_column", name)]
    yield {
        "guessed": {"layer": layer, "id_column": label},
        "choices": {"layer": choices, "id_column": labels},
        "ids": {title: _texts(var, title, width) for title in dict.fromkeys([label, *labels])},
        "cells": _texts(node, "barcodes", height),
        "feature_types": _texts(var, "feature_type", width) if "feature_type" in var else [],
    }
    yield from _sparse_parts(node, height, by_feature=False)


def _shape(node: Node) -> tuple[int, int]:
    """Cells × features, which Cell Ranger states the other way round."""
    if isinstance(node, h5py.Dataset):
        height, width = node.shape
    else:
        height, width = _array(node["shape"])[::-1] if "shape" in node else node.attrs["shape"]
    return int(height), int(width)


def _check_size(node: Node, name: str) -> tuple[int, int]:
    height, width = _shape(node)
    if not height * width:
        raise InputError(f"{name} has {height:,} cells or samples and {width:,} features.")
    if isinstance(node, h5py.Dataset):
        limits.check(height * width, limits.MAX_CELLS, "numbers", name)
    else:
        limits.check(node["data"].size, MAX_STORED_VALUES, "values other than 0", name)
    limits.check(max(height, width), limits.MAX_ROWS, "rows or columns", name)
    return height, width


def _first(node: Node) -> np.ndarray:
    if isinstance(node, h5py.Group):
        return node["data"][:_PART_VALUES]
    return node[: 1 + _PART_VALUES // 8 // max(1, node.shape[1]), :_PART_VALUES].ravel()


def _sparse_parts(node: h5py.Group, lines: int, by_feature: bool) -> Iterator[Message]:
    """Each part is some lines of the compressed axis: the first, and how many values each has."""
    ends, indices, data = (
        node["indptr"][: lines + 2].astype(np.int64),
        node["indices"],
        node["data"],
    )
    fits = len(ends) == lines + 1 and ends[-1] <= min(indices.size, data.size)
    if not fits or ends[0] or (np.diff(ends) < 0).any():
        raise ValueError("the index of its sparse matrix does not fit its values")
    for start in range(0, ends[-1], _PART_VALUES):
        stop = min(start + _PART_VALUES, ends[-1])
        first, last = np.searchsorted(ends, start, "right") - 1, np.searchsorted(ends, stop)
        lengths = np.diff(ends[first : last + 1].clip(start, stop))
        arrays = [lengths, indices[start:stop], data[start:stop]]
        yield {"first": int(first), "by_feature": by_feature, "arrays": arrays}


def _refuse_outside_data(root: h5py.File, name: str) -> None:
    """HDF5 can point into other files, which on a server are not the uploader's to read."""

    def points_outside(place: str, link: object) -> bool | None:
        if isinstance(link, h5py.ExternalLink):
            return True
        node = root[place] if isinstance(link, h5py.HardLink) else None
        return (isinstance(node, h5py.Dataset) and bool(node.external or node.is_virtual)) or None

    if root.visititems_links(points_outside):
        raise InputError(f"{name} keeps its data in other files. Write it as one h5ad file.")


def _columns(frame: h5py.Group) -> list[str]:
    return [str(name) for name in frame.attrs.get("column-order", ())]


def _coded(
    frame: h5py.Group, name: str, length: int, most: int
) -> tuple[list[str], np.ndarray] | None:
    """A column's labels, and each row's number among them; None if there are over `most`."""
    node = frame[name]
    if isinstance(node, h5py.Group) and "codes" in node:
        labels, codes = _array(node["categories"]), _array(node["codes"])
    elif "categories" in node.attrs:
        labels, codes = _array(frame.file[node.attrs["categories"]]), _array(node)
    else:
        labels, codes = np.unique(_array(node), return_inverse=True)
        if isinstance(node, h5py.Group):
            codes[_array(node["mask"])] = -1
    if codes.shape != (length,) or codes.max() >= len(labels):
        raise ValueError(f"{name} has {codes.size} values for {length} rows")
    if len(labels) > most and len(np.unique(codes)) > most:
        return None
    codes = np.where(codes < 0, len(labels), codes).astype(np.int32)
    return [*(str(label).strip() for label in labels), ""], codes


def _texts(frame: h5py.Group, name: str, length: int) -> list[str]:
    node = frame[name]
    if isinstance(node, h5py.Dataset) and "categories" not in node.attrs and len(node) == length:
        return [str(cell).strip() for cell in _array(node)]
    labels, codes = _coded(frame, name, length, length) or ([], np.empty(0, int))
    return [labels[code] for code in codes.tolist()]


def _array(node: Node) -> np.ndarray:
    node = node["values"] if isinstance(node, h5py.Group) else node
    if node.size > limits.MAX_ROWS:
        raise ValueError(f"{node.name} is longer than the matrix")
    return (node.asstr("utf-8") if h5py.check_string_dtype(node.dtype) else node)[()]
