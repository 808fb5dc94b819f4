"""What a person sees of duplicates, and does to them, without any face."""

import pandas as pd
import pytest
from rich.console import ConsoleDimensions

from activecc import open_session
from activecc.errors import InputError
from activecc.models.linkage import LinkageModel
from activecc.ui.controller import cards, replies
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.duplicates import listing, views
from activecc.ui.controller.duplicates.cards import counts, page_of
from activecc.ui.controller.duplicates.differences import FAINT, FOUND, SHARED
from activecc.ui.controller.prompts import ProposalPrompt
from activecc.ui.terminal.questions import question_screen


def seated(data, **options):
    session = open_session(data, random_state=0, **{"duplicates": True} | options)
    return AnnotatorController(session.dataset, session)


@pytest.fixture
def controller(contacts):
    return seated(pd.read_csv(contacts))


def listed(controller, **wanted):
    wanted = listing.Wanted(**wanted)
    return page_of(controller, wanted, listing.search(controller.views, wanted))


def members(page):
    return [sorted(row["row"] for row in thing["rows"]) for thing in page["things"]]


def do(controller, action, *things):
    return replies.take(controller, {"action": action, "things": things})


def test_each_column_says_what_differs_and_which_way_it_counts(controller):
    match, strangers = (cards.pair(controller, 0, row)["compared"] for row in (60, 1))
    assert [line["verdict"] for line in match] == ["similar", "equal", "equal"]
    assert [piece for piece in match[0]["b"] if piece[1] > 1] == [("h", 2)]
    assert all(line["reason"]["share"] > 0 for line in match)
    assert all("for" in line["reason"]["words"] for line in match)
    assert {line["verdict"] for line in strangers} == {"different"}
    assert sum(line["reason"]["share"] for line in strangers) < 0


def test_gaps_equal_numbers_and_long_texts_get_no_marks(contacts):
    frame = pd.read_csv(contacts).assign(year=[str(1900 + n % 60) for n in range(80)], note="")
    frame.loc[60, ["year", "phone"]] = "1900.0", ""
    frame.loc[[0, 60], "address"] = "A long account of all else that there is. " * 3, "Short"
    frame.loc[5, "note"] = "Of neither"
    lines = {line["name"]: line for line in cards.pair(seated(frame), 0, 60)["compared"]}
    assert "note" not in lines
    verdicts = {"year": "equal", "phone": "missing", "address": "different"}
    for name, verdict in verdicts.items():
        assert lines[name]["verdict"] == verdict
        assert {grade for _, grade in lines[name]["a"]} <= {SHARED, FAINT}


def test_a_spot_check_gets_no_reasons(controller):
    controller.begin_check(3)
    question = cards.question(controller)
    assert question["blind"] and not any(line["reason"] for line in question["compared"])
    assert not any(line["reason"] for line in cards.pair(controller, 0, 60)["compared"])


def test_linked_rows_are_named_as_in_their_own_files(contacts):
    theirs = pd.read_csv(other := contacts.with_name("b.csv"))
    theirs[["first", "last"]] = theirs.pop("name").str.split(expand=True)
    theirs.to_csv(other, index=False)
    controller = seated(contacts.with_name("a.csv"), link=other)
    pair = cards.pair(controller, 61, 1)
    assert [pair[side]["name"] for side in "ab"] == ["row 3 of a.csv", "row 3 of b.csv"]
    assert (pair["b"]["list"], pair["b"]["name_in_list"]) == ("b.csv", "row 3")
    assert [line["name"] for line in pair["compared"]] == ["name", "address", "phone"]
    assert [one["matched"] for one in counts(controller.views)["lists"]] == [20, 20]
    assert seated(pd.read_csv(contacts)[:60], link=theirs).name(61) == "row B:1"


def test_only_groups_are_listed_in_pages_with_the_doubtful_first(controller):
    controller.join((30, 31))
    first, last = listed(controller), listed(controller, page=7)
    assert (first["total"], first["pages"], last["page"]) == ("21 groups", 2, 1)
    groups = members(first) + members(last)
    assert sorted(groups) == [*([n, 60 + n] for n in range(20)), [30, 31]]
    sureness = [controller.session.confidence(rows).min() for rows in groups]
    assert sureness == sorted(sureness)
    assert counts(controller.views)["duplicates"] == 21


def test_a_large_group_unfolds_and_shows_what_was_searched_for(controller):
    controller.session.place([*range(20, 40)], int(controller.session.labels([20])[0]))
    (thing, *_) = listed(controller, largest_first=True)["things"]
    assert (thing["size"], len(thing["rows"]), thing["unlisted"]) == (20, 5, 15)
    assert len(members(listed(controller, largest_first=True, opened=25, opened_rows=55))[0]) == 20
    assert 39 in members(listed(controller, text=controller.cells(39)[0][1]))[0]


def test_search_finds_single_rows_and_a_join_offers_the_likeliest(controller):
    name = dict(controller.cells(44))["name"]
    found = listed(controller, text=name.upper())
    assert members(found) == [[44]] and found["total"] == "1 thing"
    assert (name.split()[0], FOUND) in found["things"][0]["rows"][0]["cells"][0]
    assert members(listed(controller, text=name, like=44)) == []
    do(controller, "take-out", (63, 2))
    assert members(listed(controller, like=63))[0] == [3]


def test_a_join_offers_others_however_large_the_group_is(contacts):
    frame = pd.read_csv(contacts)
    controller = seated(pd.concat([frame, frame.iloc[[3] * 100]], ignore_index=True))
    do(controller, "take-out", (63, 102))
    assert members(listed(controller, like=3))[0] == [63]


def test_each_step_holds_and_is_taken_back(controller):
    session = controller.session
    start = session.labels().tolist()
    assert do(controller, "take-out", (60, 2)) == "Took row 60 out of its group."
    assert do(controller, "join", (44, 1), (1, 2)) == "Joined row 44 and row 1."
    assert do(controller, "join", (1, 3), (2, 2)) == "Joined row 1 and row 2."
    assert do(controller, "take-out", (2, 5), (62, 5)) == "Took 2 rows out of their group."
    assert do(controller, "keep", (5, 2)) == "Confirmed that these 2 rows are one thing."
    for _ in range(3):
        i, j = (prompt := controller.prompt()).rows
        controller.answer(prompt, bool(session.labels([i])[0] == session.labels([j])[0]))
    groups = members(listed(controller))
    assert [1, 44, 61] in groups and [2, 62] in groups and [0, 60] not in groups
    assert listed(controller, text=controller.cells(5)[0][1])["things"][0]["sure"] == "certain"
    told = [controller.undo() for _ in range(8)][3:]
    assert told[0] == "Took back the confirmation of 2 rows."
    assert told[1].startswith("Put the 2 rows back with row")
    assert all(one.startswith("Took back the join of row") for one in told[2:4])
    assert told[4] == "Put row 60 back with row 0."
    assert session.labels().tolist() == start


def test_a_step_on_a_group_that_has_changed_is_refused(controller):
    controller.colleague("Bo").join((0, 44))
    for step in ("take-out", (60, 2)), ("keep", (0, 2)), ("join", (0, 3), (44, 3)):
        with pytest.raises(replies.Outdated, match="has changed"):
            do(controller, *step)
    for things in [], [(80, 1)], [(-1, 2)]:
        with pytest.raises(InputError, match="table's rows"):
            do(controller, "take-out", *things)
    with pytest.raises(InputError, match="are pairs"):
        controller.switch()
    assert len(controller.session.events) == 1


def test_a_proposal_speaks_of_rows(controller):
    controller.keep_together(0)
    controller.keep_together(1)
    controller.session.tell((60, 61), True)
    controller.session.confirm((60, 61))
    assert isinstance(prompt := controller.prompt(), ProposalPrompt)
    assert prompt.title == "Are the group of row 0 and the group of row 1 one group?"
    assert len({side["colour"] for side in cards.question(controller)["sides"]}) == 1
    assert controller.decide(prompt, True) == "Joined the group of row 0 and the group of row 1."


def test_on_large_data_a_question_does_not_wait_for_all_rows_clusters(controller, monkeypatch):
    monkeypatch.setattr(views, "_ROWS_COUNTED_AT_ONCE", 10)
    controller.keep_together(0)
    controller.keep_together(1)
    controller.views.things()
    assert controller.views.is_counted
    with monkeypatch.context() as patched:
        patched.setattr(LinkageModel, "partition", None)
        controller.session.tell((60, 61), True)
        assert "compared" in cards.question(controller) and not controller.views.is_counted
        question_screen(controller, controller.prompt(), "", ConsoleDimensions(80, 24))
    controller.session.confirm((60, 61))
    controller.views.things()
    assert isinstance(controller.prompt(), ProposalPrompt)
