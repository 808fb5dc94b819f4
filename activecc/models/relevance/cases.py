"""The answers that weightings are judged by, each with the earlier rows that bear on it."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array
from activecc.annotators.votes import Votes

_MOST_PAIRS, _MOST_WITNESSES = 300, 200
_SURPLUS = 10  # of one row's must-links, so many count beyond twice its cannot-links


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
        side = votes.margins
        decided = np.flatnonzero(side)
        self.asked_at = decided[self._early(decided, _MOST_PAIRS)]
        self.pairs = np.take_along_axis(votes.pairs, order, axis=1)[self.asked_at]
        self.same = side[self.asked_at] > 0
        seen = self._early(first, _MOST_WITNESSES)
        self.witnesses = rows[seen]
        self._balance(first[seen] // 2)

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

    def _balance(self, mentioned_at: Array) -> None:
        """Labels and moves tie many rows to one, which favours columns in which that is central.

        Implied cannot-links to the same row cancel that. Must-links far beyond them are left out.
        """
        hubs, counts = np.unique(self.pairs[self.same, 1], return_counts=True)
        hubs, kept, implied = hubs[counts > 1], np.ones(len(self.same), bool), []
        for hub, is_apart in zip(hubs, self._apart_from(hubs), strict=True):
            own = self.pairs[:, 1] == hub
            links, refused = np.flatnonzero(own & self.same), self.pairs[own & ~self.same, 0]
            others = self._rng.permutation(
                np.flatnonzero(is_apart & ~np.isin(self.witnesses, refused))
            )
            others = others[: max(0, len(links) - len(refused))]
            implied += [(self.witnesses[at], hub, mentioned_at[at]) for at in others]
            kept[links[_SURPLUS + 2 * (len(refused) + len(others)) :]] = False
        added = np.array(implied, np.intp).reshape(-1, 3)
        self.pairs = np.r_[self.pairs[kept], added[:, :2]]
        self.same = np.r_[self.same[kept], np.zeros(len(added), bool)]
        self.asked_at = np.r_[self.asked_at[kept], added[:, 2]]
