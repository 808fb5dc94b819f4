from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from activecc import ActiveCCError, ConflictError, ConstraintSet, COPKMeans, prune
from activecc.experiments.sampling import random_constraints

FALSE = np.arange(200) < 20
pair_lists = st.lists(st.sampled_from(list(combinations(range(8), 2))), max_size=12)


@pytest.fixture
def noisy(iris):
    X, y = iris
    true = random_constraints(y, 200, 0)
    return X, ConstraintSet.from_pairs(true.pairs, true.must_link ^ FALSE)


def test_finds_the_false_ones_and_says_why(noisy):
    X, cs = noisy
    result = prune(X, cs, random_state=0)
    assert roc_auc_score(FALSE, result.suspicion) > 0.97
    assert (result.is_dropped != FALSE).sum() <= 5
    assert [reason.constraint for reason in result.reasons] == list(result.dropped)
    for reason in result.reasons:
        assert reason.clashes and set(reason.clashes) - set(result.kept) == set(reason.also_dropped)


def test_keeps_a_clean_set(iris):
    X, y = iris
    assert len(prune(X, random_constraints(y, 200, 0), random_state=0).kept) >= 198


@settings(max_examples=25)
@given(pair_lists, pair_lists, st.sampled_from([None, 1, 2]))
def test_what_is_kept_can_hold(ml, cl, k):
    X, cs = np.random.default_rng(0).random((8, 2)), ConstraintSet(ml, cl)
    result = prune(X, cs, n_clusters=k, random_state=0)
    assert len(result.kept) + len(result.dropped) == len(result.suspicion) == len(cs)
    assert not result.kept.conflicts()
    if k == 1:
        assert not result.kept.cl
    elif k and result.kept.cl:
        labels = COPKMeans(k, random_state=0).fit(X, constraints=result.kept).labels_
        assert all(labels[i] != labels[j] for i, j in result.kept.cl)
    for reason in result.reasons:
        if reason.kind == "conflict":
            assert (reason.chain[0], reason.chain[-1]) == (reason.constraint.i, reason.constraint.j)
            assert [{c.i, c.j} for c in reason.clashes] == list(map(set, pairwise(reason.chain)))
            assert set(reason.clashes) - set(result.kept) == set(reason.also_dropped)
            assert set(reason.also_dropped) <= set(result.dropped)


def test_keep_gives_that_many_without_redundant_ones(noisy):
    X, cs = noisy
    result = prune(X, cs + cs[50:], keep=30, random_state=0)
    kept = result.kept
    assert len(kept) == 30 and not (~result.is_dropped[:20]).any()
    assert all(kept[np.arange(30) != n].relation(c.i, c.j) is None for n, c in enumerate(kept))
    assert {"redundant", "surplus"} <= {reason.kind for reason in result.reasons}


def test_threshold_and_protection(noisy):
    X, cs = noisy
    result = prune(X, cs, threshold=0.001, protect=cs[:2], random_state=0)
    assert not result.is_dropped[:2].any()
    assert result.is_dropped[result.suspicion > 0.001].all()


def test_the_lighter_of_two_opposites_goes():
    X = np.zeros((4, 1))
    for weights, dropped in (([5, 1], [False, True]), ([1, 5], [True, False])):
        cs = ConstraintSet([(0, 1)], [(0, 1)], weights=weights)
        assert prune(X, cs, random_state=0).is_dropped.tolist() == dropped


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"protect": [(0, 1)]}, ConflictError, "contradict"),
        ({"protect": [(2, 3)]}, ActiveCCError, "not in the set"),
        ({"threshold": 2}, ActiveCCError, "threshold"),
        ({"keep": -1}, ActiveCCError, "keep"),
    ],
)
def test_bad_options(options, error, cause):
    with pytest.raises(error, match=cause):
        prune(np.eye(4), ConstraintSet([(0, 1)], [(0, 1)]), **options)
