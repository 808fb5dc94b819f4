"""Rules that live in the session, so that every face has them."""

import numpy as np
import pytest

from activecc import ActiveCCError, Choice, ConstraintSet, LabelOracle, Session


@pytest.mark.parametrize("noise", [0, 0.1, 0.4])
def test_the_error_rate_is_that_of_the_annotators(iris, noise):
    X, y = iris
    session, oracle = Session(X, random_state=0), LabelOracle(y, noise=noise, random_state=0)
    for _ in range(100):
        question = session.ask("ana")
        session.tell(question, oracle(question.i, question.j), "ana")
    rates = session.annotators.loc["ana", ["false_same", "false_different"]]
    assert session.error_rate == pytest.approx(rates.mean())
    assert session.error_rate == pytest.approx(noise, abs=0.02 + noise / 3)


@pytest.mark.parametrize(
    ("said", "changer", "left"),
    [
        ([None, "model:tiny", "ana"], None, ["model:tiny", "ana"]),
        ([None, "model:tiny", "ana", "ben"], "ana", [None, "model:tiny", "ben"]),
        ([None, "model:tiny", "ben"], "ana", ["model:tiny", "ben"]),
        (["ana", "ben", "model:tiny"], None, ["model:tiny"]),
    ],
)
@pytest.mark.parametrize("change", ["revise", "retract"])
def test_a_change_reaches_the_nearest_answers_only(blobs, tmp_path, said, changer, left, change):
    with Session(blobs[0], path=tmp_path / "j.jsonl", random_state=0) as session:
        for name in said:
            session.tell((0, 1), True, name)
        getattr(session, change)((0, 1), False if change == "revise" else None, changer)
    assert [a.annotator for a in session.answers if a.same] == left
    assert [a.annotator for a in session.answers if not a.same] == [changer] * (change == "revise")
    with Session(blobs[0], path=tmp_path / "j.jsonl") as again:
        assert again.answers == session.answers


def test_only_a_call_in_its_name_changes_a_models_answer(blobs):
    session = Session(blobs[0], random_state=0)
    session.tell((0, 1), True, "model:tiny")
    with pytest.raises(ActiveCCError, match="annotator='model:tiny'"):
        session.retract((0, 1))
    session.revise((0, 1), False)
    session.retract((0, 1), annotator="model:tiny")
    assert [(a.same, a.annotator) for a in session.answers] == [(False, None)]


@pytest.mark.parametrize("name", ["ana", None])
def test_an_import_is_changed_by_someone_who_has_said_the_opposite(blobs, name):
    session = Session(blobs[0], constraints=ConstraintSet([(0, 1)]), random_state=0)
    session.tell((0, 1), False, name)
    session.tell((0, 1), True, "ben")
    session.revise((0, 1), False, name)
    assert [(a.same, a.annotator) for a in session.answers] == [(False, name), (True, "ben")]


@pytest.mark.parametrize("name", ["ana", None])
def test_an_import_beside_a_changed_answer_keeps_its_weight_and_costs_no_question(blobs, name):
    session = Session(blobs[0], constraints=ConstraintSet([(0, 1)], weights=[3]), random_state=0)
    session.tell((0, 1), True, name)
    assert [answer.imported for answer in session.changeable((0, 1), name)] == [False]
    session.revise((0, 1), False, name)
    assert (session.constraints.weights.tolist(), session.n_questions) == ([3, 1], 1)


def test_a_change_that_an_earlier_release_stored_reaches_what_it_did(blobs, tmp_path):
    path = tmp_path / "j.jsonl"
    with Session(blobs[0], path=path, random_state=0) as session:
        session.tell((0, 1), True)
        session.tell((0, 1), True, "ana")
    with path.open("a") as file:
        file.write('{"n": 3, "event": "revise", "rows": [0, 1], "same": false}\n')
    with Session(blobs[0], path=path) as session:
        assert [(a.same, a.annotator) for a in session.answers] == [(False, None)]


def test_a_name_that_is_taken_is_refused(blobs):
    session = Session(blobs[0], 3, random_state=0)
    session.name_cluster(0, "Fresh fruit")
    with pytest.raises(ActiveCCError, match="Group 0 is called"):
        session.name_cluster(1, " fresh  FRUIT")
    session.name_cluster(0, "FRESH FRUIT")
    assert session.place(np.flatnonzero(session.labels() == 1)[:1], "fresh  fruit") == 0
    assert session.names == {0: "FRESH FRUIT"}


@pytest.mark.parametrize("name", ["cy", None])
def test_anyone_may_change_what_a_file_says_that_others_said(blobs, name):
    given = ConstraintSet.from_pairs([(0, 1), (2, 3)], [True, True], annotators=["ana", "ben"])
    session = Session(blobs[0], constraints=given, random_state=0)
    session.tell((0, 1), True, "dee")
    assert [a.annotator for a in session.changeable((0, 1), name)] == ["ana"]
    session.retract((0, 1), annotator=name)
    session.revise((2, 3), False, name)
    assert [(a.same, a.annotator) for a in session.answers] == [(False, name), (True, "dee")]


def test_an_undo_of_one_step_takes_that_step_or_none(blobs):
    session = Session(blobs[0], random_state=0)
    for row, name in enumerate([None, None, "ana"], 1):
        session.tell((0, row), True, name)
    first, _ = session.undoable()
    assert session.undo(step=session.undoable("ana")[0]) is None
    assert session.undo(step=first) is first and session.undo(step=first) is None
    assert [answer.j for answer in session.answers] == [2, 3]


def test_a_choice_is_changed_and_withdrawn_as_one_step(blobs, tmp_path):
    def said(session):
        return [(a.j, a.same, a.annotator) for a in session.answers], session.n_questions

    with Session(blobs[0], path=tmp_path / "j", random_state=0) as session:
        for name in ("ana", "ben"):
            session.choose(Choice(0, (1, 2)), 2, name)
        bens = [(1, False, "ben"), (2, True, "ben")]
        session.revise_choice(0, None, "ana")
        assert said(session) == ([*bens, (1, False, "ana"), (2, False, "ana")], 2)
        session.revise_choice(0, 1, "ana")
        session.retract_choice(0, "ana")
        assert said(session) == (bens, 1)
        with pytest.raises(ActiveCCError, match="no choice by ana for row 0"):
            session.retract_choice(0, "ana")
        session.undo("ana")
    with Session(blobs[0], path=tmp_path / "j") as again:
        assert said(again) == ([*bens, (1, True, "ana")], 2)


def test_a_name_in_another_case_is_the_same_person(blobs):
    session = Session(blobs[0], random_state=0)
    session.tell((0, 1), True, "ana")
    session.tell((0, 2), True, "Ana")
    session.revise((0, 1), False, "ANA")
    assert session.annotators.index.tolist() == ["ana"]
    assert [answer.same for answer in session.answers] == [False, True]
