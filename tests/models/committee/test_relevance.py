import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.preprocessing import normalize

from activecc import CommitteeClustering, ConstraintSet, Featuriser, Session, open_session
from activecc.annotators.votes import Votes
from activecc.experiments import random_constraints
from activecc.experiments.raw_tables import orders
from activecc.models.committee import contexts
from activecc.models.protocol import Layout
from activecc.models.relevance.cases import Cases
from activecc.models.relevance.columns import Columns
from activecc.models.relevance.evidence import Evidence
from activecc.models.relevance.views import Views
from activecc.models.relevance.weighing import AS_GIVEN


@pytest.fixture
def frame():
    return orders(200, np.random.default_rng(0))


def answer(session, truth, count):
    truth = np.asarray(truth)
    for _ in range(count):
        question = session.ask()
        session.tell(question, bool(truth[question.i] == truth[question.j]))
    return session


def columns_of(X):
    return Columns(X, Layout.plain(X.shape[1]), np.arange(len(X)), 0)


@pytest.mark.parametrize("column", ["department", "returned"])
def test_the_values_or_the_blanks_of_one_column_are_found(frame, column):
    truth = frame[column].isna() if column == "returned" else frame[column]
    session = answer(open_session(frame), truth, 25)
    assert ari(truth, session.labels()) == 1
    assert session.relevance()[column] > 0.9
    assert np.array_equal(session.predict(frame[::-1]), session.labels()[::-1])


def test_two_numbers_are_found_of_which_each_alone_tells_little():
    X = np.random.default_rng(0).random((200, 8))
    truth = (X[:, 2] > 0.5) ^ (X[:, 5] > 0.5)
    found = CommitteeClustering(2, random_state=0).fit(
        X, constraints=random_constraints(truth, 150, 0)
    )
    assert ari(truth, found.labels_) > 0.7


def test_known_labels_show_the_column(frame):
    known = frame["payment"].where(frame.index < 25, None)
    session = open_session(frame, labels=known)
    assert ari(frame["payment"], session.labels()) == 1


def test_relevance_is_equal_before_any_answer(frame):
    shares = open_session(frame).relevance()
    assert shares.index.tolist() == frame.columns.tolist()
    assert shares.to_numpy() == pytest.approx(1 / 7)


def test_answers_of_one_kind_change_no_weight(frame):
    session = open_session(frame, constraints=ConstraintSet(ml=[(0, n) for n in range(1, 30)]))
    assert (session.relevance() > 0).sum() > 3


def test_a_metric_of_ones_own_is_left_alone(frame):
    session = answer(open_session(frame, metric="cityblock"), frame["payment"], 12)
    assert session.relevance().nunique() == 1


def test_columns_that_all_matter_stay_as_they_are():
    X, y = make_blobs(150, 6, centers=4, cluster_std=3, random_state=0)
    session = answer(Session(X, random_state=0), y, 25)
    assert (session.relevance() > 0).all()


def test_a_persons_groups_outlast_a_change_of_weights(frame):
    truth = frame["department"]
    toys = np.flatnonzero(truth == "toys")[:2]
    session = open_session(frame, labels=truth.where(frame.index.isin(toys), None))
    ids = session.labels()
    largest = np.bincount(ids[ids != ids[toys[0]]]).argmax()
    session.name_cluster(largest, "Mine")
    answer(session, truth, 25)
    assert session.relevance().idxmax() == "department"
    assert session.names == {ids[toys[0]]: "toys", largest: "Mine"}
    assert np.array_equal(session.labels() == ids[toys[0]], truth == "toys")
    assert truth[session.labels() == largest].nunique() == 1


@pytest.mark.slow
def test_undo_and_reopening_cross_a_change_of_weights(frame, tmp_path, monkeypatch):
    monkeypatch.setattr(contexts, "_FEWEST_NODES", 60)  # so that the graph is coarse, and grows
    truth, seen = frame["age"] < 40, []
    with open_session(frame, journal=tmp_path / "j.jsonl") as session:
        for _ in range(24):
            seen.append(answer(session, truth, 1).confidence())
        assert session.relevance().idxmax() == "age"
    for cache in tmp_path.glob("*.npz"):
        cache.unlink()
    with open_session(frame, journal=tmp_path / "j.jsonl") as session:
        for confidence in reversed(seen):
            assert np.array_equal(session.confidence(), confidence)
            session.undo()


def test_views_are_the_columns_that_depend_on_each_other():
    rng = np.random.default_rng(0)
    angle, line = rng.uniform(0, 2 * np.pi, 300), rng.normal(size=300)
    # The circle's two columns are uncorrelated.
    X = np.column_stack([np.cos(angle), line, np.sin(angle), line + rng.normal(size=300)])
    views = Views(columns_of(X))
    assert {tuple(np.flatnonzero(shares)) for shares in views.shares[4:]} == {(0, 2), (1, 3)}
    severed = views.severed(views.shares, AS_GIVEN)
    assert severed[4:].max() == 0 < severed[:4].min()


def test_coherence_tells_for_a_column_whose_classes_alternate():
    X = np.random.default_rng(0).random((200, 2))
    truth = (X[:, 0] * 6).astype(int) % 2
    anchors = [np.flatnonzero(truth == label)[0] for label in (0, 1)]
    pairs = np.array([anchors] + [(anchors[0], row) for row in range(100, 200)])
    votes = Votes(ConstraintSet.from_pairs(pairs, truth[pairs[:, 0]] == truth[pairs[:, 1]]))

    def lead(coherent):
        found = Evidence(columns_of(X), Cases(votes), coherent).log_likelihood(np.eye(2, dtype="f"))
        return found[0] - found[1]

    assert lead(True) > 15 > lead(False)


def test_blanks_are_marked_in_new_rows_too():
    featuriser = Featuriser().fit(pd.DataFrame({"a": [1, 2, None, 3], "b": [4, 5, 7, 6.5]}))
    assert featuriser.get_feature_names_out().tolist() == ["a", "a is blank", "b"]
    blank, median = featuriser.transform(pd.DataFrame({"a": [None, 2], "b": [5, 5]}))
    assert (blank != median).tolist() == [False, True, False]


def test_a_run_of_different_among_many_classes_does_not_speak_for_a_category():
    rng = np.random.default_rng(0)
    category = rng.integers(3, size=300)
    X = np.column_stack([category, rng.normal(size=(300, 50))])
    columns = Columns(X, Layout(np.array([0, 1]), np.zeros(2, bool)), np.arange(300), 0)
    pairs = np.flatnonzero(category == 0)[:60].reshape(-1, 2)
    votes = Votes(ConstraintSet.from_pairs(pairs, np.arange(30) == 0))
    by_category, by_vector = Evidence(columns, Cases(votes), True).log_likelihood(
        np.eye(2, dtype="f")
    )
    assert by_vector > by_category + 10


def test_a_column_of_ticks_and_blanks_is_enough():
    ticks = pd.DataFrame({"flag": [1, None, 1] * 20})
    assert ari(ticks["flag"].isna(), open_session(ticks).labels()) == 1


def test_the_axes_of_unit_vectors_are_not_weighed():
    X = normalize(np.random.default_rng(0).normal(size=(80, 6)))
    assert answer(Session(X, random_state=0), X[:, 0] > 0, 12).relevance().nunique() == 1
