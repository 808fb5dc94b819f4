"""Coherence under a metric by name, a function, and a matrix that is no metric."""

import numpy as np
from scipy.spatial.distance import cdist

from activecc import coherence, load_dataset
from activecc.experiments import coherence_by_dissimilarity, random_constraints


def largest_ratio(u, v):
    return np.abs(np.log(u / v)).max()


X, y = load_dataset("iris")
constraints = random_constraints(y, 25, random_state=0)
# Like travel times: different there and back, and with no triangle inequality.
rough = cdist(X, X) * np.random.default_rng(0).uniform(0.5, 1.5, (len(X), len(X)))

print("cityblock    ", round(coherence(X, constraints, "graded", metric="cityblock"), 2))
print("largest ratio", round(coherence(X, constraints, "graded", metric=largest_ratio), 2))
print("rough matrix ", round(coherence(rough, constraints, "graded", metric="precomputed"), 2))

print("\nHow often a true set is more coherent than one with a fifth false:")
candidates = {"euclidean": "euclidean", "rough matrix": rough}
print(coherence_by_dissimilarity(X, y, candidates, n_rounds=30).round(2))
