"""A session without a journal is given one, and a rerun of its cell goes on from it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from activecc import ActiveCCError, ConstraintSet, Session, open_session


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("start", [Session, open_session])
def test_a_rerun_keeps_every_answer_and_repeats_none(shop, start):
    def cell():
        frame = pd.read_csv(shop)[["price", "mass"]]
        session = start(frame, constraints=ConstraintSet([(0, 3), (1, 4)]), random_state=0)
        session.tell((0, 1), False)
        session.tell((5, 6), True)
        session.undo()
        session.autosave()
        return session

    first = cell()
    first.tell((2, 5), True, "ana")
    first.retract((1, 4))
    first.name_cluster(first.labels()[0], "small")
    with cell() as again:
        assert list(again.events) == list(first.events) and again.names == first.names
        assert np.array_equal(again.labels(), first.labels())
        again.undo(), again.undo()
        assert len(again.answers) == 4
    with pytest.raises(ActiveCCError, match="taken over"):
        first.tell((2, 8), True)
    assert len(list(Path().glob("activecc-*.journal.jsonl"))) == 1


def test_other_data_and_a_given_journal_stay_apart(blobs):
    X, _ = blobs
    with Session(X) as first, Session(X[::-1]) as other, Session(X, path="own.jsonl") as own:
        first.tell((0, 1), True)
        for session in (first, other, own):
            session.autosave()
        assert not other.answers and not own.answers and own.journal.path.name == "own.jsonl"


def test_the_commands_open_the_journal(cli, shop):
    with open_session(shop, truth="kind", id_column="sku") as session:
        session.tell((0, 3), True)
        session.autosave()
    assert cli(f"export {session.journal.path.name} --json").json["constraints"] == 1
