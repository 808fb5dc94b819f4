"""The model goes over to another weighting of the columns."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from activecc.models.committee.context import FitContext
from activecc.models.committee.contexts import Contexts
from activecc.models.committee.fit import Fit
from activecc.models.committee.state import NOBODY, ModelState
from activecc.models.committee.step import step
from activecc.models.relevance.weighing import overlap

_MILD = 0.7  # weightings that overlap by more leave the groups as they are
_STEPS = 3


def carried_over(fit: Fit, context: FitContext, contexts: Contexts) -> ModelState:
    """The state of `fit` in the new `context`, with the ids that it had one step before."""
    before, votes = fit.state, fit.votes
    if overlap(*map(contexts.shares_of, (fit.context, context))) > _MILD:
        return replace(before, shares=context.shares, nodes=context.nodes)
    found = Fit(context, _started_anew(fit, context), votes)
    for _ in range(_STEPS):
        found = Fit(context, step(found, votes, before.ids), votes)
    return replace(found.state, churn=before.churn)


def _started_anew(fit: Fit, context: FitContext) -> ModelState:
    """Only what people have said is kept: their groups, and the rows that must-links tie."""
    before, inference = fit.state, fit.inference
    tied = fit.votes.closure.groups_of(inference.exemplars)
    classes, owners = [], []
    for group, anchor in enumerate(inference.anchors):
        members = np.flatnonzero((tied == tied[anchor]) & (inference.groups == group))
        if len(members) > 1 or inference.is_owned[group]:
            classes.append(inference.exemplars[np.r_[anchor, members[members != anchor]]].tolist())
            owners.append(before.owners[group])
    state = context.state_around(classes) if classes else context.first_state()
    return replace(
        state,
        ids=before.ids,
        annotators=before.annotators,
        distrust=before.distrust,
        owners=np.r_[owners, np.full(len(state.anchors) - len(owners), NOBODY)].astype(np.intp),
        by_hand=before.by_hand,
        reserved=before.reserved,
        n_added=before.n_added,
        n_resumed=before.n_resumed,
    )
