"""Puts a result's sentences in order, the most important first."""

from collections.abc import Mapping

import pandas as pd

from reproscope.compute.sessions.preparation.layout import Layout
from reproscope.compute.sessions.specification import CORRECTION_NAMES
from reproscope.compute.sessions.summary import corrections
from reproscope.compute.sessions.summary.features import WITHOUT_REPEATS
from reproscope.compute.sessions.summary.verdicts import NOT_ANSWERED, Verdict, headline
from reproscope.data.wording import count

_PROVISO = " The doubtful measurements may sway this."


def summary(
    layout: Layout,
    tests: dict[int, Verdict],
    checks: Mapping[str, str],
    tables: Mapping[str, pd.DataFrame],
    applied: str,
) -> list[str]:
    def said(*names: str) -> list[str]:
        return [checks[name] for name in names if name in checks]

    doubtful = len(tables.get("suspects", ()))
    verdicts = [verdict for _, verdict in sorted(tests.items())]
    confounding = [str(layout.confounded)] if layout.confounded else []
    # A fit to the sessions hides them in these samples whatever it is worth, which is no headline.
    flattered = corrections.caution(applied)
    if "batches" in checks:
        first, *rest = [
            *([corrections.BY_CONSTRUCTION] if flattered else said("batches")),
            *said("corrections"),
            *confounding,
            *said("variance", "transfer", "qc"),
            *(verdict.sentence for verdict in verdicts if verdict.answer != NOT_ANSWERED),
            WITHOUT_REPEATS,
        ]
    else:
        claims = {n: each for n, each in tests.items() if n != 1 or each.answer == "Yes"}
        first = headline(claims if flattered else tests, len(layout.samples), len(layout.sessions))
        first += f" Check {count(doubtful, 'measurement')} first." * bool(doubtful)
        odd = "sessions" in tables and tables["sessions"]["odd"].any()
        urgent = [name for name, found in (("swaps", doubtful), ("odd", odd)) if found]
        rest = [
            *said(*urgent),
            *(advice + _PROVISO * bool(doubtful) for advice in said("corrections")),
            *(verdict.sentence for verdict in verdicts),
            *confounding,
            *said(*(name for name in ("swaps", "odd") if name not in urgent)),
            *said("reliability", "drift", "qc"),
        ]
    if applied != "none":
        first = f"After {CORRECTION_NAMES[applied]}: {first[0].lower()}{first[1:]}"
    return list(filter(None, [first, flattered, *rest]))
