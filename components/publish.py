"""Puts a result that was computed elsewhere in this machine's dashboard."""

import atexit
import os
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

from filelock import FileLock, Timeout

import reproscope
from reproscope.components.core.command import USUAL_PORT, data_dir
from reproscope.components.core.inputs import Inputs
from reproscope.compute.core.specification import Specification
from reproscope.compute.origins import link_to
from reproscope.data.errors import InputError
from reproscope.data.result import Result
from reproscope.data.store import ADDRESS, LOCK, Store
from reproscope.data.store.disk import read_json

_PATIENCE_SECONDS = 120
# It stops when its input closes, as that does even if a notebook's kernel is killed.
_SERVE = """import os, signal, threading
from reproscope.__main__ import main
stop = lambda: (os.read(0, 1), signal.raise_signal(signal.SIGTERM))
threading.Thread(target=stop, daemon=True).start()
main()"""


def publish(
    specification: Specification,
    inputs: Inputs,
    result: Result,
    title: str,
    view: Mapping[str, str],
    folder: str | os.PathLike[str] | None,
) -> str:
    store = Store(data_dir(folder))
    address = _running_at(store.folder) or _start(store.folder)  # first: starting clears staging
    for source in specification.sources():
        with (path := inputs.paths[source.sha256]).open("rb") as file:
            store.uploads.add_stream(file, source, path.stat().st_size)
    store.results.save(specification.key(), result, specification.model_dump(mode="json"))
    link = link_to(specification, store, title=title)
    return f"{address}/r/{link.id}?{urlencode(view)}".removesuffix("?")


def _running_at(folder: Path) -> str | None:
    try:
        FileLock(folder / LOCK).acquire(blocking=False).lock.release()
    except Timeout:
        return _address(folder)
    return None


def _address(folder: Path) -> str | None:
    with suppress(FileNotFoundError):
        return str(read_json(folder / ADDRESS))
    return None


def _start(folder: Path) -> str:
    (folder / ADDRESS).unlink(missing_ok=True)
    port = 0
    with suppress(OSError), socket.create_server(("127.0.0.1", USUAL_PORT)):
        port = USUAL_PORT  # so that the link outlives this session
    words = ["serve", "--no-browser", "--data-dir", str(folder), "--port", str(port)]
    server = subprocess.Popen(
        [sys.executable, "-c", _SERVE, *words],
        cwd=Path(reproscope.__file__).parents[1],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # a notebook's Interrupt goes to the whole process group
    )
    atexit.register(server.communicate)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        if address := _address(folder):
            return address
        time.sleep(0.05)
    raise InputError(
        f"The dashboard did not start. To see why, run: reproscope serve --data-dir {folder}"
    )
