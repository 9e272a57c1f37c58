"""The choices that a user has, apart from the files."""

from typing import Literal

from pydantic import Field

from reproscope.data.source import Frozen

Distance = Literal["absolute", "euclidean", "correlation"]
DataKind = Literal["auto", "spectra", "table"]
Transform = Literal["auto", "log2", "none"]
Normalisation = Literal["auto", "total", "median", "none"]
SpectrumStep = Literal["baseline", "cube-root", "total", "gaussian", "savitzky-golay", "peaks"]

DISTANCE_NAMES: dict[Distance, str] = {
    "absolute": "sum of absolute differences",
    "euclidean": "Euclidean distance",
    "correlation": "1 − Pearson correlation",
}
STEP_NAMES: dict[SpectrumStep, str] = {
    "baseline": "baseline correction",
    "cube-root": "cube root",
    "total": "total ion current normalisation",
    "gaussian": "Gaussian smoothing",
    "savitzky-golay": "Savitzky-Golay smoothing",
    "peaks": "peak selection",
}


class Preprocessing(Frozen):
    data: DataKind = Field(
        default="auto", description="Raw spectra, or a table of peaks, genes or counts"
    )
    transform: Transform = Field(default="auto", description="For tables: take logarithms")
    normalise: Normalisation = Field(
        default="auto", description="For tables: give every measurement the same total or median"
    )
    steps: tuple[SpectrumStep, ...] = Field(
        default=tuple(STEP_NAMES), description="For raw spectra: the steps to apply"
    )
    peak_width: int | None = Field(
        default=None,
        ge=2,
        le=5000,
        description="For raw spectra: points across a peak at half height",
    )
    signal_to_noise: float = Field(
        default=3,
        gt=0,
        le=1000,
        description="For raw spectra: how far a peak must rise above the noise",
    )


class Columns(Frozen):
    """Columns of the sheet. One left unset is found by its name, and "" means none."""

    sample: str | None = None
    session: str | None = None
    group: str | None = None  # the class
