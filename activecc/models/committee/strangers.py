"""New rows that fit no group: those that keep to themselves, and those far from every old row."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import rel_entr

from activecc._arrays import Array
from activecc.models.committee.geometry import Geometry
from activecc.models.committee.linear_algebra import squared_distances

_STEPS = 3  # of a random walk from each site, and of the estimate of the usual share of new rows
_FALSE_ALARM = 0.1  # a region must be less likely by chance than this, over the number of sites
_REMOTE = 2 / 3  # of a topic, as against an old group that has only grown
_FAR = 1.5  # times the widest gap beside an old row


def find_strangers(geometry: Geometry, is_new: Array) -> list[Array]:
    """Sets of the working set's rows, the largest first, each led by its most typical row."""
    is_new = is_new[geometry.rows]
    if not is_new.any() or (~is_new).sum() < 2:
        return []
    graph = sparse.csr_array(geometry.graph)
    to_old = squared_distances(geometry.local, geometry.local[~is_new])
    nearest = to_old.argmin(axis=1)
    gap = to_old.min(axis=1)
    # Copies would make every gap between old rows nil.
    among_old = to_old[~is_new]
    old_gap = np.where(among_old > 1e-6 * among_old.mean(), among_old, np.inf).min(axis=1)
    is_strange = is_new & (gap > _FAR**2 * old_gap.max())
    for sites in _regions_of_new_rows(graph, is_new):
        is_strange[sites] |= np.mean(gap[sites] > old_gap[nearest[sites]]) > _REMOTE
    # Where only a category counts, a new value is as far from the old ones as those are apart.
    is_strange |= _in_piles_of_new_rows(geometry.columns, is_new) & (_FAR**2 * gap > old_gap.max())
    found = []
    for sites in _components(graph, is_strange):
        points = geometry.smoothed[sites]
        remoteness = np.square(points - points.mean(axis=0)).sum(axis=1)
        found.append(geometry.rows[sites[np.argsort(remoteness, kind="stable")]])
    return sorted(found, key=len, reverse=True)


def _regions_of_new_rows(graph: sparse.csr_array, is_new: Array) -> Iterator[Array]:
    """The new sites of each part of the graph that has far more of them than chance would give.

    The test is the likelihood ratio of Kulldorff's scan statistic (1997).
    """
    nearby, usual = is_new.astype(float), float(is_new.mean())
    for _ in range(_STEPS):
        nearby = graph @ nearby / graph.sum(axis=1)
    for _ in range(_STEPS):
        is_crowded = nearby > (1 + usual) / 2
        usual = max(is_new[~is_crowded].sum(), 1) / ((~is_crowded).sum() + 1)
    for sites in _components(graph, is_crowded):
        share = is_new[sites].mean()
        evidence = len(sites) * rel_entr([share, 1 - share], [usual, 1 - usual]).sum()
        if share > usual and evidence > np.log(len(is_new) / _FALSE_ALARM):
            yield sites[is_new[sites]]


def _in_piles_of_new_rows(points: Array, is_new: Array) -> Array:
    """Whether a site has only new copies, and more of them than chance would give.

    The graph cannot show that, since it has one node for all copies.
    """
    pile = np.unique(points, axis=0, return_inverse=True)[1].ravel()
    evidence = -np.bincount(pile) * np.log(is_new.mean())
    is_unlikely = evidence > np.log(len(is_new) / _FALSE_ALARM)
    return (is_unlikely & (np.bincount(pile, ~is_new) == 0))[pile]


def _components(graph: sparse.csr_array, is_inside: Array) -> Iterator[Array]:
    sites = np.flatnonzero(is_inside)
    count, labels = connected_components(graph[sites][:, sites], directed=False)
    return (sites[labels == component] for component in range(count))
