"""What is in sight and in reach, and that one gesture acts once, in headless Chromium."""

import pandas as pd
import pytest

from activecc import ConstraintSet

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 320, "height": 600}, "has_touch": True}
TOPICS = {
    "pin": "How do I reset the PIN?",
    "top": "Topping up by phone fails.",
    "fee": "There is a fee to top up.",
    "age": "Can my child open an account?",
    "atm": "The machine kept my card.",
}
GREETING = (
    "Dear team,\n\nI hope that this finds you well. " + "We have been with you for years. " * 12
)
KINDS = ["a", "b", "c"] * 4 + [None] * 33

# Presses these keys at once, as soon as the next question is drawn.
WHEN_DRAWN = """(keys) => new MutationObserver((_, watcher) => {
  watcher.disconnect();
  for (const key of keys) {
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  }
}).observe(document.querySelector(".records"), { childList: true })"""


@pytest.fixture
def mail(host, tmp_path):
    """Five named groups of long e-mails, which differ only in their last sentence."""
    texts = [GREETING + topic + "!" * n for n in range(6) for topic in TOPICS.values()]
    pd.DataFrame({"body": texts}).to_csv(tmp_path / "mail.csv", index=False)
    return host(data=tmp_path / "mail.csv", labels=[*TOPICS] * 2 + [None] * 20)


def test_choices_on_a_phone(mail, visit, person, expect):
    page = visit(mail.link, **PHONE)
    person.answer(page, "c")
    options = page.locator(".option")
    person.look(page)
    assert options.count() > 3
    for option in options.all():
        topic = TOPICS[option.locator(".name").inner_text()]
        expect(option.locator(".record").first).to_have_text(f"… {topic}")

    page.get_by_role("button", name=f"{options.count()} more groups").click()
    expect(page.locator(".more-options")).to_be_hidden()
    last, bar = options.last.bounding_box(), page.locator(".answers").bounding_box()
    assert last["y"] + last["height"] <= bar["y"]
    page.locator(".in-full").last.click()
    expect(page.locator("dialog .pane").first).to_contain_text(GREETING + topic)
    page.keyboard.press("1")
    page.get_by_role("button", name="Close").click()

    expect(page.locator(".choice .pane b")).not_to_be_in_viewport()
    with page.expect_request("**/api/step?*") as sent:
        person.answer(page, "2")
    expect(page.locator("#progress")).to_contain_text("1 answer saved")
    assert sent.value.post_data_json["example"] == mail.session.events[-1].chosen
    expect(page.locator(".question h2")).to_be_in_viewport(ratio=0.9)

    person.look(page)
    page.evaluate("scrollTo(0, 220)")
    page.get_by_role("button", name="Don't know").tap()
    expect(page.locator(".question h2")).to_be_in_viewport(ratio=0.9)

    page.locator("#tab-history b").evaluate("(count) => { count.textContent = '12,345'; }")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.click("#finish")
    expect(page.get_by_role("button", name="Keep going")).to_be_in_viewport(ratio=1)


def test_a_search_puts_whole_words_first_and_marks_them(mail, visit, expect):
    page = visit(mail.link)
    marks = page.locator("#rows mark")
    page.fill("#search", "pin")
    expect(marks).to_have_text(["PIN"] * 6 + ["pin"] * 6)
    expect(page.locator("#rows-tools")).to_contain_text("leave out the other 6 rows")
    page.fill("#search", '"top up"')
    expect(marks).to_have_text(["top up"] * 6)
    page.fill("#search", "row 21")
    expect(marks).to_have_text(["row 21"])
    expect(page.locator("#rows [type=checkbox]")).to_have_value("19")


def test_a_hit_in_a_late_column_is_shown(make_server_state, tmp_path):
    from activecc.ui.web import listing

    columns = {f"m{n}": [n, n + 0.5, n + 0.25] for n in range(40)} | {"m39": [1, 7777, 3]}
    pd.DataFrame(columns).to_csv(tmp_path / "wide.csv", index=False)
    (client,) = make_server_state(data=tmp_path / "wide.csv").clients.values()
    wanted = listing.Listing(text="7777")
    page = listing.page_of(client.controller, wanted, listing.search(client.controller, wanted))
    assert page["columns"][0] == "m39" and page["rows"][0]["cells"][0] == [("7777", True)]


def test_a_name_typed_at_once_after_f_is_a_name(host, visit, person, expect):
    site, held = host(labels=KINDS), []
    page = visit(site.link)
    typed = page.locator(".finder input")
    person.look(page)

    # Before the choice has come. An Enter as it appears is too early, and loses nothing.
    page.route("**/api/step?*", lambda route: held.append(route))
    page.keyboard.type("cfqu")
    page.evaluate(WHEN_DRAWN, ["Enter"])
    page.unroute_all()
    (row,) = person.look(page)
    page.keyboard.type("ince")
    expect(typed).to_have_value("quince")
    assert not site.session.n_questions and "quince" not in site.session.names.values()

    page.evaluate(WHEN_DRAWN, ["f"])
    page.keyboard.press("Enter")
    expect(typed).to_have_value("")
    page.keyboard.type("uq")
    expect(typed).to_have_value("uq")
    assert site.session.names[site.session.labels()[row]] == "quince"


def test_one_gesture_acts_once(host, visit, person, expect):
    site = host(n_clusters=2, constraints=ConstraintSet([(0, 1)], [(0, 2)]))
    page, sent = visit(site.link), []
    for _ in range(2):
        person.answer(page, "?")
    person.look(page)
    page.on("request", lambda r: "/api/step" in r.url and sent.append(r.post_data_json["action"]))
    page.dblclick(".undo")
    for key in ("Space", "Enter"):
        page.keyboard.press(key)
    person.look(page)
    assert sent == ["undo"]

    page.get_by_role("button", name=f"Open group {site.session.labels()[0]}").click()
    page.get_by_role("button", name="Merge with").dblclick()
    page.get_by_role("button", name="Cancel").click(timeout=5000)
    page.get_by_role("button", name="Propose a split").click()
    page.get_by_role("button", name="Split them off").evaluate("(b) => { b.click(); b.click(); }")
    expect(page.locator("#rows-head")).to_contain_text("were split off")
    assert sent == ["undo", "move"]


def test_an_option_shows_no_number_but_its_key(host, visit, person, expect, monkeypatch):
    monkeypatch.setattr("activecc.describe.descriptions._ranked", lambda *_: ())
    page = visit(host(constraints=ConstraintSet([], [(0, 1), (1, 2), (0, 2)])).link)
    person.answer(page, "c")
    expect(page.locator(".option .group-label")).to_have_text(["Unnamed group"] * 3)
