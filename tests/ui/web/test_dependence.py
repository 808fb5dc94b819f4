"""The columns that count, on the page in headless Chromium."""

import pytest

from activecc import LabelOracle, open_session


@pytest.mark.slow
def test_the_sentence_comes_and_the_map_follows(host, visit, expect, make_orders):
    name = "<i>" + "plan" * 9
    orders = make_orders(100)[["x0", "x1", "x2", "plan", "amount"]].rename(columns={"plan": name})
    site = host(data=open_session(orders).dataset)
    page = visit(site.link, viewport={"width": 320, "height": 740})
    expect(page.locator("#map-hint")).to_contain_text("Draw round points")
    expect(page.locator("#dependence")).to_be_hidden()
    site.session.run(LabelOracle(orders[name]), budget=25)
    expect(page.locator("#dependence")).to_contain_text("1 of the 5 columns: “<i>planplan")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    with page.expect_response("**/api/map?*"):
        site.session.run(LabelOracle(orders[name]), budget=6)
