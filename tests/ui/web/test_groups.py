"""Seeing and shaping the groups, in headless Chromium."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from activecc import ConstraintSet
from activecc.features.bundled import TRUTH_COLUMN, bundled_frame

pytestmark = pytest.mark.slow

KINDS = ["a", "b", "c"] * 4 + [None] * 33


def test_choices_by_key_and_by_typing(host, visit, person, expect):
    site = host(labels=KINDS)
    page, session = visit(site.link), site.session
    person.answer(page, "c")
    expect(page.locator(".option .name")).to_have_count(3)
    (row,) = person.look(page)
    person.answer(
        page, str(page.locator(".option .name").all_inner_texts().index("abc"[row % 3]) + 1)
    )
    expect(page.locator("#progress")).to_contain_text("1 answer saved")
    last = session.answers[-1]
    assert row in (last.i, last.j) and last.i % 3 == last.j % 3 and last.same

    for key, answers in (("?", {None}), ("n", {False})):
        before, asked = len(session.answers), person.answer(page, key)
        assert {answer.same for answer in session.answers[before:]} == answers
        person.answer(page, "u")
        assert person.look(page) == asked
    (row,) = person.look(page)
    page.keyboard.press("f")
    page.locator(".finder input").press_sequentially("Funny ones")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Moved 1 row to “Funny ones”")
    assert session.names[session.labels()[row]] == "Funny ones"


def test_a_split_the_map_and_a_suggested_name(host, visit, expect):
    site = host(n_clusters=2, constraints=ConstraintSet([(0, 1)], [(0, 2)]))
    page, session = visit(site.link), site.session
    joined = int(np.bincount(session.labels()).argmax())
    page.get_by_role("button", name=f"Open group {joined}").click()
    expect(page.locator("#rows thead")).to_contain_text("price")
    page.get_by_role("button", name="Propose a split").click()
    unticked = page.locator("#rows :checked").last
    stays = int(unticked.get_attribute("value"))
    page.locator(f"#rows [value='{stays}']").uncheck()
    page.get_by_role("button", name="Split them off").click()
    expect(page.locator("#tab-groups b")).to_have_text("3")
    assert session.events[-1].staying == (stays,) and session.labels()[stays] == joined
    page.locator("#notice").get_by_role("button", name="Undo").click()
    expect(page.locator("#tab-groups b")).to_have_text("2")

    # The map of two columns is their scatter plot, so the dear products lie on the right.
    page.evaluate("scrollTo(0, 0)")
    box = page.locator("#map").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 1)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 1, box["y"] + box["height"] - 1, steps=3)
    page.mouse.up()
    expect(page.locator("#rows :checked")).to_have_count(15)
    page.keyboard.press("m")
    page.keyboard.press("Enter")
    expect(page.locator("#tab-groups b")).to_have_text("3")
    dear = int(session.labels()[1])
    assert list(np.flatnonzero(session.labels() == dear)) == list(range(1, 45, 3))

    page.keyboard.press("g")
    name = page.get_by_label(f"Name of group {dear}")
    page.route("**/api/overview?*", lambda route: None)  # the redraw is slow
    name.press("Enter")
    expect(page.locator("#notice")).to_contain_text("name is saved")
    assert "price high" in session.names[dear]
    name.fill("")
    name.press("Enter")
    expect(page.locator("#notice")).to_contain_text("name is removed")
    assert dear not in session.names
    page.unroute_all()


def cards(page):
    """Each card's number, name, size and colour."""
    while page.locator("#more-groups").is_visible():
        with page.expect_response("**/api/overview?*"):
            page.dispatch_event("#more-groups", "click")
    return page.locator(".group").evaluate_all(
        """(cards) => cards.map((card) => [Number(card.querySelector(".badge").textContent),
        card.querySelector("input").value, card.querySelector(".size").textContent,
        card.querySelector(".badge").style.getPropertyValue("--colour")])"""
    )


def listed_rows(page, expect):
    """The rows on all pages of the list."""
    total, rows = int(page.locator("#total").inner_text().split()[0].replace(",", "")), []
    while True:
        rows += page.locator("#rows [type=checkbox]").evaluate_all(
            "(all) => all.map((box) => +box.value)"
        )
        if len(rows) >= total:
            return sorted(rows)
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#rows-foot")).to_contain_text(f"Page {len(rows) // 50 + 1} of")


def sort_messages(frame, start, visit, person, expect):
    """From 50 known labels to a named taxonomy. `frame` holds texts and their classes."""
    texts, truth = frame.iloc[:, 0], frame.iloc[:, 1]
    known = truth.sample(50, random_state=0)
    pd.DataFrame({"text": texts, "known": known}).to_csv("messages.csv", index=False)
    process, link = start("messages.csv --label-column known --review 0 --choices")
    page, notice = visit(link), "#notice"
    expect(page.locator(".group").first).to_be_visible()
    assert {name for _, name, *_ in cards(page)} - {""} == set(known)

    for _ in range(5):
        (row,) = person.look(page)
        names = page.locator(".option .name").all_inner_texts()
        person.answer(page, str(names.index(truth[row]) + 1) if truth[row] in names else "?")

    hits = np.flatnonzero(texts.str.contains("transfer", case=False))
    page.keyboard.press("/")
    page.keyboard.type("TRANSFER")
    expect(page.locator("#total")).to_have_text(f"{len(hits)} rows")
    page.get_by_role("button", name="Select all").click()
    page.click("#move")
    page.keyboard.type("Transfers")
    page.keyboard.press("Enter")
    expect(page.locator(notice)).to_contain_text(f"Moved {len(hits)} rows to “Transfers”")
    expect(page.locator("#selection")).to_be_hidden()

    page.click("#tab-groups")
    named = [card for card in cards(page) if card[1] not in ("", "Transfers")]
    smaller, *_, larger = sorted(named, key=lambda card: int(card[2].split()[0].replace(",", "")))
    page.get_by_role("button", name=f"Open group {smaller[0]}", exact=True).click()
    page.get_by_role("button", name="Merge with").click()
    page.keyboard.type(larger[1])
    page.keyboard.press("Enter")
    expect(page.locator(notice)).to_contain_text(f"the larger one's name, “{larger[1]}”")
    expect(page.locator("#rows-head input")).to_have_value(larger[1])
    page.fill("#rows-head input", "Two in <one>")
    page.keyboard.press("Enter")
    expect(page.locator(notice)).to_contain_text("name is saved")
    page.click("#tab-groups")
    merged = page.locator("#rows-head .badge").text_content()
    expect(page.locator(f'.group[data-cluster="{merged}"] input')).to_have_value("Two in <one>")
    before = cards(page)

    process.kill()
    process.wait()
    _, link = start("messages.csv --label-column known --review 0")
    page = visit(link)
    expect(page.locator(".option").first).to_be_visible()
    expect(page.locator(".group").first).to_be_visible()
    assert cards(page) == before
    table = pd.read_csv(person.download(page, "Your file"), keep_default_na=False)
    assert list(table["text"]) == list(texts)
    assert set(table["cluster_name"][hits]) == {"Transfers"}
    report = page.context.new_page()
    report.set_content(Path(person.download(page, "Report")).read_text("utf-8"))
    assert set(table["cluster"]) == {card[0] for card in before}
    assert report.locator("article[data-cluster]").count() == len(before)
    for cluster, name, size, _ in before:
        rows = list(np.flatnonzero(table["cluster"] == cluster))
        assert size.startswith(f"{len(rows):,} row") and set(table["cluster_name"][rows]) == {name}
        article = report.locator(f'article[data-cluster="{cluster}"]')
        in_report = article.locator("li[data-row]").evaluate_all(
            "(all) => all.map((li) => +li.dataset.row)"
        )
        assert sorted(set(in_report)) == rows
        assert "".join(article.locator("h3 .name").all_text_contents()) == name
        page.dispatch_event(f'.group[data-cluster="{cluster}"] > .bar button', "click")
        assert listed_rows(page, expect) == rows
    return before


def test_from_known_labels_to_a_named_taxonomy(start, visit, person, expect):
    frame = bundled_frame("banking10")
    sort_messages(frame[[frame.columns[0], TRUTH_COLUMN]], start, visit, person, expect)
