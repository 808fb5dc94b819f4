import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from activecc import LabelOracle, Session


def test_many_noisy_columns_are_no_worse_than_k_means():
    X, y = make_blobs(300, 80, centers=10, cluster_std=13, random_state=1)
    session = Session(X, random_state=0).run(LabelOracle(y), 30)
    assert ari(y, session.labels()) > ari(y, KMeans(10, random_state=0).fit_predict(X)) - 0.03


def test_data_without_any_shape_does_not_open_a_group_for_each_row():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 100)), rng.integers(8, size=200)
    assert len(set(Session(X, random_state=0).run(LabelOracle(y), 120).labels())) <= 14


@pytest.mark.parametrize("seed", [1, 4, 5])
def test_a_class_in_two_places_does_not_take_the_place_of_another(seed):
    X, blob = make_blobs(400, 5, centers=9, random_state=seed)
    X[blob == 8] += X[blob == 7].mean(axis=0) - X[blob == 8].mean(axis=0) + 1.6
    y = np.array([0, 1, 2, 3, 4, 5, 0, 6, 7])[blob]
    session = Session(X, 8, random_state=seed).run(LabelOracle(y), 60)
    assert ari(y, session.labels()) > 0.95
