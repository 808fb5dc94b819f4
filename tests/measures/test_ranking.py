from itertools import combinations

import numpy as np
import pytest

from activecc import ActiveCCError, ConstraintSet, coherence, rank_sets
from activecc.experiments import random_constraints
from activecc.measures import random_baseline
from activecc.measures.ranking import random_pairs

SQUARE = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


def test_sets_rank_by_both_measures_and_ties_by_coherence():
    sets = {
        "parallel": ConstraintSet(ml=[(0, 2)], cl=[(1, 3)]),
        "known": ConstraintSet(ml=[(0, 1)], cl=[(0, 2)]),
        "both": ConstraintSet(ml=[(0, 2)], cl=[(0, 1)]),
        "neither": ConstraintSet(ml=[(0, 1)], cl=[(0, 3)]),
    }
    ranked = rank_sets(SQUARE, sets, [0, 0, 1, 1])
    assert [(r.name, r.informativeness, round(r.coherence, 9)) for r in ranked] == [
        ("both", 1, 1),
        ("known", 0, 1),
        ("parallel", 0.5, 0),
        ("neither", 0, 0.5),
    ]
    assert rank_sets(SQUARE, list(sets.values()), [0, 0, 1, 1])[0].name == 2


def test_one_bare_set_is_refused():
    with pytest.raises(ActiveCCError, match="list"):
        rank_sets(SQUARE, ConstraintSet([(0, 1)]), [0, 0, 1, 1])


def test_a_true_set_stands_out_from_blind_ones_but_not_from_true_ones(iris):
    X, y = iris
    cs = random_constraints(y, 100, 0)
    blind, true = random_baseline(X, cs, y), random_baseline(X, cs, y, truth=y)
    own = coherence(X, cs, "graded")
    assert own > blind.coherence + 3 * blind.coherence_sd
    assert own == pytest.approx(true.coherence, abs=3 * true.coherence_sd)
    assert (true.informativeness, blind.informativeness) == pytest.approx((0, 4 / 9), abs=0.05)


def test_random_pairs_reach_every_pair_once():
    pairs = random_pairs(9, 36, np.random.default_rng(0))
    assert sorted(map(tuple, pairs.tolist())) == list(combinations(range(9), 2))
