"""How long people wait, in a real Chromium."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import psutil
from playwright.sync_api import Browser

from benchmarks.timing import best_seconds, print_table
from reproscope.components.catalogue import EXAMPLES
from tests.browser.visitor import Visitor
from tests.server import ROOT, Server

Row = tuple[str, float, float]  # what, target, seconds

# Clicks, and waits until the page has changed and has painted what it asked the server for.
_CLICK = """async (target) => {
  const frame = () => new Promise(requestAnimationFrame);
  const sections = [...document.querySelectorAll("section.section:not([data-uses=''])")];
  const shown = () => sections.map((section) => section.textContent).join();
  const [before, start] = [shown(), performance.now()];
  target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  while (shown() === before) await frame();
  await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""


def seconds(work: Callable[[], object]) -> float:
    return best_seconds(work, 1)


def first_figure(visitor: Visitor) -> None:
    visitor.page.wait_for_function(
        "() => document.querySelector('#result .cartesianlayer .subplot')"
    )


def wait_until_idle() -> None:
    while psutil.cpu_percent(0.5) > 25:
        pass


@contextmanager
def warm_server(folder: Path) -> Iterator[Server]:
    with Server(folder) as server:
        time.sleep(1)
        wait_until_idle()
        yield server


def open_example(visitor: Visitor, slug: str) -> None:
    visitor.page.locator(f"a[href$='/example/{slug}']").click()
    first_figure(visitor)


def starts(folder: Path, browser: Browser) -> Iterator[Row]:
    for slug in ("breast", "tissues", "corn"):
        start = time.perf_counter()
        with (
            patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / f"kernels-{slug}")),
            Server(folder / f"first-{slug}") as server,
        ):
            visitor = Visitor(browser, server.url)
            visitor.open()
            open_example(visitor, slug)
            yield (
                f"Very first start, to the first figure of “{slug}”",
                15,
                time.perf_counter() - start,
            )
            visitor.context.close()
    start = time.perf_counter()
    with Server(folder / "later") as server:
        visitor = Visitor(browser, server.url)
        visitor.open()
        yield "Start, to the first page", 3, time.perf_counter() - start
        visitor.context.close()


def examples(server: Server, browser: Browser) -> Iterator[Row]:
    for slug in EXAMPLES:
        visitor = Visitor(browser, server.url)
        visitor.open()
        wait_until_idle()
        yield (
            f"Example “{slug}”, click to first figure",
            2,
            seconds(partial(open_example, visitor, slug)),
        )
        visitor.finished()
        link = visitor.page.url
        visitor.context.close()
        if slug in ("breast", "tissues", "corn"):
            yield from shared_link(f"“{slug}”", link, server, browser)


def shared_link(name: str, link: str, server: Server, browser: Browser) -> Iterator[Row]:
    visitor = Visitor(browser, server.url)
    wait_until_idle()
    waited = seconds(lambda: (visitor.page.goto(link, wait_until="commit"), first_figure(visitor)))
    yield f"A link to {name} in a cold browser, to the first figure", 1.5, waited
    visitor.settle()
    if visitor.page.locator(".selectable [row-index='5']").count():
        times = []
        for row in range(1, 6):
            wait_until_idle()
            cell = visitor.page.locator(f".selectable [row-index='{row}'] .ag-cell").first
            cell.scroll_into_view_if_needed()
            times.append(cell.evaluate(_CLICK))
        yield f"Another pathway or cell of {name}", 0.2, median(times)
    visitor.context.close()


def collections(server: Server, browser: Browser) -> Iterator[Row]:
    for name in ("Reactome", "GO biological process"):
        visitor = Visitor(browser, server.url)
        page = visitor.open("/example/breast")
        visitor.finished()
        visitor.click("Change settings")
        page.get_by_role("combobox", name="Collections").press("Backspace")
        visitor.settle()
        visitor.choose("Collections", name)
        page.keyboard.press("Escape")
        wait_until_idle()
        yield (
            f"All of {name}, Run to first figure",
            2,
            seconds(lambda v=visitor: (v.click("Run"), first_figure(v))),
        )
        visitor.finished()
        link = page.url
        visitor.context.close()
    yield from shared_link("all of GO", link, server, browser)


def rows(folder: Path, browser: Browser) -> Iterator[Row]:
    with warm_server(folder / "data") as server:
        yield from examples(server, browser)
        yield from collections(server, browser)
    yield from starts(folder, browser)
    help_command = [sys.executable, ROOT / "app.py", "--help"]
    yield "`--help`", 0.3, best_seconds(lambda: subprocess.check_output(help_command))


def main(folder: Path, browser: Browser) -> None:
    print_table(
        ["Wait", "Aim, s", "Measured, s"],
        ((what, aim, f"{s:.2f}") for what, aim, s in rows(folder, browser)),
    )
