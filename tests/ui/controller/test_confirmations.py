"""No confirmation ends without a word to whoever made it, and to whoever ended it."""

import pandas as pd
import pytest

from activecc.ui.controller.history import write_history

PAIR = (0, 3)


def history(controller, folder):
    write_history(folder / "history.csv", controller.views.history(), controller.views.records)
    lines = pd.read_csv(folder / "history.csv", keep_default_na=False)
    return lines[["annotator", "status", "confirmed_by"]].to_numpy().tolist()


def test_opposite_confirmations_stay_in_sight_until_the_two_agree(seat, tmp_path):
    ana, ben, cy = seat("ana", "ben", "cy")
    ana.session.tell(PAIR, True, "cy")
    ana.session.tell(PAIR, False, "ben")
    ana.confirm(PAIR, True)
    assert "That overrules ana's confirmation of “same” for P0 and P3." in ben.confirm(PAIR, False)
    assert ana.news().endswith("no longer holds: ben has confirmed the opposite.")
    assert ana.news() == ben.news() == cy.news() == ""
    (doubt,) = cy.doubts(5)
    assert doubt.why.startswith("ana confirmed this, and then ben confirmed the opposite")
    assert history(cy, tmp_path) == [["cy", "set aside", "ana"], ["ben", "confirmed", "ben"]]

    ana.confirm(PAIR, False)
    (settled,) = cy.views.doubts().listed(5)
    assert settled.is_settled and settled.why.endswith("confirmed by ben, ana.")


@pytest.mark.parametrize(
    ("act", "status"),
    [
        (lambda ana: ana.undo(), "undone"),
        (lambda ana: ana.retract(PAIR), "withdrawn"),
        (lambda ana: ana.revise(PAIR, None), "changed"),
    ],
)
def test_both_hear_when_a_confirmed_answer_goes(seat, tmp_path, act, status):
    ana, ben = seat("ana", "ben")
    ana.session.tell(PAIR, True, "ana")
    ben.confirm(PAIR, True)
    assert act(ana).endswith("That ends ben's confirmation of “same” for P0 and P3.")
    assert ben.news().endswith("no longer holds: ana has taken back the answer.")
    assert history(ben, tmp_path)[0] == ["ana", status, "ben"]


def test_taking_back_one_s_own_confirmation_needs_no_further_word(seat):
    (ana,) = seat("ana")
    ana.session.tell(PAIR, True, "ben")
    ana.confirm(PAIR, True)
    assert ana.undo() == "Took back the confirmation for P0 and P3."
