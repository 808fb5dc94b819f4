"""The answers that weightings are judged by, each with the earlier rows that bear on it."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array
from activecc.annotators.votes import Votes

_MOST_PAIRS, _MOST_WITNESSES = 300, 200


class Cases:
    """Of the `votes`, or of a sample of them that prefers the early ones.

    Attributes
    ----------
    pairs : the row that was asked about, which has fewer answers, and its partner
    same, asked_at : each one's answer, and its place among the votes' pairs
    witnesses : some of the answered rows
    is_with, is_apart : pairs by witnesses, the earlier rows that belong with the partner, or don't
    """

    def __init__(self, votes: Votes) -> None:
        self._rng, self._closure = np.random.default_rng(0), votes.closure
        rows, first, times = np.unique(votes.pairs, return_index=True, return_counts=True)
        order = np.argsort(times[rows.searchsorted(votes.pairs)], axis=1, kind="stable")
        side = np.bincount(votes.pair_of, 2.0 * votes.same - 1)
        decided = np.flatnonzero(side)
        self.asked_at = decided[self._early(decided, _MOST_PAIRS)]
        self.pairs = np.take_along_axis(votes.pairs, order, axis=1)[self.asked_at]
        self.same = side[self.asked_at] > 0
        seen = self._early(first, _MOST_WITNESSES)
        self.witnesses = rows[seen]
        self._add_implied()

        subjects, partners = self.pairs.T
        counts = (first[seen] // 2 <= self.asked_at[:, None]) & (
            subjects[:, None] != self.witnesses
        )
        groups = self._closure.groups_of
        self.is_with = counts & (groups(partners)[:, None] == groups(self.witnesses))
        self.is_apart = counts & self._apart_from(partners)

    @property
    def is_telling(self) -> bool:
        """Answers of one kind alone show no difference between the columns."""
        return 0 < self.same.sum() < len(self.same)

    def _early(self, places: Array, count: int) -> Array:
        return np.argsort(places * self._rng.random(len(places)))[:count]

    def _apart_from(self, rows: Array) -> Array:
        return self._closure.apart_among(np.r_[rows, self.witnesses])[: len(rows), len(rows) :]

    def _add_implied(self) -> None:
        """Labels and moves state little but "same", which fits any weighting that has all near."""
        spare = np.flatnonzero(self.same)[(~self.same).sum() :]
        rivals = self._apart_from(self.pairs[spare, 0]).astype(float)
        rivals *= self._rng.random(rivals.shape)
        spare, others = spare[rivals.any(axis=1)], rivals.argmax(axis=1)[rivals.any(axis=1)]
        implied = np.column_stack([self.pairs[spare, 0], self.witnesses[others]])
        self.pairs = np.r_[self.pairs, implied]
        self.asked_at = np.r_[self.asked_at, self.asked_at[spare]]
        self.same = np.r_[self.same, np.zeros(len(spare), bool)]
