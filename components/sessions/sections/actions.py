"""What a user can do about a finding in one click, and take away. The result itself stays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core.blocks import Action
from reproscope.compute.sessions.specification import Sessions
from reproscope.data.result import Result
from reproscope.data.wording import count, listing, shorten


def leave_out(measurements: Sequence[str]) -> Action:
    what = (
        shorten(measurements[0], 40)
        if len(measurements) == 1
        else f"the {count(len(measurements), 'measurement')}"
    )
    return _adding("leave-out", f"Rerun without {what}", "leave_out", measurements)


def leave_out_sessions(number: int, sessions: Sequence[str]) -> Action:
    label = f"Rerun without {listing((shorten(name, 24) for name in sessions), 3)}"
    return _adding(f"leave-out-{number}", label, "leave_out_sessions", sessions)


def relabel(number: int, session: str, suspects: pd.DataFrame) -> Action:
    label = f"Accept {count(len(suspects), 'new label')} in {shorten(session, 40)}, and rerun"
    changes = suspects["measurement"] + "=" + suspects["resembles"]
    return _adding(f"relabel-{number}", label, "relabel", changes.tolist())


def correct(name: str) -> Action:
    label = (
        "Apply it: rerun, and get the corrected matrix" if name != "none" else "Rerun uncorrected"
    )
    return Action(f"correct-{name}", label, lambda old: _changed(old, correct=name))


def _adding(name: str, label: str, field: str, values: Sequence[str]) -> Action:
    return Action(
        name, label, lambda old: _changed(old, **{field: (*getattr(old, field), *values)})
    )


def _changed(old: Sessions, **fields: Any) -> Sessions:
    return Sessions(**dict(old) | fields)


def matrix(result: Result, tested: np.ndarray | None = None) -> pd.DataFrame:
    """The values as analysed, in the user's order. `tested` picks among those with results."""
    arrays = result.arrays
    rows, columns = arrays["matrix_rows"], arrays["matrix_columns"]
    if tested is not None:
        rows = rows[np.isin(rows, np.flatnonzero(arrays["matrix_tested"])[tested])]
    names = [result.facts["run_names"][column] for column in columns]
    frame = pd.DataFrame(arrays["matrix"][np.ix_(columns, rows)].T, columns=names)
    label = result.facts["feature_label"] or "feature"
    frame.insert(0, "feature" if label in names else label, arrays["matrix_features"][rows])
    return frame
