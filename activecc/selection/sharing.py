"""Several annotators: different questions for each, and now and then a second opinion."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from activecc._arrays import Array, Pair
from activecc.annotators.rates import is_heeded
from activecc.annotators.votes import Votes
from activecc.selection.eligibility import Eligibility

Item = TypeVar("Item")

_NEWCOMER_SEATS = 24
_BATCH_CHOICE = 3  # a team member's batch is one part of this many times as many questions
_EARLY_ANSWERS, _EARLY_EVERY, _LATER_EVERY = 30, 5, 20


class Seat:
    """An annotator's place in the team. The most reliable one gets the best question.

    `judge` gives the annotators' error rates and each vote's suspicion. Only a team needs them.
    """

    def __init__(
        self, annotator: str | None, votes: Votes, judge: Callable[[], tuple[Array, Array]]
    ) -> None:
        self._annotator, self._votes = annotator, votes
        self.is_alone = votes.names == [annotator] or (annotator is None and len(votes.names) < 2)
        if self.is_alone:
            return
        rates, self._suspicion = judge()
        self._is_heeded = is_heeded(rates)
        team = [votes.names[n] for n in np.argsort(rates.sum(axis=1), kind="stable")]
        if annotator in team:
            self._rank = team.index(annotator)
        else:
            self._rank = 0 if annotator is None else len(team) + self._lot("") % _NEWCOMER_SEATS

    def _lot(self, about: object) -> int:
        return zlib.crc32(zlib.crc32(repr((self._annotator, about)).encode()).to_bytes(4)[::-1])

    def wanted(self, count: int) -> int:
        """How many good and distinct questions it takes to `pick` `count`."""
        if self.is_alone:
            return count
        return self._rank + 1 if count == 1 else _BATCH_CHOICE * count

    def pick(self, best: list[Item], count: int) -> list[Item]:
        if self.is_alone or len(best) <= count:
            return best[:count]
        if count == 1:
            return [best[self._rank % len(best)]]
        return [best[n] for n in sorted(sorted(range(len(best)), key=self._lot)[:count])]

    def second_opinion(self, eligible: Eligibility) -> Pair | None:
        """On some turns, the most doubtful pair that one other annotator has answered."""
        votes = self._votes
        if self.is_alone or self._annotator not in votes.names:
            return None
        turn = sum(self._annotator in who for who in eligible.asked.values()) + 1
        if turn % (_EARLY_EVERY if turn <= _EARLY_ANSWERS else _LATER_EVERY):
            return None
        once = np.flatnonzero(np.bincount(votes.pair_of)[votes.pair_of] == 1)
        # A guess is not worth a better annotator's check.
        once = once[~votes.binding[once] & self._is_heeded[votes.annotator_of[once]]]
        sureness = np.abs(self._suspicion[once] - 0.5)
        ranked = votes.constraints.pairs[once[np.argsort(sureness, kind="stable")]].tolist()
        return next(((i, j) for i, j in ranked if eligible.is_new(i, j)), None)
