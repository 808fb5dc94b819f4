import numpy as np
import pytest

from activecc import ActiveCCError, ConstraintSet, LabelOracle, Session, coherence
from activecc.selection.strategies import STRATEGIES


class Farthest:
    def score(self, candidates):
        return np.linalg.norm(candidates.X[candidates.i] - candidates.X[candidates.j], axis=1)


EVERY = pytest.mark.parametrize("strategy", [*STRATEGIES, Farthest()], ids=[*STRATEGIES, "own"])


@EVERY
def test_asks_only_what_is_open_or_a_check(strategy, blobs):
    X, y = blobs
    session, asked = Session(X[:40], strategy=strategy, random_state=0), set()
    oracle = LabelOracle(y, dont_know=0.1, random_state=0)
    for _ in range(15):
        q = session.ask()
        assert q.i < q.j and (q.i, q.j) not in asked
        assert q.check == (session.constraints.relation(q.i, q.j) is not None)
        asked.add((q.i, q.j))
        session.tell(q, oracle(q.i, q.j))


@EVERY
def test_ends_when_every_pair_is_settled(strategy, blobs):
    X, y = blobs
    session = Session(X[:8], strategy=strategy, error_rate=0, random_state=0)
    assert session.run(LabelOracle(y), 100).ask() is None
    assert len(session.constraints.closure()) == 28 > session.n_questions


@pytest.mark.parametrize("strategy", ["default", "random"])
def test_no_answer_of_a_batch_settles_another(strategy, iris):
    X, y = iris
    session = Session(X, strategy=strategy, error_rate=0, random_state=0)
    for _ in range(3):
        batch = session.ask_batch(12)
        assert len(batch) == 12
        for q in reversed(batch):
            assert session.constraints.relation(q.i, q.j) is None
            session.tell(q, bool(y[q.i] == y[q.j]))


def test_candidates_are_ranked_by_the_product_of_their_scores(iris):
    X, y = iris
    best = Session(X, random_state=0).run(LabelOracle(y), 10).candidates(20)
    scores = [q.informativeness * q.reach * q.coherence for q in best]
    assert [q.score for q in best] == pytest.approx(sorted(scores, reverse=True))


def test_expected_coherence_is_that_of_the_measure(iris):
    X, y = iris
    session = Session(X, random_state=0).run(LabelOracle(y), 12)
    q, held = session.ask(), session.constraints
    as_ml = coherence(X, ConstraintSet([(q.i, q.j)], held.cl), kind="graded")
    as_cl = coherence(X, ConstraintSet(held.ml, [(q.i, q.j)]), kind="graded")
    assert q.coherence == pytest.approx(q.p_same * as_ml + (1 - q.p_same) * as_cl, abs=1e-4)


def test_a_strategy_that_returns_no_scores_is_named(blobs):
    class Lazy:
        def score(self, candidates):
            return [1]

    with pytest.raises(ActiveCCError, match=r"Lazy\.score"):
        Session(blobs[0], strategy=Lazy()).ask()
