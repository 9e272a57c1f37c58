"""Takes an h5ad file apart, following the on-disk format of anndata 0.7 and later.

This runs in a process of its own, since the HDF5 library can crash or loop for ever on a damaged
file. The file comes on standard input. Out go lines of JSON, each with any numbers after it.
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
from reproscope.data.reading.names import choose

_PART_CELLS = 2_000_000


def main(request: str) -> None:
    asked, out = json.loads(request), sys.stdout.buffer
    patience = asked.pop("patience")
    faulthandler.dump_traceback_later(patience, exit=True)
    try:
        with h5py.File(sys.stdin.buffer) as root:
            for message in _messages(root, **asked):
                part = message.pop("part", np.empty(0))
                out.write(json.dumps(message | {"numbers": part.size}).encode() + b"\n")
                out.write(part.tobytes())
                faulthandler.dump_traceback_later(patience, exit=True)
    except Exception as error:
        sort = "refusal" if isinstance(error, InputError) else "damage"
        out.write(json.dumps({sort: str(error)}).encode() + b"\n")
    out.flush()


def _messages(
    root: h5py.File, name: str, layer: str | None, id_column: str | None
) -> Iterator[dict[str, Any]]:
    _refuse_outside_data(root, name)
    layers = {title: place for title, place in {"X": "X", "raw": "raw/X"}.items() if place in root}
    for title in root.get("layers", ()):  # no name has a slash, so these cannot clash in turn
        layers[f"layers/{title}" if title in layers else title] = f"layers/{title}"
    choices = list(layers)
    if not choices or not all(isinstance(root.get(key), h5py.Group) for key in ("obs", "var")):
        raise InputError(
            f"{name} is an HDF5 file, but not an h5ad file of anndata 0.7 or later. "
            "Write it with a current anndata, or export the matrix as CSV."
        )
    layer = choices[0 if layer is None else choose(choices, layer, "layer", name)]
    place = layers[layer]
    node, obs, var = root[place], root["obs"], root["raw/var" if place == "raw/X" else "var"]
    height, width = map(int, node.attrs["shape"] if isinstance(node, h5py.Group) else node.shape)
    limits.check(height * width, limits.MAX_CELLS, "numbers", name)
    limits.check(max(height, width), limits.MAX_ROWS, "rows or columns", name)
    limits.check(height * len(obs), limits.MAX_TEXT_CELLS, "labels", name)
    labels = [var.attrs["_index"], *_columns(var)]
    label = labels[0 if id_column is None else choose(labels, id_column, "id_column", name)]
    by_feature = node.attrs.get("encoding-type") == "csc_matrix"
    yield {
        "guessed": {"layer": layer, "id_column": label},
        "choices": {"layer": choices, "id_column": labels},
        "features": _texts(var, label, width),
        "samples": _texts(obs, obs.attrs["_index"], height),
        "facts": [(title, _texts(obs, title, height)) for title in _columns(obs)],
        "by_feature": bool(by_feature),
    }
    for part in _parts(node, *((width, height) if by_feature else (height, width))):
        yield {"part": part}
    yield {"end": True}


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


def _texts(frame: h5py.Group, name: str, length: int) -> list[str]:
    node = frame[name]
    if isinstance(node, h5py.Group) and "mask" in node:
        cells = np.where(_strings(node["mask"]) == "True", "", _strings(node["values"]))
    elif isinstance(node, h5py.Group):
        cells = np.append(_strings(node["categories"]), "")[_array(node["codes"])]  # -1 is missing
    elif "categories" in node.attrs:
        cells = np.append(_strings(frame.file[node.attrs["categories"]]), "")[_array(node)]
    else:
        cells = _strings(node)
    if cells.shape != (length,):
        raise ValueError(f"{name} has {cells.size} values for {length} rows")
    return [cell.strip() for cell in cells.tolist()]


def _array(node: h5py.Dataset) -> np.ndarray:
    if node.size > limits.MAX_ROWS:
        raise ValueError(f"{node.name} is longer than the matrix")
    return (node.asstr() if h5py.check_string_dtype(node.dtype) else node)[()]


def _strings(node: h5py.Dataset | h5py.Group) -> np.ndarray:
    values = _array(node["values"] if isinstance(node, h5py.Group) else node)
    return np.array([str(value) for value in values], dtype=object)


def _parts(node: h5py.Dataset | h5py.Group, height: int, width: int) -> Iterator[np.ndarray]:
    if not height * width:
        raise ValueError("its matrix is empty")
    step = 1 + _PART_CELLS // width
    for start in range(0, height, step):
        if isinstance(node, h5py.Dataset):
            yield node[start : start + step].astype(np.float64)
            continue
        ends = node["indptr"][start : start + step + 1]
        rows = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
        stored = slice(ends[0], ends[-1])
        part = np.zeros((min(step, height - start), width))
        np.add.at(part, (rows, node["indices"][stored]), node["data"][stored])
        yield part
