"""A finished analysis: a snapshot that needs neither the inputs nor the code that made it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reproscope.data.versions import FORMAT, current_versions


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    summary: list[str]  # plain sentences, the most important first
    account: list[str]  # what was read, matched, merged, transformed and left out
    methods: str  # a paragraph with citations, ready for a paper
    # Small JSON values that views need. "csv_only" names tables too long for the JSON twin.
    facts: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # each downloads as NAME.csv
    arrays: dict[str, np.ndarray] = field(default_factory=dict)  # numbers behind views; not served
    complete: bool = True  # False for estimates, whose uncertainty is still to come
    versions: dict[str, str] = field(default_factory=current_versions)
    format: int = FORMAT  # in which it was stored
