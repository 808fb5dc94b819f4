"""Sorting one cluster into sub-groups."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from activecc import ActiveCCError, LabelOracle, Session, open_session

CENTRES = [(0, 0), (0, 4), (60, 60), (60, 64), (0, 120)]
X, FINE = make_blobs(150, centers=CENTRES, cluster_std=0.5, random_state=0)
FRAME, COARSE = pd.DataFrame(X, columns=["a", "b"], index=np.arange(150) * 2), FINE // 2


@pytest.fixture
def session(tmp_path):
    with open_session(FRAME, journal=tmp_path / "j.jsonl") as session:
        yield session.run(LabelOracle(COARSE), 12)


def refined(session, kind):
    cluster = int(session.labels()[kind == COARSE][0])
    inner = session.refine(cluster).run(LabelOracle(FINE[kind == COARSE]), 10)
    inner.name_cluster(inner.labels()[0], f"part of {kind}")
    return cluster, inner


def test_it_is_a_new_project_on_those_rows_and_all_else_stays(session):
    before, inside = session.to_frame(), COARSE == 0
    _, inner = refined(session, 0)
    fresh = open_session(FRAME[inside]).run(LabelOracle(FINE[inside]), 10)
    assert (inner.labels() == fresh.labels()).all() and ari(FINE[inside], inner.labels()) == 1
    after = session.to_frame()
    assert after[before.columns].equals(before) and session.n_questions == 12
    assert after["subcluster"][~inside].isna().all()
    assert after["subcluster"][inside].tolist() == inner.labels().tolist()
    assert after["subcluster_name"][inside].tolist() == list(inner.to_frame()["cluster_name"])
    assert inner.to_frame().index.equals(FRAME.index[inside])


@pytest.mark.filterwarnings("ignore:The data has changed")
def test_sub_groups_outlast_a_reopening_on_changed_data(session):
    cluster, inner = refined(session, 0)
    inner.tell((0, 1), None)
    inner.undo()
    before, columns = session.to_frame(), ["cluster", "subcluster", "subcluster_name"]
    session.close()
    with open_session(FRAME[:4:-1], journal=session.journal.path) as again:
        assert again.to_frame()[columns].equals(before[:4:-1][columns])
        assert again.refine(cluster).undo().name == "part of 0"


def test_a_row_that_joins_the_group_gets_a_sub_group_and_the_others_keep_theirs(session):
    cluster, _ = refined(session, 0)
    before, row = session.subclusters().ids, int(np.flatnonzero(COARSE == 2)[0])
    session.place([row], cluster)
    after = session.subclusters().ids
    assert after[row] >= 0 and (after[COARSE == 0] == before[COARSE == 0]).all()


def test_a_merge_of_two_refined_groups_keeps_the_sub_groups_of_both(session):
    (a, _), (b, _) = refined(session, 0), refined(session, 1)
    before = session.to_frame()["subcluster_name"]
    session.merge(a, b)
    assert session.to_frame()["subcluster_name"].equals(before)


def test_an_undo_of_the_whole_leaves_sub_groups_that_have_answers(session):
    cluster, _ = refined(session, 0)
    session.refine(int(session.labels()[COARSE == 1][0]))
    session.undo(), session.undo()
    assert session.refined == [cluster] and session.n_questions == 11


def test_without_a_journal_and_through_a_pickle():
    session = Session(X, random_state=0).run(LabelOracle(COARSE), 12)
    _, inner = refined(session, 0)
    copied = pickle.loads(pickle.dumps(session))
    assert (copied.subclusters().ids[COARSE == 0] == inner.labels()).all()


def test_what_cannot_be_refined_is_refused(session):
    _, inner = refined(session, 0)
    undone = session.refine(int(session.labels()[COARSE == 1][0]))
    session.undo()
    for act, cause in (
        (lambda: inner.refine(0), "cannot be refined further"),
        (lambda: session.refine("Figs"), "no cluster called 'Figs'"),
        (lambda: undone.tell((0, 1), True), "no longer refined"),
        (lambda: session.refine(session.separate([0])), "no two rows that differ"),
    ):
        with pytest.raises(ActiveCCError, match=cause):
            act()
