import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from activecc import ConstraintSet, PruneResult, prune
from activecc.annotators.votes import Votes
from activecc.models.committee import CommitteeModel

X = np.arange(6.0)[:, None]
MODEL = CommitteeModel.start(X)
VOTES = ConstraintSet.from_pairs(
    [(0, 1), (2, 3), (0, 1), (0, 1), (4, 5), (4, 5)],
    [1, 1, 0, 0, 1, 1],
    annotators=["<b>ana", "bo", "bo", "cy", "bo", None],
)
SUSPICION = np.array([0.9, 0.2, 0.1, 0.1, 0.7, 0.7])


def result(constraints, suspicion):
    votes = Votes(constraints)
    rates = np.tile([0.5, 0.25], (len(votes.names), 1))
    return PruneResult(votes, suspicion, suspicion < 0.5, rates, MODEL)


def test_each_pair_has_one_verdict():
    assert result(VOTES, SUSPICION).verdicts.round(2).to_dict("list") == {
        "i": [0, 2, 4],
        "j": [1, 3, 5],
        "same": [False, True, False],
        "said_same": [1, 1, 2],
        "said_different": [2, 0, 0],
        "probability_same": [0.1, 0.8, 0.3],
    }


@given(st.lists(st.tuples(st.permutations(range(5)), st.booleans(), st.floats(0.5, 1)), min_size=1))
def test_verdicts_never_contradict_each_other(stated):
    rows, same, suspicion = zip(*stated, strict=True)
    constraints = ConstraintSet.from_pairs(np.array(rows)[:, :2], same)
    verdicts = result(constraints, np.array(suspicion)).verdicts
    assert not ConstraintSet.from_pairs(verdicts[["i", "j"]], verdicts["same"]).conflicts()


def test_reasons_count_the_votes():
    outvoted, odd, _ = map(str, result(VOTES, SUSPICION).reasons)
    assert outvoted == "must-link 0 = 1 is outvoted: 1 said same, 2 said different"
    assert odd.startswith("must-link 4 = 5 (2 said same, 0 said different) is at odds")
    overruled = result(VOTES, 1 - SUSPICION).explain(2)
    assert str(overruled).endswith("0 ≠ 1 is the less likely side: 1 said same, 2 said different")


def test_the_display_shows_names_as_text():
    html = result(VOTES, SUSPICION)._repr_html_()
    assert "Kept 3 of 6" in html and "is outvoted" in html and "25%" in html
    assert html.count("&lt;b&gt;ana") == 2 and "<b>ana" not in html


def test_an_empty_set_has_empty_tables():
    empty = prune(X, ConstraintSet())
    assert empty.verdicts.empty and "Kept 0 of 0" in empty._repr_html_()
    assert list(empty.annotators) == ["answers", "false_same", "false_different"]
