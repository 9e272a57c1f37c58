"""Everything that decides the numbers of a sessions analysis."""

from typing import ClassVar, Literal

from reproscope.compute.core.specification import Specification
from reproscope.data.dataset_source import DatasetSource
from reproscope.data.options import option
from reproscope.data.source import Frozen
from reproscope.data.wording import count, listing

Distance = Literal["absolute", "euclidean", "correlation"]
SpectrumStep = Literal["baseline", "cube-root", "total", "gaussian", "savitzky-golay", "peaks"]
Correction = Literal["none", "total", "median", "pqn", "quantile", "shifts", "combat", "drift"]

USUAL_ICC = 0.75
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
CORRECTION_NAMES: dict[str, str] = {
    "none": "no correction",
    "total": "total normalisation",
    "median": "median normalisation",
    "pqn": "probabilistic quotient normalisation",
    "quantile": "quantile normalisation",
    "shifts": "removal of each session's shifts",
    "combat": "ComBat",
    "drift": "drift correction from QC runs",
}


def _labels[Key](names: dict[Key, str]) -> dict[Key, str]:
    return {key: name[0].upper() + name[1:] for key, name in names.items()}


class Preprocessing(Frozen):
    data: Literal["auto", "table", "spectra"] = option(
        "auto",
        "The measurements are",
        "A table of peaks, genes or counts, or raw mass spectra.",
        labels={"auto": "As detected", "table": "A table", "spectra": "Raw spectra"},
    )
    transform: Literal["auto", "log2", "none"] = option(
        "auto",
        "Transform",
        "Automatic takes log2 of a table's intensities or counts, unless they are logged already.",
        labels={"auto": "Automatic", "log2": "log2"},
    )
    normalise: Literal["auto", "total", "median", "none"] = option(
        "auto",
        "Normalise each measurement by",
        "Automatic scales a table's counts to one total, and leaves other values alone.",
        labels={"auto": "Automatic"},
    )
    steps: tuple[SpectrumStep, ...] = option(
        tuple(STEP_NAMES), "Steps", "For raw spectra.", labels=_labels(STEP_NAMES)
    )
    peak_width: int | None = option(
        None,
        "Peak width",
        "Points across a peak at half its height. Unset: measured on the mean spectrum.",
        ge=2,
        le=5000,
    )
    signal_to_noise: float = option(
        3, "Signal to noise", "That a peak needs. Lower it to keep fainter peaks.", gt=0, le=1000
    )


class Sessions(Specification):
    method_version: ClassVar[int] = 2

    kind: Literal["sessions"] = "sessions"
    dataset: DatasetSource  # one matrix in all, or one for each session
    contrast: tuple[str, str] | None = None
    keep_qc: bool = option(
        False,
        "Treat QC runs and blanks as samples",
        "Otherwise runs called QC or pool are reported apart, and blanks are left out.",
    )
    leave_out: tuple[str, ...] = option(
        (), "Measurements to leave out", "As suspects.csv names them."
    )
    leave_out_sessions: tuple[str, ...] = option((), "Sessions to leave out")
    relabel: tuple[str, ...] = option(
        (), "Measurements to relabel", "Each as MEASUREMENT=SAMPLE. It takes that sample's class."
    )
    preprocessing: Preprocessing = Preprocessing()
    correct: Correction = option(
        "none",
        "Correction",
        "The tests then use the corrected values, and you get them as corrected.csv.",
        labels=_labels(CORRECTION_NAMES),
    )
    min_icc: float | None = option(
        None,
        "Least ICC of a reliable feature",
        f"If set, you get those features as filtered.csv. Unset: {USUAL_ICC}.",
        gt=0,
        lt=1,
    )
    distance: Distance = option(
        "absolute",
        "Distance",
        "Between two whole profiles, in Tests 1 and 2.",
        labels=_labels(DISTANCE_NAMES),
    )
    mixes: int | None = option(
        None, "Mixed data sets", "Unset: 1,000, or fewer in a large study.", ge=1, le=10_000
    )
    splits: int | None = option(
        None,
        "Splits",
        "Into training and test samples. Unset: 30, or fewer in a large study.",
        ge=3,
        le=300,
    )

    def title(self) -> str:
        changes = (
            f"without {listing(self.leave_out_sessions, 2)}" * bool(self.leave_out_sessions),
            f"without {count(len(self.leave_out), 'measurement')}" * bool(self.leave_out),
            f"with {count(len(self.relabel), 'label')} changed" * bool(self.relabel),
            f"after {CORRECTION_NAMES[self.correct]}" * (self.correct != "none"),
        )
        return ", ".join(filter(None, [f"Sessions in {self.dataset.name}", *changes]))
