import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.preprocessing import minmax_scale

from activecc import ConstraintSet, LabelOracle, Session, load_dataset

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("mistake", range(6))
def test_one_early_mistake_is_repaired(blobs, mistake):
    X, y = blobs
    session = Session(X, random_state=0)
    for n in range(45):
        q = session.ask()
        session.tell(q, bool((y[q.i] == y[q.j]) != (n == mistake)))
    assert ari(y, session.labels()) == 1


def test_the_error_rate_is_estimated(iris):
    X, y = iris
    oracles = [LabelOracle(y, noise=0.15, random_state=seed) for seed in range(3)]
    careless = [Session(X, random_state=0).run(oracle, 150) for oracle in oracles]
    careful = Session(X, random_state=0).run(LabelOracle(y), 150)
    assert careful.error_rate < 0.03 < 0.07 < np.mean([s.error_rate for s in careless]) < 0.25
    assert np.mean([ari(y, s.labels()) for s in careless]) > 0.9
    assert not any(s.pruned.kept.conflicts() for s in careless)
    dropped = [c for s in careless for c in s.pruned.dropped]
    assert np.mean([c.must_link != (y[c.i] == y[c.j]) for c in dropped]) > 0.8


@pytest.fixture
def contradicted(blobs):
    X, y = blobs
    a, b, c = np.flatnonzero(y == 0)[:3].tolist()
    session = Session(X, random_state=0).run(LabelOracle(y), 10)
    for pair, answer in (((a, b), True), ((b, c), True), ((a, c), False)):
        session.tell(pair, answer)
    return session, a, b, c


def test_a_contradiction_is_set_aside_with_its_chain(contradicted):
    session, a, b, c = contradicted
    (reason,) = session.pruned.reasons
    assert (reason.constraint.i, reason.constraint.j, reason.chain) == (a, c, (a, b, c))
    assert (a, c) in session.constraints.cl
    assert (session.review(1)[0].i, session.review(1)[0].j) == (a, c)


def test_a_confirmed_answer_binds_until_undone(contradicted):
    session, a, _, c = contradicted
    session.confirm((a, c))
    assert (a, c) in session.pruned.kept.cl
    assert session.labels()[a] != session.labels()[c]
    session.undo()
    assert session.pruned.dropped.cl == [(a, c)]


def test_a_pruned_answer_returns_when_its_rival_goes(contradicted):
    session, a, b, c = contradicted
    session.revise((b, c), False)
    assert (a, c) in session.pruned.kept.cl
    session.retract((a, b))
    assert (a, b) not in session.constraints.ml


def test_a_surprising_answer_is_honoured_while_nothing_contradicts_it(blobs):
    X, y = blobs
    a, b = np.flatnonzero(y == 0)[0], np.flatnonzero(y == 1)[0]
    labels = Session(X, constraints=ConstraintSet(ml=[(a, b)]), random_state=0).labels()
    assert labels[a] == labels[b]


@pytest.mark.parametrize(("table", "seed"), [("wdbc", 3), ("ionosphere", 1)])
def test_the_error_rate_neither_fades_unchecked_nor_runs_away(table, seed):
    X, y = load_dataset(table)
    order = np.random.default_rng(seed).permutation(len(y))
    X, y = minmax_scale(X)[order], y[order]

    def careless(i, j):
        return (y[i] == y[j]) != (np.random.default_rng([seed, i, j]).random() < 0.1)

    session = Session(X, random_state=seed).run(careless, 200)
    assert 0.04 < session.error_rate <= 0.2
    assert ari(y, session.labels()) > 0.9
