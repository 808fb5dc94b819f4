"""The questions worth scoring: does a row stay, do two groups join, does a group hold together?"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc.models.committee.fit import Fit
from activecc.models.protocol import Candidate

_SPARES = 6  # rows of a group that are tried in turn, since no pair is asked twice
# For each candidate row: rows by their own doubt alone, and the other kinds of question.
_OWN_DOUBT, _MERGES, _SPLITS, _SUSPECTS = 1 / 4, 1 / 4, 1 / 8, 1 / 8


class Shortlist:
    """Among the `usable` sites. With another clusterer's `labels`, its mistakes count as well."""

    def __init__(self, fit: Fit, usable: Array, labels: Array | None = None) -> None:
        self._fit, self._usable = fit, usable
        self._rows, self._sizes = fit.context.geometry.rows, fit.merges.sizes
        self._sure = fit.beliefs[np.arange(len(fit.placed)), fit.placed].astype(float)
        self._anchors = fit.inference.anchor_sites
        together = True if labels is None else labels == labels[self._anchors][fit.placed]
        self._doubt = np.where(together, 1 - self._sure, self._sure).clip(0)
        merit = self._sure.copy()
        merit[self._anchors] = 2
        order = np.argsort(-merit, kind="stable")
        self._ranked = order[usable[order]]
        self._ranked_groups = fit.placed[self._ranked]

    def exemplars(self, group: int) -> Array:
        return self._rows[self._ranked[self._ranked_groups == group][:_SPARES]]

    def candidates(self, count: int) -> list[Candidate]:
        """About `count` on single rows, and fewer of the other kinds."""
        return [
            *self._of_rows(count),
            *self._of_merges(int(count * _MERGES)),
            *self._of_splits(int(count * _SPLITS)),
            *self._of_suspects(int(count * _SUSPECTS)),
        ]

    def _rivals(self, site: int) -> Array:
        return np.argsort(-self._fit.beliefs[site, :-1], kind="stable")

    def _of_rows(self, count: int) -> Iterator[Candidate]:
        fit, size = self._fit, self._sizes[self._fit.placed]
        stake = (self._doubt * size).astype(np.float32)
        # The exact reach is costly, so a guess at it picks the rows.
        unknown = fit.vote.variance.copy()
        unknown[fit.vote.trained] = 0
        guess = stake * (1 + fit.context.geometry.influence * unknown)
        doubtful = _highest(stake * self._usable, int(count * _OWN_DOUBT))
        sites = np.union1d(_highest(guess * self._usable, count), doubtful)
        explained = fit.context.graph.trained_on(fit.vote.trained).explained_by(sites)
        reach = size[sites] + explained @ stake
        partners = {group: self.exemplars(group) for group in set(fit.placed[sites].tolist())}
        for site, far in zip(sites.tolist(), reach.tolist(), strict=True):
            chances = self._sure[site], self._doubt[site]
            yield Candidate(
                self._rows[[site]], partners[fit.placed[site]], *chances, far, self._rivals(site)
            )

    def _of_merges(self, count: int) -> Iterator[Candidate]:
        odds = self._fit.merges.odds
        chances = expit(odds) * ~self._fit.merges.is_wanted  # those wait for a person
        # The more groups are strays of one row, the more it is worth to settle them.
        bonus = (
            self._fit.context.constants.merge_bonus * len(odds) / max(1, (self._sizes > 1).sum())
        )
        reach = np.outer(self._sizes + bonus, self._sizes)
        for cell in _highest((chances * reach).ravel(), count):
            g, h = divmod(int(cell), len(chances))
            rivals = np.argsort(-np.maximum(odds[g], odds[:, g]), kind="stable")
            rivals = np.r_[rivals[rivals != g], g]
            ends = self.exemplars(g), self.exemplars(h)
            yield Candidate(*ends, chances[g, h], chances[g, h], reach[g, h], rivals)

    def _of_splits(self, count: int) -> Iterator[Candidate]:
        splits, whole = self._fit.splits, expit(self._fit.splits.odds)
        reach = splits.sizes.prod(axis=1)
        for group in _highest((1 - whole) * reach, count):
            near = 2 * group + (splits.margin[self._anchors[group]] > 0)
            far = np.flatnonzero((splits.half == near ^ 1) & self._usable)
            far = far[np.argsort(splits.remoteness[far], kind="stable")][:_SPARES]
            partners = self._ranked[splits.half[self._ranked] == near][:_SPARES]
            if len(far):
                ends = self._rows[far], self._rows[partners]
                yield Candidate(
                    *ends, whole[group], 1 - whole[group], reach[group], self._rivals(far[0])
                )

    def _of_suspects(self, count: int) -> Iterator[Candidate]:
        """Answers are honoured until they contradict each other, so test those that seem wrong."""
        fit, inference = self._fit, self._fit.inference
        if fit.votes.closure.conflicting:
            return
        said = inference.posterior.log_odds
        wrong = expit(-np.sign(said) * (fit.left_out_odds + said)) * ~inference.bound
        for pair in _highest(wrong, count):
            ends = inference.exemplars[inference.ends[pair]].tolist()
            for row, other in (ends, ends[::-1]):
                site, home = fit.context.geometry.sites(np.array([row, other]))
                group = fit.placed[home]
                partners = np.r_[
                    list(fit.votes.closure.links[other])[:_SPARES], self.exemplars(group)
                ]
                # Squared, so that mild doubts wait until little else is left to ask.
                chances = fit.beliefs[site, group], wrong[pair] ** 2
                reach = self._sizes[group]
                yield Candidate(
                    np.array([row]), partners.astype(np.intp), *chances, reach, self._rivals(site)
                )


def _highest(values: Array, count: int) -> Array:
    """The positions of the `count` highest values above zero."""
    top = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return np.sort(top[values[top] > 0])
