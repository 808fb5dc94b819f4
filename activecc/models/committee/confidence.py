"""The chance that each site is in the right cluster."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc.models.committee.clusters import Clusters
from activecc.models.committee.fit import Fit

_MOST_ODDS = 30


def site_confidence(fit: Fit, clusters: Clusters) -> Array:
    """That a site is of its cluster, that its group is where it belongs, and stays whole."""
    splits = fit.splits
    joins = np.exp(fit.merges.odds.clip(max=_MOST_ODDS))
    together = clusters.of_group[:, None] == clusters.of_group
    is_guessed = (together & fit.merges.allowed).any(axis=1)
    # With a given number of clusters, a group beyond it must join one of the others.
    alone = np.where(is_guessed & (fit.n_clusters is not None), 1e-30, 1)
    settled = ((joins * together).sum(axis=1) + ~is_guessed) / (joins.sum(axis=1) + alone)
    is_lesser = splits.half % 2 == splits.sizes.argmin(axis=1)[fit.placed]
    whole = np.where(is_lesser, expit(fit.splits.odds)[fit.placed], 1)
    own = clusters.summed(fit.beliefs)[np.arange(len(whole)), clusters.of_site]
    return (own * settled[fit.placed] * whole).clip(0, 1)
