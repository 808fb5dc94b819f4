"""Proposals, names and sub-groups, in headless Chromium."""

import pandas as pd
import pytest

from activecc import open_session

pytestmark = pytest.mark.slow

KINDS = ["a", "b", "c"] * 5 + [None] * 30


def press(page, expect, key):
    expect(page.locator(".reply").first).to_have_attribute("aria-disabled", "false")
    page.keyboard.press(key)


def fits_320_px(page):
    """With a mouse, so that the buttons show their keys."""
    size = page.viewport_size
    page.set_viewport_size({"width": 320, "height": 600})
    fits = page.evaluate(
        """[document.documentElement, ...document.querySelectorAll(".answers button")]
        .every((node) => node.scrollWidth <= node.clientWidth)"""
    )
    page.set_viewport_size(size)
    return fits


def test_a_proposal_is_asked_next_and_a_name_can_be_undone(host, visit, expect):
    site = host()
    for first, name in enumerate("abc"):
        site.session.place(range(first, 45, 3), name)
    site.session.tell((0, 1), True)
    page, undo = visit(site.link), "#notice button"
    expect(page.locator(".question h2")).to_have_text("Are “a” and “b” one group?")
    expect(page.locator(".side > .bar")).to_have_text(["a15 rows", "b15 rows"])
    assert fits_320_px(page)
    press(page, expect, "y")
    expect(page.locator(".group")).to_have_count(2)
    page.locator(undo).click()
    expect(page.locator(".group")).to_have_count(3)

    press(page, expect, "n")
    expect(page.locator("#history .tag").first).to_have_text("groups kept apart")

    page.locator(".group input").last.fill("<b>heavy</b>")
    page.keyboard.press("Enter")
    expect(page.locator("#history .record").first).to_have_text("A group named “<b>heavy</b>”")
    page.locator(undo).click()
    expect(page.locator(".group input").last).to_have_value("c")
    assert sorted(site.session.names.values()) == ["a", "b", "c"]


def test_work_inside_a_group_outlasts_a_reload_and_a_change(host, visit, person, expect):
    site = host(labels=KINDS)
    page, b = visit(site.link), site.session.cluster_named("b")
    page.locator(f".group[data-cluster='{b}'] .refine").click()
    expect(page.locator("#inside")).to_contain_text("sorting “b” into sub-groups")
    page.reload()
    expect(page.locator("#progress")).to_have_text("15 rows · 0 answers saved")

    # Row 0 joins the group while the question is on show, which shifts the numbers inside it.
    shown = person.look(page)
    expect(page.locator(".group").first).to_be_visible()
    site.session.place([0], b)
    page.keyboard.press("n")
    expect(page.locator("#notice")).to_contain_text("Your answer is saved.")
    rows = (site.session.labels() == b).nonzero()[0]
    expect(page.locator("#progress")).to_have_text(f"{len(rows)} rows · 1 answer saved")
    (said,) = site.session.refine(b).answers
    assert rows[[said.i, said.j]].tolist() == sorted(3 * row + 1 for row in shown)

    press(page, expect, "c")
    expect(page.locator(".find")).to_be_visible()
    assert fits_320_px(page)

    history = pd.read_csv(person.download(page, "History")).dropna(subset="inside_group")
    assert history[["inside_group", "row_a", "row_b", "record_a"]].to_numpy().tolist() == [
        [b, rows[said.i], rows[said.j], f"P{rows[said.i]}"]
    ]
    table = pd.read_csv(person.download(page, "CSV"))
    assert table["subcluster"].dropna().index.tolist() == rows.tolist()
    page.get_by_role("link", name="Back to all groups").click()
    expect(page.locator("#progress")).to_have_text("45 rows · 0 answers saved")
    expect(page.locator(".subgroup")).to_have_count(table["subcluster"].nunique())


def test_changed_data_is_announced_and_followers_are_shown(start, shop, visit, person, expect):
    with open_session(shop, journal="shop.csv.journal.jsonl", truth="kind") as session:
        session.run(lambda i, j: i % 3 == j % 3, 15)
    with shop.open("a") as file:
        file.writelines(f"N{n},{40 + n / 10},{40 + n % 4 / 5},d\n" for n in range(12))
    page = visit(start("shop.csv --truth kind")[1])
    expect(page.locator("#change")).to_contain_text("12 rows added")
    expect(page.locator(".remark")).to_contain_text("goes with new rows that fit no group.")

    page.click("#tab-rows")
    page.fill("#search", "N1")
    expect(page.locator("#total")).to_have_text("3 rows")
    page.get_by_role("button", name="Select all").click()
    page.click("#move")
    page.keyboard.type("Far")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("similar rows followed from group")
    told = page.locator("#notice").inner_text()
    page.get_by_role("button", name="Show them").click()
    move = pd.read_csv(person.download(page, "History"), dtype=str).iloc[-1]
    followers = set(move["followers"].split())
    assert move["name"] == "Far" and f" {len(followers)} similar rows" in told
    expect(page.locator("#rows .of .name")).to_have_text(["Far"] * len(followers))
    boxes = page.locator("#rows [type=checkbox]").all()
    assert {box.get_attribute("value") for box in boxes} == followers
