import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from reproscope.compute.core.inference import q_values


@given(st.lists(st.floats(0, 1) | st.sampled_from([0.001, np.nan]), min_size=1))
def test_q_is_scipys_and_skips_what_was_not_tested(p):
    p = np.array(p)
    q, tested = q_values(p), ~np.isnan(p)
    assert (np.isnan(q) == ~tested).all()
    assert q[tested] == pytest.approx(false_discovery_control(p[tested]))
