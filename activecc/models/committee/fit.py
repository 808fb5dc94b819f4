"""The model at one state: the experts vote, the answers are weighed, and regroupings get odds."""

from __future__ import annotations

import numpy as np
from scipy.special import expit, logit

from activecc._arrays import Array
from activecc.annotators.rates import estimate_rates, is_heeded, rates_left_open, stated_rates
from activecc.annotators.votes import Votes
from activecc.annotators.weighing import team_rates
from activecc.models.committee.context import FitContext
from activecc.models.committee.inference import Inference
from activecc.models.committee.membership import CommitteeVote
from activecc.models.committee.merges import MergeCandidates
from activecc.models.committee.propagation import SUREST
from activecc.models.committee.splits import SplitCandidates
from activecc.models.committee.state import ModelState

_MOST_DISTRUST_ALONE = 0.2


class Fit:
    """All that follows from a `ModelState` and the `votes`.

    Attributes
    ----------
    beliefs, placed : each site's chance for each group and for none, and its likeliest group
    left_out_odds : for each answered pair, the log odds of "same" were nothing said of it
    distrust : the error rates by which the next step weighs each annotator
    """

    def __init__(self, context: FitContext, state: ModelState, votes: Votes) -> None:
        self.context, self.state, self.votes = context, state, votes
        self.n_clusters = state.n_clusters(context.n_clusters)
        # The experts carry the exemplars' groups to all sites.
        self.vote = CommitteeVote(context, state)
        # Belief propagation weighs the answers against that vote.
        self.inference = Inference(context, state, self.vote, votes, context.constants.sweeps)
        self.beliefs, self.placed = self.inference.on_all_sites()
        # Any two groups may be one, and any group may be two.
        self.merges = MergeCandidates(context, state, self.inference, self.placed)
        self.splits = SplitCandidates(context, state, self.inference, self.placed, self.merges)
        # Each answer is predicted from the others, which shows who errs.
        self.left_out_odds = self._left_out_odds()
        self.distrust = self._distrust()

    @property
    def is_untouched(self) -> bool:
        """Whether nothing has been answered or decided yet."""
        return not (len(self.votes) or len(self.state.given_ids) or len(self.state.reserved))

    def _left_out_odds(self) -> Array:
        """With the chance that groups merge or split, which propagation takes for nil."""
        posterior = self.inference.posterior
        p_same, pairs = posterior.p_same, np.arange(len(posterior.ends))
        (g, h), (p, q) = (part[..., 0] for part in posterior.likeliest)
        across = p * q * (g != h)
        merge_odds = np.maximum(self.merges.odds[g, h], self.merges.odds[h, g])
        merged = across * expit(merge_odds - posterior.gain(pairs, p_same, across))
        across = self.splits.across(self.inference, pairs)
        split = across * expit(posterior.gain(pairs, p_same - across, across) - self.splits.odds[g])
        return logit((p_same + merged - split).clip(1 - SUREST, SUREST))

    def _distrust(self) -> Array:
        """The model judges answers that it has learned from, so it errs on the side of trust."""
        votes, stated = self.votes, self.context.error_rate
        if stated is not None or not len(votes):
            return stated_rates(stated or 0, len(votes.names))
        if len(votes.names) > 1:
            rates = team_rates(votes, self.left_out_odds)
        else:
            rates = estimate_rates(votes, self.left_out_odds)
        # Those who guess keep their rates. The others are judged as if they were alone.
        heeded = is_heeded(rates)
        if not votes.by(heeded).closure.conflicting:
            # A surprise may as well be the model's fault.
            rates[heeded] = rates_left_open(votes.by(heeded))[0]
        elif heeded.sum() == 1:
            # The less a lone annotator counts, the more the model errs, and blames them for it.
            rates[heeded] = rates[heeded].clip(max=_MOST_DISTRUST_ALONE)
        return rates

    def beliefs_of(self, rows: Array) -> Array:
        """An answered row outside the working set has its own, and any other its site's."""
        beliefs = self.beliefs[self.context.geometry.sites(rows)]
        at = self.inference.index.get_indexer(rows)
        beliefs[at >= 0] = self.inference.posterior.beliefs[at[at >= 0]]
        return beliefs
