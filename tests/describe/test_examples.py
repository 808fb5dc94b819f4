"""The one line that stands for a record."""

import numpy as np
import pandas as pd
import pytest

from activecc.describe.descriptions import Describer, Description
from activecc.describe.records import Records
from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions

GROUPS = np.arange(60) % 3
TOPICS = ["How do I reset my PIN?", "How long does a refund take?", "The machine kept my card."]


@pytest.fixture
def describe(tmp_path):
    def describe(columns, **options):
        pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
        how = DataOptions(**options)
        dataset = Dataset(open_source(str(tmp_path / "t.csv"), how), how)
        return Records(dataset), Describer(dataset)(GROUPS)

    return describe


def test_a_template_and_what_fills_its_blanks_are_left_out(describe):
    template = (
        "Dear team,\n\nI hope that you are well. My name is Ana {0} and I have been with you for "
        "years.\n\n{1}\n\nThank you for your time and help.\nAna {0}"
    )
    texts = [template.format(n, TOPICS[n % 3]) for n in range(60)]
    records, _ = describe({"body": texts}, text=("body",))
    assert [records.digest(row) for row in range(3)] == [f"… {topic}" for topic in TOPICS]


def test_a_greeting_that_only_some_have_goes_beside_a_rival_that_has_it(describe):
    greetings = [
        f"Good {time} to all at the {time} desk, with best {time} wishes." for time in "abcd"
    ]
    texts = [f"{greetings[n % 4]} {TOPICS[n % 3]} It is my case {n}." for n in range(60)]
    records, _ = describe({"body": texts}, text=("body",))
    assert records.digest(0).startswith("Good a")
    assert records.example(0, rivals=[4]).startswith(f"… {TOPICS[0]}")


def test_a_long_text_starts_at_the_sentence_that_tells_of_its_group(describe):
    chat = np.random.default_rng(0).choice([f"word{n}" for n in range(30)], (60, 30))
    texts = [f"{' '.join(words)}. {TOPICS[n % 3]}" for n, words in enumerate(chat)]
    records, described = describe({"body": texts}, text=("body",))
    assert [records.example(n, described[n].found) for n in range(3)] == [f"… {t}" for t in TOPICS]


def test_of_many_columns_the_telling_ones_come_first_and_constant_ones_never(describe):
    noise = np.random.default_rng(0).normal(size=(32, 60)).round(2)
    columns = {f"fixed {n}": "standard" for n in range(8)}
    columns |= {f"m{n}": values + 20 * (n - 29 == GROUPS) for n, values in enumerate(noise)}
    records, described = describe(columns)
    firsts = [records.example(n, described[n].found).split(":")[0] for n in range(3)]
    assert firsts == ["m29", "m30", "m31"] and records.digest(0).startswith("m0: ")


def test_a_suggested_name_can_do_without_its_number():
    assert Description("price high (2)", ()).unnumbered(2) == "price high"
    assert Description("size = (2)", ()).unnumbered(3) == "size = (2)"


def test_copies_of_one_text_stay_whole(describe):
    text = (
        "The very same long sentence stands in every one of the rows of this table, word for word."
    )
    records, _ = describe({"body": [text] * 60, "n": GROUPS}, text=("body",))
    assert records.digest(0) == text
