"""Every analysis through the function, the command line and the page, at three sizes."""

import json
import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import psutil
from playwright.sync_api import Browser

from benchmarks.cases import Arguments, cases
from benchmarks.page import first_figure, warm_server
from benchmarks.timing import peak_bytes, print_table
from reproscope.compute.analyses import parse
from reproscope.compute.core.specification import Context
from reproscope.data.reading import read
from tests.browser.visitor import Visitor
from tests.server import ROOT, Server

HEADER = [
    "Job",
    "Function: estimates, s",
    "all, s",
    "added MB",
    "Command: s",
    "peak MB",
    "Page: first figure, s",
    "all, s",
    "largest worker, MB",
]


def command(arguments: Arguments) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, ROOT / "app.py", *arguments], stdout=subprocess.DEVNULL
    )
    peak = 0.0
    while process.poll() is None:
        with suppress(IndexError):  # it has just ended
            peak = max(peak, peak_bytes(process.pid) / 1e6)
        time.sleep(0.01)
    assert process.returncode == 0
    return time.perf_counter() - start, peak


def function(exported: dict, out: Path) -> tuple[float, float, float]:
    """With the inputs already read."""
    specification = parse(exported["specification"])
    specification.warm_up()
    load = cache(
        lambda source: read(out / exported["paths"][source.sha256], source.name, source.options)
    )
    specification.preview(Context(load))
    start = time.perf_counter()
    times = [time.perf_counter() - start for _ in specification.run(Context(load))]
    tracemalloc.start()
    list(specification.run(Context(load)))
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return times[0], times[-1], peak


def page(exported: dict, out: Path, server: Server, browser: Browser) -> tuple[float, float, float]:
    """From starting the job, with its inputs in the library."""

    def post(route: str, path: Path) -> dict:
        content, query = path.read_bytes(), {"name": path.name, "transfer": os.urandom(8).hex()}
        for offset in range(0, len(content), 2**23):
            piece = urlencode(query | {"offset": offset, "size": len(content)})
            address = f"{server.url}/api/{route}?{piece}"
            with urlopen(address, content[offset : offset + 2**23]) as answer:
                reply = json.load(answer)
        return reply

    for path in exported["paths"].values():
        post("upload", out / path)
    visitor = Visitor(browser, server.url)
    visitor.open()
    start = time.perf_counter()
    visitor.page.evaluate(
        "href => reproscope.open(href)", post("import", out / "analysis.json")["href"]
    )
    first_figure(visitor)
    first = time.perf_counter() - start
    visitor.page.locator("#status progress").wait_for(state="detached", timeout=0)
    whole = time.perf_counter() - start
    visitor.context.close()
    workers = psutil.Process(server.process.pid).children()
    return first, whole, max(peak_bytes(worker.pid) for worker in workers) / 1e6


def rows(folder: Path, browser: Browser) -> Iterator[list[str]]:
    for n, (name, arguments) in enumerate(cases(folder)):
        out = folder / f"out{n}"
        by_command = command([*arguments, "--out", out])
        exported = json.loads((out / "analysis.json").read_bytes())
        with warm_server(folder / f"data{n}") as server:
            by_page = page(exported, out, server, browser)
        figures = (*function(exported, out), *by_command, *by_page)
        yield [name, *(f"{x:,.0f}" if x >= 10 else f"{x:.2g}" for x in figures)]


def main(folder: Path, browser: Browser) -> None:
    print_table(HEADER, rows(folder, browser))
