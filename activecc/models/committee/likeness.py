"""Mistakes that go by the groups: some two look alike to everyone, and some one is a mixed bag."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc.models.committee.propagation import Posterior

PRIOR_PAIRS = 5  # the pairs' worth of the belief that rows look the same just if they are
_USUAL = 0.01, 0.99  # across groups and within, by that belief
_FIRST = 0.1, 0.9  # where the search starts, since it is slow to leave 0 and 1
_ITERATIONS = 8


def estimate_likeness(posterior: Posterior) -> Array:
    """Groups by groups, the chance that a row of each looks the same to a faultless annotator.

    That is a stochastic block model of the answers, fitted by expectation maximisation.
    """
    first, second = posterior.cavities[..., :-1]
    said, own = expit(posterior.log_odds), np.eye(first.shape[1], dtype=np.intp)
    usual, likeness = np.take(_USUAL, own), np.take(_FIRST, own)
    for _ in range(_ITERATIONS):
        p_alike = np.einsum("ij,ij->i", first @ likeness, second)
        likelihood = said * p_alike + (1 - said) * (1 - p_alike)
        alike = (first.T * (said / likelihood)) @ second * likeness
        unlike = (first.T * ((1 - said) / likelihood)) @ second * (1 - likeness)
        alike, unlike = alike + alike.T, unlike + unlike.T
        likeness = (alike + PRIOR_PAIRS * usual) / (alike + unlike + PRIOR_PAIRS)
    return np.pad(likeness, (0, 1)).astype(np.float32)
