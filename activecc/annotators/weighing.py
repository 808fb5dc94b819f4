"""How far a set's signals and its annotators are to be trusted."""

from __future__ import annotations

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from activecc._arrays import Array
from activecc.annotators.rates import TYPICAL_ERROR, estimate_rates, stated_rates
from activecc.annotators.votes import Votes

USUAL_OFFSET, USUAL_SLOPE = -0.3, 0.6  # from a signal to the log odds of "same"
_SHRINKAGE = 50.0  # the precision of the prior on each weight
_ROUNDS, _TOLERANCE = 3, 1e-6


def weigh(votes: Votes, signals: Array, usual: Array, stated: float | None) -> tuple[Array, Array]:
    """Each pair's log odds of "same" by its signals alone, and the annotators' error rates.

    A logistic regression on the signals, shrunk toward the `usual` weights, takes turns with the
    estimate of the rates, unless one is `stated`.
    """
    rates = stated_rates(TYPICAL_ERROR if stated is None else stated, len(votes.names))
    # From the votes alone: signals that are sure and wrong would else blame the annotators.
    weights = np.zeros(len(usual))
    for _ in range(_ROUNDS if stated is None else 1):
        given = signals, votes.log_odds(rates), usual
        weights = minimize(_misfit, weights, given, "L-BFGS-B", jac=True, tol=_TOLERANCE).x
        rates = estimate_rates(votes, signals @ weights, stated)
    return signals @ weights, rates


def team_rates(votes: Votes, left_out_odds: Array) -> Array:
    """By a model's odds alone, tempered first: where it is sure and wrong, all look like coins."""
    signals = np.column_stack([np.ones(len(left_out_odds)), left_out_odds])
    return weigh(votes, signals, np.array([USUAL_OFFSET, USUAL_SLOPE]), None)[1]


def _misfit(weights: Array, signals: Array, voted: Array, usual: Array) -> tuple[float, Array]:
    """The negative log posterior of the weights, with each pair's truth summed out; its slope."""
    odds, shift = signals @ weights, weights - usual
    loss = (np.logaddexp(0, odds) - np.logaddexp(0, odds + voted)).sum()
    slope = signals.T @ (expit(odds) - expit(odds + voted))
    return loss + _SHRINKAGE * shift @ shift / 2, slope + _SHRINKAGE * shift
