"""The links that are most worth a question, and the pair that would best settle each."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc.models.linkage.links import Links
from activecc.models.protocol import Candidate


def shortlist(links: Links, is_open: Array, count: int) -> list[Candidate]:
    """One question for each of the best links that have a pair which `is_open`."""
    # A large link is seldom wholly wrong, and small ones teach the weights as much.
    informativeness, reach = links.doubt.clip(max=0.5), np.sqrt(links.reach)
    has_pair = np.bincount(links.link_of[is_open], minlength=len(reach)) > 0
    worth = informativeness * reach * has_pair
    best = np.argsort(-worth, kind="stable")[: min(count, np.count_nonzero(worth))]
    chosen = links.rows[_most_typical(links, is_open & np.isin(links.link_of, best), best)]
    columns = (column[best].tolist() for column in (expit(links.odds), informativeness, reach))
    return list(map(Candidate, chosen[:, :1], chosen[:, 1:], *columns))


def _most_typical(links: Links, is_offered: Array, wanted: Array) -> Array:
    """The answer will count for both whole sides, so it should not be on a row at their edge."""
    is_inside = links.dendrogram.join_of >= 0
    chances = expit(links.pair_odds[is_inside]).repeat(2)
    centrality = 1 + np.bincount(links.pairs[is_inside].ravel(), chances, len(links.rows))
    pairs, link_of = links.pairs[is_offered], links.link_of[is_offered]
    order = np.lexsort((-centrality[pairs].prod(axis=1), link_of))
    return pairs[order[np.searchsorted(link_of[order], wanted)]]
