"""An AnnData file as a Matrix."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

import reproscope
from reproscope.data.content import Matrix
from reproscope.data.errors import InputError
from reproscope.data.reading.grid import Report
from reproscope.data.reading.matrix import finite, own_sheet, refuse_repeated_samples
from reproscope.data.reading.spool import stack
from reproscope.data.source import ReadOptions

_PATIENCE_SECONDS = 60  # for any one step
_START = """import sys
sys.path.insert(0, sys.argv[1])
from reproscope.data.reading.hdf5 import main
main(sys.argv[2])"""


def read_h5ad(file: IO[bytes], report: Report, options: ReadOptions) -> Matrix:
    asked = options.model_dump(include={"layer", "id_column"})
    request = json.dumps(asked | {"name": report.name, "patience": _PATIENCE_SECONDS})
    command = [
        sys.executable,
        "-P",
        "-c",
        _START,
        os.fspath(Path(reproscope.__file__).parents[1]),
        request,
    ]
    with subprocess.Popen(
        command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        assert child.stdout
        messages = _messages(child.stdout)
        about = next(messages)
        report.guessed |= about["guessed"]
        report.choices |= about["choices"]
        features, samples = about["features"], about["samples"]
        refuse_repeated_samples(samples, report.name)
        width = len(samples if about["by_feature"] else features)
        parts = (message["part"].reshape(-1, width) for message in messages)
        values = stack(finite(parts, report), width, report.name)
    values = values if about["by_feature"] else values.T
    report.notes.append(f"Read the matrix {report.guessed['layer']}; each observation is a sample.")
    label = report.guessed["id_column"]
    corner = [
        [name, *(f"{v:g}" for v in row[:8])]
        for name, row in zip(features[:8], values, strict=False)
    ]
    return Matrix(
        features=features,
        samples=samples,
        values=values,
        feature_label=label,
        sheet=own_sheet(samples, about["facts"], report),
        notes=report.notes,
        preview=report.preview(
            [label, *samples], ["identifier"] + ["sample"] * len(samples), corner
        ),
    )


def _messages(stream: IO[bytes]) -> Iterator[dict[str, Any]]:
    for line in stream:
        message = json.loads(line)
        if "end" in message:
            return
        if "refusal" in message:
            raise InputError(message["refusal"])
        if "damage" in message:
            raise ValueError(message["damage"])
        yield message | {"part": np.frombuffer(bytearray(stream.read(8 * message["numbers"])))}
    raise ValueError("the HDF5 library crashed or stalled on it")
