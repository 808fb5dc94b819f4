import numpy as np
import pytest

from activecc import LabelOracle, Session


@pytest.mark.parametrize(("answer", "word"), [(True, '"same"'), (False, '"different"')])
def test_answers_of_one_kind_are_named_and_do_not_end_the_work(blobs, answer, word):
    session = Session(blobs[0], random_state=0)
    assert word not in session.run(lambda i, j: answer, 3).advice().message
    for _ in range(3):
        advice = session.run(lambda i, j: answer, 12).advice()
        assert not advice.stop and f"every answer was {word}" in advice.message
    assert word not in session.run(lambda i, j: not answer, 1).advice().message


def test_they_are_also_named_when_they_have_settled_every_pair():
    session = Session(np.random.default_rng(0).random((8, 2)), random_state=0)
    advice = session.run(lambda i, j: True, 100).advice()
    assert advice.stop and advice.message.startswith("Nothing is left to ask, but every answer")


def test_rows_placed_by_hand_are_no_answers_of_one_kind(blobs):
    X, y = blobs
    session = Session(X, random_state=0)
    session.place(np.flatnonzero(y == y[0])[:12], int(session.labels()[0]))
    assert "every answer" not in session.advice().message


def test_one_group_is_never_reported_as_finished(blobs):
    session = Session(blobs[0], random_state=0).run(lambda i, j: True, 60)
    first = session.answers[0]
    session.tell((first.i, first.j), False, "bo")
    assert len(set(session.labels())) == 1
    assert not session.advice().stop


def test_plain_groups_are_soon_finished(blobs):
    X, y = blobs
    assert Session(X, random_state=0).run(LabelOracle(y), 25).advice().stop
