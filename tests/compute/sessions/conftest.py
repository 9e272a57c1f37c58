import numpy as np
import pandas as pd
import pytest

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.simulate import simulate_profiles
from reproscope.compute.sessions.specification import Sessions


@pytest.fixture
def runner():
    return Runner(workers=2)


@pytest.fixture
def study():
    """A matrix and its sheet: 12 samples in 3 sessions, with a session effect."""
    profiles, design = simulate_profiles(12, 3, 30, seed=1, identity=2, shift=1, signal=6)
    sheet = pd.DataFrame(
        {
            "sample": [f"P{each}" for each in design.sample],
            "session": [f"batch{each + 1}" for each in design.session],
            "class": np.array(["control", "case"])[design.classes[design.sample]],
        }
    )
    sheet.insert(0, "measurement", sheet["sample"] + "_" + sheet["session"])
    features = pd.Index([f"protein{n}" for n in range(30)], name="feature")
    return pd.DataFrame(profiles.T.round(4), features, sheet["measurement"].tolist()), sheet


@pytest.fixture
def prepare(files):
    """A specification and its context, from paths, tables or text; several matrices by name."""

    def source(name, content, kind):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=kind == "matrix")
        return (
            files.write(name, content, kind)
            if isinstance(content, str)
            else files.add(content, kind)
        )

    def prepare(matrix, sheet=None, workers=2, **settings):
        matrices = matrix if isinstance(matrix, dict) else {"matrix.csv": matrix}
        specification = Sessions(
            dataset={
                "matrices": [source(name, content, "matrix") for name, content in matrices.items()],
                "sheet": None if sheet is None else source("sheet.csv", sheet, "sample sheet"),
            },
            **{"mixes": 99, "splits": 3, "resamples": 99} | settings,
        )
        return specification, files.context(workers)

    return prepare


@pytest.fixture
def analyse(prepare):
    def analyse(*inputs, **settings):
        specification, context = prepare(*inputs, **settings)
        return list(specification.run(context))[-1]

    return analyse


@pytest.fixture
def preview(prepare):
    def preview(*inputs, **settings):
        specification, context = prepare(*inputs, **settings)
        return specification.preview(context)

    return preview
