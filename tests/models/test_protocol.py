"""A model of another kind: a million records in groups of two, and no features at all."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from activecc import ActiveCCError, ConstraintSet
from activecc.annotators.votes import Votes
from activecc.measures.accuracy import Known, estimate
from activecc.models.protocol import Candidate
from activecc.selection.spot_check import draw
from activecc.session.advice import advise
from activecc.session.engine import Engine
from activecc.session.event_log import EventLog
from activecc.session.events import Answer, Undo
from activecc.session.settings import Settings
from activecc.session.state import State

N_ROWS = 1_000_000
DOUBTFUL = [10, 500, 400_000]  # the rows 2n and 2n + 1 of these n


class Components:
    def __init__(self, pairs):
        graph = sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), (N_ROWS, N_ROWS))
        count, self._labels = connected_components(graph, directed=False)
        self.ids = np.arange(count)

    def place(self, rows=None):
        labels = self._labels if rows is None else self._labels[rows]
        return labels, np.full(len(labels), 0.99)


class Linkage:
    """Rows 2n and 2n + 1 match with the log odds `odds[n]`, and no others do."""

    def __init__(self, odds, votes):
        self._odds, self._votes = odds, votes

    def _odds_of(self, pairs):
        return np.where(pairs[:, 0] ^ 1 == pairs[:, 1], self._odds[pairs[:, 0] // 2], -9)

    def updated(self, votes, *, imported=False):
        return Linkage(self._odds, votes)

    def candidates(self, count, is_usable, labels=None):
        doubt = expit(-np.abs(self._odds))
        best = np.argpartition(-doubt, count)[:count]
        return [
            Candidate(np.array([2 * n]), np.array([2 * n + 1]), expit(self._odds[n]), doubt[n], 1)
            for n in best[is_usable(2 * best)]
        ]

    def p_same(self, pairs):
        return expit(self._odds_of(pairs))

    def left_out_odds(self):
        return self._odds_of(self._votes.pairs)

    def partition(self, kept):
        is_match = self._odds > 0
        is_match[kept.pairs[:, 0] // 2] = kept.must_link
        return Components(np.arange(N_ROWS).reshape(-1, 2)[is_match])

    def saved(self):
        return {}

    def restored(self, state, votes):
        return Linkage(self._odds, votes)


@pytest.fixture
def engine():
    odds = np.full(N_ROWS // 2, 8.0)
    odds[DOUBTFUL] = -0.1, -0.2, 0.3
    first = Linkage(odds, Votes(ConstraintSet()))
    return Engine(first, N_ROWS, Settings(seed=0), EventLog(n_rows=N_ROWS), None)


def is_together(engine, n):
    first, second = State(engine).ids_of(np.array([2 * n, 2 * n + 1]))
    return first == second


def test_it_is_asked_told_and_undone(engine):
    assert [q.i // 2 for q in State(engine).batch(3, None)] == DOUBTFUL
    for n in DOUBTFUL:
        question = State(engine).question(None, frozenset())
        assert (question.i, question.j) == (2 * n, 2 * n + 1)
        engine.log.apply(last := Answer(question.i, question.j, question.p_same < 0.5))
    assert [is_together(engine, n) for n in DOUBTFUL] == [True, True, False]
    assert len(State(engine).partition.ids) == N_ROWS // 2 + 1
    engine.log.apply(Undo(last))
    assert is_together(engine, DOUBTFUL[-1])
    assert advise(State(engine), exhausted=False).expected_change == pytest.approx(0.01)


def test_its_annotators_are_weighed_and_pruned(engine):
    for n in range(20, 50):
        engine.log.apply(Answer(2 * n, 2 * n + 1, True, annotator="ana"))
        engine.log.apply(Answer(2 * n, 2 * n + 1, n % 2 == 0, annotator="coin"))
    pruned = State(engine).pruned
    assert [c.annotator for c in pruned.dropped] == ["coin"] * 15
    assert list(pruned.annotators.index) == ["coin", "ana"]
    assert "1 said same, 1 said different" in str(pruned.reasons[0])


def test_a_spot_check_finds_the_matches_that_it_missed(engine):
    """It leaves a fifth of the couples apart, and no random pair would ever be one of them."""
    odds = np.where(np.arange(N_ROWS // 2) % 250 < 4, 8.0, -20)
    odds[np.arange(N_ROWS // 2) % 250 == 4] = -1
    model, rng = Linkage(odds, Votes(ConstraintSet())), np.random.default_rng(0)
    placed = model.partition(ConstraintSet()).place()
    strata, pairs = draw(model, placed, engine.rows, np.empty((0, 2), int), 200, rng)
    assert sum(stratum.size for stratum in strata) == pytest.approx(N_ROWS * (N_ROWS - 1) / 2)
    i, j, stratum = np.array(pairs).T
    is_same = (i ^ 1 == j) & (odds[i // 2] > -2)
    judged, same = (np.bincount(s, minlength=len(strata)) for s in (stratum, stratum[is_same]))
    precision, recall = estimate(strata, judged, same, Known())
    assert 0.9 < precision.low < precision.high == 1
    assert 0.6 < recall.low < 0.8 < recall.high < 0.95


def test_what_it_does_not_offer_is_refused(engine):
    with pytest.raises(ActiveCCError, match="too many groups"):
        State(engine).choices(1, 5, None, frozenset())
    with pytest.raises(ActiveCCError, match="cannot place new rows"):
        State(engine).predict_proba(np.zeros((1, 1)))
