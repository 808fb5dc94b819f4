"""The links that are most worth a question, and the pairs that would settle each."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc.models.linkage.links import Links
from activecc.models.protocol import Candidate


def shortlist(pairs: Array, links: Links, is_open: Array, count: int) -> list[Candidate]:
    """One question for each of the best links that have a pair which `is_open`."""
    informativeness, reach = links.doubt.clip(max=0.5), np.sqrt(links.reach)
    has_pair = np.bincount(links.link_of[is_open], minlength=len(reach)) > 0
    worth = informativeness * reach * has_pair
    best = np.argsort(-worth, kind="stable")[: min(count, np.count_nonzero(worth))]
    some = np.flatnonzero(is_open & np.isin(links.link_of, best))
    some = some[np.argsort(links.link_of[some], kind="stable")]
    chosen = pairs[some[np.searchsorted(links.link_of[some], best)]]
    columns = (column[best].tolist() for column in (expit(links.odds), informativeness, reach))
    return list(map(Candidate, chosen[:, :1], chosen[:, 1:], *columns))
