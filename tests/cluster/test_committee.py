import pickle
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from activecc import ActiveCCWarning, CommitteeClustering, ConstraintSet
from activecc.experiments import random_constraints


@pytest.mark.parametrize("k", [3, None])
def test_learns_from_random_pairs(iris, k):
    X, y = iris
    model = CommitteeClustering(k, random_state=0).fit(X, constraints=random_constraints(y, 120, 0))
    assert ari(y, model.labels_) > 0.9
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.predict(X) == model.labels_).all()
    assert copy.predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_finds_the_number_of_clusters_without_constraints(blobs):
    X, y = blobs
    assert ari(y, CommitteeClustering(random_state=0).fit_predict(X)) == 1


def test_constraints_decide_where_features_say_nothing():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=100)
    model = CommitteeClustering(2, random_state=0)
    with pytest.warns(ActiveCCWarning, match="no better than chance"):
        model.fit(rng.random((100, 3)), constraints=random_constraints(y, 300, 0))
    assert ari(y, model.labels_) > 0.9


@settings(max_examples=25)
@given(
    st.lists(st.integers(0, 3), min_size=12, max_size=12),
    st.lists(st.sampled_from(list(combinations(range(12), 2))), min_size=1, max_size=20),
)
def test_a_consistent_set_is_satisfied(truth, pairs):
    cs = ConstraintSet.from_pairs(pairs, [truth[i] == truth[j] for i, j in pairs])
    X = np.random.default_rng(0).random((12, 2))
    labels = CommitteeClustering(random_state=0).fit_predict(X, constraints=cs)
    assert all((labels[c.i] == labels[c.j]) == c.must_link for c in cs)


def test_outvotes_wrong_constraints(blobs):
    X, y = blobs
    true = random_constraints(y, 200, 0)
    noisy = ConstraintSet.from_pairs(true.pairs, true.must_link ^ (np.arange(200) < 20))
    assert ari(y, CommitteeClustering(3, random_state=0).fit_predict(X, constraints=noisy)) > 0.95


def test_more_clusters_than_asked_for_when_proven(blobs):
    with pytest.warns(ActiveCCWarning, match="3 clusters"):
        model = CommitteeClustering(2, random_state=0).fit(blobs[0], cl=[(0, 1), (1, 2), (0, 2)])
    assert len(set(model.labels_[:3])) == 3


def test_cosine_ignores_length():
    rng = np.random.default_rng(0)
    y = np.arange(150) % 3
    X = (np.eye(3)[y] + rng.normal(0, 0.1, (150, 3))) * rng.lognormal(0, 2, (150, 1))
    assert ari(y, CommitteeClustering(3, metric="cosine", random_state=0).fit_predict(X)) == 1


def test_constraints_hold_on_rows_outside_the_working_set():
    # Half of so many rows are outside it, and so are half of the first 600.
    X, y = make_blobs(6_000, centers=[(0, 0), (3, 0), (0, 3)], random_state=0)
    cs = ConstraintSet.from_pairs(*random_constraints(y[:600], 500, 0).to_pairs())
    labels = CommitteeClustering(3, random_state=0).fit_predict(X, constraints=cs)
    assert (np.equal(*labels[cs.pairs].T) == cs.must_link).all()
    assert ari(y[:600], labels[:600]) > 0.85
