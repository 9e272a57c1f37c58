"""Every sentence, and the headline above all, says what its own table shows."""

import re

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reproscope.compute.sessions.simulate import simulate_profiles
from reproscope.compute.sessions.stats.effect import Effect
from reproscope.compute.sessions.summary import verdicts

SHOWN = {
    1: ("sessions add noise",),
    2: ("stay recognisable", "partly recognisable", "barely recognisable"),
    4: ("a model loses accuracy",),
}
ABSENT = {
    1: (0.05, "no added noise", "little noise", "no clear added"),
    2: (0.05, "could not be recognised"),
    4: (0.1, "no loss of accuracy", "loses little", "no clear loss"),
}


def assert_agrees(test, row, *sentences):
    for sentence in map(str.lower, sentences):
        if any(words in sentence for words in SHOWN[test]):
            assert row.p <= 0.05
            assert row.ci_low > 0
        large, *denials = ABSENT[test]
        if any(words in sentence for words in denials):
            assert row.ci_high < large
        if denials[0] in sentence:
            assert row.p > 0.05
            assert not row.ci_low > 0


@st.composite
def effects(draw):
    size, half = draw(st.floats(-0.2, 0.3)), draw(st.floats(0.001, 0.2) | st.just(np.nan))
    p = draw(st.sampled_from([0.001, 0.05, 0.051, 0.6, np.nan]))
    return Effect(size, size - half, size + half, p, draw(st.booleans()) and not p <= 0.05)


@settings(max_examples=300)
@given(effects(), effects(), effects(), st.floats(0, 1), st.floats(0.4, 1))
def test_no_claim_goes_beyond_its_interval(noise, similarity, loss, found, ideal):
    tests = {
        1: verdicts.noise(noise),
        2: verdicts.similarity(similarity, found, 0.1),
        4: verdicts.transfer(loss, ideal, ideal - loss.size),
    }
    for test, verdict in tests.items():
        assert_agrees(test, verdict, verdict.sentence, verdicts.headline(tests, 10, 2))
        assert "nan" not in verdict.sentence


def test_a_small_p_with_an_interval_around_zero_is_no_loss():
    verdict = verdicts.transfer(Effect(0.018, -0.043, 0.079, 0.02), 0.98, 0.96)
    assert verdict.answer == "Little if any"


def test_the_headline_is_the_same_on_either_side_of_a_borderline_p():
    tests = [
        {4: verdicts.transfer(Effect(0.018, -0.04, 0.08, p), 0.98, 0.96)} for p in (0.03, 0.08)
    ]
    assert len({verdicts.headline(each, 24, 5) for each in tests}) == 1


def test_test_3_without_power_does_not_say_that_nothing_changes():
    def answer(unnoticed):
        return verdicts.pattern(Effect(0.02, p=0.5), (0.8, 0.8), (0.5, 0.5), unnoticed).answer

    assert answer((0.03, 0.02)) == "No sign of it"
    assert answer((0.3, 0.02)) == answer((0.03, 0.2)) == "Unclear"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(seed=st.integers(0, 10**6))
def test_whole_results_agree_with_their_tables(analyse, seed):
    rng = np.random.default_rng(seed)
    sizes = dict(zip(("identity", "shift", "signal"), rng.choice([0, 0.3, 3], 3), strict=True))
    values, design = simulate_profiles(
        rng.integers(6, 20), rng.integers(2, 5), 30, seed=seed, **sizes
    )
    values[3] *= rng.choice([1, 6])
    labels = {"sample": design.sample, "session": design.session}
    sheet = "n" + pd.DataFrame(labels | {"class": design.classes[design.sample]}).astype(str)
    sheet.insert(0, "measurement", sheet["sample"] + "_" + sheet["session"])
    matrix = pd.DataFrame(values.T, [f"f{n}" for n in range(30)], sheet["measurement"].tolist())
    result = analyse(matrix, sheet)
    tables, said = result.tables, " ".join(result.summary)
    for row in tables["tests"].query("test != 3").itertuples():
        assert_agrees(row.test, row, row.sentence, result.summary[0])
    assert ("weakens the class" in said) <= (tables["tests"]["p"][2] <= 0.05)
    assert set(map(int, re.findall(r"Check (\d+)", said))) == {len(tables["suspects"])} - {0}
    drifting = re.search(r"(\d+) of 30 features drift", said)
    assert (int(drifting[1]) if drifting else 0) == (tables["drift"]["q"] <= 0.05).sum()
    advised = tables["corrections"].query("recommended").squeeze()
    assert ("No correction is recommended" in said) == (advised["correction"] == "none")
    assert advised["correction"] == "none" or advised["ci_low"] > 0
    reliable = re.search(r"(\d+) of 30 features reach", said)
    assert int(reliable[1]) == (tables["reliability"]["icc"] >= 0.75).sum()
    odd = tables["sessions"]["odd"].sum() if "sessions" in tables else 0
    assert ("odd one out" in said, "stand out" in said) == (odd == 1, odd > 1)
