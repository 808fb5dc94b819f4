"""Taking back and correcting single steps, in headless Chromium."""

import pandas as pd
import pytest

from activecc import ConstraintSet

pytestmark = pytest.mark.slow

CHAINS = [(n, n + 3) for n in range(9)]
KNOWN = ConstraintSet(CHAINS, [(0, 1), (1, 2), (0, 2)])
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def test_the_undo_on_a_message_takes_back_its_own_step_or_nothing(host, visit, person, expect):
    site = host(constraints=KNOWN)
    page, other = visit(site.link), visit(site.link)
    notice, undo = page.locator("#notice"), page.locator("#notice button")
    page.click("#tab-history")
    page.click("#history-1-true")
    expect(notice).to_contain_text("Now “same”")
    expect(undo).to_have_count(0)

    page.click("#history-1-retract")
    expect(undo).to_be_visible()
    other.reload()
    later = person.answer(other, "n")
    page.dispatch_event("body", "visibilitychange")  # as on coming back to the tab
    expect(page.locator("#progress")).to_contain_text("1 answer saved")
    undo.click()
    expect(notice).to_contain_text("Took back the withdrawal for P0 and P3")

    page.click("#history-2-false")
    expect(undo).to_be_visible()
    site.session.undo()
    undo.click()
    expect(notice).to_contain_text("taken back already")
    assert [[a.i, a.j] for a in site.session.answers[len(KNOWN) :]] == [later]


def test_a_choice_is_changed_and_withdrawn_in_the_history(host, visit, person, expect):
    site = host("ana", "ben", labels=["a", "b", "c"] * 3 + [None] * 36)
    page, his = visit(site.links["ana"], **PHONE), visit(site.links["ben"])
    n_known, n_links, notice = 3, len(site.session.answers), page.locator("#notice")
    person.answer(page, "c")
    (row,) = person.answer(page, "1")
    his.click("#tab-history")
    expect(his.locator(f"#history-{n_known + 1}-retract")).to_be_disabled()

    def said():
        return [(a.i + a.j - row, a.same) for a in site.session.answers[n_links:]]

    page.click("#tab-history")
    page.click(f"#history-{n_known + 1}-change")
    page.locator("dialog input").fill(kind := "abc"[(row + 1) % 3])
    page.keyboard.press("Enter")
    expect(notice).to_contain_text(f"Now “{kind}” for P{row}")
    ((example, same),) = said()
    assert same and example % 3 == (row + 1) % 3
    expect(page.locator("#history .link").first).to_contain_text(f"P{example}")
    page.click(f"#history-{n_known + 1}-false")
    expect(page.locator("#history .link").first).to_contain_text("none of the groups shown")
    assert said() == [(example, False)]
    page.click(f"#history-{n_known + 1}-retract")
    expect(page.locator("#progress")).to_contain_text("0 answers saved")
    assert said() == [] and page.evaluate("document.documentElement.scrollWidth") <= 390
    history = pd.read_csv(person.download(his, "History"))
    assert list(history["status"][n_known:]) == ["changed", "changed", "withdrawn"]

    site.session.place([40], "a", "ana")
    his.reload()
    his.click("#tab-history")
    expect(his.locator("#history .link").first).to_contain_text("P40")


def test_both_are_told_of_opposite_confirmations(host, visit, expect):
    names = ["ana", "ben"]
    site = host(*names, constraints=ConstraintSet([(0, 3)], [(0, 3)], annotators=["cy", "di"]))
    hers, his = (visit(site.links[name]) for name in names)
    his.click("#tab-doubts")
    expect(his.get_by_role("button", name="Confirm")).to_have_count(2)
    his.route("**/api/pulse?*", lambda route: route.abort())  # he acts before he sees hers
    hers.click("#tab-doubts")
    hers.get_by_role("button", name="Confirm").first.click()
    expect(hers.locator("#notice")).to_contain_text("Confirmed")
    his.get_by_role("button", name="Confirm").last.click()
    expect(his.locator("#notice")).to_contain_text("That overrules ana's confirmation")
    expect(hers.locator("#notice")).to_contain_text("ben has confirmed the opposite")
    hers.click("#tab-history")
    assert set(hers.locator("#history .tag").all_inner_texts()) == {
        "confirmed by ben",
        "set aside, though confirmed by ana",
    }


def test_one_person_cleans_a_file_that_names_its_annotators(host, visit, person, expect):
    ml, cl = [(0, 3), (3, 1), (2, 5), (2, 5)], [(0, 1), (2, 5)]
    site = host(constraints=ConstraintSet(ml, cl, annotators=["a", "b", "c", "d", "e", "f"]))
    page, kept = visit(site.link), site.session.pruned.kept
    lines = pd.read_csv(person.download(page, "Answers"))
    assert len(lines) == len(kept) < len(ml + cl)
    assert lines.iloc[:, :2].to_numpy().tolist() == [[f"P{c.i}", f"P{c.j}"] for c in kept]

    page.click("#tab-history")
    page.click("#history-3-retract")
    expect(page.locator("#notice")).to_contain_text("Withdrew 2 answers for P2 and P5")
    page.click("#history-2-false")
    expect(page.locator("#tab-doubts b")).to_have_text("0")
    assert [a.annotator for a in site.session.answers] == ["a", None, "e", "f"]


def test_a_pick_outlasts_a_colleague_s_merge(host, visit, person, expect):
    site = host("ana", "ben", constraints=KNOWN)
    page = visit(site.links["ben"])
    person.look(page)
    with page.expect_response("**/api/step?*") as switched:
        page.keyboard.press("c")
    first, second, _ = switched.value.json()["question"]["options"]
    site.session.merge(first["id"], second["id"], "ana")
    person.answer(page, "2")
    saved = site.session.events[-1]
    assert (saved.chosen, saved.refused) == (second["example"], (first["example"],))
