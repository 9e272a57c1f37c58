"""The measurements as they came, named and in a fixed order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.data.notes import Note
from reproscope.data.scale import Scale


@dataclass(frozen=True, kw_only=True, eq=False)
class Runs:
    values: np.ndarray  # runs × features
    table: pd.DataFrame  # as `label_runs` gives it, with the QC runs last
    features: list[str]
    file_rows: np.ndarray  # where each feature stood in the user's file
    feature_label: str
    axis: np.ndarray | None  # rising, where every feature's name is a number such as an m/z
    spectra: bool  # raw, with peaks still to be found
    scale: Scale
    origin: str  # the files, for messages
    notes: list[Note]

    @property
    def is_qc(self) -> np.ndarray:
        return self.table["qc"].to_numpy(bool)
