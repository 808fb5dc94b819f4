"""Ids, names and confidence outlast changes of the data and of the release."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from activecc import (
    ActiveCCError,
    ActiveCCWarning,
    Choice,
    ConstraintSet,
    LabelOracle,
    Session,
    open_session,
)
from activecc.session import engine

pytestmark = pytest.mark.filterwarnings("ignore:The data has changed")

X, y = make_blobs(240, centers=[(0, 0), (6, 0), (0, 6), (6, 6)], cluster_std=1.3, random_state=0)
ORDER = np.random.default_rng(0).permutation(len(X))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "j.jsonl"


def labelled(rows, path, budget=30):
    with Session(X[rows], path=path, random_state=0) as session:
        session.run(LabelOracle(y[rows]), budget).name_cluster(session.labels()[0], "first")
        return session.to_frame().set_axis(rows)


def test_old_rows_keep_all_and_new_ones_are_placed(path):
    before, rows = labelled(np.arange(200), path), ORDER[ORDER >= 10]
    with pytest.warns(ActiveCCWarning, match="40 rows added, 10 rows removed") as told:
        session = Session(X[rows], path=path)
    assert "fit no group" not in str(told[0].message) and not session.proposals()
    after = session.to_frame().set_axis(rows).sort_index()
    pd.testing.assert_frame_equal(after.loc[:199], before.loc[10:], atol=5e-4, rtol=0)
    assert ari(y[200:], after["cluster"].loc[200:]) > 0.8
    session.run(LabelOracle(y[rows]), 1)
    assert np.mean(session.labels() == after["cluster"][rows]) > 0.95
    assert session.confidence().mean() == pytest.approx(before["confidence"].mean(), abs=0.05)


def test_a_new_release_renumbers_nothing(path, monkeypatch):
    before = labelled(np.arange(200), path)
    monkeypatch.setattr(engine, "_source_digest", lambda: "other code")
    other = engine.ModelHistory.__init__
    with Session(X[:200] * (9, 1), random_state=0) as unlike:
        first = unlike._engine.first
    monkeypatch.setattr(engine.ModelHistory, "__init__", lambda h, _, n: other(h, first, n))
    with Session(X[:200], path=path) as session:
        assert (session.labels() == before["cluster"]).all()


def test_another_number_of_clusters_is_worked_out_anew(path):
    with Session(X, 2, path=path, random_state=0) as session:
        session.labels()
    with Session(X, 4, path=path) as session:
        assert len(set(session.labels())) == 4


def test_a_session_that_was_never_closed_leaves_its_ids_too(path):
    session = Session(X[:200], path=path, random_state=0).run(LabelOracle(y), 5)
    before = session.labels()
    assert (Session(X[::-1], path=path).labels()[::-1][:200] == before).all()


def test_after_a_crash_the_steps_since_the_last_checkpoint_are_taken_again(path):
    with Session(X[:200], path=path, random_state=0) as session:
        session.run(LabelOracle(y), 25).labels()
        founded = session.place([3, 4], "odd")
        before = session.labels()
        crashed = path.with_name("crashed.jsonl")
        crashed.write_bytes(path.read_bytes())
    with Session(X[::-1], path=crashed) as again:
        after = again.labels()[::-1]
        assert again.names == {founded: "odd"} and set(after[[3, 4]]) == {founded}
        assert (after[:200] == before).all()


def test_the_larger_a_checkpoint_the_less_often_a_look_writes_one(path, monkeypatch):
    def n_checkpoints(journal):
        with Session(X, path=journal, random_state=0) as session:
            for row in range(1, 15):
                session.tell((0, row), None)
                session.labels()
            return journal.read_text().count('"checkpoint"')

    assert n_checkpoints(path) == 2
    monkeypatch.setattr("activecc.session.checkpointing._BYTES_PER_EVENT", 1)
    assert n_checkpoints(path.with_name("large.jsonl")) == 1


def test_a_move_can_be_undone_after_the_data_has_changed(path):
    with Session(X[:200], path=path, random_state=0) as session:
        session.run(LabelOracle(y), 25).merge(0, 1)
    with Session(X, path=path) as session:
        assert len(set(session.labels())) == 3
        session.undo()
        assert len(set(session.labels())) >= 4


def test_what_a_removed_row_has_linked_stays_linked(path):
    far = [int(np.flatnonzero(y == kind)[-1]) for kind in (0, 3)]
    with Session(X, path=path, random_state=0) as session:
        for row in far:
            session.tell((0, row), True)
    with Session(X[1:], path=path) as session:
        session.tell((5, 6), bool(y[6] == y[7]))
        assert len(session.answers) == 1 and len(set(session.labels(np.array(far) - 1))) == 1


def test_a_removed_copy_leaves_its_answers_to_the_row_that_stays(path):
    far = int(np.flatnonzero(y != y[0])[0])
    with Session(np.r_[X, X[:1]], path=path, random_state=0) as session:
        session.tell((far, len(X)), True)
    with Session(X, path=path) as session:
        session.tell((5, 6), bool(y[5] == y[6]))
        assert len(set(session.labels([0, far]))) == 1


def test_a_new_topic_is_announced_set_apart_and_asked_about_first(path):
    old = np.flatnonzero(y < 3)
    before, rows = labelled(old, path), np.r_[old, np.flatnonzero(y == 3)]
    with pytest.warns(ActiveCCWarning, match=r"[56]\d new rows fit no group"):
        session = Session(X[rows], path=path)
    (topic,) = session.proposals()
    assert topic.kind == "topic" and topic.clusters[1] not in set(before["cluster"])
    assert np.mean(y[rows][list(topic.rows)] == 3) > 0.95
    assert session.ask().j in topic.rows and session.ask_choice().row in topic.rows
    assert session.ask_batch(3)[0] == session.ask()
    assert not session.run(LabelOracle(y[rows]), 1).proposals()


def test_a_large_new_topic_leaves_the_old_rows_sure(path):
    points, kinds = make_blobs([30] * 8 + [90], 30, cluster_std=8, random_state=0, shuffle=False)
    with Session(points[:240], path=path, random_state=0) as session:
        before = session.run(LabelOracle(kinds), 90).confidence().mean()
    with Session(points, path=path) as session:
        assert session.run(LabelOracle(kinds), 1).confidence()[:240].mean() > before - 0.08


def test_one_far_row_is_asked_about_first_but_a_group_that_grows_is_no_topic(path):
    old = np.flatnonzero((y < 3) | (np.arange(len(X)) % 4 == 0))
    labelled(old, path)
    with pytest.warns(ActiveCCWarning, match=" 1 new row fits no group"):
        session = Session(np.r_[X, [[3, 25]]], path=path)
    assert session.ask().j == len(X)


def test_a_full_stop_does_not_cancel_a_placing(path):
    things = ("card", "transfer", "refund", "top up", "fee", "pin")
    texts = [f"{start} my {thing}" for start in ("where is", "why cancel") for thing in things]
    with open_session(texts, journal=path) as session:
        founded = session.place([3], "Fees")
    texts[3:5] = [text + "." for text in texts[3:5]]
    with open_session(["something new", *texts], journal=path) as session:
        session.tell((1, 2), True)
        assert session.labels()[4] == founded and session.names == {founded: "Fees"}


def test_what_was_imported_by_position_is_not_imported_again_on_moved_rows(path):
    given = ConstraintSet([(0, 1), (2, 3)], [(0, 4)])
    labels = [None] * 6 + ["a", "b"] + [None] * (len(X) - 8)
    with Session(X, constraints=given, labels=labels, path=path, random_state=0) as session:
        n_answers = len(session.answers)
    with Session(X[ORDER], constraints=given, labels=labels, path=path) as session:
        assert len(session.answers) == n_answers
        assert session.names[session.labels()[ORDER == 6][0]] == "a"
    with pytest.raises(ActiveCCError, match="by their old positions"):
        Session(X[ORDER], constraints=given + ConstraintSet([(8, 9)]), path=path)


def test_a_spoilt_checkpoint_is_named(path):
    labelled(np.arange(200), path, 2)
    path.write_text(path.read_text().replace('"table": "e', '"table": "AAAAe'))
    with pytest.raises(ActiveCCError, match='last line that has "checkpoint"'):
        Session(X, path=path)


def test_an_undo_after_a_change_gives_one_result(path):
    with Session(X, path=path, random_state=0) as session:
        session.run(LabelOracle(y), 5).tell((0, 1), True)
        session.choose(Choice(2, (0, 3)), 3)
    with Session(X[1:], path=path) as session:
        session.undo()
        seen = session.run(LabelOracle(y[1:]), 2).confidence()
    path.with_name(".j.jsonl.snapshot").unlink()
    with Session(X[1:], path=path) as again:
        assert (again.confidence() == seen).all()


@pytest.mark.parametrize("is_merged", [False, True])
def test_rows_that_return_after_a_filtered_copy_are_as_they_were(path, is_merged):
    before = labelled(np.arange(len(X)), path)
    ids = before["cluster"].to_numpy().copy()
    with Session(X[(ids < 2) & (np.arange(len(X)) % 3 > 0)], path=path) as session:
        if is_merged:
            ids[ids < 2] = session.merge(0, 1)
        assert session.separate([0]) not in ids and session.undo()
    with pytest.warns(ActiveCCWarning) as told:
        session = Session(X, path=path)
    assert "fit no group" not in str(told[0].message) and (session.labels() == ids).all()
    assert session.confidence() == pytest.approx(before["confidence"], abs=1 if is_merged else 0.3)
    assert np.mean(session.run(LabelOracle(ids), 1).labels() == ids) > 0.95


def test_a_new_topic_adds_to_a_given_number_of_clusters(path):
    old, rows = np.flatnonzero(y < 3), np.argsort(y == 3, kind="stable")
    with Session(X[old], 3, path=path, random_state=0) as session:
        session.run(LabelOracle(y[old]), 20).labels()
    with Session(X[rows], path=path) as session:
        before = session.labels()
        session.tell((0, 1), bool(y[rows[0]] == y[rows[1]]))
        assert np.mean(session.labels() == before) > 0.95 and len(set(before)) == 4


def test_a_plug_in_is_never_asked_for_more_clusters_than_there_are_rows(path):
    with Session(X[:4], 2, clusterer="pckmeans", path=path, random_state=0) as session:
        for row, name in enumerate("abc"):
            session.place([row], name)
    with Session(X[:2], path=path) as session:
        assert [session.names[cluster] for cluster in session.labels()] == ["a", "b"]


@pytest.mark.parametrize("is_new_value", [True, False])
def test_a_new_value_in_the_column_that_counts_is_a_new_topic(path, make_orders, is_new_value):
    orders = make_orders(170)
    regions = pd.factorize(orders["region"])[0]
    with open_session(orders[:150], journal=path) as session:
        session.run(LabelOracle(regions[:150]), 40)
    if is_new_value:
        orders.loc[150:, "region"] = "abroad"
    with pytest.warns(ActiveCCWarning) as told:
        session = open_session(orders, journal=path)
    with session:
        labels = session.labels()
    assert ("20 new rows fit no group" in str(told[0].message)) == is_new_value
    assert ari(orders["region"], labels) == 1
    with open_session(orders, journal=path) as again:
        assert (again.labels() == labels).all()
