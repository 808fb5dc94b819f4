import warnings

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from activecc import (
    ActiveCCWarning,
    CommitteeClustering,
    ConstraintSet,
    LabelOracle,
    Session,
    prune,
)

pytestmark = pytest.mark.slow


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


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_one_wild_row_does_not_ruin_the_rest(iris, metric):
    X, y = iris
    session = Session(np.vstack([X, [1e12] * 4]), metric=metric, random_state=0)
    assert ari(y, session.run(LabelOracle([*y, 3]), 40).labels()[:-1]) > 0.9


def test_distances_will_do(iris):
    X, y = iris
    D, options = cdist(X, X), {"metric": "precomputed", "random_state": 0}
    session = Session(D, **options).run(LabelOracle(y), 40)
    assert ari(y, session.labels()) > 0.9 and (session.predict(D[:5]) == session.labels()[:5]).all()
    assert (
        ari(y, CommitteeClustering(**options).fit_predict(D, constraints=session.constraints)) > 0.9
    )
    assert not prune(D, session.constraints, **options).dropped


def test_copies_of_a_row_that_nobody_can_judge_are_not_offered(blobs):
    X, y = blobs[0].copy(), blobs[1].astype(float)
    X[::5], y[::5] = 4, np.nan
    answers = Session(X, random_state=0).run(LabelOracle(y), 30).answers
    assert sum(a.same is None for a in answers) == 1
    assert not any(np.array_equal(X[a.i], X[a.j]) for a in answers)


def test_any_row_of_large_data_can_be_asked_about(tmp_path):
    X, y = make_blobs(9_000, 3, centers=4, random_state=0)
    askable = np.arange(0, 9_000, 9)
    with Session(X, askable=askable, path=tmp_path / "j", random_state=0) as session:
        assert np.isin(askable, session._state.model.sample).all()
    with Session(X, path=tmp_path / "j") as resumed:
        assert np.isin(resumed.run(LabelOracle(y), 10).constraints.pairs, askable).all()
    session = Session(X, strategy="random", random_state=0)
    drawn = np.array([(q.i, q.j) for q in session.ask_batch(300)])
    assert np.isin(drawn, session._state.model.sample).mean() == pytest.approx(1 / 3, abs=0.06)


def test_a_set_for_rows_in_another_order_gets_a_warning(iris):
    X, y = iris
    given = ConstraintSet.from_labels(np.random.default_rng(0).permutation(y))
    with pytest.warns(ActiveCCWarning, match="no better than chance"):
        CommitteeClustering(3, random_state=0).fit(X, constraints=given)
    with warnings.catch_warnings(action="error"):
        CommitteeClustering(3, random_state=0).fit(X, constraints=ConstraintSet.from_labels(y))
