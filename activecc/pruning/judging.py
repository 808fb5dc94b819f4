"""The one pruner, for `prune` and for a session alike."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc._threads import single_threaded
from activecc.annotators.rates import estimate_rates, is_heeded, rates_left_open, stated_rates
from activecc.annotators.votes import Votes
from activecc.annotators.weighing import weigh
from activecc.constraints import ConstraintSet
from activecc.constraints.consistent import without_conflicts
from activecc.models.protocol import Model
from activecc.pruning.mistakes import shows_mistakes
from activecc.pruning.result import PruneResult
from activecc.pruning.signals import USUAL_WEIGHTS, signals

THRESHOLD = 0.4  # below a half: a wrong constraint does more harm than a right one does good
_GLARING = 2.2  # log odds of being wrong
_CHECKS_PER_UNIT = 10  # so many passed checks raise those log odds by one
_FEWEST = 20  # fewer answers cannot make the model sure enough to overrule one


@single_threaded()
def judge(
    model: Model, votes: Votes, error_rate: float | None = None, threshold: float | None = None
) -> PruneResult:
    """Decide which of the `votes`, to which `model` is fitted, are set aside.

    Binding ones yield only to later binding ones. Without a `threshold`, only glaring mistakes
    are dropped from a set that shows no sign of holding others.
    """
    constraints, same = votes.constraints, votes.same
    if not len(votes):
        return PruneResult(votes, np.empty(0), same, stated_rates(0, 0), model)

    favoured = votes.log_odds(estimate_rates(votes, model.left_out_odds(), error_rate)) > 0
    scores = signals(model, votes.pairs, favoured)
    usual = np.array([USUAL_WEIGHTS[name] for name in scores])
    odds, rates = weigh(votes, np.column_stack(list(scores.values())), usual, error_rate)
    suspicion = expit(np.where(same, -1, 1) * (odds + votes.log_odds(rates))[votes.pair_of])
    suspicion[votes.binding] = 0

    holds_mistakes = _holds_mistakes(votes, odds, error_rate) or not is_heeded(rates).all()
    if threshold is not None:
        trusted = suspicion <= threshold
    elif holds_mistakes:
        # A pair with votes both ways loses only its weaker side, as a conflict.
        trusted = (suspicion <= THRESHOLD) | _is_disputed(votes)
    else:
        # A glaring mistake shows itself, the less so the more checks the set has passed.
        passed = expit(_GLARING + _n_redundant(votes) / _CHECKS_PER_UNIT)
        trusted = (suspicion <= passed) | (error_rate == 0 or len(votes) < _FEWEST)
    kept = without_conflicts(constraints, np.where(votes.binding, -1, suspicion), trusted)
    if threshold is None:
        _follow_closure(constraints, kept, suspicion)
    if error_rate is None and not holds_mistakes:  # the surprises are then the data's, not theirs
        rates = rates_left_open(votes)
    return PruneResult(votes, suspicion, kept, rates, model)


def _holds_mistakes(votes: Votes, odds: Array, error_rate: float | None) -> bool:
    if error_rate is not None:
        return error_rate > 0
    return bool(votes.closure.conflicting) or shows_mistakes(votes, odds, _n_redundant(votes))


def _n_redundant(votes: Votes) -> int:
    return max(0, int((~votes.binding).sum()) - votes.closure.n_needed())


def _is_disputed(votes: Votes) -> Array:
    for_same = np.bincount(votes.pair_of, votes.same)
    return ((for_same > 0) & (for_same < np.bincount(votes.pair_of)))[votes.pair_of]


def _follow_closure(given: ConstraintSet, kept: Array, suspicion: Array) -> None:
    """Take back what the kept set implies, and count what it contradicts as likelier wrong."""
    if kept.all():
        return
    standing = given[kept].closure_graph
    for position, c in zip(np.flatnonzero(~kept), given[~kept], strict=True):
        if (implied := standing.relation(c.i, c.j)) is not None:
            kept[position] = implied == c.must_link
            suspicion[position] = (min if kept[position] else max)(suspicion[position], 0.5)
