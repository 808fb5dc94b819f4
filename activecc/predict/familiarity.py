"""How like a known group a row is. docs/guides/new-rows.md has the method and its figures."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import linalg
from scipy.special import expit
from sklearn.utils.extmath import row_norms

from activecc._arrays import Array, blocks

DEFAULT_THRESHOLD = 0.5

_MOST_EXAMPLES, _MOST_IN_A_GROUP = 3_000, 250
# The default threshold refuses between these shares of the known groups' new rows.
_FEWEST_REFUSED, _MOST_REFUSED = 0.02, 0.09
# Groups stand apart if all but this share of their rows would be strangers without their group.
_STRANGERS_MISSED = 0.05
_TYPICAL_LOG_ODDS = 5.0
_SPREAD_WEIGHT = 0.5
_LEAST_MARGIN = 0.05  # no row is refused within this share of the way from typical to like nothing

# Model files rest on these two.
_NUGGET = 0.02
_FARTHEST = 1e3


def pick_examples(labels: Array) -> Array:
    """Rows at random, as many of each group as the limits allow, so that small ones stay whole."""
    order = np.random.default_rng(0).permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    rank = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    within_limit = int((np.bincount(rank).cumsum() <= _MOST_EXAMPLES).sum())
    return np.sort(order[rank < np.clip(within_limit, 1, _MOST_IN_A_GROUP)])


@dataclass(frozen=True)
class Familiarity:
    """Gaussian processes on `examples` of each group, in units of their typical distance.

    A row's strangeness to a group is the log of its predictive variance given that group's
    examples, less the group's vote in a regression on all examples, less the group's `offset`.

    Attributes
    ----------
    starts : where each group's examples begin, then their number
    weights : of each example in each group's vote
    cut, width : the logistic curve from the least strangeness to familiarity
    """

    examples: Array
    starts: Array
    weights: Array
    offsets: Array
    cut: float = 0.0
    width: float = 1.0

    @classmethod
    def fit(
        cls, points: Array, labels: Array, sizes: dict[int, int], whole: Array | None = None
    ) -> Familiarity:
        """`sizes` are the numbers of rows that each label's `points` stand for.

        `whole` has the same rows with the columns that don't count too, which tell a copy of a
        record from another record with the same values.
        """
        # A copy of an example would vouch for it, and make new rows look strange beside them.
        points, whole = _stored(points), _stored(points if whole is None else whole)
        distinct = np.unique(np.column_stack([labels, whole]), axis=0, return_index=True)[1]
        ids, groups, counts = np.unique(labels[distinct], return_inverse=True, return_counts=True)
        examples, starts = points[distinct], np.r_[0, counts.cumsum()]
        kernel = _kernel(examples.astype(float), _lift(examples.astype(float)))
        precision = _inverse(kernel + _NUGGET * np.eye(len(kernel)))
        members = np.eye(len(ids))[groups]
        weights = precision @ members
        found = cls(examples, starts, weights.astype(np.float32), np.zeros(len(ids)))

        # Each example is judged without itself, and then without its whole group.
        log_variance = found._log_variance(kernel)
        own = members > 0
        log_variance[own] = np.concatenate([-np.log((w**2).sum(axis=0)) for w in found._whiteners])
        offsets = _SPREAD_WEIGHT * np.bincount(groups, log_variance[own]) / counts
        offsets[counts == 1] = np.median(offsets)
        base = log_variance - offsets
        alone = base - members + weights / precision.diagonal()[:, None]
        for span in found._spans:
            base[span] += linalg.solve(precision[span, span], weights[span], assume_a="pos")
        strangers = np.where(own, np.inf, base).min(axis=1)

        # A group's only example tells nothing of how its next row will fare.
        stands_for = (np.array([sizes[id_] for id_ in ids]) / counts)[groups]
        judged = counts[groups] > min(1, counts.max() - 1)
        utmost = float(np.log1p(_NUGGET) - offsets.max())
        cut, width = _calibrate(
            alone.min(axis=1)[judged], strangers[judged], stands_for[judged], utmost
        )
        return replace(found, offsets=offsets, cut=cut, width=width)

    def __call__(self, points: Array) -> Array:
        """From 0 for a row unlike any group to 1 for one in the midst of a group."""
        strangeness = np.empty(len(points))
        for block in blocks(len(points), len(self.examples)):
            near = points[block].clip(-_FARTHEST, _FARTHEST).astype(np.float32)
            kernel = _kernel(near, self._lifted)
            by_group = self._log_variance(kernel) - kernel @ self.weights - self.offsets
            strangeness[block] = by_group.min(axis=1)
        return expit((self.cut - strangeness) / self.width)

    @cached_property
    def _lifted(self) -> Array:
        return _lift(self.examples.astype(np.float32))

    @cached_property
    def _spans(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.starts.tolist())]

    @cached_property
    def _whiteners(self) -> list[Array]:
        """For each group, the inverse of its kernel matrix's Cholesky factor."""
        whiteners = []
        for span in self._spans:
            points = self.examples[span].astype(float)
            one = np.eye(len(points))
            factor = linalg.cholesky(_kernel(points, _lift(points)) + _NUGGET * one, lower=True)
            whiteners.append(linalg.solve_triangular(factor, one, lower=True).astype(np.float32))
        return whiteners

    def _log_variance(self, kernel: Array) -> Array:
        explained = np.empty((len(kernel), len(self._spans)))
        for group, (span, whitener) in enumerate(zip(self._spans, self._whiteners, strict=True)):
            whitened = kernel[:, span] @ whitener.T
            explained[:, group] = np.einsum("ij,ij->i", whitened, whitened)
        return np.log(_NUGGET + (1 - explained).clip(0))


def _stored(points: Array) -> Array:
    return points.clip(-_FARTHEST, _FARTHEST).astype(np.float16)


def _lift(points: Array) -> Array:
    """With two more columns, so that one product gives the negated squared distances."""
    return np.column_stack(
        [2 * points, -np.ones_like(points[:, 0]), -row_norms(points, squared=True)]
    )


def _kernel(points: Array, lifted: Array) -> Array:
    own = np.column_stack([points, row_norms(points, squared=True), np.ones_like(points[:, 0])])
    exponents = own @ lifted.T
    # The lower bound keeps far rows from making subnormal numbers, which are very slow.
    return np.exp(exponents.clip(-30, 0, out=exponents), out=exponents)


def _inverse(matrix: Array) -> Array:
    return linalg.cho_solve(linalg.cho_factor(matrix), np.eye(len(matrix)))


def _calibrate(own: Array, strangers: Array, weights: Array, utmost: float) -> tuple[float, float]:
    """The strangeness at which a row is as likely known as not, and the curve's width there.

    `utmost` is that of a row which is like no example at all.
    """

    def quantile(values: Array, share: float) -> float:
        return float(np.quantile(values, min(share, 1), weights=weights, method="inverted_cdf"))

    strict, lenient = (
        quantile(own, (1 - refused) * (1 + 1 / len(own)))  # a new row is one more among them
        for refused in (_MOST_REFUSED, _FEWEST_REFUSED)
    )
    # Where the groups stand apart, their own rows get half of the gap.
    cut = float(np.clip((strict + quantile(strangers, _STRANGERS_MISSED)) / 2, strict, lenient))
    # Where a category decides, all rows sit on examples, and none of them deserves to be refused.
    typical = quantile(own, 0.5)
    cut = max(cut, typical + _LEAST_MARGIN * (utmost - typical))
    return cut, max(cut - typical, _NUGGET) / _TYPICAL_LOG_ODDS
