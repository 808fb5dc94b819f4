"""Answering and changing answers, in headless Chromium."""

import pandas as pd
import pytest

from activecc import ConstraintSet

MARKUP = "<img src=x onerror=document.title=1>"
CHAINS = [(n, n + 3) for n in range(30)]
APART = [(0, 1), (1, 2), (0, 2)]

# Presses n as soon as the next question is drawn, and again while the first is on its way.
HASTY = """() => new Promise((done) => {
  const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "n", bubbles: true }));
  new MutationObserver((_, watcher) => { watcher.disconnect(); press(); done(); })
    .observe(document.querySelector(".records"), { childList: true });
  press(); press();
})"""  # noqa: E501

# In place of the page's box, and below the window's edge: one that is given no `say`.
BOX_ON_ITS_OWN = """async () => {
  const box = (await import("/static/question.js")).questionBox({ send() {} });
  box.show((await (await fetch(`/api/state${location.search}`)).json()).question, "pairs");
  box.element.style.marginTop = "200vh";
  document.getElementById("asking").replaceChildren(box.element);
}"""


def said(site):
    return [answer.same for answer in site.session.answers if not answer.imported]


def test_keys_count_only_for_a_question_that_was_seen(host, visit, person, expect):
    site = host()
    page = visit(site.link)
    person.look(page)
    for key in ("x", "Enter", "Control+y"):
        page.keyboard.press(key)
    page.evaluate(HASTY)
    person.look(page)
    page.dblclick(".reply.same", delay=100)
    expect(page.locator("#progress")).to_contain_text("2 answers saved")
    person.look(page)

    page.evaluate("scrollTo(0, 9999)")
    page.keyboard.press("y")
    expect(page.locator("#notice")).to_contain_text("out of sight")
    expect(page.locator("#notice")).to_be_in_viewport()
    page.evaluate("scrollTo(0, 0)")
    cyrillic = {"key": "т", "code": "KeyN", "bubbles": True}
    page.dispatch_event("body", "keydown", cyrillic)
    expect(page.locator("#progress")).to_contain_text("3 answers saved")
    assert said(site) == [False, True, False]

    person.look(page)
    page.click("#tab-history")
    expect(page.locator("#history .link")).to_have_count(3)
    page.evaluate(
        "(ids) => ids.forEach((id) => document.getElementById(`history-${id}`).click())",
        ["1-null", "1-true", "2-null"],
    )
    expect(page.locator("#history [aria-pressed=true]")).to_have_text(
        ["Different", "Don't know", "Same"]
    )
    page.keyboard.type("uuuu")
    expect(page.locator("#history [aria-pressed=true]")).to_have_text(["Same", "Different"])
    assert said(site) == [False, True]


@pytest.mark.parametrize("key", "uc")
def test_a_question_that_is_about_to_go_takes_no_answer(host, visit, person, expect, key):
    page, held = visit(host().link), []
    person.answer(page, "y")
    person.look(page)
    page.route("**/api/step?*", lambda route: held.append(route))
    with page.expect_request("**/api/step?*"):
        page.keyboard.press(key)
    assert page.locator(".reply").first.get_attribute("aria-disabled") == "true"
    page.unroute_all()
    person.look(page)


def test_a_box_on_its_own_says_why_it_ignores_a_key(host, visit, person, expect):
    page = visit(host().link)
    person.look(page)
    page.evaluate(BOX_ON_ITS_OWN)
    person.look(page)
    page.locator(".reply.same").dispatch_event("click")  # as a key does
    expect(page.locator(".remark")).to_contain_text("out of sight")


@pytest.mark.slow
def test_two_windows_never_change_what_the_other_did_not_mean(host, visit, person, expect):
    site = host(constraints=ConstraintSet(CHAINS, APART))
    page, other = visit(site.link), visit(site.link)
    person.look(other)
    person.answer(page, "n")
    other.click(".reply.same")
    expect(other.locator("#notice")).to_contain_text("not recorded")

    other.click("#tab-history")
    expect(other.locator("#history .link")).to_have_count(34)
    withdraw = other.locator("#history-31-retract")
    withdraw.hover()
    place = withdraw.bounding_box()
    person.answer(page, "?")
    for _ in range(2):
        other.mouse.click(place["x"] + 5, place["y"] + 5)
        expect(other.locator("#history .gone")).to_have_count(1)
    expect(other.locator("#notice")).to_contain_text("Withdrew the answer for P0 and P1")
    expect(other.locator("#notice")).to_be_in_viewport()
    assert len(site.session.answers) == 34 and said(site) == [False, None]
    other.get_by_role("button", name="Show 1 new").click()

    other.click("#tab-groups")
    box, rival = (one.locator(".group input").first for one in (page, other))
    rival.fill("second")
    box.fill("first")
    box.press("Enter")
    expect(page.locator("#notice")).to_contain_text("name is saved")
    rival.press("Enter")
    expect(other.locator(".group .problem").first).to_contain_text("named “first”")
    rival.press("Escape")
    expect(rival).to_have_value("first")
    box.fill("dropped")
    box.press("Escape")
    expect(box).to_have_value("first")
    assert list(site.session.names.values()) == ["first"]

    site.stop()
    box.fill("too late")
    box.press("Enter")
    expect(page.locator(".group .problem").first).to_contain_text("Not saved. activecc is not run")


def test_conflicts_show_their_chains_and_can_be_settled(host, visit, expect):
    site = host(constraints=ConstraintSet(CHAINS, [*APART, (0, 6), (1, 4), (2, 5)]))
    page = visit(site.link)
    expect(page.locator("#tab-doubts b")).to_have_text("3")
    page.keyboard.press("r")

    def card(pair):
        return page.locator(".doubt", has=page.locator(f"#doubt-{pair}-false-retract"))

    card("1-4").get_by_role("button", name="Withdraw").first.click()
    expect(page.locator("#tab-doubts b")).to_have_text("2")
    assert [a.same for a in site.session.answers if (a.i, a.j) == (1, 4)] == [True]
    card("2-5").get_by_role("button", name="Confirm").first.click()
    expect(page.locator("#notice")).to_contain_text("Confirmed “different” for P2 and P5")
    page.click("#tab-history")
    expect(page.locator("#history")).to_contain_text("confirmed")
    page.click("#tab-doubts")
    expect(page.locator(".doubt").last).to_contain_text("the opposite answer has been confirmed")
    expect(page.locator("[id^=doubt-2-5-]")).to_have_count(0)
    expect(page.locator("#tab-doubts b")).to_have_text("2")
    page.keyboard.press("u")

    expect(card("0-6").locator(".chain .record .quiet")).to_have_text(["P0", "P3", "P3", "P6"])
    card("0-6").locator(".chain .ends").first.click()
    expect(page.locator("dialog")).to_contain_text("price")


def test_all_that_a_merge_overrules_is_listed_and_not_asked_again(host, visit, expect):
    between = [(i, j) for i in range(0, 18, 3) for j in range(1, 19, 3)]
    site = host(constraints=ConstraintSet(CHAINS, [*between, (0, 1), (0, 2), (1, 2)]))
    site.session.merge(*site.session.labels([0, 1]).tolist())
    dropped = site.session.pruned.dropped
    page = visit(site.link)
    expect(page.locator("#tab-doubts b")).to_have_text(str(len(dropped)))
    expect(page.locator("#tab-doubts b")).not_to_have_class("alert")
    page.click("#tab-doubts")
    page.get_by_role("button", name="Show more (").click()
    expect(page.locator(".doubt", has_text="a merge overrules it")).to_have_count(len(between))
    expect(page.locator(".doubt .tag")).to_have_text(["2 answers"])
    expect(page.locator("#doubts .controls button, #doubts .foot button")).to_have_count(0)


def test_confirming_every_side_of_a_contradiction_says_that_one_must_yield(host, visit, expect):
    site = host(constraints=ConstraintSet([(0, 3), (3, 6)], [(0, 6)]))
    page = visit(site.link)
    page.click("#tab-doubts")
    for confirmed in (1, 2, 3):
        page.get_by_role("button", name="Confirm").first.click()
        page.click("#tab-history")
        expect(page.locator("#history .tag", has_text="confirmed")).to_have_count(min(confirmed, 2))
        page.click("#tab-doubts")
    expect(page.locator("#notice")).to_contain_text("one of them must yield")
    expect(page.locator(".doubt .problem")).to_contain_text("one of them must yield")
    expect(page.get_by_role("button", name="Confirm")).to_have_count(0)
    page.get_by_role("button", name="Withdraw").last.click()
    expect(page.locator("#doubts")).to_contain_text("No answer is set aside")


@pytest.mark.slow
def test_two_people_answer_at_once(host, visit, person, expect):
    site = host("ana", "ben")
    pages = {name: visit(link) for name, link in site.links.items()}
    given = []
    for _ in range(3):
        shown = {name: person.look(page) for name, page in pages.items()}
        assert shown["ana"] != shown["ben"]
        for name, (i, j) in shown.items():
            pages[name].keyboard.press("y" if i % 3 == j % 3 else "n")
            given.append((name, i, j, i % 3 == j % 3))
    expect(pages["ben"].locator("#annotator")).to_have_text("ben")
    for page in pages.values():
        expect(page.locator("#progress")).to_contain_text("6 answers saved")
    assert sorted((a.annotator, a.i, a.j, a.same) for a in site.session.answers) == sorted(given)

    hers = person.look(pages["ana"])
    pages["ben"].keyboard.press("u")
    expect(pages["ana"].locator("#progress")).to_contain_text("5 answers saved")
    assert person.look(pages["ana"]) == hers and person.look(pages["ben"]) == shown["ben"]
    history = pd.read_csv(person.download(pages["ana"], "History"))
    assert list(history.query("status == 'undone'")["annotator"]) == ["ben"] and len(history) == 6

    pages["ben"].keyboard.press("q")
    pages["ben"].keyboard.press("Enter")
    expect(pages["ben"].locator("#finished")).to_contain_text("Still answering: ana")
    person.answer(pages["ana"], "?")
    assert site.session.answers[-1].annotator == "ana"


def test_users_text_stays_text(host, visit, person, expect, shop):
    pd.read_csv(shop).assign(kind=MARKUP).to_csv(shop, index=False)
    site = host(MARKUP, data=shop, labels=[MARKUP, "b", "c"] + [None] * 42)
    page = visit(site.links[MARKUP])
    expect(page.locator(".records")).to_contain_text(MARKUP)
    person.answer(page, "c")
    expect(page.locator(".options")).to_contain_text(MARKUP)
    person.answer(page, "1")
    page.fill("#search", "onerror")
    expect(page.locator("#total")).to_have_text("45 rows")
    expect(page.locator("#history")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 1 and page.title() == "shop.csv · activecc"
