"""From the answers to the weighting that the model works with."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.special import logit, softmax

from activecc._arrays import Array
from activecc.annotators.votes import Votes
from activecc.models.relevance.cases import Cases
from activecc.models.relevance.columns import Columns
from activecc.models.relevance.evidence import Evidence
from activecc.models.relevance.views import Views

AS_GIVEN = np.empty(0)  # in place of shares: the features as they are

# The prior
_GIVEN_RANGE = 0.05, 0.95  # of the chance that the features are right as they are
_ONE_MORE = 0.3  # the chance that a weighting has a further view
_LIKELIEST_VIEW = 0.1
# The committee makes use of columns that depend on those that count, and the curves cannot.
_SEVERED_ODDS, _SEVERED_LOSS = 2, 0.3  # so leaving them out costs log odds, and a share of the loss

# The search
_MOST_VIEWS, _BEAM, _HOPELESS = 5, 4, 2
_EFFORT = 6_000_000  # the distances for the unions of one size

# The choice
_ALIKE = 0.87  # weightings that have so much of their shares in common are not worth a change
_LEAVING, _RETURNING = 0.15, 0.5  # the chances of "as given" to leave it at, and to return
_COUNTED = 0.5  # a column is kept if it is so likely to count, beside the likeliest


class Weigher:
    """A posterior over unions of views, and over the features as given."""

    def __init__(self, columns: Columns, coherent: bool) -> None:
        self.columns, self._coherent = columns, coherent

    @cached_property
    def _views(self) -> Views:
        return Views(self.columns)

    @property
    def cohesion(self) -> float:
        return self._views.cohesion

    def shares(self, votes: Votes, now: Array) -> Array:
        """The weighting to go on with: the one of `now`, unless another is clearly better."""
        if not (cases := Cases(votes)).is_telling:
            return now
        weightings, chances = self._posterior(Evidence(self.columns, cases, self._coherent), now)
        given, counts = self.columns.given, chances @ (weightings > 0)
        found = chances @ weightings * (counts > _COUNTED * counts.max())
        found /= found.sum()
        as_given = chances[overlap(weightings, given) > _ALIKE].sum()
        if as_given > (_RETURNING if len(now) else _LEAVING) or overlap(found, given) > _ALIKE:
            return AS_GIVEN
        return now if len(now) and overlap(found, now) > _ALIKE else found

    def _posterior(self, evidence: Evidence, now: Array) -> tuple[Array, Array]:
        """The weightings that were tried, the given one first, and their chances."""
        # Where the columns all depend on each other, they may well all bear on the groups.
        prior = np.clip(self._views.cohesion**2, *_GIVEN_RANGE)
        given = self.columns.given[None].astype(np.float32)
        tried = [
            (given, logit(prior) + evidence.log_likelihood(given)),
            *self._search(evidence, now),
        ]
        weightings, scores = map(np.concatenate, zip(*tried, strict=True))
        return weightings, softmax(scores)

    def _search(self, evidence: Evidence, now: Array) -> Iterator[tuple[Array, Array]]:
        """Unions of one view, of two and so on, with their log priors plus log likelihoods."""
        views = self._views.shares
        each = -_SEVERED_ODDS * self._views.severed(views, AS_GIVEN)
        each += np.log(min(1 / np.exp(each).sum(), _LIKELIEST_VIEW))
        beam, best, room = np.empty((1, 0), np.intp), -np.inf, _EFFORT // evidence.effort
        for size in range(1, min(_MOST_VIEWS, len(views)) + 1):
            added = np.tile(np.arange(len(views)), len(beam))
            unions = np.sort(np.column_stack([beam.repeat(len(views), 0), added]))
            unions = np.unique(unions[(np.diff(unions) > 0).all(axis=1)], axis=0)
            of_size = (1 - _ONE_MORE) * np.prod(_ONE_MORE * np.arange(2, size + 1))
            priors = np.log(of_size) + each[unions].sum(axis=1)
            weightings = views[unions].mean(axis=1)
            handicap = 1 + _SEVERED_LOSS * self._views.severed(weightings, now)
            kept = np.arange(len(unions))
            if len(unions) > room:
                rough = priors + handicap * evidence.log_likelihood(weightings, quick=True)
                kept = np.argsort(-rough, kind="stable")[:room]
            scores = priors[kept] + handicap[kept] * evidence.log_likelihood(weightings[kept])
            yield weightings[kept], scores
            if scores.max() < best - _HOPELESS:
                return
            # Two columns may tell much where each alone tells nothing, so many pairs are tried.
            width = max(_BEAM, room // len(views)) if size == 1 else _BEAM
            beam, best = unions[kept[np.argsort(-scores, kind="stable")[:width]]], scores.max()
            if size == 1 and len(now):
                in_use = np.argsort(-overlap(views, now) * (views == 1).any(axis=1))[:_BEAM]
                beam = np.r_[beam, in_use[:, None]]


def overlap(shares: Array, other: Array) -> Array:
    """The share of the variance on which two weightings agree."""
    return np.minimum(shares, other).sum(axis=-1)
