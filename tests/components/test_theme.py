import numpy as np

from reproscope.components.core import theme


def test_a_heatmap_rounds_as_its_table_does():
    assert f"{theme.heatmap(np.array([[0.134996]]), 'a', 'b', 'Z')['z'][0][0]:.2f}" == "0.13"


def test_long_labels_keep_the_ends_that_tell_them_apart():
    one, other = theme.label_axis([f"{'Brain, cortex ' * 5}{n}" for n in (1, 2)])["ticktext"]
    assert one != other
    assert len(one) == 28
