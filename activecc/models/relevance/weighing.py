"""From the answers to the weighting that the model works with."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.special import softmax

from activecc._arrays import Array
from activecc.annotators.votes import Votes
from activecc.models.relevance.columns import Columns
from activecc.models.relevance.evidence import Evidence
from activecc.models.relevance.views import Views

AS_GIVEN = np.empty(0)  # in place of shares: the features as they are

# The prior
_GIVEN_RANGE = 0.05, 0.95  # of the chance that the features are right as they are
_ONE_MORE = 0.3  # the chance that a weighting has a further view
_LIKELIEST_VIEW = 0.1
# The committee makes use of columns that depend on those that count, and the curves cannot.
_SEVERED_ODDS, _SEVERED_LOSS = 3, 0.3  # so leaving them out costs log odds, and a share of the loss

# The search
_MOST_VIEWS, _BEAM, _HOPELESS = 5, 4, 2
_FINALISTS = 40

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

    def shares(self, votes: Votes, now: Array) -> Array:
        """The weighting to go on with: the one of `now`, unless another is clearly better."""
        if not (evidence := Evidence(self.columns, votes)).is_telling:
            return now
        weightings, chances = self._posterior(evidence)
        given, counts = self.columns.given, chances @ (weightings > 0)
        found = chances @ weightings * (counts > _COUNTED * counts.max())
        found /= found.sum()
        as_given = chances[overlap(weightings, given) > _ALIKE].sum()
        if as_given > (_RETURNING if len(now) else _LEAVING) or overlap(found, given) > _ALIKE:
            return AS_GIVEN
        return now if len(now) and overlap(found, now) > _ALIKE else found

    def _posterior(self, evidence: Evidence) -> tuple[Array, Array]:
        """The likeliest weightings, the given one first, and their chances."""
        weightings, priors, scores = map(np.concatenate, zip(*self._search(evidence), strict=True))
        best = np.argsort(-scores, kind="stable")[:_FINALISTS]
        # Where the columns fall into unrelated sets, they can hardly all bear on the same groups.
        given = np.clip(self._views.cohesion**2, *_GIVEN_RANGE)
        weightings = np.vstack([self.columns.given, weightings[best]], dtype=np.float32)
        priors = np.r_[np.log(given), np.log(1 - given) + priors[best]]
        likelihood = evidence.with_coherence if self._coherent else evidence.by_distance
        return weightings, softmax(priors + likelihood(weightings) * self._handicap(weightings))

    def _search(self, evidence: Evidence) -> Iterator[tuple[Array, Array, Array]]:
        """Unions of one view, of two and so on, with their log priors and their scores."""
        views = self._views.shares
        each = -_SEVERED_ODDS * self._views.severed(views)
        each += np.log(min(1 / np.exp(each).sum(), _LIKELIEST_VIEW))
        beam, best = np.empty((1, 0), np.intp), -np.inf
        for size in range(1, min(_MOST_VIEWS, len(views)) + 1):
            added = np.tile(np.arange(len(views)), len(beam))
            unions = np.unique(
                np.sort(np.column_stack([beam.repeat(len(views), 0), added])), axis=0
            )
            unions = unions[(np.diff(unions) > 0).all(axis=1)]
            weightings = views[unions].mean(axis=1)
            of_size = (1 - _ONE_MORE) * np.prod(_ONE_MORE * np.arange(2, size + 1))
            priors = np.log(of_size) + each[unions].sum(axis=1)
            scores = priors + evidence.by_distance(weightings) * self._handicap(weightings)
            yield weightings, priors, scores
            if scores.max() < best - _HOPELESS:
                return
            beam, best = unions[np.argsort(-scores, kind="stable")[:_BEAM]], scores.max()

    def _handicap(self, weightings: Array) -> Array:
        return 1 + _SEVERED_LOSS * self._views.severed(weightings)


def overlap(shares: Array, other: Array) -> Array:
    """The share of the variance on which two weightings agree."""
    return np.minimum(shares, other).sum(axis=-1)
