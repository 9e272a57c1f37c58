"""What the tests and checks have found so far."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.preparation.study import PreparedStudy
from reproscope.compute.sessions.stats.design import Unanswerable
from reproscope.compute.sessions.summary import verdicts


@dataclass(eq=False)
class Findings:
    study: PreparedStudy
    runner: Runner
    tests: dict[int, verdicts.Verdict] = field(default_factory=dict)
    checks: dict[str, str] = field(default_factory=dict)  # a sentence each
    facts: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def test(self, number: int, answer: Callable[[], verdicts.Verdict]) -> None:
        try:
            self.tests[number] = answer()
        except Unanswerable as reason:
            self.tests[number] = verdicts.unanswered(number, str(reason))

    def check(self, name: str, otherwise: str, answer: Callable[..., str], *given: Any) -> None:
        try:
            self.checks[name] = answer(self, *given)
        except Unanswerable as reason:
            self.checks[name] = f"{otherwise}: {reason}."

    def tests_table(self) -> pd.DataFrame:
        rows = [
            {"test": number, "question": verdicts.QUESTIONS[number], **asdict(verdict)}
            for number, verdict in sorted(self.tests.items())
        ]
        table = pd.DataFrame(rows)
        return table[[*table.columns.drop("sentence"), "sentence"]]
