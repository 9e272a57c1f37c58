"""How long people wait, in a real Chromium."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from unittest.mock import patch

import psutil
from playwright.sync_api import Browser

from benchmarks.timing import best_seconds, print_table
from tests.browser.visitor import Visitor
from tests.server import ROOT, Server

EXAMPLES = ["breast", "cortex", "sarcoma", "breast-modules"]
_FIGURE = "#result .cartesianlayer .subplot"
# Steps to the next item, and waits until its detail has changed and has been painted.
_STEP = """async (button) => {
  const frame = () => new Promise(requestAnimationFrame);
  const detail = document.querySelector(".split > :last-child");
  const [before, start] = [detail.textContent, performance.now()];
  button.click();
  while (detail.textContent === before) await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""


def seconds(work: Callable[[], object]) -> float:
    return best_seconds(work, 1)


def first_figure(visitor: Visitor) -> None:
    visitor.page.wait_for_function(f"() => document.querySelector('{_FIGURE}')")


def wait_until_idle() -> None:
    while psutil.cpu_percent(0.25) > 25:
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


def waits(slug: str, server: Server, browser: Browser) -> list[float]:
    visitor = Visitor(browser, server.url)
    visitor.open()
    wait_until_idle()
    first = seconds(lambda: open_example(visitor, slug))
    whole = first + seconds(visitor.finished)
    link = visitor.page.url
    visitor.context.close()

    guest = Visitor(browser, server.url)
    wait_until_idle()
    cold = seconds(lambda: (guest.page.goto(link, wait_until="commit"), first_figure(guest)))
    steps = []
    for _ in range(5):
        wait_until_idle()
        steps.append(guest.page.get_by_label("Next item").evaluate(_STEP))
    guest.context.close()
    return [first, whole, cold, median(steps)]


def since_start(folder: Path, browser: Browser, slug: str | None = None) -> float:
    start = time.perf_counter()
    with Server(folder) as server:
        visitor = Visitor(browser, server.url)
        visitor.open()
        if slug:
            open_example(visitor, slug)
        waited = time.perf_counter() - start
        visitor.context.close()
    return waited


def main(folder: Path, browser: Browser) -> None:
    with warm_server(folder / "data") as server:
        print_table(
            ["Example", "First figure, s", "Everything, s", "Cold link, s", "Another item, s"],
            ([slug, *(f"{s:.2f}" for s in waits(slug, server, browser))] for slug in EXAMPLES),
        )
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "kernels")):
        very_first = since_start(folder / "first", browser, EXAMPLES[0])
    help_command = [sys.executable, ROOT / "app.py", "--help"]
    starts = {
        "Very first start, to the first figure of breast": very_first,
        "Start, to the first page": since_start(folder / "later", browser),
        "`--help`": best_seconds(lambda: subprocess.check_output(help_command)),
    }
    print_table(["Wait", "s"], ((what, f"{s:.2f}") for what, s in starts.items()))
