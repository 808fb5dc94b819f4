"""Finding duplicates on the page, in headless Chromium."""

import pandas as pd
import pytest

from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions
from activecc.ui.controller.duplicates import views

MARKUP = "<img src=x onerror=document.title=1>"


def is_same(rows):
    return rows[0] % 60 == rows[1] % 60


@pytest.mark.slow
def test_two_files_are_linked_on_the_page_and_exported_merged(
    contacts, needs, cli, start, visit, person, expect
):
    needs("openpyxl")
    people = pd.read_csv("a.csv")
    people.to_excel("a.xlsx", index=False)
    process, link = start("a.xlsx --link b.csv")
    page = visit(link)
    expect(page.locator("#title")).to_have_text("a.xlsx and b.csv")
    expect(page.locator("#counts")).to_contain_text("b.csv: 20 of 20 found a partner")
    expect(page.locator("#asking .list")).to_have_text(["a.xlsx", "b.csv"])
    expect(page.locator("#asking .weight")).to_have_count(3)
    for _ in range(2):
        person.answer(page, "y" if is_same(person.look(page)) else "n")
    page.fill("#search", people["name"][7])
    expect(page.locator("#things .thing")).to_have_count(1)
    page.get_by_role("button", name="Take out row 9 of b.csv").click()
    expect(page.locator("#counts .figure")).to_have_text("19 duplicates")
    with person.download(page, "Merged").open("rb") as file:
        downloaded = pd.read_excel(file)
    page.click("#finish")
    page.get_by_role("button", name="Write the result").click()
    expect(page.locator("#finished")).to_contain_text("a.clusters")
    assert process.wait(60) == 0

    cli("export a.xlsx.journal.jsonl --merged merged.csv")
    merged = pd.read_csv("merged.csv")
    assert merged["n_rows"].value_counts().to_dict() == {1: 42, 2: 19}
    assert merged["rows"][0] == "a.xlsx:2; b.csv:2" and merged["phone"][0] == people["phone"][0]
    pd.testing.assert_frame_equal(downloaded, merged, check_dtype=False)


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 375])
def test_rows_are_found_joined_and_taken_out(contacts, host, visit, expect, width):
    table = pd.read_csv(contacts).rename(columns={"phone": MARKUP})
    table.loc[44, "address"] = MARKUP
    table.to_csv(contacts, index=False)
    options = DataOptions(duplicates=True)
    site = host(data=Dataset(open_source(str(contacts), options), options))
    page = visit(site.link, viewport={"width": width, "height": 740})
    figure, dialog = page.locator("#counts .figure"), page.locator("dialog")
    expect(figure).to_have_text("20 duplicates")
    expect(page.locator("#things mark.letter")).to_have_text(["h"] * 20)
    expect(page.locator("#asking .switch")).to_be_hidden()

    page.fill("#search", "onerror")
    expect(page.locator("#things .thing")).to_contain_text(["On its own"])
    page.get_by_role("button", name="Join…").click()
    dialog.get_by_label("Search all rows").fill(table["name"][1])
    expect(dialog).to_contain_text("1 thing found")
    dialog.get_by_role("button", name="Join").click()
    expect(figure).to_have_text("21 duplicates")
    page.get_by_role("button", name="Why row 46").click()
    expect(dialog.locator(".weight.against").first).to_be_visible()
    expect(dialog).to_contain_text(MARKUP)
    dialog.get_by_role("button", name="Close").click()

    page.get_by_role("button", name="Join…").click()
    dialog.get_by_label("Search all rows").fill(table["name"][2])
    expect(dialog).to_contain_text("1 thing found")
    dialog.get_by_role("button", name="Join").click()
    for row in (4, 64):
        page.get_by_label(f"Select row {row}", exact=True).check()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.get_by_role("button", name="Take out together").click()
    expect(page.locator("#things .thing")).to_contain_text(["3 rows"])
    page.locator("#notice").get_by_role("button", name="Undo").click()
    expect(page.locator("#things .thing")).to_contain_text(["5 rows"])

    page.click("#tab-history")
    for left in (1, 0):
        page.locator("#history").get_by_role("button", name="Undo").first.click()
        expect(page.locator("#history .link")).to_have_count(left)
    expect(figure).to_have_text("20 duplicates")
    assert page.title() != "1" and not page.locator("main img").count()


@pytest.mark.slow
def test_a_team_shares_the_list_and_a_spot_check_hides_it(
    contact_data, host, visit, person, expect
):
    site = host("Al", "Bo", data=contact_data)
    al, bo = visit(site.links["Al"]), visit(site.links["Bo"])
    assert person.look(al) != person.look(bo)
    al.locator("#things .member").first.hover()
    bo.get_by_role("button", name="Take out row 62").click()
    # Nothing moves under Al's pointer, and the step that he takes on the old list is refused.
    expect(al.locator("#counts .figure")).to_have_text("19 duplicates")
    expect(al.get_by_role("button", name="Show what has changed")).to_be_visible()
    al.get_by_role("button", name="Take out row 2", exact=True).click()
    expect(al.locator("#notice")).to_contain_text("has changed meanwhile")
    expect(al.locator("#things .thing")).to_have_count(19)
    al.click("#tab-history")
    expect(al.locator("#history").get_by_role("button", name="Undo")).to_be_disabled()

    al.get_by_role("button", name="Spot check").click()
    al.get_by_label("Pairs to judge").fill("2")
    al.keyboard.press("Enter")
    expect(al.locator(".remark")).to_contain_text("2 random pairs to go")
    for part in "#standing", "#details", ".why":
        expect(al.locator(part)).to_be_hidden()
    for _ in range(2):
        person.answer(al, "y" if is_same(person.look(al)) else "n")
    expect(al.locator("dialog")).to_contain_text("Measured on 2 random pairs")


@pytest.mark.slow
def test_large_data_is_counted_only_in_a_pause(
    contact_data, host, visit, person, expect, monkeypatch
):
    monkeypatch.setattr(views, "_ROWS_COUNTED_AT_ONCE", 10)
    page = visit(host(data=contact_data).link, viewport={"width": 1280, "height": 740})
    expect(page.locator("#things .thing")).to_have_count(20)
    person.answer(page, "y" if is_same(person.look(page)) else "n")
    expect(page.locator("#counts")).to_have_class("outdated")
    with page.expect_response("**/api/things?*"):
        page.evaluate("scrollTo(0, 600)")
    expect(page.locator("#counts")).not_to_have_class("outdated")
