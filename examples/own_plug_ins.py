"""A clusterer and a strategy of your own."""

from typing import Self

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from activecc import Candidates, ConstraintSet, LabelOracle, Session, load_dataset


class BentDistances:
    """Average linkage, with must-links at distance zero and cannot-links far apart."""

    n_clusters = 2

    def fit(self, X: np.ndarray, constraints: ConstraintSet) -> Self:
        distances = squareform(pdist(X))
        far = 5 * distances.max()
        for c in constraints.closure():
            distances[c.i, c.j] = distances[c.j, c.i] = 0 if c.must_link else far
        model = AgglomerativeClustering(self.n_clusters, metric="precomputed", linkage="average")
        self.labels_ = model.fit_predict(distances)
        return self


class CoinToss:
    """Prefers the pairs whose answer is the hardest to guess."""

    def score(self, candidates: Candidates) -> np.ndarray:
        return candidates.p_same * (1 - candidates.p_same) * candidates.reach


X, y = load_dataset("iris")
session = Session(X, 3, clusterer=BentDistances(), strategy=CoinToss(), random_state=0)
session.run(LabelOracle(y), budget=40)
print(f"ARI after 40 answers: {adjusted_rand_score(y, session.labels()):.2f}")
