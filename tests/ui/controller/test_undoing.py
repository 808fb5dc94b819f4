"""An undo takes back the person's own step, and asks its question again."""

import pytest

from activecc import ConstraintSet
from activecc.errors import InputError
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.prompts import ChoicePrompt

KNOWN = ConstraintSet([(n, n + 3) for n in range(9)], [(0, 1), (1, 2), (0, 2)])


def restarted(controller, **more):
    more.setdefault("annotator", controller.annotator)
    return AnnotatorController(controller.dataset, controller.session, **more)


def truly(controller):
    prompt = controller.prompt()
    controller.answer(prompt, prompt.i % 3 == prompt.j % 3)
    return prompt


@pytest.mark.parametrize("is_restarted", [False, True])
def test_an_undone_check_is_asked_again(seat, is_restarted):
    ana, ben = seat("ana", "ben", error_rate=0.2)
    hers = [truly(controller) for controller in (ana, ben) * 20][::2]
    assert any(prompt.is_check for prompt in hers)
    ana = restarted(ana) if is_restarted else ana
    ana.switch("choices")
    for prompt in reversed(hers):
        ana.undo()
        again = ana.prompt()
        assert again.rows == prompt.rows and (is_restarted or again == prompt)


@pytest.mark.parametrize("is_restarted", [False, True])
def test_an_undone_choice_is_asked_again_among_pairs(seat, is_restarted):
    (ana,) = seat("ana", mode="choices", constraints=KNOWN)
    choice = ana.prompt()
    ana.choose(choice, choice.examples[0])
    ana.switch("pairs")
    ana = restarted(ana) if is_restarted else ana
    ana.undo()
    assert ana.prompt() == choice
    ana.skip(ana.prompt())
    assert not isinstance(ana.prompt(), ChoicePrompt)


def test_each_kind_of_reply_is_asked_again_whatever_a_colleague_did_since(seat):
    ana, ben = seat("ana", "ben", constraints=KNOWN)
    pair = truly(ana)
    ana.switch("choices")
    ana.found(choice := ana.prompt(), "new")
    truly(ben)
    ana.undo()
    assert (ana.prompt().row, ana.prompt().examples) == (choice.row, choice.examples)
    ana.undo()
    assert ana.prompt() == pair


def test_without_a_name_only_unnamed_answers_are_undone_or_withdrawn(seat):
    nobody, ana = seat(None, "ana")
    for controller in (nobody, ana):
        for pair in ((0, 3), (1, 4)):
            controller.session.tell(pair, True, controller.annotator)
    nobody.retract((0, 3), True)
    with pytest.raises(InputError, match="no answer to withdraw"):
        nobody.retract((0, 3), True)
    told = [nobody.undo() for _ in range(4)]
    assert told[-1] == "There is nothing to undo."
    assert [a.annotator for a in nobody.session.answers] == ["ana", "ana"]


def test_a_name_in_another_case_is_the_same_person(cli, shop):
    cli("label shop.csv --annotator ana --choices", keys="1\n")
    again = cli("label shop.csv --annotator Ana --json", keys="u\n")
    assert "Took back the choice" in again.err and "ana: 0 answers saved" in again.err
