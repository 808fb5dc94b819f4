"""The next state while it is made: groups merge, split and are founded."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import sparse

from activecc._arrays import Array
from activecc.constraints.closure import Closure
from activecc.models.committee.block_model import BlockModel
from activecc.models.committee.fit import Fit
from activecc.models.committee.inference import Inference
from activecc.models.committee.linear_algebra import best_of_each
from activecc.models.committee.state import NOBODY, ModelState

_PULL = 0.5  # in log odds, answers that favour a group by more have not driven a row out
_TYPICAL = 0.1  # the share of a half's sites, those nearest to its centre, that are typical of it
LEAST_BELIEF = 0.02  # smaller ones are dropped, so that states are small enough to keep


class SplitMergeStep:
    """From `fit`, by the inference `now` on the new answers. A group changes once in a step.

    Attributes
    ----------
    merge_odds, no_split_odds : those of `fit`, with the evidence as it is now
    target : the group that each group becomes part of
    """

    def __init__(self, fit: Fit, now: Inference, block_model: BlockModel | None = None) -> None:
        self.fit, self.now = fit, now
        self._merge_evidence, self._no_split_evidence = now.merge_evidence, fit.splits.evidence(now)
        if block_model is not None:
            self._merge_evidence = now.merge_evidence + block_model.merge_evidence * ~now.held_apart
            self._no_split_evidence += block_model.no_split_evidence
        self.merge_odds = fit.merges.prior + self._merge_evidence
        self.no_split_odds = fit.splits.prior + self._no_split_evidence
        self._count = len(now.anchors)
        self.target = np.arange(self._count)
        self._placed = now.on_all_sites()[1]
        self._anchors = now.anchors.tolist()
        self._answers = np.bincount(now.ends.ravel(), minlength=len(now.sites))
        self._moved: dict[int, int] = {}
        self._changed: set[int] = set()

    def merge_and_split(self, merging: bool = True) -> None:
        """Make the changes that are clear, and that the answers back, the clearest first."""
        odds = np.column_stack([self.merge_odds, -self.no_split_odds])
        may_merge = merging & ~np.outer(self.now.is_owned, self.now.is_owned)
        evidence = np.column_stack([self._merge_evidence * may_merge, -self._no_split_evidence])
        cells = np.argwhere(np.minimum(odds, evidence) > self.fit.context.constants.decisive)
        for group, other in cells[np.argsort(-odds[tuple(cells.T)], kind="stable")].tolist():
            if not {group, other} & self._changed:
                self._changed |= {group, other} - {self._count}
                if other < self._count:
                    self.target[group] = other
                else:
                    self._split(group)

    def _split(self, group: int) -> None:
        now, splits = self.now, self.fit.splits
        leaving = splits.half == 2 * group + (splits.margin[now.sites[self._anchors[group]]] <= 0)
        is_free = np.isin(now.groups, (group, self._count)) & (now.fixed < 0)
        if len(members := np.flatnonzero(leaving[now.sites] & is_free)):
            self._placed[leaving] = len(self._anchors)
            remoteness = splits.remoteness[now.sites[members]]
            self._open(members[np.lexsort((remoteness, -self._answers[members]))])

    def found_groups(self, clear: float) -> None:
        """Split off the exemplars that answers drive from their group and into no other.

        That is unless another group is `clear` without them. "Same" takes other such rows along.
        """
        now, log_messages = self.now, self.now.posterior.log_messages
        voted, driven = self.fit.vote.voted[now.sites], now.fixed == self._count
        outside = (now.groups != voted) & (
            log_messages[:, :-1].max(axis=1) < log_messages[:, -1] + _PULL
        )
        outside &= (now.posterior.beliefs[:, :-1].max(axis=1) < clear) & (now.fixed < 0)
        outside = driven | (outside & ~np.isin(self._placed[now.sites], list(self._changed)))
        if outside.any():
            ties = now.ends[outside[now.ends].all(axis=1) & (now.posterior.log_odds > 0)]
            tied = Closure(ties, np.ones(len(ties), bool)).groups_of(np.arange(len(outside)))
            merit, rows = self._answers + now.posterior.beliefs[:, -1], np.flatnonzero(outside)
            # One from each group, since the others may well belong with it.
            best = best_of_each(voted[rows], merit[rows], self._count)
            for component in np.union1d(tied[rows[best[best >= 0]]], tied[driven]):
                members = np.flatnonzero(tied == component)
                members = members[np.argsort(-merit[members], kind="stable")]
                if not driven[members[0]]:
                    self._take_half(now.sites[members[0]])
                self._open(members)

    def _take_half(self, site: int) -> None:
        """A founder that is typical of the half away from its group's anchor starts with it."""
        splits = self.fit.splits
        half = splits.half == splits.half[site]
        is_typical = splits.remoteness[site] <= np.quantile(splits.remoteness[half], _TYPICAL)
        if is_typical and not half[self.fit.inference.anchor_sites].any():
            self._placed[half] = len(self._anchors)

    def _open(self, members: Array) -> None:
        """The first is the anchor."""
        self._moved |= dict.fromkeys(members.tolist(), len(self._anchors))
        self._placed[self.now.sites[members]] = len(self._anchors)
        self._anchors.append(int(members[0]))

    def _vouched_for(self, anchors: Array) -> Array:
        """The exemplars, less those that were only guessed at: they would pass for known."""
        now = self.now
        is_kept = np.ones(len(now.exemplars), bool)
        if now.heeded is not now.votes:
            is_kept[now.ends] = np.isin(now.exemplars, now.heeded.pairs)[now.ends]
            is_kept[anchors] = True
        return np.flatnonzero(is_kept)

    def next_state(self, ids: Array, relearn: bool) -> ModelState:
        fit, before = self.fit, self.fit.state
        target = np.r_[self.target, np.arange(self._count, len(self._anchors))]
        staying, place = np.unique(target, return_inverse=True)
        moved = np.array(list(self._moved.items()), np.intp).reshape(-1, 2)
        beliefs = self.now.posterior.beliefs[:, :-1].copy()
        beliefs[moved[:, 0]] = 0
        rows, groups = np.nonzero(beliefs > LEAST_BELIEF)
        shares = np.r_[beliefs[rows, groups], np.ones(len(moved), np.float32)]
        cells = np.r_[rows, moved[:, 0]], place[np.r_[groups, moved[:, 1]]]
        placed = place[self._placed].astype(np.int16)
        # A person's group keeps its anchor and its id, also when it joins a larger one.
        anchors, owners = np.array(self._anchors)[staying], np.full(len(staying), NOBODY)
        owned = np.flatnonzero(self.now.is_owned)
        anchors[place[owned]], owners[place[owned]] = self.now.anchors[owned], before.owners[owned]
        kept = self._vouched_for(anchors)
        return replace(
            before,
            exemplars=self.now.exemplars[kept],
            beliefs=sparse.csr_array((shares, cells), shape=(len(beliefs), len(staying)))[kept],
            anchors=kept.searchsorted(anchors),
            placed=placed,
            ids=ids.astype(np.int16),
            taught=placed if relearn else before.taught,
            taught_at=len(self.now.votes) if relearn else before.taught_at,
            annotators=fit.votes.names,
            distrust=fit.distrust,
            consensus=np.empty(0),
            owners=owners,
            given_ids=before.given_ids[:0],
        )
