import shutil

import numpy as np
import pandas as pd
import pytest

from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions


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


@pytest.fixture
def contacts(tmp_path):
    """Sixty people, of whom the first twenty have a second row with a typing error.

    contacts.csv has them all, so that rows n and 60 + n are one person. a.csv has the first sixty
    rows, and b.csv the others with their columns in another order.
    """
    rng = np.random.default_rng(0)

    def word(n_syllables):
        syllables = (
            rng.choice(list("bdfgklmnprstvz")) + rng.choice(list("aeiou"))
            for _ in range(n_syllables)
        )
        return "".join(syllables).title()

    people = pd.DataFrame(
        {
            "name": f"{word(3)} {word(4)}",
            "address": f"{rng.integers(1, 900)} {word(4)} Road",
            "phone": "{}-{}-{}".format(*rng.integers(200, 999, 3)),
        }
        for _ in range(60)
    )
    again = people[:20].assign(name=people["name"][:20] + "h")
    pd.concat([people, again]).to_csv(tmp_path / "contacts.csv", index=False)
    people.to_csv(tmp_path / "a.csv", index=False)
    again[["phone", "name", "address"]].to_csv(tmp_path / "b.csv", index=False)
    return tmp_path / "contacts.csv"


@pytest.fixture
def contact_data(contacts):
    options = DataOptions(duplicates=True)
    return Dataset(open_source(str(contacts), options), options)
