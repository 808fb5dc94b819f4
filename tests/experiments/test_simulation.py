from collections import Counter

import pytest

from activecc import Session
from activecc.experiments.simulation import Simulation
from activecc.experiments.speed.sessions import time_session
from activecc.oracles.choices import ChoosingOracle


def test_looking_between_the_answers_changes_none_of_them(iris):
    X, y = iris
    oracle = ChoosingOracle(y, 0.2, dont_know=0.2, random_state=0)
    simulation = Simulation(session := Session(X, random_state=0), oracle)
    for n_questions in (0, 3, 3, 12):
        assert simulation.run_to(n_questions) and session.n_questions == n_questions
        session.labels(), session.advice()
    answers = Session(X, random_state=0).run(oracle, 12).answers
    assert session.answers == answers
    kinds = {True: "same", False: "different", None: "dont_know"}
    assert simulation.replies == Counter(kinds[answer.same] for answer in answers)


def test_choices_are_answered_from_the_truth(blobs):
    X, y = blobs
    simulation = Simulation(Session(X, 3, random_state=0), ChoosingOracle(y), choices=True)
    simulation.run_to(6)
    assert simulation.replies == {"chosen": 6}
    said = simulation.session.constraints
    assert len(said.ml) == 6 and all(c.must_link == (y[c.i] == y[c.j]) for c in said)


@pytest.mark.parametrize("choices", [False, True])
def test_it_ends_when_the_questions_run_out(choices):
    session = Session([[0], [1]], random_state=0)
    assert not Simulation(session, ChoosingOracle([0, 1]), choices=choices).run_to(10)
    assert session.n_questions == 1


def test_a_timed_session_has_a_wait_for_each_answer(blobs):
    timed = time_session(*blobs, budget=7)
    assert (len(timed.waits), timed.ari) == (7, 1)
