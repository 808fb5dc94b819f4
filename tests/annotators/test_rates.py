import numpy as np
import pytest

from activecc import ConstraintSet
from activecc.annotators.rates import estimate_rates, rates_left_open
from activecc.annotators.votes import Votes


@pytest.mark.parametrize(("false_same", "false_different"), [(0, 0), (0.1, 0.1), (0.24, 0.02)])
def test_both_error_rates_are_recovered(false_same, false_different):
    truth, turn = np.arange(2_000) % 2 == 0, np.arange(2_000) / 2_000
    said = truth ^ (turn < np.where(truth, false_different, false_same))
    votes = Votes(ConstraintSet.from_pairs(np.arange(4_000).reshape(-1, 2), said))
    (rates,) = estimate_rates(votes, np.where(truth, 8.0, -8.0))
    assert rates == pytest.approx([false_same, false_different], abs=0.015)


def test_each_passed_check_leaves_less_room_for_mistakes():
    chain = ConstraintSet([(n, n + 1) for n in range(20)])
    checks = ConstraintSet([(n, n + 2) for n in range(10)])
    unchecked, checked = (rates_left_open(Votes(said)).mean() for said in (chain, chain + checks))
    assert checked < unchecked / 5
