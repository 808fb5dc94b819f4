"""What all four estimators promise."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from activecc import ActiveCCError, ConstraintSet, COPKMeans, MKMeans, MPCKMeans, PCKMeans
from activecc.experiments import random_constraints

MODELS = [
    COPKMeans(3, random_state=0),
    PCKMeans(3, random_state=0),
    MKMeans(3, random_state=0),
    MPCKMeans(3, random_state=0),
    MPCKMeans(3, per_cluster=True, random_state=0),
    MPCKMeans(3, form="full", random_state=0),
    MPCKMeans(3, form="full", per_cluster=True, random_state=0),
]


@pytest.fixture(params=MODELS, ids=str)
def model(request):
    return clone(request.param)


@pytest.mark.parametrize("kind", [COPKMeans, PCKMeans])
@pytest.mark.parametrize(("tol", "max_iter"), [(0, 300), (1e-2, 300), (0, 3)])
def test_without_constraints_it_is_kmeans(kind, tol, max_iter):
    X = make_blobs(40_000, 8, centers=6, cluster_std=6, random_state=0)[0]
    options = {"init": X[:7], "n_init": 1, "tol": tol, "max_iter": max_iter}
    ours, theirs = kind(7, **options).fit(X), KMeans(7, **options).fit(X)
    assert np.array_equal(ours.labels_, theirs.labels_)
    assert np.array_equal(ours.predict(X), ours.labels_)
    assert ours.cluster_centers_ == pytest.approx(theirs.cluster_centers_)
    assert (ours.n_iter_, ours.inertia_) == pytest.approx((theirs.n_iter_, theirs.inertia_))


def test_every_form_of_the_data_gives_the_same_clusters(model, iris):
    X, cs = iris[0], random_constraints(iris[1], 60, 0)
    model.set_params(init="groups")
    expected = model.fit_predict(X, constraints=cs)
    frame = pd.DataFrame(X, index=np.arange(150)[::-1])
    for other in (frame, sparse.csr_array(X), sparse.csc_matrix(X), X.astype("f4"), X + 1e7):
        assert np.array_equal(model.fit_predict(other, ml=cs.ml, cl=cs.cl), expected)
    assert model.fit(X.astype("f4")).cluster_centers_.dtype == np.float32


def test_the_truth_is_ignored(model, iris):
    assert np.array_equal(clone(model).fit(*iris).labels_, model.fit(iris[0]).labels_)


@pytest.mark.parametrize("shape", ["constant columns", "wide", "all alike", "a row a cluster"])
def test_degenerate_data_converges_to_the_means_of_three_clusters(model, shape):
    rng = np.random.default_rng(0)
    X = {
        "constant columns": np.column_stack([rng.random(20), np.zeros(20), np.full(20, 1e17)]),
        "wide": rng.random((6, 40)),
        "all alike": np.full((9, 2), 0.1),
        "a row a cluster": rng.random((3, 2)),
    }[shape]
    with np.errstate(all="raise"):
        model.fit(X, cl=[(0, 1), (0, 1)], ml=[(3, 4)] * (len(X) > 3))
    assert set(model.labels_) == {0, 1, 2}
    means = [X[model.labels_ == cluster].mean(axis=0) for cluster in range(3)]
    assert model.cluster_centers_ == pytest.approx(np.array(means))
    assert np.isfinite(model.objective_history_).all()
    assert model.n_iter_ < 20


def test_an_unreached_centre_is_moved_to_the_data(model, blobs):
    X, y = blobs
    model.set_params(init=np.array([[0, 4], [8, 0], [500, 500]]))
    known = ConstraintSet.from_labels([*y[:9], *[None] * 111])
    assert adjusted_rand_score(y, model.fit_predict(X, constraints=known)) > 0.9


@pytest.mark.parametrize("kind", [COPKMeans, PCKMeans, MPCKMeans])
def test_a_chain_of_100_000_must_links(kind):
    X = np.random.default_rng(0).random((100_010, 2))
    chain = np.column_stack([np.arange(100_000), np.arange(1, 100_001)])
    labels = kind(2, random_state=0).fit_predict(X, ml=chain)
    assert np.mean(labels[:100_000] == labels[1:100_001]) > (0.9999 if kind is COPKMeans else 0.9)
    assert set(labels) == {0, 1}


@pytest.mark.parametrize("kind", [COPKMeans, PCKMeans, MPCKMeans])
def test_a_memory_map_is_not_copied_and_threads_change_nothing(kind, tmp_path):
    X, y = make_blobs(60_000, 200, centers=4, cluster_std=20, random_state=0)
    np.save(tmp_path / "X.npy", X.astype("f4"))
    X, cs = np.load(tmp_path / "X.npy", mmap_mode="r"), random_constraints(y, 100, 0)
    model = kind(4, init=X[:4], max_iter=4)
    tracemalloc.start()
    alone = model.fit(X, constraints=cs).cluster_centers_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
    with threadpool_limits(2):
        assert np.array_equal(model.fit(X, constraints=cs).cluster_centers_, alone)


@pytest.mark.parametrize("kind", [COPKMeans, PCKMeans, MPCKMeans])
def test_sparse_data_stays_sparse(kind):
    rng, y = np.random.default_rng(0), np.arange(6_000) % 2
    columns = np.column_stack([y, rng.integers(2, 200_000, len(y))]).ravel()
    X = sparse.csr_array((np.tile([5.0, 1], len(y)), columns, 2 * np.arange(len(y) + 1)))
    tracemalloc.start()
    model = kind(2, random_state=0).fit(
        X, constraints=ConstraintSet.from_labels(np.where(np.arange(len(y)) < 200, y, np.nan))
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # dense, it would take 9.6 GB
    assert adjusted_rand_score(y, model.labels_) == 1


def test_more_starts_find_a_lower_objective(iris):
    one, many = (PCKMeans(8, n_init=n, random_state=0).fit(iris[0]).objective_ for n in (1, 10))
    assert many < one


@pytest.mark.parametrize(
    ("options", "arguments", "cause"),
    [
        ({"n_clusters": 151}, {}, "above the number of rows"),
        ({"init": "first"}, {}, "init must"),
        ({"init": np.zeros((2, 4))}, {}, "3 centres"),
        ({"n_init": 0}, {}, "n_init"),
        ({"max_iter": 0}, {}, "max_iter"),
        ({"tol": -1}, {}, "tol"),
        ({"penalty": "high"}, {}, "penalty"),
        ({}, {"ml": [(0, 150)]}, "out of range"),
        ({}, {"constraints": [(0, 1)]}, "ConstraintSet"),
        ({}, {"X": np.full((5, 2), np.nan)}, "NaN"),
        ({}, {"X": np.eye(5) * 1e200}, "too large"),
    ],
)
@pytest.mark.parametrize("kind", [PCKMeans, MPCKMeans])
def test_bad_input_names_the_cause(kind, iris, options, arguments, cause):
    with pytest.raises(ActiveCCError, match=cause):
        kind(**{"n_clusters": 3, **options}).fit(**{"X": iris[0], **arguments})
