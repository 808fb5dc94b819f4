from itertools import permutations

import numpy as np
import pytest

from activecc.measures.pairwise import agreement, pair_scores


def test_scores_leave_out_rows_without_a_truth():
    scores = pair_scores(np.array([0, 0, 0, 1, -1, -1]), np.array([7, 7, 3, 3, 7, 7]))
    assert scores == pytest.approx((1 / 2, 1 / 3, 2 / 5))
    assert pair_scores(np.arange(3), np.arange(3)) == (1, 1, 1)


def test_agreement_by_chance_is_that_of_all_shuffles():
    p_same, same = np.array([0.9, 0.2, 0.5, 0.0, 0.7]), np.array([1, 0, 1, 0, 0], bool)
    shuffled = [np.where(order, p_same, 1 - p_same).mean() for order in permutations(same)]
    found, by_chance = agreement(p_same, same)
    assert (found, *by_chance) == pytest.approx((shuffled[0], np.mean(shuffled), np.std(shuffled)))
