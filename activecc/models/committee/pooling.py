"""A logarithmic pool of the experts, whose weights a whole set of answers can tell."""

from __future__ import annotations

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from activecc._arrays import Array
from activecc.models.committee.linear_algebra import softmax, squared_distances

UNPOOLED = np.ones(1)  # the weights that leave the committee's own vote as it is
_PRIOR_PRECISION = 6.0  # of each weight, around those
_LEAST_SHARE = 0.002  # no expert has a veto
_RIDGE = 0.3  # in mean squared lengths of a site
_SHARPNESS = 5  # brings the scores to about the size of log odds


def opinions(votes: list[Array], points: Array, sites: Array, targets: Array) -> Array:
    """Experts by sites by groups: the logs of the `votes`, and of two more experts'.

    Those two learn from the exemplars' `targets` as they are, doubts included. They need more
    exemplars than a session has at first.
    """
    shares = np.stack([*votes, _centroid_vote(points, sites, targets)])
    logs = np.log(shares + _LEAST_SHARE)
    return np.concatenate([logs, [_linear_scores(points, sites, targets)]], dtype=np.float32)


def pooled(opinions: Array, weights: Array) -> Array:
    """Each site's shares for the groups. An expert without a weight has no say."""
    return softmax(
        np.tensordot(weights[: len(opinions)].astype(np.float32), opinions[: len(weights)], 1)
    )


def fit_pool(opinions: Array, log_messages: Array) -> Array:
    """The weights under which the answers, as the `log_messages` to each row, are likeliest."""
    usual, opinions = np.eye(len(opinions))[0], opinions.astype(float)

    def misfit(weights: Array) -> tuple[float, Array]:
        prior, shift = np.tensordot(weights, opinions, 1), weights - usual
        posterior = prior + log_messages
        loss = (logsumexp(prior, axis=1) - logsumexp(posterior, axis=1)).sum()
        slope = np.tensordot(opinions, softmax(prior) - softmax(posterior), 2)
        return loss + _PRIOR_PRECISION * shift @ shift / 2, slope + _PRIOR_PRECISION * shift

    return minimize(misfit, usual, jac=True, bounds=[(0, None)] * len(usual), tol=1e-4).x


def _centroid_vote(points: Array, sites: Array, targets: Array) -> Array:
    """By the distances to the exemplars' weighted means, an exemplar's without itself."""
    sizes = targets.sum(axis=0) + 1e-3
    squared = squared_distances(points, targets.T @ points[sites] / sizes[:, None])
    typical = np.vdot(squared[sites], targets) / len(sites) + 1e-6 * squared.mean() + 1e-30
    squared[sites] *= (sizes / (sizes - targets).clip(0.5)) ** 2
    return softmax(squared * (-_SHARPNESS / typical))


def _linear_scores(points: Array, sites: Array, targets: Array) -> Array:
    """Ridge regression on the exemplars, each predicted from the others."""
    points = points - points.mean(axis=0)
    points /= np.sqrt(np.square(points).sum(axis=1).mean()) or 1
    points = np.column_stack([points, np.ones(len(points))])
    known = points[sites]
    gain = np.linalg.solve(known.T @ known + _RIDGE * np.eye(points.shape[1]), known.T)
    scores, own = points @ (gain @ targets), np.einsum("ij,ji->i", known, gain)[:, None]
    scores[sites] = (scores[sites] - own * targets) / (1 - own)
    return _SHARPNESS * scores
