import numpy as np
import pytest

from activecc.models.linkage.regression import Weights

PRIOR = Weights(np.array([0.0, 1.0, 0.0]), np.eye(3))
TRUE = np.array([-1.0, 1.0, 2.0])


def answered(count, strength=4.0):
    rng = np.random.default_rng(0)
    signals = np.column_stack([np.ones(count), rng.normal(size=(count, 2))])
    return signals, np.where(signals @ TRUE > rng.logistic(size=count), strength, -strength)


def test_many_answers_give_the_true_weights():
    assert PRIOR.given(*answered(4_000, 14)).mean == pytest.approx(TRUE, abs=0.15)


def test_left_out_odds_are_nearly_those_of_a_fit_without_the_pair():
    signals, voted = answered(40)
    quick = PRIOR.given(signals, voted).left_out_odds(signals, voted)
    without = (PRIOR.given(np.delete(signals, n, 0), np.delete(voted, n)) for n in range(40))
    naive = np.concatenate([weights.odds(signals[[n]]) for n, weights in enumerate(without)])
    fitted = PRIOR.given(signals, voted).odds(signals)
    assert np.abs(quick - naive).mean() < np.abs(fitted - naive).mean() / 4


def test_a_wrong_answer_on_a_clear_pair_does_not_bend_the_weights():
    signals, voted = answered(40)
    bent = PRIOR.given(np.vstack([signals, [1, 8, 8]]), np.r_[voted, -4])
    assert bent.mean == pytest.approx(PRIOR.given(signals, voted).mean, abs=0.01)


def test_the_prior_widens_only_for_answers_that_it_cannot_explain():
    signals, voted = answered(60)
    assert Weights(TRUE, np.eye(3)).widened(signals, voted).covariance[0, 0] == 1
    far_off = Weights(np.array([4.0, 1.0, -4.0]), np.eye(3))
    assert far_off.widened(signals, voted).covariance[0, 0] > 1
