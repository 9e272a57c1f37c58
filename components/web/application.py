"""Puts the pages, callbacks and routes together."""

import logging
from functools import partial
from importlib.resources import files

import dash
from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from reproscope.components.web import (
    downloads,
    forms,
    library,
    result,
    result_actions,
    results,
    shell,
    uploads,
)
from reproscope.components.web.access import Access, protect
from reproscope.components.web.site import Site
from reproscope.compute.workspace import Workspace
from reproscope.data.errors import explain

log = logging.getLogger(__name__)

_SHELL_ENDPOINTS = {
    "/",
    "/<path:path>",
    "/_dash-layout",
    "/_dash-dependencies",
    "/_dash-component-suites/<string:package_name>/<path:fingerprinted_path>",
    "_dash_assets.static",
    "health",
}
_REACT = "19.2.4"  # Mantine needs 19, and Dash starts with 18
_PLOTLY = "/_dash-component-suites/plotly/package_data/plotly.min.js"
_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="PREFIX/assets/logo.svg">{%css%}
<link rel="preload" as="script" fetchpriority="low" href="PREFIXPLOTLY"></head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def create(workspace: Workspace, access: Access) -> dash.Dash:
    dash._dash_renderer._set_react_version(_REACT)
    server = Flask("reproscope", static_folder=None)
    server.extensions["reproscope"] = Site(workspace, access)
    server.config.update(COMPRESS_LEVEL=1, COMPRESS_STREAMS=False, SEND_FILE_MAX_AGE_DEFAULT=3600)
    server.before_request(access.guard)
    server.register_error_handler(Exception, _answer_error)
    server.add_url_rule("/health", "health", lambda: {"status": "ok"})
    server.register_blueprint(uploads.routes)
    server.register_blueprint(downloads.routes)

    app = dash.Dash(
        "reproscope",
        server=server,  # type: ignore[arg-type]
        title="ReproScope",
        update_title=None,
        index_string=_INDEX.replace("PLOTLY", _PLOTLY).replace("PREFIX", access.prefix),
        assets_folder=str(files("reproscope.assets")),
        routes_pathname_prefix="/",
        requests_pathname_prefix=access.prefix + "/",
        suppress_callback_exceptions=True,
        compress=True,
        enable_mcp=False,
        shared_storage=None,
        add_log_handler=False,
        on_error=shell.show_error,
    )
    app.layout = shell.layout

    shell.register(app)
    result.register(app)
    access.public_callbacks = set(app.callback_map)
    access.public_endpoints = _SHELL_ENDPOINTS | downloads.PUBLIC
    for module in (forms, library, results, result_actions):
        module.register(app)

    server.after_request(partial(protect, script_hashes=list(app.csp_hashes())))
    server.after_request(_let_browsers_keep_plotly)
    return app


def _let_browsers_keep_plotly(response: Response) -> Response:
    """It is most of what a page loads, and Dash serves it with no lifetime."""
    if request.path == _PLOTLY:
        response.cache_control.max_age = 24 * 3600
    return response


def _answer_error(error: Exception) -> Response | HTTPException:
    if isinstance(error, HTTPException):
        return error
    if message := explain(error):
        return Response(message, 400, mimetype="text/plain")
    # The rule, not the path: a path may hold a link's token.
    log.error("%s %s failed", request.method, request.url_rule, exc_info=error)
    return Response("ReproScope hit a fault; its log has the details.", 500, mimetype="text/plain")
