"""Receives files in pieces, so that neither the tab nor the server ever holds a whole one."""

import logging
import re
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from flask import Blueprint, request

from reproscope.components.web.site import href, workspace
from reproscope.compute.export import import_analysis
from reproscope.data.errors import InputError
from reproscope.data.reading.limits import MAX_UPLOAD_BYTES
from reproscope.data.wording import size

log = logging.getLogger(__name__)
routes = Blueprint("uploads", __name__, url_prefix="/api")

PIECE_BYTES = 8 * 2**20  # as upload.js sends them
MAX_REQUEST_BYTES = 4 * PIECE_BYTES
_ABANDONED_SECONDS = 600


@routes.post("/upload")
def upload() -> dict[str, Any]:
    def finish(path: Path, name: str) -> dict[str, Any]:
        stored = workspace().read_upload(workspace().store.uploads.add(path, name))
        log.info("Upload %s arrived, %s", stored.sha256[:12], size(stored.size))
        return {"id": stored.id, "description": stored.description, "error": stored.error}

    return _receive(finish)


@routes.post("/import")
def import_() -> dict[str, Any]:
    def finish(path: Path, name: str) -> dict[str, Any]:
        exported = import_analysis(path, name, workspace().store.uploads)
        started = workspace().start(
            exported.specification, title=exported.title, note=exported.note
        )
        return {"href": href(f"/r/{started.id}")}

    return _receive(finish)


def _receive(finish: Callable[[Path, str], dict[str, Any]]) -> dict[str, Any]:
    """Appends the body at ?offset= of ?transfer=. Without those, the body is the whole file."""
    disk, name = workspace().store.disk, request.args.get("name", "upload")
    total = request.args.get("size", request.content_length or 0, type=int)
    offset = request.args.get("offset", 0, type=int)
    transfer = request.args.get("transfer", secrets.token_hex(16))
    if not re.fullmatch(r"[0-9a-f]{1,64}", transfer):
        raise InputError("The transfer's name must be hexadecimal.")
    if total > MAX_UPLOAD_BYTES:
        raise InputError(
            f"{name} is {size(total)}, and the limit is {size(MAX_UPLOAD_BYTES)}. "
            "Compress it with gzip, or leave out what the analysis does not need."
        )
    path = disk.staging / f"{transfer}.part"
    if offset == 0:
        _drop_abandoned(disk.staging)
    finished = True
    try:
        disk.require_room(total - offset)  # at every piece, as other uploads arrive meanwhile
        with path.open("ab") as file:
            if file.tell() != offset or offset + (request.content_length or 0) > total:
                raise InputError(f"The upload of {name} was interrupted. Upload it again.")
            shutil.copyfileobj(request.stream, file, 2**20)
        finished = path.stat().st_size >= total
        return finish(path, name) if finished else {}
    finally:
        if finished:
            path.unlink(missing_ok=True)


def _drop_abandoned(staging: Path) -> None:
    for path in staging.glob("*.part"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()
