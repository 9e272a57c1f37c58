"""The ICC against a published table, and the shares of variance against known ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reproscope.compute.sessions.simulate import simulate_profiles
from reproscope.compute.sessions.stats.anova import anova
from reproscope.compute.sessions.stats.reliability import reliability, repeats_needed

# Shrout and Fleiss (1979), Table 2: six targets rated by four judges.
RATINGS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


def test_the_icc_is_shrout_and_fleisss():
    fitted = anova(np.reshape(RATINGS, (-1, 1)).astype(float), *np.divmod(range(24), 4))
    assert_allclose(
        np.ravel([fitted.blocks / 5, fitted.sessions / 3, fitted.noise]),
        [11.24, 32.49, 1.02],
        atol=0.005,
    )
    found = reliability(fitted)
    assert_allclose(np.ravel([found.icc, found.low, found.high]), [0.29, 0.019, 0.76], atol=0.0012)
    assert repeats_needed(found.icc, 0.62) == 4  # their ICC(2,4)
    assert repeats_needed(found.icc, 0.63) == 5


@pytest.mark.parametrize(("absent", "gaps"), [(0, 0), (0.35, 0.1)])
def test_shares_and_intervals_hold_in_complete_and_incomplete_designs(absent, gaps):
    sizes = {"identity": np.sqrt(3), "shift": 1, "absent": absent, "gaps": gaps}
    values, design = simulate_profiles(30, 6, 2000, seed=0, **sizes)
    found = reliability(anova(values, design.sample, design.session))
    assert_allclose(found.shares.mean(axis=1), [0.6, 0.2, 0.2], atol=0.015)
    assert 0.92 < np.mean((found.low <= 0.6) & (found.high >= 0.6)) < 0.97


def test_the_cv_is_that_of_the_amounts(study, analyse):
    matrix, sheet = study
    matrix = 1000 * np.geomspace(1, 1000, 30)[:, None] * np.exp(matrix / 100)
    repeats = matrix.T.groupby(sheet["sample"].to_numpy())
    expected = np.sqrt((repeats.var() / repeats.mean() ** 2).mean())
    for transform in ("log2", "none"):
        table = analyse(matrix, sheet, preprocessing={"transform": transform}, mixes=1).tables[
            "reliability"
        ]
        assert_allclose(table["cv"], expected[table["feature"]], rtol=0.03)
