import numpy as np
import pytest
from sklearn.preprocessing import minmax_scale

from activecc import Session, load_dataset
from activecc.ui.llm.controls import control_pairs, controls_within


@pytest.mark.parametrize("name", ["iris", "ionosphere"])  # the latter's outliers share a class
def test_the_truth_passes_the_controls(name):
    X, y = load_dataset(name)
    controls = control_pairs(Session(minmax_scale(X), random_state=0))
    assert list(controls.values()) == [True, False] * 10
    assert sum((y[i] == y[j]) == same for (i, j), same in controls.items()) >= 16


def test_controls_take_at_most_half_of_a_budget(blobs):
    session = Session(blobs[0], random_state=0)
    assert [len(controls_within(session, n)) for n in (19, 20, 30, 1000)] == [0, 10, 14, 20]


def test_equal_rows_are_no_control():
    assert control_pairs(Session(np.ones((5, 2)), random_state=0)) == {}
