import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score as ari

from activecc import LabelOracle, Session


def test_forty_classes_take_few_answers_each_and_are_counted():
    X, y = make_blobs(600, 8, centers=40, cluster_std=2.2, random_state=0)
    labels = Session(X, random_state=0).run(LabelOracle(y), 120).labels()
    assert ari(y, labels) > ari(y, KMeans(40, random_state=0).fit_predict(X)) + 0.05
    assert 27 <= len(set(labels)) <= 53


def test_the_start_is_no_worse_than_k_means_on_groups_of_two():
    X, y = make_blobs(400, 8, centers=200, cluster_std=0.5, random_state=0)
    session = Session(X, 200, random_state=0)
    assert ari(y, session.labels()) >= ari(y, KMeans(200, random_state=0).fit_predict(X))
    assert ari(y, session.run(LabelOracle(y), 5).labels()) > 0.95


@pytest.mark.parametrize("strategy", ["random", "coherence"])
def test_true_answers_do_no_harm_however_chosen(strategy):
    X, y = load_digits(return_X_y=True)
    session = Session(X[:500], strategy=strategy, random_state=0)
    start = ari(y[:500], session.labels())
    assert ari(y[:500], session.run(LabelOracle(y), 40).labels()) > start - 0.03


@pytest.mark.parametrize("seed", range(3))
def test_with_k_given_answers_that_agree_with_the_start_keep_it(seed):
    X, y = make_moons((280, 100), noise=0.05, random_state=0)
    session = Session(X, 2, strategy="random", random_state=seed)
    assert ari(session.labels(), session.run(LabelOracle(y), 2).labels()) > 0.5
