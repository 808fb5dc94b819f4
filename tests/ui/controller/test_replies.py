"""A reply counts for the question as it was shown."""

import pytest

from activecc import ConstraintSet
from activecc.ui.controller import replies

KNOWN = ConstraintSet([(n, n + 3) for n in range(9)], [(0, 1), (1, 2), (0, 2)])


def pick(prompt, option):
    return {"action": "choose", "row": prompt.row, "example": option and option.example}


@pytest.mark.parametrize("position", [0, 1, 2, None])
def test_a_pick_is_saved_against_the_examples_that_were_shown(seat, position):
    ana, ben = seat("ana", "ben", mode="choices", constraints=KNOWN)
    shown = ben.prompt()
    examples = tuple(option.example for option in shown.options)
    ana.merge(shown.options[0].cluster, shown.options[1].cluster)
    replies.take(ben, pick(shown, None if position is None else shown.options[position]))
    saved = ben.session.events[-1]
    chosen = None if position is None else examples[position]
    assert (saved.row, saved.chosen, saved.refused) == (shown.row, chosen, examples[:position])


def test_an_example_that_was_not_on_offer_is_refused(seat):
    (ana,) = seat("ana", mode="choices", constraints=KNOWN)
    shown = ana.prompt()
    with pytest.raises(replies.Outdated):
        replies.take(ana, pick(shown, shown.options[0]) | {"example": shown.row})
    assert ana.session.n_questions == 0
