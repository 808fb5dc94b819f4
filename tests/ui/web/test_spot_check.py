"""A spot check on the page, in headless Chromium."""

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("width", [1280, 360])
def test_it_is_begun_answered_blind_and_shown(host, visit, person, expect, width):
    site = host()
    page = visit(site.link, viewport={"width": width, "height": 740})
    expect(page.locator("#accuracy")).to_contain_text("has not been measured")
    page.get_by_role("button", name="Spot check").click()
    page.get_by_label("Pairs to judge").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator(".remark")).to_contain_text("3 random pairs to go")
    for part in "#mapping", "#details", "#accuracy", "#downloads", "#asking .switch":
        expect(page.locator(part)).to_be_hidden()
    expect(page.locator(".remark")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for _ in range(2):
        i, j = person.look(page)
        person.answer(page, "y" if i % 3 == j % 3 else "n")
    page.reload()
    expect(page.locator(".remark")).to_contain_text("1 random pair to go")
    page.get_by_role("button", name="End the check").click()
    expect(page.locator("dialog")).to_contain_text("Measured on 2 random pairs")
    page.get_by_role("button", name="Close").click()
    expect(page.locator("#accuracy")).to_contain_text(str(site.session.accuracy()))
    expect(page.locator("#map")).to_be_visible()
