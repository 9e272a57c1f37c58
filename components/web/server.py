"""Serves the application with waitress until it is told to stop."""

import logging
import os
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import ExitStack, suppress

import waitress
from filelock import FileLock, Timeout

from reproscope.components.web.access import Access
from reproscope.components.web.application import create
from reproscope.components.web.owner import Listener
from reproscope.components.web.uploads import MAX_REQUEST_BYTES, PIECE_BYTES
from reproscope.compute.jobs.settings import Settings
from reproscope.compute.workspace import Workspace
from reproscope.data.errors import InputError
from reproscope.data.store import ADDRESS, LOCK

_THREADS = 24  # most of them wait on a worker or an upload


def serve(settings: Settings, host: str, port: int, public_url: str | None, browse: bool) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    workspace = Workspace(settings)
    try:
        ownership = FileLock(settings.folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another ReproScope is using {settings.folder}. Stop it, or choose another --data-dir."
        ) from None
    with ownership, ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        workspace.tidy()
        workspace.store.disk.hold_temporary_files()
        access = Access.of(host, public_url, workspace.store.disk)
        if access.key is None:
            listener = stack.enter_context(Listener(listener))
            access.owners = listener.owners
        server = waitress.create_server(
            create(workspace, access).server,
            sockets=[listener],
            url_prefix=access.prefix,
            threads=_THREADS,
            connection_limit=500,
            max_request_body_size=MAX_REQUEST_BYTES,
            recv_bytes=2**20,
            # Never through a temporary file, so that pages and refusals outlive a full disk.
            inbuf_overflow=2 * PIECE_BYTES,
            outbuf_overflow=2**30,
            clear_untrusted_proxy_headers=False,  # `Access` looks for them, and trusts none
            ident="ReproScope",
        )
        address = access.public_url or _address(host, listener.getsockname()[1])
        with suppress(OSError):  # a full disk must not keep its owner from freeing it
            workspace.store.disk.write_json(settings.folder / ADDRESS, address)
        print(f"ReproScope is at {address}/\nIts data are in {settings.folder}", flush=True)
        if access.key:
            print(f"Access key: {access.key}", flush=True)
        if browse and _has_screen():
            threading.Thread(target=webbrowser.open, args=(f"{address}/",), daemon=True).start()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        try:
            workspace.workers.start()
            server.run()
        finally:
            workspace.workers.stop()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port} ({error}). Try another --port or --host."
        ) from None


def _address(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
