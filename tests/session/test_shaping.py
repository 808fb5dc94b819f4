import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from activecc import ActiveCCError, LabelOracle, Session

X, y = make_blobs([50, 40, 30, 20], centers=[(0, 0), (9, 0), (0, 9), (9, 9)], random_state=0)


@pytest.fixture
def session():
    return Session(X, random_state=0).run(LabelOracle(y), 25)


def cluster_of(session, kind):
    return int(np.bincount(session.labels()[y == kind]).argmax())


def test_choices_sort_the_rows_and_each_is_one_question_and_one_undo():
    session = Session(X, random_state=0)
    for _ in range(12):
        before, choice = session.labels(), session.ask_choice(3)
        assert len(set(choice.clusters)) == len(choice.examples) <= 3
        session.choose(choice, next((e for e in choice.examples if y[e] == y[choice.row]), None))
    assert (ari(y, session.labels()), session.n_questions) == (1, 12)
    assert all(c.must_link == (y[c.i] == y[c.j]) for c in session.constraints)
    session.undo()
    assert (session.labels() == before).all() and session.n_questions == 11


def test_a_placed_row_stays_though_it_has_answers_and_takes_no_answered_row_along(session):
    row = int(np.bincount(session.constraints.pairs.ravel()).argmax())
    home, target = cluster_of(session, y[row]), cluster_of(session, (y[row] + 1) % 4)
    assert session.place([row], target) == target
    session.run(LabelOracle(y), 20)
    assert session.labels()[row] == cluster_of(session, (y[row] + 1) % 4)
    assert np.mean(session.labels()[y == y[row]] == home) > 0.8


def test_a_new_name_founds_a_cluster_and_a_later_move_overrides(session):
    before, rows = session.labels(), np.flatnonzero(y == 0)[:3]
    founded = session.place(rows, "Odd ones")
    assert founded not in before and session.names == {founded: "Odd ones"}
    session.place(rows[:1], cluster_of(session, 1))
    assert session.labels(rows).tolist() == [cluster_of(session, 1), founded, founded]
    session.undo(), session.undo()
    assert (session.labels() == before).all() and not session.names


def test_a_merge_overrules_answers_and_the_larger_name_wins(session):
    large, small = cluster_of(session, 0), cluster_of(session, 3)
    session.name_cluster(large, "large")
    session.name_cluster(small, "small")
    assert session.merge(small, large) == large
    assert set(session.labels()[np.isin(y, (0, 3))]) == {large}
    assert (session.names, session.absorbed_names) == ({large: "large"}, {"small": "large"})
    session.name_cluster(large, "")
    assert not session.run(LabelOracle(y), 3).names


def test_a_proposed_split_parts_what_a_merge_joined(session):
    merged = session.merge(cluster_of(session, 0), cluster_of(session, 3))
    leaving = session.propose_split(merged)
    assert leaving.tolist() == np.flatnonzero(y == 3).tolist()
    session.separate(leaving)
    assert ari(y, session.labels()) == 1


def test_a_name_follows_most_rows_and_not_the_surest(session):
    session.name_cluster(cluster_of(session, 0), "kept")
    session.separate([int(np.where(y == 0, session.confidence(), 0).argmax())])
    assert session.names == {cluster_of(session, 0): "kept"}


def test_known_labels_name_their_clusters_once(tmp_path):
    known = ["abcd"[kind] if row % 10 == 0 else None for row, kind in enumerate(y)]
    with Session(X, labels=known, path=tmp_path / "j", random_state=0) as session:
        assert [session.names[c] for c in session.labels()] == ["abcd"[kind] for kind in y]
        session.name_cluster(cluster_of(session, 0), "")
    with Session(X, labels=known, path=tmp_path / "j") as again:
        assert sorted(again.names.values()) == ["b", "c", "d"] and again.answers == session.answers


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda s: s.place([], "a"), "at least one row"),
        (lambda s: s.place([1], 99), "no cluster 99"),
        (lambda s: s.place([1], " "), "blank"),
        (lambda s: s.merge(*s.labels([0, 0]).tolist()), "two different"),
        (lambda s: s.separate(s.labels() == s.labels()[0]), "whole cluster"),
        (lambda s: s.choose((1, 2), 2), "Choice"),
        (lambda s: Session(X, labels=["a"]), "1 labels for 140 rows"),
    ],
)
def test_a_bad_move_names_the_cause_and_records_nothing(act, cause):
    session = Session(X, random_state=0)
    with pytest.raises(ActiveCCError, match=cause):
        act(session)
    assert session.undo() is None


def test_no_choice_leaves_out_a_rows_own_group_because_it_holds_only_copies():
    session = Session(np.tile(np.eye(3), (5, 1)), random_state=0)
    for pair in ((0, 1), (0, 2), (1, 2)):
        session.tell(pair, False)
    assert all(choice.row < 3 for choice in session.ask_choices(9))
