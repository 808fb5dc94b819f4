"""Moves among duplicates, and what a reopened journal makes of them."""

import numpy as np
import pytest

from activecc import open_session
from activecc.experiments.people import make_people


@pytest.fixture
def people(tmp_path):
    make_people(150)[0].to_csv(tmp_path / "people.csv", index=False)
    return tmp_path / "people.csv"


def test_a_step_lifts_the_doubt_that_it_settles(people):
    session = open_session(people, duplicates=True)
    for question in session.candidates(6):
        labels, pair = session.labels(), [question.i, question.j]
        if np.isin(labels, labels[pair]).sum() == 2:
            before = session.confidence()
            session.separate(pair[:1]) if np.equal(*labels[pair]) else session.merge(*labels[pair])
            others = np.delete(np.arange(len(labels)), pair)
            assert session.confidence(pair).min() > before[pair].max()
            assert (session.confidence(others) == before[others]).all()
            session.undo()
            assert (session.confidence() == before).all()
    assert session.n_events


def test_a_reopened_journal_shows_the_same_with_or_without_its_snapshot(people):
    def seen(session):
        return session.labels().tolist(), session.confidence().tolist(), session.ask()

    journal = people.with_name("j.jsonl")
    with open_session(people, duplicates=True, journal=journal) as session:
        session.run(lambda i, j: i % 2 == 0, 3)
        session.merge(*np.unique(session.labels())[:2])
        seen(session)
        session.separate(session.summary()["examples"].iloc[-1][:1])
        before = seen(session)
    for _ in range(2):
        with open_session(journal) as session:
            assert seen(session) == before
        for snapshot in people.parent.glob(".*.snapshot"):
            snapshot.unlink()
