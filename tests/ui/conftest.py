import shutil

import pytest


@pytest.fixture(scope="module")
def browser(needs):
    """One for each module: Playwright holds the thread's event loop for as long as it runs."""
    needs("playwright", program="chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect
