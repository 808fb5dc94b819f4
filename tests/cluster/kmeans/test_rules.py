from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from activecc import (
    ConflictError,
    ConstraintSet,
    COPKMeans,
    InfeasibleError,
    PCKMeans,
    informativeness,
    load_dataset,
)
from activecc.experiments import random_constraints

PAIRS = st.sampled_from(list(combinations(range(7), 2)))


@settings(max_examples=200)
@given(
    st.lists(PAIRS, max_size=4), st.lists(PAIRS, max_size=12), st.integers(1, 4), st.integers(0, 9)
)
def test_cop_satisfies_every_constraint_or_rightly_raises(ml, cl, k, seed):
    X, cs = np.random.default_rng(seed).integers(4, size=(7, 2)), ConstraintSet(ml, cl)
    every = np.array(list(product(range(k), repeat=7)))
    holds = ((every[:, cs.pairs[:, 0]] == every[:, cs.pairs[:, 1]]) == cs.must_link).all(axis=1)
    model = COPKMeans(k, random_state=seed)
    if any(len(set(labels)) == k for labels in every[holds]):
        labels = model.fit_predict(X, constraints=cs)
        assert (informativeness(X, cs, labels), len(set(labels))) == (0, k)
        assert (np.diff(model.objective_history_) <= 1e-9).all()
    else:
        with pytest.raises(ConflictError if cs.conflicts() else InfeasibleError):
            model.fit(X, constraints=cs)


@pytest.mark.parametrize(
    ("name", "size"), [("ionosphere", 25), ("ionosphere", 400), ("wine", 400), ("glass", 1_000)]
)
def test_cop_gets_past_dead_ends(name, size):
    X, y = load_dataset(name)
    for seed in range(30 if size == 25 else 4):
        cs = random_constraints(y, size, seed)
        model = COPKMeans(y.max() + 1, random_state=seed).fit(X, constraints=cs)
        assert informativeness(X, cs, model.labels_) == 0
        assert (np.diff(model.objective_history_) <= 1e-9 * model.objective_).all()


def test_cop_turns_a_chain_of_cannot_links_the_cheaper_way(blobs):
    X, y = blobs[0][blobs[1] < 2], blobs[1][blobs[1] < 2]
    left, right = np.flatnonzero(y == 0), np.flatnonzero(y == 1)
    # One row of the left blob, the end of the chain, has to cross; not the nine others.
    chain = [left[9], *np.column_stack([left[:5], right[:5]]).ravel()[:9]]
    labels = COPKMeans(2, init=[[0, 0], [8, 0]]).fit_predict(
        X, cl=np.column_stack([chain[:-1], chain[1:]])
    )
    assert np.flatnonzero(labels != y).tolist() == [left[9]]


def test_cop_names_the_rows_at_fault(iris):
    with pytest.raises(InfeasibleError, match=r"rows (\d0, ){3}"):
        COPKMeans(2).fit(iris[0], cl=[(10, 20), (20, 30), (10, 30)])
    with pytest.raises(ConflictError, match="1 = 2 = 3"):
        COPKMeans(2).fit(iris[0], ml=[(1, 2), (2, 3)], cl=[(1, 3)])


def test_pck_follows_the_heavier_of_two_opposite_statements(blobs):
    for weights, joined in (([9, 1], True), ([1, 9], False)):
        cs = ConstraintSet([(0, 1)], [(0, 1)], weights=weights)
        labels = PCKMeans(3, penalty=100, random_state=0).fit_predict(blobs[0], constraints=cs)
        assert (labels[0] == labels[1]) == joined


def test_pck_does_not_freeze_under_dense_constraints():
    X, y = np.random.default_rng(0).random((300, 4)), np.arange(300) % 2  # the features say nothing
    for seed in range(5):
        cs = random_constraints(y, 600, seed)
        labels = PCKMeans(2, random_state=seed).fit_predict(X, constraints=cs)
        assert informativeness(X, cs, labels) < 0.02


def test_pck_moves_linked_rows_together():
    # Rows 0 and 1 start on the left. As the centres move, neither can afford to cross alone.
    X = np.array([5.9, 6.0] + [0] * 20 + [8] * 20)[:, None]
    labels = PCKMeans(2, penalty=1e6, init=[[5], [9]]).fit_predict(X, ml=[(0, 1)])
    assert labels[0] == labels[1] == labels[-1]
