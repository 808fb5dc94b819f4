"""Published strategies that grow neighbourhoods: groups of rows known to be of different clusters.

Each takes a row and asks it against one neighbourhood after another until an answer is "same".
They differ in which row is next and in the order of the neighbourhoods.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import sparse
from scipy.stats import entropy
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import euclidean_distances, pairwise_distances_argmin_min

from activecc._arrays import Array, Pair, blocks, draw_seed
from activecc.selection.view import Proposer, View

_POOL = 5_000  # on larger data the next row is the best of this many random ones
_TREES = 50

# From candidate rows to each one's priority, and its preference for each neighbourhood.
Scorer = Callable[[Array], tuple[Array, Array]]


class Skeleton:
    """The neighbourhoods that the answers so far amount to.

    Attributes
    ----------
    members : each neighbourhood's rows
    anchors : the row of each that questions are asked against
    pending : a row of each group that has answers but no neighbourhood yet, the latest first
    """

    def __init__(self, view: View, infer_last: bool) -> None:
        closure = view.constraints.closure_graph
        mentioned = np.fromiter(closure.group_of, np.int64)
        askable = set(mentioned[np.isin(mentioned, view.rows)].tolist())
        leaders: dict[int, int] = {}
        for row in closure.links:  # in the order of first mention, so that an anchor stays one
            if row in askable:
                leaders.setdefault(closure.group_of[row], row)
        chosen = closure.mutually_apart(leaders)
        self.members = [list(closure.members[group]) for group in chosen]
        self.anchors = [leaders.pop(group) for group in chosen]
        if not chosen:
            self.anchors = [int(view.rng.choice(view.rows))]
            self.members = [self.anchors.copy()]
        self.complete = view.n_clusters is not None and len(chosen) >= view.n_clusters
        self.pending = []
        for group, row in reversed(leaders.items()):
            left = [n for n, other in enumerate(chosen) if other not in closure.apart[group]]
            if infer_last and self.complete and len(left) == 1:
                self.members[left[0]] += closure.members[group]
            else:
                self.pending.append(row)
        self._answered = np.append(mentioned, self.anchors)

    def questions(self, view: View, score: Scorer) -> Iterator[Pair]:
        """Finish the rows that were begun, then take new ones by their priority."""
        fresh = view.rng.permutation(view.rows[~np.isin(view.rows, self._answered)])
        begun = [row for row in self.pending if any(view.is_open(row, a) for a in self.anchors)]
        if begun:
            for row, preference in zip(begun, score(np.array(begun))[1], strict=True):
                yield from self._against_each(row, preference)
        for part in blocks(len(fresh), 1, _POOL):
            priority, preferences = score(fresh[part])
            for place in np.argsort(-priority, kind="stable"):
                yield from self._against_each(int(fresh[part][place]), preferences[place])

    def _against_each(self, row: int, preference: Array) -> Iterator[Pair]:
        for neighbourhood in np.argsort(-preference, kind="stable"):
            anchor = self.anchors[neighbourhood]
            yield min(row, anchor), max(row, anchor)


class ExploreConsolidate:
    """Farthest-first until k neighbourhoods exist, then random rows (Basu et al. 2004).

    A row meets the nearest centroid first. Without k the strategy never stops exploring.
    """

    def propose(self, view: View) -> Iterator[Pair]:
        skeleton = Skeleton(view, infer_last=True)
        centroids = np.vstack([np.asarray(view.features[m].mean(axis=0)) for m in skeleton.members])

        def score(rows: Array) -> tuple[Array, Array]:
            nearness = -euclidean_distances(view.features[rows], centroids)
            if skeleton.complete:
                return np.zeros(len(rows)), nearness
            return _farthest_first(view, skeleton, rows)[0], nearness

        return skeleton.questions(view, score)


class MinMax:
    """The row whose greatest similarity to the skeleton is least (Mallapragada et al. 2008).

    The paper's Gaussian similarity falls with distance, so its width does not affect the order.
    """

    def propose(self, view: View) -> Iterator[Pair]:
        skeleton = Skeleton(view, infer_last=True)
        return skeleton.questions(view, partial(_farthest_first, view, skeleton))


class NPU:
    """The row with the most uncertainty for each expected question (Xiong et al. 2014).

    Two rows are as similar as the share of trees, in a forest fitted to the current clusters, that
    put them in one leaf. A row's chance for a neighbourhood follows its mean similarity to it.
    """

    def propose(self, view: View) -> Iterator[Pair]:
        skeleton, labels = Skeleton(view, infer_last=False), view.labels()
        sample = view.rng.choice(len(labels), min(len(labels), _POOL), replace=False)
        forest = RandomForestClassifier(_TREES, random_state=draw_seed(view.rng))
        forest.fit(view.features[sample], labels[sample])
        n_nodes = max(tree.tree_.node_count for tree in forest.estimators_)

        def leaves(rows: Array) -> sparse.csr_array:
            found = (forest.apply(view.features[rows]) + n_nodes * np.arange(_TREES)).ravel()
            starts = _TREES * np.arange(len(rows) + 1)
            return sparse.csr_array(
                (np.ones(len(found)), found, starts), (len(rows), n_nodes * _TREES)
            )

        sizes = np.array([len(members) for members in skeleton.members])
        averaging = np.repeat(np.diag(1 / sizes), sizes, axis=0)
        typical = leaves(np.concatenate(skeleton.members)).T @ sparse.csr_array(averaging)

        def score(rows: Array) -> tuple[Array, Array]:
            similarity = (leaves(rows) @ typical).toarray()
            return uncertainty_per_question(similarity), similarity

        return skeleton.questions(view, score)


def uncertainty_per_question(similarity: Array) -> Array:
    """The entropy of each row's chances, over the questions expected if the likeliest is first."""
    chances = np.where(similarity.any(axis=1, keepdims=True), similarity, 1.0)
    chances = -np.sort(-chances, axis=1) / chances.sum(axis=1, keepdims=True)
    return entropy(chances, base=2, axis=1) / (chances @ np.arange(1, chances.shape[1] + 1))


def _farthest_first(view: View, skeleton: Skeleton, rows: Array) -> tuple[Array, Array]:
    X = view.features[rows]
    nearest = np.column_stack(
        [
            pairwise_distances_argmin_min(X, view.features[members])[1]
            for members in skeleton.members
        ]
    )
    return nearest.min(axis=1), -nearest


BASELINES: dict[str, Callable[[], Proposer]] = {
    "explore-consolidate": ExploreConsolidate,
    "min-max": MinMax,
    "npu": NPU,
}
