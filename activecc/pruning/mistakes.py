"""Whether a set without contradictions holds mistakes."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc.annotators.votes import Votes

_CARELESS, _CAREFUL = 0.1, 0.02  # even true answers surprise: some rows look like another class
_CYCLE = 3  # the answers that a passed check vouches for
_EVIDENCE = 2.0  # the log likelihood ratio that shows mistakes


def shows_mistakes(votes: Votes, odds: Array, redundant: int) -> bool:
    """Whether a careless source explains a set without contradictions better than a careful one.

    Each `redundant` answer could have contradicted the others, and so speaks for care.
    """
    _, firsts = np.unique(votes.pair_of, return_index=True)
    support = expit(np.where(votes.same[firsts], odds, -odds))[~votes.is_bound]
    careless, careful = (
        np.log((1 - rate) * support + rate * (1 - support)).sum()
        + _CYCLE * redundant * np.log(1 - rate)
        for rate in (_CARELESS, _CAREFUL)
    )
    return careless - careful > _EVIDENCE
