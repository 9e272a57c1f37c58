"""The measurements as they came, named and in a fixed order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False)
class Runs:
    values: np.ndarray  # runs × features
    table: pd.DataFrame  # measurement, sample, session, class and qc of each run; QC runs last
    features: list[str]
    axis: np.ndarray | None  # rising, where every feature's name is a number such as an m/z
    axis_title: str
    spectra: bool  # raw, with peaks still to be found
    origin: str  # the files, for messages
    account: list[str]

    @property
    def is_qc(self) -> np.ndarray:
        return self.table["qc"].to_numpy(bool)
