import numpy as np
import pytest
from sklearn.metrics import f1_score, pairwise_distances
from sklearn.neighbors import NearestNeighbors

from activecc import ActiveCCWarning, ConstraintSet, LabelOracle, Session, prune
from activecc.annotators.votes import Votes
from activecc.experiments.sampling import random_constraints
from activecc.models.committee import CommitteeModel
from activecc.pruning import judge

pytestmark = pytest.mark.slow


def spoilt(y, count=150):
    true = random_constraints(y, count, 0)
    return ConstraintSet.from_pairs(true.pairs, true.must_link ^ (np.arange(count) % 10 == 0))


def test_a_session_and_prune_drop_the_same_answers(iris):
    X, y = iris
    session = Session(X, random_state=0)
    session.run(LabelOracle(y, noise=0.15, random_state=0), budget=80)
    result = prune(X, session.constraints, random_state=0)
    assert len(result.dropped) and result.dropped == session.pruned.dropped


def test_a_faultless_session_loses_nothing_where_classes_overlap():
    rng = np.random.default_rng(0)
    y = np.arange(150) % 3
    session = Session(np.eye(3)[y] + rng.normal(0, 0.4, (150, 3)), random_state=0)
    for _ in range(4):
        session.run(LabelOracle(y), budget=20)
        assert not session.pruned.is_dropped.any()


def test_a_glaring_mistake_goes_though_it_is_the_only_one_unless_the_rate_is_zero(blobs):
    X, y = blobs
    first, second, third = (np.flatnonzero(y == label) for label in range(3))
    links = [(rows[0], row) for rows in (first, second, third) for row in rows[1:10]]
    given = ConstraintSet(links, [(first[0], second[0]), (third[20], third[21])])
    result = prune(X, given, random_state=0)
    assert result.dropped == given[-1:] and result.suspicion.argmax() == len(given) - 1
    assert not prune(X, given, error_rate=0, random_state=0).dropped
    assert prune(X, given, error_rate=0.2, random_state=0).dropped == given[-1:]
    assert prune(X, given, threshold=result.suspicion[-1] * 0.99, random_state=0).is_dropped[-1]


def test_evidence_needs_no_contradiction_and_a_rate_of_zero_overrules_it(blobs):
    X, y = blobs
    pairs = np.argsort(y, kind="stable").reshape(-1, 2)  # no row is in two of them
    pairs[::2, 1] = np.roll(pairs[::2, 1], 10)
    false = np.arange(60) % 7 == 0
    given = ConstraintSet.from_pairs(pairs, np.equal(*y[pairs].T) ^ false)
    assert prune(X, given, random_state=0).dropped == given[false]
    assert not prune(X, given, error_rate=0, random_state=0).is_dropped.any()


def test_a_rate_of_zero_drops_only_what_contradicts(iris):
    X, y = iris
    given = spoilt(y) + ConstraintSet(cl=spoilt(y).ml[-1:])
    result = prune(X, given, error_rate=0, random_state=0)
    assert [reason.kind for reason in result.reasons] == ["conflict"]


def test_binding_answers_yield_only_to_later_ones(blobs):
    X, y = blobs
    near, far = np.flatnonzero(y == y[0])[1], np.flatnonzero(y != y[0])[0]
    pairs = [(0, far)] * 4 + [(0, near)] * 2
    given = ConstraintSet.from_pairs(pairs, [1, 0, 0, 0, 1, 0])
    votes = Votes(given, binding=np.array([1, 0, 0, 0, 1, 1], bool))
    result = judge(CommitteeModel.start(X).updated(votes, imported=True), votes)
    assert result.is_dropped.tolist() == [False, True, True, True, True, False]


def test_distances_can_stand_for_the_rows(blobs):
    X, y = blobs
    result = prune(pairwise_distances(X), spoilt(y), metric="precomputed", random_state=0)
    assert f1_score(np.arange(150) % 10 == 0, result.is_dropped) > 0.85
    assert all(reason.clashes for reason in result.reasons)


def test_rows_in_another_order_are_warned_of(iris):
    X, y = iris
    with pytest.warns(ActiveCCWarning, match="no better than chance") as caught:
        prune(np.random.default_rng(0).permutation(X), spoilt(y), random_state=0)
    assert caught[0].filename == __file__


def test_spammers_come_first_and_count_for_nothing(iris):
    X, y = iris
    rng = np.random.default_rng(0)
    true = random_constraints(y, 600, 0)
    who, said = np.arange(600) % 10, true.must_link ^ (rng.random(600) < 0.05)
    said = np.select([who == 0, who == 1, who == 2], [True, False, rng.random(600) < 0.5], said)
    given = ConstraintSet.from_pairs(true.pairs, said, annotators=[f"w{n}" for n in who])
    result = prune(X, given, random_state=0)
    rates = result.annotators
    assert set(rates.index[:3]) == {"w0", "w1", "w2"} and (rates["answers"] == 60).all()
    assert rates["false_same"]["w0"] > 0.8 > 0.2 > rates["false_different"]["w0"]
    assert f1_score(said != true.must_link, result.is_dropped) > 0.95


def test_votes_prevail_among_tiny_groups_of_look_alikes():
    rng = np.random.default_rng(0)
    y = np.arange(300) // 2
    X = rng.normal(0, 4, (15, 8))[y % 15] + rng.normal(size=(150, 8))[y] + rng.normal(size=(300, 8))
    near = NearestNeighbors(n_neighbors=3).fit(X).kneighbors()[1]
    pairs = np.unique(np.sort(np.column_stack([np.arange(900) // 3, near.ravel()])), axis=0)
    truth = np.equal(*y[pairs].T)
    said = truth[:, None] ^ (rng.random((len(pairs), 3)) < 0.12)
    given = ConstraintSet.from_pairs(pairs.repeat(3, axis=0), said.ravel())
    verdicts = prune(X, given, random_state=0).verdicts
    assert f1_score(truth, verdicts["same"]) > f1_score(truth, said.sum(axis=1) > 1)
