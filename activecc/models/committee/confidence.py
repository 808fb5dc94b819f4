"""The chance that each site is in the right cluster.

The model's own chances serve to choose questions. But it has shaped its groups to suit its
experts, so it is about as sure on data that it misreads as on data that it understands. One
regression therefore estimates the share of sites that are right, from signs of that difference,
and another deals this share out among the sites.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.special import expit, xlogy

from activecc._arrays import Array
from activecc.models.committee.clusters import Clusters
from activecc.models.committee.fit import Fit
from activecc.models.log_odds import log_odds, shift_to_mean

# The weights of `Confidence.overall_signals` and `site_signals`. docs/results.md has their fit.
OVERALL_WEIGHTS = np.array([-1.28, 0.75, 0.28, -0.31, -1.55, -0.77, 1.0, -1.0, -0.85])
SITE_WEIGHTS = np.array([0.45, 0.33, 0.17])

_SETTLING = 15  # answers, times the root of the number of clusters, that halve the early signals
_WALK = 3  # steps along the graph
_CHURN_FLOOR = 0.001
_SUREST_ALONG_GRAPH = 0.99
_LEAST_CHANCE = 0.02  # of an answer, which may be a slip
_UNSURPRISING = 5  # answers that are added, so that the first few count little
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

    def calibrated(self, cohesion: float) -> Array:
        share = expit(self.overall_signals(cohesion) @ OVERALL_WEIGHTS)
        odds = self.site_signals() @ SITE_WEIGHTS
        # The signs are of how well unasked rows are guessed. Answers speak for themselves.
        asked = np.isin(self._fit.context.geometry.rows, self._fit.votes.pairs).mean() ** 2
        return asked * self.own + (1 - asked) * expit(odds + shift_to_mean(odds, share))

    def overall_signals(self, cohesion: float) -> Array:
        """The last four fade, since the answers come to correct the model's own opinion.

        The lower the columns' `cohesion`, the more groupings the data holds. A surprising answer
        then means a wrong grouping, where it would otherwise mean a hard row.
        """
        fit, clusters = self._fit, self._clusters
        is_inside = clusters.of_site[:, None] == clusters.of_group
        along_graph = (fit.vote.along_graph * is_inside).sum(axis=1, dtype=float)
        sizes = np.bincount(clusters.of_site, minlength=clusters.count) / len(self.own)
        early = 1 / (1 + len(fit.votes) / (_SETTLING * np.sqrt(clusters.count)))
        return np.array(
            [
                1,
                log_odds(self.own.mean()),
                log_odds(self.stay.mean(), _SUREST_ALONG_GRAPH),
                np.log(fit.state.churn_after(clusters.site_ids)[0] + _CHURN_FLOOR),
                (1 - cohesion) * self._surprise(),
                early * log_odds(self.belief.mean()),
                early * log_odds(along_graph.mean(), _SUREST_ALONG_GRAPH),
                early * fit.splits.signals[fit.placed, 1].mean(),  # how far apart the halves are
                early * xlogy(sizes, sizes * clusters.count).sum(),  # how uneven the sizes are
            ]
        )

    def site_signals(self) -> Array:
        sureness = self._fit.vote.signals[:, 1]  # the log odds of the vote
        return np.column_stack(
            [log_odds(self.own), sureness, log_odds(self.stay, _SUREST_ALONG_GRAPH)]
        )

    def _surprise(self) -> float:
        """The mean log loss of the answered pairs, each predicted from the others."""
        fit = self._fit
        chances = expit(np.where(fit.inference.posterior.log_odds > 0, 1, -1) * fit.left_out_odds)
        return float(-np.log(chances.clip(_LEAST_CHANCE)).sum() / (len(fit.votes) + _UNSURPRISING))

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
