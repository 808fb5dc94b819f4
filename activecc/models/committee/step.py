"""One step of the model: from a fit, and the answers as they now are, to the next state."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc.annotators.votes import Votes
from activecc.models.committee.calibration import Calibration
from activecc.models.committee.fit import Fit
from activecc.models.committee.inference import Inference
from activecc.models.committee.split_merge import SplitMergeStep
from activecc.models.committee.state import ModelState

_FEWEST_NEW_ANSWERS = 5  # before the metrics are learned anew
_TELLING = 0.05  # the least evidence with which an answer bears on a merge or a split


def step(fit: Fit, votes: Votes, ids: Array) -> ModelState:
    """After one event. `ids` are the sites' cluster ids before it."""
    before, constants = fit.state, fit.context.constants
    # The answers are weighed against the last vote.
    now = Inference(fit.context, before, fit.vote, votes, constants.sweeps)
    # Groups merge and split, and refused rows found new ones.
    change = SplitMergeStep(fit, now)
    change.merge_and_split()
    change.found_groups(constants.founding)
    relearn = len(votes) >= constants.relearn * before.taught_at + _FEWEST_NEW_ANSWERS
    # The three regressions learn from the cases that the new answers bear on.
    new = np.unique(votes.pair_of[len(fit.votes) :])
    new = new[~now.bound[new]]
    return replace(
        change.next_state(ids, relearn),
        churn=before.churn_after(ids),
        membership=learn_membership(before.membership, now, fit.beliefs, new),
        merge=_learn_merge(fit, change, new),
        no_split=_learn_no_split(fit, change, new),
    )


def learn_membership(
    calibration: Calibration, now: Inference, before: Array, pairs: Array
) -> Calibration:
    """From how the answers on `pairs` have moved their rows' beliefs from those `before`."""
    rows = np.setdiff1d(now.ends[pairs], np.flatnonzero(now.fixed >= 0))
    sites = now.sites[rows]
    voted = now.vote.voted[sites]
    after = now.posterior.beliefs[rows, voted]
    return calibration.learn(now.vote.signals[sites], before[sites, voted], after)


def _learn_merge(fit: Fit, change: SplitMergeStep, pairs: Array) -> Calibration:
    merges = fit.merges
    cases = (np.abs(change.now.posterior.merge_evidence(pairs)) > _TELLING) & merges.allowed
    chances = expit(merges.odds[cases]), expit(change.merge_odds[cases])
    return fit.state.merge.learn(merges.signals[cases], *chances)


def _learn_no_split(fit: Fit, change: SplitMergeStep, pairs: Array) -> Calibration:
    splits = fit.splits
    cases = np.abs(splits.evidence_of(change.now, pairs)) > _TELLING
    chances = expit(splits.odds[cases]), expit(change.no_split_odds[cases])
    return fit.state.no_split.learn(splits.signals[cases], *chances)
