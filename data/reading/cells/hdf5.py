"""Opens an HDF5 file, through a process of its own."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

import reproscope
from reproscope.data.errors import InputError
from reproscope.data.reading.cells.stored import Stored
from reproscope.data.reading.grid import Report
from reproscope.data.source import ReadOptions
from reproscope.data.spelling import MISSING_LABELS

_PATIENCE_SECONDS = 60  # for any one step
_START = """import sys
sys.path.insert(0, sys.argv[1])
from reproscope.data.reading.cells.hdf5_process import main
main(sys.argv[2])"""


@contextmanager
def open_hdf5(file: IO[bytes], report: Report, options: ReadOptions) -> Iterator[Stored]:
    asked = options.model_dump(include={"layer", "id_column"})
    request = json.dumps(asked | {"name": report.name, "patience": _PATIENCE_SECONDS})
    command = [
        sys.executable,
        "-P",
        "-c",
        _START,
        str(Path(reproscope.__file__).parents[1]),
        request,
    ]
    with subprocess.Popen(
        command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        try:
            assert child.stdout
            messages = _messages(child.stdout)
            about = next(messages)
            report.guessed |= about["guessed"]
            report.choices |= about["choices"]
            facts = zip(about.get("facts", {}).items(), about["arrays"], strict=True)
            yield Stored(
                ids=about["ids"],
                cells=about["cells"],
                parts=map(_part, messages),
                dense=about.get("dense", False),
                are_cells=about.get("are_cells", True),
                facts={title: _categories(labels, codes) for (title, labels), codes in facts},
                feature_types=about.get("feature_types", []),
            )
        finally:
            child.kill()  # the numbers may not be wanted yet


def _messages(stream: IO[bytes]) -> Iterator[dict[str, Any]]:
    for line in stream:
        message = json.loads(line)
        if "end" in message:
            return
        if "refusal" in message:
            raise InputError(message["refusal"])
        if "damage" in message:
            raise ValueError(message["damage"])
        arrays = [np.empty(shape, dtype) for dtype, shape in message["arrays"]]
        if any(array.dtype.kind not in "biuf" for array in arrays):
            raise ValueError("its matrix holds no plain numbers")
        if any(stream.readinto(array) < array.nbytes for array in arrays):  # type: ignore[attr-defined]
            break
        yield message | {"arrays": arrays}
    raise ValueError("the HDF5 library crashed or stalled on it")


def _part(message: dict[str, Any]) -> Any:
    if "first" not in message:
        return message["arrays"][0].astype(np.float64)
    lengths, indices, values = message["arrays"]
    lines = np.repeat(message["first"] + np.arange(len(lengths)), lengths)
    return (indices, lines, values) if message["by_feature"] else (lines, indices, values)


def _categories(labels: list[str], codes: np.ndarray) -> pd.Categorical:
    texts = ["" if label.lower() in MISSING_LABELS else label for label in labels]
    renumbered, distinct = pd.factorize(pd.Index(texts, dtype="str"))
    return pd.Categorical.from_codes(renumbered[codes], distinct).remove_unused_categories()
