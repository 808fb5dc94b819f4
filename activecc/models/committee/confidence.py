"""The chance that each site is in the right cluster.

The model's own chances serve to choose questions. But it has shaped its groups to suit its
experts, so it is about as sure on data that it misreads as on data that it understands. One
regression therefore estimates the share of sites that are right, from signs of that difference,
and another deals this share out among the sites.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import expit, logit, xlogy

from activecc._arrays import Array
from activecc.models.committee.clusters import Clusters
from activecc.models.committee.fit import Fit

# The weights of `Confidence.overall_signals` and `site_signals`. docs/results.md has their fit.
OVERALL_WEIGHTS = np.array([-1.14, 0.73, 0.28, -0.28, -0.8, 1.04, -0.98, -1.39])
SITE_WEIGHTS = np.array([0.45, 0.33, 0.17])

_SETTLING = 15  # answers, times the root of the number of clusters, that halve the early signals
_WALK = 3  # steps along the graph
_CHURN_FLOOR = 0.001
_SUREST, _SUREST_STAY = 0.998, 0.99  # no chance counts as nearer to 1, or to 0
_MOST_ODDS = 30


class Confidence:
    """Of the sites, in `clusters`.

    Attributes
    ----------
    belief : the chance of the site's cluster, were the groups rightly joined and split
    own : the model's own opinion, which also allows for those doubts
    stay : the chance that a short random walk from the site ends in its cluster
    """

    def __init__(self, fit: Fit, clusters: Clusters) -> None:
        self._fit, self._clusters = fit, clusters
        self._at = np.arange(len(clusters.of_site)), clusters.of_site
        self.belief = clusters.summed(fit.beliefs)[self._at].astype(float)
        self.own = (self.belief * self._rightly_joined() * self._stays_whole()).clip(0, 1)
        self.stay = self._stay()

    def calibrated(self) -> Array:
        share = expit(self.overall_signals() @ OVERALL_WEIGHTS)
        odds = self.site_signals() @ SITE_WEIGHTS
        return expit(odds + shift_to_mean(odds, share))

    def overall_signals(self) -> Array:
        """The last four fade, since the answers come to correct the model's own opinion."""
        fit, clusters = self._fit, self._clusters
        is_inside = clusters.of_site[:, None] == clusters.of_group
        along_graph = (fit.vote.along_graph * is_inside).sum(axis=1, dtype=float)
        sizes = np.bincount(clusters.of_site, minlength=clusters.count) / len(self.own)
        early = 1 / (1 + len(fit.votes) / (_SETTLING * np.sqrt(clusters.count)))
        return np.array(
            [
                1,
                log_odds(self.own.mean()),
                log_odds(self.stay.mean(), _SUREST_STAY),
                np.log(fit.state.churn_after(clusters.site_ids)[0] + _CHURN_FLOOR),
                early * log_odds(self.belief.mean()),
                early * log_odds(along_graph.mean(), _SUREST_STAY),
                early * fit.splits.signals[fit.placed, 1].mean(),  # how far apart the halves are
                early * xlogy(sizes, sizes * clusters.count).sum(),  # how uneven the sizes are
            ]
        )

    def site_signals(self) -> Array:
        sureness = self._fit.vote.signals[:, 1]  # the log odds of the vote
        return np.column_stack([log_odds(self.own), sureness, log_odds(self.stay, _SUREST_STAY)])

    def _rightly_joined(self) -> Array:
        """That the site's group is part of its cluster, or rightly left alone."""
        fit, of_group = self._fit, self._clusters.of_group
        joins = np.exp(fit.merges.odds.clip(max=_MOST_ODDS))
        together = of_group[:, None] == of_group
        is_guessed = (together & fit.merges.allowed).any(axis=1)
        # With a given number of clusters, a group beyond it must join one of the others.
        alone = np.where(is_guessed & (fit.n_clusters is not None), 1e-30, 1)
        settled = ((joins * together).sum(axis=1) + ~is_guessed) / (joins.sum(axis=1) + alone)
        return settled[fit.placed]

    def _stays_whole(self) -> Array:
        """That the site does not leave with the lesser half of its group."""
        splits, placed = self._fit.splits, self._fit.placed
        is_lesser = splits.half % 2 == splits.sizes.argmin(axis=1)[placed]
        return np.where(is_lesser, expit(splits.odds)[placed], 1)

    def _stay(self) -> Array:
        graph = sparse.csr_array(self._fit.context.geometry.graph, dtype=np.float32)
        degrees = graph.sum(axis=1)[:, None]
        ends = np.eye(self._clusters.count, dtype=np.float32)[self._clusters.of_site]
        for _ in range(_WALK):
            ends = graph @ ends / degrees
        return ends[self._at].astype(float)


def log_odds(chances: Array | float, surest: float = _SUREST) -> Array:
    return logit(np.clip(chances, 1 - surest, surest))


def shift_to_mean(odds: Array, mean: float) -> float:
    """What must be added to all the log `odds`, for their chances to have that `mean`."""
    least, most = logit(mean) - odds.max() - 1, logit(mean) - odds.min() + 1
    return brentq(lambda shift: expit(odds + shift).mean() - mean, least, most)
