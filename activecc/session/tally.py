"""The standing answers as votes: all that were stated, and those that the model hears."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from activecc._arrays import Array
from activecc.annotators.votes import Votes
from activecc.constraints import ConstraintSet
from activecc.constraints.consistent import sift
from activecc.session.events import Answer
from activecc.session.groups import Groups


@dataclass(frozen=True)
class Tally:
    """Don't-knows are no votes.

    Attributes
    ----------
    stated : the pairs that moves stand for, and then the first `n_said` other answers
    heard : what removed rows have passed on, and then the stated ones that are not overruled
    heard_at : each stated vote's place among the heard ones, or −1
    """

    groups: Groups
    stated: Votes
    heard: Votes
    heard_at: Array
    n_said: int = 0

    @classmethod
    def of(cls, inherited: Sequence[Answer], groups: Groups, n_rows: int | None) -> Tally:
        none = Votes(ConstraintSet(n_rows=n_rows))
        start = cls(groups, none, _with(none, inherited), np.empty(0, np.intp))
        return start._with(groups.links)

    def extended(self, said: list[Answer]) -> Tally:
        if len(said) == self.n_said:
            return self
        known = [answer for answer in said[self.n_said :] if answer.same is not None]
        return replace(self._with(known), n_said=len(said))

    def _with(self, answers: list[Answer]) -> Tally:
        is_heard = np.array([not answer.overruled for answer in answers], bool)
        places = np.where(is_heard, len(self.heard) + is_heard.cumsum() - 1, -1)
        stated = heard = _with(self.stated, answers)
        if self.heard is not self.stated or not is_heard.all():
            heard = _with(self.heard, [answer for answer in answers if not answer.overruled])
        heard_at = np.r_[self.heard_at, places]
        if self.groups.keepers and any(a.confirmed and a.via != "move" for a in answers):
            heard = self._outranked(heard, heard_at[: len(self.groups.links)])
        return replace(self, stated=stated, heard=heard, heard_at=heard_at)

    def _outranked(self, votes: Votes, links: Array) -> Votes:
        """A confirmed answer does not bind against a person's groups."""
        order = np.r_[links, np.setdiff1d(np.flatnonzero(votes.binding), links)[::-1]]
        binding = sift(votes.constraints.pairs, votes.same, order, self.groups.keepers.values())[0]
        return votes if (binding == votes.binding).all() else Votes(votes.constraints, binding)


def _with(votes: Votes, answers: Sequence[Answer]) -> Votes:
    if not answers:
        return votes
    more = ConstraintSet.from_pairs(
        np.array([(a.i, a.j) for a in answers]),
        [bool(a.same) for a in answers],
        weights=[a.weight for a in answers],
        annotators=[a.annotator for a in answers],
    )
    binding = np.r_[votes.binding, [a.confirmed for a in answers]]
    return Votes(votes.constraints.extended(more), binding)
