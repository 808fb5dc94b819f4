import pytest

from activecc.session.events import Move, Name
from activecc.ui.controller import cards, replies
from activecc.ui.controller.prompts import ProposalPrompt
from activecc.ui.controller.undoing import taken_back

KINDS = ["a", "b", "c"] * 2 + [None] * 39


def decide(controller, prompt, accepts):
    meant = {"kind": prompt.proposal.kind, "clusters": prompt.proposal.clusters}
    return replies.take(controller, {"action": "decide", "accepts": accepts} | meant)


def test_one_person_gets_a_proposal_and_a_stale_one_is_refused(seat):
    ana, ben = seat("ana", "ben")
    for first, name in enumerate("abc"):
        ana.place(range(first, 45, 3), name)
    ana.session.tell((0, 1), True, "ana")
    shown = ana.prompt()
    assert [(side.title, side.size) for side in shown.sides] == [("a", 15), ("b", 15)]
    assert not isinstance(ben.prompt(), ProposalPrompt)

    decide(ana, shown, None)
    ben.leave()
    assert not any(isinstance(one.prompt(), ProposalPrompt) for one in (ana, ben))
    ana.undo()
    assert decide(ana, shown, False).startswith("Kept “a” and “b” apart.")
    assert not ana.session.proposals() and ana.views.history()[-1].kind == "apart"
    assert taken_back(ana.session.events[-1], ana.name, {}).endswith("the two groups apart.")
    assert ana.undo().startswith("Took back your answer to the proposal.")
    assert ana.prompt() == shown

    ben.merge(*shown.proposal.clusters)
    with pytest.raises(replies.Outdated, match="no longer proposed"):
        decide(ana, shown, False)
    assert len(ana.session.names) == 2 and ben.views.history()[-1].kind == "merge"
    assert ben.undo() == "Took back the merge."


def test_a_split_is_shown_as_what_stays_and_what_leaves(seat):
    (ana,) = seat("ana")
    ana.place(range(2, 45, 3), "c")
    both, *others = sorted(set(ana.session.labels().tolist()) - set(ana.session.names))
    for other in others:
        both = ana.session.merge(both, other)
    ana.name_cluster(both, "ab")
    for row in range(3, 39, 3):
        if not ana.session.proposals():
            ana.session.tell((row, row + 4), False)
    shown = ana.prompt()
    staying, leaving = shown.sides
    assert shown.title == f"Should {leaving.size} rows leave “ab”?"
    assert staying.size + leaving.size == 30 and set(leaving.members) <= set(shown.proposal.rows)
    ana.session.decline(shown.proposal, "ana")
    assert ana.views.history()[-1].kind == "join"
    assert ana.undo() == "Took back the rows that joined “ab”."
    assert decide(ana, shown, True).startswith(f"Split {leaving.size} rows off “ab”")
    assert (ana.session.labels() == both).sum() == staying.size


def test_a_name_is_a_step_and_a_merge_says_what_stays(seat):
    (ana,) = seat("ana")
    small = ana.session.separate([0, 3])
    large = int(ana.session.labels([1])[0])
    assert ana.merge(small, large).endswith(f"group {large}. It keeps the larger one's number.")
    ana.undo()
    ana.name_cluster(small, "Few")
    assert ana.merge(large, small).endswith(f"group {small}. It keeps the name, “Few”.")
    ana.undo()
    entry = ana.views.history()[-2]
    assert isinstance(entry.event, Name) and (entry.kind, entry.event.annotator) == ("name", "ana")
    assert ana.undo() == "Took back the name “Few”." and ana.session.names == {}


def test_a_choice_names_the_rows_own_group(seat):
    (ana,) = seat("ana", mode="choices", n_clusters=3)
    question, before = cards.question(ana), ana.session.labels()
    row = question["record"]["row"]
    replies.take(ana, {"action": "found", "row": row, "name": "Mine", "own": True})
    assert ana.session.names == {question["own"]["id"]: "Mine"} == {before[row]: "Mine"}
    assert (ana.session.labels() == before).all() and ana.session.n_questions == 1
    assert isinstance(ana.session.events[-1], Move)


def test_a_found_group_is_known_by_its_member(seat):
    ana, ben = seat("ana", "ben", mode="choices", labels=KINDS)
    shown = ben.prompt()
    wanted = next(g for g in cards.groups(ben) if g["id"] != ben.session.labels([shown.row])[0])
    ana.separate([wanted["member"]])
    replies.take(ben, {"action": "choose", "row": shown.row, "member": wanted["member"]})
    assert ben.session.events[-1].chosen == wanted["member"]
