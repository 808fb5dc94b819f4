import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari

from activecc import LabelOracle, Session


def answer(session, name, oracle):
    question = session.ask(name)
    session.tell(question, oracle(question.i, question.j), name)


@pytest.mark.parametrize("spam", ["coin", "same"])
def test_a_spammer_comes_to_count_for_nothing(iris, spam):
    X, y = iris
    spammer = LabelOracle(y, noise=0.5, random_state=0) if spam == "coin" else lambda i, j: True
    session = Session(X, random_state=0)
    for turn in range(120):
        answer(session, *(("spam", spammer) if turn % 3 == 2 else ("ana", LabelOracle(y))))
    rates = session.annotators
    assert rates.index.tolist() == ["spam", "ana"] and rates["answers"].tolist() == [40, 80]
    assert rates.loc["spam", "false_same"] > 0.3 > 0.06 > rates.loc["ana", "false_same"]
    assert ari(y, session.labels()) > 0.95


def test_people_get_their_own_questions_and_some_second_opinions(iris):
    X, y = iris
    session, names = Session(X, random_state=0), ["ana", "ben", "cy"]
    for _ in range(10):
        for name in names:
            answer(session, name, LabelOracle(y))
    assert len({(q.i, q.j) for q in map(session.ask, names)}) == 3
    repeats = len(session.constraints) - len(np.unique(session.constraints.pairs, axis=0))
    assert 3 <= repeats <= 12


def test_an_undo_takes_ones_own_answer_and_spares_a_models(blobs, tmp_path):
    with Session(blobs[0], path=tmp_path / "j", random_state=0) as session:
        for row, name in enumerate(["ana", None, "ben", "model:m"]):
            session.tell((row, 9), True, name)
        assert [session.undo(name).i for name in ("ana", None, None)] == [0, 2, 1]
        assert session.undo() is None
    with Session(blobs[0], path=tmp_path / "j") as again:
        assert [c.annotator for c in again.constraints] == ["model:m"]


def test_no_second_opinion_is_spent_on_a_guess(iris):
    X, y = iris
    rows = np.random.default_rng(0).permutation(150)[:98].reshape(-1, 2)
    session = Session(X, random_state=0)
    for n, (i, j) in enumerate(rows.tolist()):  # ana's next answer is her twentieth
        session.tell((i, j), *((bool(y[i] == y[j]), "ana") if n < 19 else (True, "spam")))
    question = session.ask("ana")
    assert sorted((question.i, question.j)) not in np.sort(rows).tolist()
