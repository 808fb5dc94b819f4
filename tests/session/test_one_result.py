import copy
import pickle
import shutil

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from activecc import CommitteeClustering, ConstraintSet, LabelOracle, Session, prune
from activecc.constraints.closure import Closure
from activecc.models.committee import model

X, y = make_blobs(200, 4, centers=9, cluster_std=2.5, random_state=0)
CARELESS = LabelOracle(y, noise=0.1, dont_know=0.05, random_state=0)


def seen(session):
    return session.labels().tolist(), session.confidence().tolist(), session.names, session.ask()


@pytest.fixture
def steps(monkeypatch):
    taken, step = [], model.step
    monkeypatch.setattr(model, "step", lambda *given: taken.append(1) or step(*given))
    return taken


@pytest.fixture(scope="module")
def eventful(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "j.jsonl"
    with Session(X, constraints=ConstraintSet([(0, 1)]), path=path, random_state=0) as session:
        for turn in range(3):
            session.run(CARELESS, 8).labels()
            question = session.ask("ana")
            session.tell(question, CARELESS(question.i, question.j), "ana")
            session.choose(session.ask_choice(), None)
            session.place([5 + turn], f"group {turn}")
        session.undo("ana")
        session.revise(session.answers[3], False)
        session.merge(*np.unique(session.labels())[:2].tolist())
        return path, seen(session)


@pytest.fixture(scope="module")
def long_journal(tmp_path_factory):
    path, states = tmp_path_factory.mktemp("long") / "j.jsonl", []
    with Session(X, path=path, random_state=0) as session:
        for _ in range(90):
            states.append(seen(session)[:2])
            session.run(CARELESS, 1)
        session.labels()
    return path, states


@pytest.mark.parametrize("snapshot", ["whole", "gone", "cut", "flipped", "a pickle"])
def test_reopening_gives_what_was_seen(eventful, tmp_path, steps, snapshot):
    shutil.copytree(eventful[0].parent, tmp_path, dirs_exist_ok=True)
    cache = tmp_path / ".j.jsonl.snapshot"
    content = bytearray(cache.read_bytes())
    if snapshot == "flipped":
        content[len(content) // 10 :: 97] = bytes(len(content[len(content) // 10 :: 97]))
    cache.write_bytes({"cut": content[:500], "a pickle": pickle.dumps(X)}.get(snapshot, content))
    if snapshot == "gone":
        cache.unlink()
    with Session(X, path=tmp_path / "j.jsonl") as again:
        assert seen(again) == eventful[1]
    assert bool(steps) == (snapshot != "whole")


def test_a_snapshot_of_another_log_or_other_settings_is_not_used(eventful, tmp_path):
    shutil.copytree(eventful[0].parent, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "j.jsonl"
    path.write_text(path.read_text().replace('"same": false', '"same": true', 1))
    shutil.copy(path, tmp_path / "bare.jsonl")
    for k in (None, 4):
        (tmp_path / ".bare.jsonl.snapshot").unlink(missing_ok=True)
        with (
            Session(X, k, path=path) as cached,
            Session(X, k, path=tmp_path / "bare.jsonl") as bare,
        ):
            assert seen(cached) == seen(bare)


def test_an_undo_is_the_state_before_and_replays_nothing(steps):
    session, states = Session(X, random_state=0), []
    for _ in range(20):
        states.append(seen(session)[:3])
        session.run(CARELESS, 1)
    session.labels()
    steps.clear()
    while session.undo():
        assert seen(session)[:3] == states.pop()
    assert not steps


@pytest.mark.parametrize("back", [32, 75])
def test_a_deep_undo_after_reopening_replays_only_a_few_steps(long_journal, tmp_path, steps, back):
    shutil.copytree(long_journal[0].parent, tmp_path, dirs_exist_ok=True)
    with Session(X, path=tmp_path / "j.jsonl") as session:
        for n in range(1, back + 2):
            steps.clear()
            session.undo()
            assert seen(session)[:2] == long_journal[1][-n]
            assert len(steps) <= n // 8


def test_an_answer_extends_the_closure_and_builds_none(blobs, monkeypatch):
    X, y = blobs
    session = Session(X, random_state=0).run(LabelOracle(y), 20)
    session.ask()
    sizes, build = [], Closure.__init__
    monkeypatch.setattr(Closure, "__init__", lambda *a: sizes.append(len(a[1])) or build(*a))
    earlier, copied = session.constraints, copy.copy(session.constraints)
    for _ in range(10):
        session.run(LabelOracle(y), 1).labels()
    assert max(sizes, default=0) < 10
    assert (
        earlier.groups()
        == copied.groups()
        == ConstraintSet.from_pairs(*earlier.to_pairs()).groups()
    )


def test_ids_do_not_depend_on_who_looks():
    watched = Session(X, random_state=0)
    for _ in range(25):
        watched.run(CARELESS, 1).labels()
    blind = Session(X, random_state=0)
    for answer in watched.answers:
        blind.tell((answer.i, answer.j), answer.same)
    assert seen(blind) == seen(watched) == seen(pickle.loads(pickle.dumps(watched)))


def test_a_corrected_slip_leaves_no_trace():
    right, slipped = (Session(X, random_state=0).run(LabelOracle(y), 6) for _ in range(2))
    question = right.ask()
    right.tell(question, truth := bool(y[question.i] == y[question.j]))
    slipped.tell(question, not truth)
    slipped.labels()
    slipped.revise(question, truth)
    assert seen(slipped) == seen(right)


def test_the_estimator_and_prune_agree_with_the_session():
    session = Session(X, random_state=0).run(LabelOracle(y), 40)
    refitted = CommitteeClustering(random_state=0).fit(X, constraints=session.constraints)
    assert ari(refitted.labels_, session.labels()) == 1
    session = Session(X, random_state=0).run(LabelOracle(y, noise=0.2, random_state=1), 90)
    assert len(session.pruned.dropped)
    assert prune(X, session.constraints, random_state=0).dropped == session.pruned.dropped
