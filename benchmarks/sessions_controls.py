"""How often the sessions analysis raises a false alarm, and finds a true fault, in real data.

python -m benchmarks.sessions_controls [negative] [positive] [--runs N] [--testdata DIR]
"""

import argparse
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.sessions_calibration import Inline
from benchmarks.timing import print_table
from reproscope.compute.core.example import BUNDLE
from reproscope.compute.core.specification import Context
from reproscope.compute.sessions.specification import Sessions
from reproscope.data.content import Matrix, Sheet
from reproscope.data.dataset_source import DatasetSource
from reproscope.data.result import Result
from reproscope.data.source import Source

FEATURES = 400  # drawn afresh for each study
EFFORT = {"resamples": 199, "mixes": 99, "splits": 6}
TESTDATA = Path(__file__).parents[2] / "shared" / "testdata"
SARCOMA_OUTLIERS = "MXF632|MXF2516|PMFH30|PMFH759|PMFH763|PMFH814|PMFH816|PMFH817"

type Study = tuple[pd.DataFrame, pd.DataFrame]  # measurements × features, and their labels
type Rng = np.random.Generator


def analyse(study: Study, rng: Rng, *, whole: bool = True, **settings: Any) -> Result:
    """Unless `whole`, the first result: Tests 1 and 2, and the checks."""
    values, labels = study
    values = values.sample(min(FEATURES, values.shape[1]), axis=1, random_state=rng)
    names = [f"run{row}" for row in range(len(labels))]
    contents = {
        "matrix": Matrix(features=list(values), samples=names, values=values.to_numpy().T.copy()),
        "sheet": Sheet(
            table=labels.astype(str).assign(measurement=names).reset_index(drop=True),
            sample_column="measurement",
        ),
    }
    matrix, sheet = (Source(sha256="0" * 64, name=name) for name in contents)
    settings = EFFORT | {"seed": int(rng.integers(2**32))} | settings
    specification = Sessions(dataset=DatasetSource(matrices=(matrix,), sheet=sheet), **settings)
    results = specification.run(Context(lambda source: contents[source.name], Inline()))
    return list(results)[-1] if whole else next(results)


def _read(matrix: Path, sheet: Path) -> Study:
    labels = pd.read_csv(sheet, dtype=str)
    values = pd.read_csv(matrix, index_col=0).rename(index=str).T.loc[labels.iloc[:, 0]]
    return values.reset_index(drop=True), labels


@cache
def cohort(name: str) -> Study:
    """Patients who were each measured once, in two classes."""
    if name == "breast":
        values, labels = _read(
            *(BUNDLE / f"breast/rnaseq.{end}" for end in ("csv.gz", "samples.csv"))
        )
        classes = labels.iloc[:, 1] == "LumA"
    else:
        values, labels = _read(
            *(TESTDATA / f"cohorts/{name}.{e}" for e in ("csv.gz", "samples.csv"))
        )
        classes = labels["lineage"] == "B" if name == "all" else labels["class"] == "Cancer"
    return values, pd.DataFrame({"class": classes})


@cache
def repeated(name: str) -> Study:
    """Real repeats on the log scale, or absorbances, less the samples with a doubtful one."""
    if name == "sarcoma":
        files = [
            pd.read_csv(BUNDLE / f"sarcoma/{n}.csv.gz", index_col=0) for n in ("benchmark", "test")
        ]
        counts = pd.concat(files, axis=1).T
        totals = counts.sum(axis=1)
        values = np.log2(1 + counts.mul(totals.median() / totals, axis=0)).reset_index(drop=True)
        labels = pd.DataFrame({"sample": counts.index, "session": np.repeat([0, 1], 54)})
        labels["class"] = labels["sample"].str[:3]
    elif name == "corn":
        values, labels = _read(BUNDLE / "corn/matrix.csv.gz", BUNDLE / "corn/samples.csv")
    else:
        values, labels = _read(TESTDATA / "mtbls79/matrix.csv.gz", TESTDATA / "mtbls79/samples.csv")
        values = np.log2(values.dropna(axis=1))
    kept = ~labels["sample"].str.fullmatch(f"{SARCOMA_OUTLIERS}|C8|S8|QC.*")
    return values[kept], labels.loc[kept, ["sample", "session", "class"]]


def strangers(name: str, samples: int, sessions: int, rng: Rng) -> Study:
    """A random split: different patients of one class are called one sample's repeats."""
    values, labels = cohort(name)
    sides = [rng.permutation(np.flatnonzero(labels["class"] == side)) for side in (False, True)]
    first = min(samples // 2, len(sides[0]) // sessions) * sessions
    rows = np.append(sides[0][:first], sides[1][: samples * sessions - first])
    sample, session = np.divmod(np.arange(len(rows)), sessions)
    return values.iloc[rows], labels.iloc[rows].assign(sample=sample, session=session)


def some(name: str, samples: int, rng: Rng) -> Study:
    values, labels = repeated(name)
    chosen = (
        labels.drop_duplicates("sample").groupby("class").sample(samples // 2, random_state=rng)
    )
    kept = labels["sample"].isin(chosen["sample"])
    return values[kept].reset_index(drop=True), labels[kept].reset_index(drop=True)


NEGATIVE = {  # data, samples and sessions: 0 for true repeats, whose sessions are shuffled
    "Leukaemia, 10 × 2": ("all", 10, 2),
    "Leukaemia, 20 × 3": ("all", 20, 3),
    "Bladder, 12 × 3": ("bladder", 12, 3),
    "Breast, 24 × 4": ("breast", 24, 4),
    "Sarcoma, 24 × 2": ("sarcoma", 24, 0),
    "Corn, 20 × 3": ("corn", 20, 0),
    "MTBLS79, 12 × 8": ("mtbls79", 12, 0),
}


def _recognised(result: Result) -> bool:
    return _answer(result, 2) in ("Yes", "Partly", "Barely")


def _answer(result: Result, test: int) -> str:
    return result.tables["tests"]["answer"][test - 1]


def _advice(result: Result) -> str:
    return result.tables["corrections"].query("recommended")["correction"].item()


def _differ(result: Result) -> bool:
    return result.facts["batches"]["p"] <= 0.05 and result.facts["batches"]["effect"] > 0


def _findings(result: Result) -> dict[str, str]:
    table = result.tables.get("suspects")
    return {} if table is None else dict(zip(table["measurement"], table["finding"], strict=True))


def alarms(name: str, rng: Rng) -> dict[str, float]:
    """Strangers of one class are alike, so Test 2's are of any class. A true session effect makes
    an outlier of a repeat that is dealt to another session, so flags are judged on unshuffled ones.
    """
    data, samples, sessions = NEGATIVE[name]
    if sessions:
        values, labels = study = strangers(data, samples, sessions, rng)
        result = analyse(study, rng)
        dealt = analyse((values.sample(frac=1, random_state=rng), labels), rng, whole=False)
        apart = analyse((values, labels.drop(columns="sample")), rng)
        recognised, findings = float(_recognised(dealt)), set(_findings(result).values())
    else:
        values, labels = study = some(data, samples, rng)
        shuffled = labels.groupby("sample")["session"].transform(rng.permutation)
        result, recognised = analyse((values, labels.assign(session=shuffled)), rng), np.nan
        findings = set(_findings(analyse(study, rng, whole=False, resamples=0)).values())
    odd = result.tables.get("sessions")
    return {
        "Test 1": _answer(result, 1) == "Yes",
        "Test 2": recognised,
        "Test 3": _answer(result, 3) in ("Yes", "No, it looks stronger"),
        "Test 4": _answer(result, 4) in ("Yes", "No, it gains"),
        "An odd session": np.nan if odd is None else odd["odd"].any(),
        "Any drifting feature": (result.tables["drift"]["q"] <= 0.05).any(),
        "Any wrong label": bool(findings - {"outlier"}),
        "Any outlier": "outlier" in findings,
        "Any correction advised": _advice(result) != "none" if sessions else np.nan,
        "Shifts or ComBat advised": _advice(result) in ("shifts", "combat"),
        "No repeats: batches differ": _differ(apart) if sessions else np.nan,
        "No repeats: any correction advised": _advice(apart) != "none" if sessions else np.nan,
    }


def negative(runs: int) -> None:
    rates = pd.DataFrame(
        {
            name: pd.DataFrame(alarms(name, rng) for rng in _generators(runs)).mean()
            for name in NEGATIVE
        }
    )
    rates = rates.assign(Mean=rates.mean(axis=1), Worst=rates.max(axis=1))
    _print(f"False alarms ({runs} studies each)", rates)


def planted(name: str, samples: int, rng: Rng) -> dict[str, float]:
    """The real session effects, and faults planted in the session that has the most samples."""
    values, labels = some(name, samples, rng)
    result = analyse((values, labels), rng)
    found: dict[str, float] = {
        "Test 1": _answer(result, 1) == "Yes",
        "Test 2": _recognised(result),
        "A correction advised": _advice(result) != "none",
    }
    rows = np.flatnonzero(labels["session"] == labels["session"].mode().iloc[-1])
    for finding, chosen in (
        ("swapped", rng.choice(rows, 2, replace=False)),
        ("shifted", rows[-8:]),
    ):
        spoilt = values.copy()
        spoilt.iloc[chosen] = np.roll(values.to_numpy()[chosen], 1, axis=0)
        flagged = _findings(analyse((spoilt, labels), rng, whole=False, resamples=0))
        found[f"Labels {finding}"] = np.mean([flagged.get(f"run{r}") == finding for r in chosen])
    spoilt, row = values.copy(), rng.choice(rows)
    spoilt.iloc[row] += 2 * values.std() * rng.standard_normal(values.shape[1])
    flagged = _findings(analyse((spoilt, labels), rng, whole=False, resamples=0))
    return found | {"A noisy measurement": flagged.get(f"run{row}") == "outlier"}


def positive(runs: int) -> None:
    designs = {"Sarcoma, 24 × 2": 24, "Corn, 40 × 3": 40, "MTBLS79, 12 × 8": 12}
    rates = {
        name: pd.DataFrame(
            planted(name.split(",")[0].lower(), samples, rng) for rng in _generators(runs)
        ).mean()
        for name, samples in designs.items()
    }
    _print(f"Found ({runs} studies each)", pd.DataFrame(rates))


def _generators(runs: int) -> Iterator[Rng]:
    return (np.random.default_rng([FIRST_SEED, run]) for run in range(runs))


def _print(title: str, rates: pd.DataFrame) -> None:
    cells = rates.map(lambda rate: "–" if np.isnan(rate) else f"{rate:.1%}")
    print_table([title, *rates], cells.reset_index().to_numpy().tolist())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["negative", "positive"])
    parser.add_argument("--runs", type=int, default=100, help="studies for each design")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--testdata", type=Path, default=TESTDATA)
    arguments = parser.parse_args()
    TESTDATA, FIRST_SEED = arguments.testdata, arguments.seed
    for part in arguments.parts:
        {"negative": negative, "positive": positive}[part](arguments.runs)
