from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from activecc import ConstraintSet
from activecc.selection.baselines import BASELINES, uncertainty_per_question
from activecc.selection.view import View


def first_question(name, X, y, k, held, asked=(), rows=None):
    def is_open(i, j):
        return (i, j) not in asked and held.relation(i, j) is None

    rows = np.arange(len(y)) if rows is None else rows
    view = View(X, k, held, rows, lambda: y, is_open, np.random.default_rng(len(asked)))
    return next((pair for pair in BASELINES[name]().propose(view) if is_open(*pair)), None)


def play(name, X, y, k, budget, rows=None):
    held, asked = ConstraintSet(), set()
    while len(asked) < budget and (pair := first_question(name, X, y, k, held, asked, rows)):
        asked.add(pair)
        held += ConstraintSet.from_pairs([pair], [y[pair[0]] == y[pair[1]]])
    return held


@pytest.mark.parametrize("name", BASELINES)
@pytest.mark.parametrize("k", [3, None])
def test_finds_every_class_and_then_spends_about_one_question_a_row(name, k, blobs):
    X, y = blobs
    held = play(name, sparse.csr_array(X) if k is None else X, y, k, 14, rows=np.arange(60))
    assert held.pairs.max() < 60
    assert (len(held), len(held.groups())) == (14, 3)
    assert len(held.cl) <= 4  # three tell the classes apart


@pytest.mark.parametrize("name", BASELINES)
def test_ends_when_every_row_is_placed(name, blobs):
    held = play(name, blobs[0][:8], blobs[1][:8], None, 100)
    assert len(held.closure()) == 28


LINE = np.array([0.0, 10, 1, 2, 4.5, 30, 9])[:, None]
TWO_KNOWN = ConstraintSet(cl=[(0, 1)])


@pytest.mark.parametrize(
    ("name", "k"), [("explore-consolidate", 3), ("min-max", 3), ("min-max", 2)]
)
def test_the_farthest_row_meets_the_nearest_neighbourhood_then_the_next(name, k):
    y = np.zeros(7)
    assert first_question(name, LINE, y, k, TWO_KNOWN) == (1, 5)
    # With k neighbourhoods known the last one needs no question.
    expected = (0, 5) if k == 3 else (0, 4)
    assert first_question(name, LINE, y, k, TWO_KNOWN + ConstraintSet(cl=[(1, 5)])) == expected


def test_consolidating_takes_random_rows():
    others = [{(-n, 0) for n in range(count)} for count in range(20)]  # varies the seed
    pairs = Counter(
        first_question("explore-consolidate", LINE, np.zeros(7), 2, TWO_KNOWN, a) for a in others
    )
    assert set(pairs) == {(0, 2), (0, 3), (0, 4), (1, 5), (1, 6)}


def test_a_dont_know_moves_on():
    assert first_question("min-max", LINE, np.zeros(7), 3, TWO_KNOWN, {(1, 5), (0, 5)}) == (0, 4)


def test_npu_score_worked_out_on_paper():
    similarity = np.array([[0.1, 0.2, 0.1], [0, 0.3, 0], [0, 0, 0]])
    assert uncertainty_per_question(similarity) == pytest.approx([1.5 / 1.75, 0, np.log2(3) / 2])
