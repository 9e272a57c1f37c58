"""Files made from a result or an example."""

import io
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from typing import IO, Any

from flask import Blueprint, Response, abort, jsonify, request, send_file

from reproscope.components.catalogue import EXAMPLES
from reproscope.components.core.blocks import Download, Table
from reproscope.components.outline import REVISION, find_block, find_items, outline, tabs
from reproscope.components.report import laid_out, report
from reproscope.components.web.site import site, workspace
from reproscope.compute.core.specification import method_version_of
from reproscope.compute.export import Exported, result_json, write_archive
from reproscope.compute.migrations import is_revised, specification_of
from reproscope.data.result import Result
from reproscope.data.spreadsheet import csv_parts
from reproscope.data.store.links import Link
from reproscope.data.versions import current_versions

routes = Blueprint("downloads", __name__)
PUBLIC = {
    f"downloads.{name}" for name in ("table", "tables", "items", "twin", "html_report", "analysis")
}
_MOST_FOUND, _MOST_STEPPED = 30, 5000


@routes.get("/r/<token>/tables/<section>/<name>.csv")
def table(token: str, section: str, name: str) -> Response:
    found, result = _result(token)
    place = outline(found.specification["kind"], result), section, request.args
    if shown := find_block(*place, Table, name):
        frame = shown.frame
    elif site().access.has_key() and (offered := find_block(*place, Download, name)):
        frame = offered.frame()
    else:
        abort(404)
    response = Response(csv_parts(frame), mimetype="text/csv")
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}.csv")
    return response


@routes.get("/r/<token>/tables.zip")
def tables(token: str) -> Response:
    files = {f"{name}.csv": csv_parts(frame) for name, frame in _result(token)[1].tables.items()}
    return _attachment(_zipped(files), "tables.zip")


@routes.get("/r/<token>/items.json")
def items(token: str) -> Response:
    """Those that `find` matches, or else those of one `tab`, in order."""
    found, result = _result(token)
    shown, query = tabs(found.specification["kind"], result), request.args.get("find", "")
    wanted = [tab for tab in shown if query or tab.name == request.args.get("tab")]
    return jsonify(find_items(wanted, query, _MOST_FOUND if query else _MOST_STEPPED))


@routes.get("/r/<token>.json")
def twin(token: str) -> Response:
    found, result = _result(token)
    content = result_json(result, found.specification, found.title, found.note)
    return Response(content, mimetype="application/json")


@routes.get("/r/<token>/report.html")
def html_report(token: str) -> Response:
    found, result = _result(token)
    kind = found.specification["kind"]
    note = f"{REVISION}\n{found.note}".strip() if is_revised(found) else found.note
    page = report(kind, result, found.title, note, laid_out(kind, result, request.args))
    return _attachment(page.encode(), "report.html")


@routes.get("/r/<token>/analysis.json")
def analysis(token: str) -> Response:
    return _attachment(_exported(token).json(), "analysis.json")


@routes.get("/r/<token>/analysis.zip")
def analysis_with_inputs(token: str) -> Response:
    store = workspace().store
    archive = tempfile.TemporaryFile(dir=store.disk.staging)  # noqa: SIM115 (the response closes it)
    try:
        write_archive(archive, _exported(token), store.uploads)
    except BaseException:
        archive.close()
        raise
    archive.seek(0)
    return _attachment(archive, "analysis.zip")


@routes.get("/templates/<slug>.zip")
def templates(slug: str) -> Response:
    if slug not in EXAMPLES:
        abort(404)
    files = workspace().example_files(EXAMPLES[slug])
    return _attachment(_zipped({name: [content] for name, content in files.items()}), f"{slug}.zip")


def _result(token: str) -> tuple[Link, Result]:
    found = workspace().store.links.get(token)
    result = workspace().result(found) if found else None
    if found is None or result is None:
        abort(404, "This link leads to no result, or the result is not ready.")
    return found, result


def _exported(token: str) -> Exported:
    """Needs no result, so that a run that failed here can be taken to a larger machine."""
    found = workspace().store.links.get(token) or abort(404, "This link leads to no result.")
    return Exported(
        specification_of(found),
        found.title,
        found.note,
        workspace().store.results.index(found.key).get("versions") or current_versions(),
        method_version=method_version_of(found.key),
    )


def _attachment(content: bytes | IO[bytes], name: str) -> Response:
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    response = send_file(file, as_attachment=True, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response


def _zipped(files: Mapping[str, Iterable[bytes]]) -> IO[bytes]:
    """In memory while it is small, so that a full disk does not stop it."""
    file: Any = tempfile.SpooledTemporaryFile(2**25)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, parts in files.items():
            with archive.open(name, "w") as member:
                member.writelines(parts)
    file.seek(0)
    return file
