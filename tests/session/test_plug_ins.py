import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score as ari

from activecc import (
    ActiveCCError,
    ActiveCCWarning,
    CommitteeClustering,
    ConstraintSet,
    COPKMeans,
    LabelOracle,
    PCKMeans,
    Session,
)


def spy():
    calls = []

    class Bare:
        n_clusters = 8

        def fit(self, X, ml, cl):
            calls.append((self.n_clusters, ConstraintSet(ml, cl)))
            self.labels_ = KMeans(self.n_clusters, random_state=0).fit_predict(X) * 10 - 1

    return Bare(), calls


def test_a_bare_object_gets_k_and_the_pruned_set_on_a_copy(blobs):
    X, y = blobs
    model, calls = spy()
    session = Session(X, 3, clusterer=model, random_state=0)
    session.run(LabelOracle(y, noise=0.2, random_state=0), 40)
    assert ari(y, session.labels()) == ari(y, session.predict(X)) == 1
    assert session.constraints.conflicts()
    assert all(k == 3 and not given.conflicts() for k, given in calls)
    assert not hasattr(model, "labels_")


def test_hard_constraints_that_cannot_be_met_warn(blobs):
    session = Session(blobs[0], clusterer=COPKMeans(2), random_state=0)
    for pair in [(0, 1), (1, 2), (0, 2)]:
        session.tell(pair, False)
    with pytest.warns(ActiveCCWarning, match="cannot meet"):
        assert len(set(session.labels())) == 2


def test_a_named_clusterer_needs_no_k(blobs):
    X, y = blobs
    session = Session(X, clusterer="pckmeans", random_state=0).run(LabelOracle(y), 15)
    assert ari(y, session.labels()) == 1


def test_the_committee_as_an_object_is_the_default(iris):
    X, y = iris
    runs = [
        Session(X, random_state=0, **options).run(LabelOracle(y), 10).answers
        for options in ({"n_clusters": 3}, {"clusterer": CommitteeClustering(3)})
    ]
    assert runs[0] == runs[1]


def test_own_objects_must_be_passed_again(blobs, tmp_path):
    Session(blobs[0], clusterer=PCKMeans(3), path=tmp_path / "j").close()
    with pytest.raises(ActiveCCError, match="PCKMeans"):
        Session(blobs[0], path=tmp_path / "j")
    Session(blobs[0], clusterer=PCKMeans(3), path=tmp_path / "j").close()


def test_a_bug_in_a_plug_in_is_not_hidden(blobs):
    class Broken:
        def fit(self, X, constraints):
            self.labels_ = np.zeros(len(X)) + [0][len(constraints)]

    session = Session(blobs[0], clusterer=Broken(), constraints=ConstraintSet(ml=[(0, 1)]))
    with pytest.raises(IndexError):
        session.labels()


def test_a_clusterer_that_takes_no_constraints_is_refused(blobs):
    with pytest.raises(ActiveCCError, match="cannot take constraints"):
        Session(blobs[0], clusterer=KMeans(3))
