"""30 viewers browse every example while two jobs keep every core busy.

python -m benchmarks.load

Each viewer opens a result, then makes a few choices in it, with one to three seconds between
clicks. Every answer is compared with the one that the same request gets on an idle server.
"""

import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from gzip import decompress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.timing import print_table
from reproscope.components.catalogue import EXAMPLES
from reproscope.components.core.blocks import Choice, Section, Table
from reproscope.components.outline import outline
from reproscope.data.store import Store
from tests.caller import Caller
from tests.server import Server, eventually
from tests.studies import endless

VIEWERS, SECONDS, CHOICES_IN_A_RESULT = 30, 60, 4


@dataclass(frozen=True)
class Click:
    token: str
    sections: tuple[str, ...]  # that it asks for
    view: tuple[tuple[str, str], ...] = ()  # none if it opens the result

    def make(self, caller: Caller) -> tuple[float, int]:
        """The seconds until all of it is answered, and the answers' hash."""
        start, values = time.perf_counter(), {"token": self.token, "view": dict(self.view)}
        answers = [] if self.view else [caller.page(f"/r/{self.token}")]
        answers += [caller.trigger("section", values, section=name) for name in self.sections]
        seconds = time.perf_counter() - start
        bodies = [decompress(a.data) if a.content_encoding else a.data for a in answers]
        assert all(answer.status_code == 200 for answer in answers)
        assert not any(b"sendNotifications" in body for body in bodies)
        return seconds, hash(tuple(bodies))


def choices(token: str, sections: list[Section]) -> Iterator[Click]:
    views: list[dict[str, str]] = []
    for block in (block for section in sections for block in section.blocks({})):
        if isinstance(block, Choice):
            views += [{block.parameter: value} for value in list(block.options)[:4]]
        elif isinstance(block, Table) and block.select:
            rows = block.frame.head(20).to_dict("records")
            views += [{name: str(row[key]) for name, key in block.select.items()} for row in rows]
    for view in views:
        redrawn = tuple(section.name for section in sections if view.keys() & set(section.uses))
        yield Click(token, redrawn, tuple(view.items()))


def browse(url: str, offered: dict[str, list[Click]], seed: int) -> list[tuple[Click, float, int]]:
    caller, rng, made = Caller(url), random.Random(seed), []
    assert caller.callbacks  # fetched with the application, before any click
    caller.headers["Accept-Encoding"] = "gzip"
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        token = rng.choice(list(offered))
        opening, *within = offered[token]
        for click in [opening, *rng.choices(within, k=CHOICES_IN_A_RESULT)]:
            time.sleep(rng.uniform(1, 3))
            made.append((click, *click.make(caller)))
    return made


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data") as server:
        caller, store, offered = Caller(server.url), Store(server.folder), {}
        for slug in EXAMPLES:
            caller.page(f"/example/{slug}")
        for link in store.links.all():
            caller.finished(link.id)
            sections = outline(link.specification["kind"], store.results.load(link.key))
            later = tuple(section.name for section in sections[1:] if not section.folded)
            offered[link.id] = [Click(link.id, later), *choices(link.id, sections)]
        jobs = [caller.start(endless(n).archive()) for n in range(2)]
        eventually(lambda: psutil.cpu_percent(1) > 95)
        with ThreadPoolExecutor(VIEWERS) as viewers:
            visits = viewers.map(lambda seed: browse(server.url, offered, seed), range(VIEWERS))
            made = [each for visit in visits for each in visit]
        busy = psutil.cpu_percent()
        assert all(map(caller.is_running, jobs))
        for job in jobs:
            caller.press(job, "cancel")
        alone = {click: click.make(caller) for click in {click for click, _, _ in made}}

    def row(name: str, seconds: list[float]) -> list[object]:
        return [name, len(seconds), *(f"{s * 1000:.0f}" for s in np.percentile(seconds, [50, 95]))]

    print_table(
        ["clicks", "number", "median, ms", "95th percentile, ms"],
        [
            row("all", [seconds for _, seconds, _ in made]),
            row("opening a result", [seconds for c, seconds, _ in made if not c.view]),
            row("choosing within one", [seconds for c, seconds, _ in made if c.view]),
            row("all, for one viewer with no jobs", [alone[click][0] for click, _, _ in made]),
        ],
    )
    differing = sum(answer != alone[click][1] for click, _, answer in made)
    print(f"\nCores {busy:.0f}% busy. No errors. {differing} answers differ from an idle server's.")


if __name__ == "__main__":
    main()
