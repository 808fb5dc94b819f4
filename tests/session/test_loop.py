from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score as ari

from activecc import ActiveCCError, ActiveCCWarning, ConstraintSet, LabelOracle, Session


def pairs(session):
    return [(a.i, a.j) for a in session.answers]


def test_finds_iris_without_k(iris):
    X, y = iris
    session = Session(X, random_state=0).run(LabelOracle(y), 40)
    assert ari(y, session.labels()) > 0.95
    assert session.n_questions == len(set(pairs(session))) == 40
    assert not session.pruned.dropped


def test_follows_curved_shapes():
    X, y = make_moons(300, noise=0.07, random_state=0)
    session = Session(X, random_state=0).run(lambda i, j: y[i] == y[j], 20)
    assert ari(y, session.labels()) > 0.97
    new, truth = make_moons(100, noise=0.07, random_state=1)
    assert ari(truth, session.predict(new)) > 0.9
    assert (session.predict_proba(new).argmax(axis=1) == session.predict(new)).all()


def test_same_seed_same_run_whoever_looks(iris):
    X, y = iris
    oracle = LabelOracle(y, noise=0.1, random_state=1)
    plain, watched = Session(X, random_state=3).run(oracle, 30), Session(X, random_state=3)
    for _ in range(30):
        watched.labels(), watched.candidates(80), watched.advice()
        watched.run(oracle, 1)
    assert pairs(plain) == pairs(watched)
    assert ari(plain.labels(), watched.labels()) == 1


def test_ask_repeats_until_told_and_after_undo(iris):
    X, y = iris
    session = Session(X, random_state=0)
    assert session.undo() is None
    question = session.run(LabelOracle(y), 8).ask()
    assert session.ask() == question == session.candidates(5)[0]
    session.tell(question, True)
    assert session.undo().same is True
    assert (session.ask().i, session.ask().j, session.n_questions) == (question.i, question.j, 8)
    while session.undo():
        assert len(session.labels()) == len(X)
    assert len(session.constraints) == 0


def test_a_dont_know_costs_a_question_and_never_returns(blobs):
    session = Session(blobs[0], random_state=0).run(lambda i, j: None, 25)
    assert (len(set(pairs(session))), len(session.constraints)) == (25, 0)


def test_a_row_that_nobody_can_judge_does_not_stall_the_loop(iris):
    X, y = iris
    first = Session(X, random_state=0).ask()
    labels = [None if row in (first.i, first.j) else c for row, c in enumerate(y)]
    assert ari(y, Session(X, random_state=0).run(LabelOracle(labels), 50).labels()) > 0.9


@pytest.mark.parametrize(("answer", "clusters"), [(True, 1), (False, 7)])
def test_an_oracle_that_always_says_the_same_runs_out_of_pairs(answer, clusters):
    session = Session(np.random.default_rng(0).random((7, 2)), random_state=0)
    session.run(lambda i, j: answer, 100)
    assert session.ask() is None
    assert session.advice().stop
    assert len(set(session.labels())) == clusters
    assert all(session.constraints.relation(*p) is answer for p in combinations(range(7), 2))


@pytest.mark.parametrize("X", [np.zeros((1, 2)), np.zeros((2, 1)), np.ones((30, 3))])
def test_degenerate_data_works(X):
    session = Session(X, random_state=0).run(lambda i, j: i % 2 == j % 2, 10)
    assert session.labels().shape == session.confidence().shape == (len(X),)


@pytest.mark.parametrize(
    "form",
    [
        lambda X: pd.DataFrame(X, index=np.random.default_rng(0).permutation(len(X))),
        lambda X: np.column_stack([X, np.ones(len(X))]),
        lambda X: X.astype(np.float32),
        lambda X: X * 1e-12 + 1e-6,
        lambda X: sparse.hstack([X, sparse.csr_array((len(X), 5_000))]).tocsr(),
    ],
)
def test_forms_of_data(blobs, form):
    X, y = blobs
    assert ari(y, Session(form(X), random_state=0).run(LabelOracle(y), 15).labels()) == 1


def test_a_wide_column_of_noise_does_not_drown_the_rest(blobs):
    X, y = blobs
    X = np.column_stack([X, np.random.default_rng(0).random(len(X)) * 1e4])
    assert ari(y, Session(X, random_state=0).run(LabelOracle(y), 40).labels()) > 0.95


def test_answers_that_prove_k_wrong_are_kept(blobs):
    X, y = blobs
    session = Session(X, n_clusters=2, random_state=0)
    with pytest.warns(ActiveCCWarning, match="more than the 2 clusters"):
        session.run(LabelOracle(y), 40)
    assert ari(y, session.labels()) == 1


def test_cluster_ids_and_names_last(blobs):
    X, y = blobs
    session = Session(X, random_state=0).run(LabelOracle(y), 12)
    before = session.labels()
    session.name_cluster(int(before[0]), "first")
    session.retract(pairs(session)[0])
    session.run(LabelOracle(y), 10)
    assert (session.labels() == before).all()
    assert session.names == {before[0]: "first"}


def test_advice_and_confidence_follow_the_answers(iris):
    X, y = iris
    session = Session(X, random_state=0).run(LabelOracle(y), 4)
    early, unsure = session.advice(), session.confidence().mean()
    late = session.run(LabelOracle(y), 60).advice()
    assert (early.stop, late.stop) == (False, True)
    assert late.expected_change < early.expected_change
    assert unsure < session.confidence().mean() <= 1


def test_only_askable_rows_are_asked(iris):
    X, y = iris
    session = Session(X, askable=range(0, 150, 2), random_state=0).run(LabelOracle(y), 30)
    assert not (np.array(pairs(session)) % 2).any()


def test_large_data_finds_a_rare_class_outside_the_sample():
    X, y = make_blobs([15_000, 15_000, 6], centers=[(0, 0), (9, 0), (4, 12)], random_state=0)
    session = Session(X, random_state=0).run(LabelOracle(y), 40)
    session.tell((1, 2), bool(y[1] == y[2]))
    labels = session.labels()
    assert ari(y, labels) > 0.999
    assert len(set(labels[y == 2])) == 1 and labels[y == 2][0] not in labels[y != 2]
    assert (session.labels([5, 29_000]) == labels[[5, 29_000]]).all()


def test_resuming_keeps_answers_settings_and_quality(iris, tmp_path):
    X, y = iris
    path, known = tmp_path / "iris.jsonl", ConstraintSet(ml=[(0, 1)], cl=[(0, 60)])
    with Session(X, 3, constraints=known, path=path, random_state=0) as session:
        answers = session.run(LabelOracle(y), 40).answers
    with Session(X, constraints=known, path=path) as resumed:
        assert resumed.answers == answers
        assert ari(y, resumed.labels()) > 0.95


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda X: Session(X, n_clusters=500), "above the number of rows"),
        (lambda X: Session(np.where(X > 9, np.nan, X)), "NaN in row"),
        (lambda X: Session(X, strategy="best"), "no strategy"),
        (lambda X: Session(X, clusterer="best"), "no clusterer"),
        (lambda X: Session(X, metric="best"), "metric"),
        (lambda X: Session(X, error_rate=0.7), "error_rate"),
        (lambda X: Session(X).tell((0, 120), True), "out of range"),
        (lambda X: Session(X).tell((3, 3), True), "itself"),
        (lambda X: Session(X).tell((0, 1), "yes"), "True"),
        (lambda X: Session(X).retract((0, 1)), "no answer"),
        (lambda X: Session(X).predict(X[:, :1]), "columns"),
    ],
)
def test_bad_input_names_the_cause(blobs, act, cause):
    with pytest.raises(ActiveCCError, match=cause):
        act(blobs[0])


@pytest.mark.filterwarnings("error::activecc.ActiveCCWarning")
def test_a_set_that_knows_its_rows_is_taken_without_a_warning(blobs):
    given = ConstraintSet([(0, 1)], n_rows=len(blobs[0]))
    assert Session(blobs[0], constraints=given, random_state=0).constraints == given
