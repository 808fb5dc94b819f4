import pandas as pd
import pytest

from activecc.describe.records import Records
from activecc.describe.search import Query, Search
from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions

TEXTS = [
    "Topping up fails",
    "Two pins arrived",
    "My PIN is blocked",
    "Top-up, then top\nup again",
    "It is up at the top",
    "我的密码丢了",
    "Front row has 4 seats",
]


@pytest.fixture
def found(tmp_path):
    """The rows that a text finds, the best first."""

    def found(text, **options):
        frame = pd.DataFrame({"text": TEXTS, "next": "up", "id": [f"T{10**n}" for n in range(7)]})
        frame.to_csv(tmp_path / "t.csv", index=False)
        how = DataOptions(text=("text",), **options)
        dataset = Dataset(open_source(str(tmp_path / "t.csv"), how), how)
        hits = Search(Records(dataset), dataset)(Query(text))
        return hits.rows[hits.fits.argsort(kind="stable")].tolist()

    return found


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("pin", [2, 1, 0]),
        ('"pin"', [2]),
        ("up top", [3, 4, 0]),
        ('"top up"', [3]),
        ("“Top up” again", [3]),
        ('"top up', [3]),
        ('"密码"', [5]),
        ("Row  4", [2, 6]),
        ("row 99", []),
        ('""', []),
        ("(.*", []),
    ],
)
def test_names_then_whole_words_then_parts_of_words(found, text, rows):
    assert found(text) == rows


def test_an_id_comes_before_those_that_start_with_it(found):
    assert found("t10000", id_column="id") == [4, 5, 6]


@pytest.mark.parametrize(
    ("typed", "text", "marks"),
    [
        ("pin", "Topping up my PIN", ["PIN"]),
        ("pin", "Topping", ["pin"]),
        ('"top up" card', "Card top-up", ["Card", "top-up"]),
        ("strasse café", "ﬁne Straße, Cafe\u0301", ["Straße", "Cafe\u0301"]),
    ],
)
def test_hits_are_marked_in_the_text_as_it_was_written(typed, text, marks):
    pieces = Query(typed).marked(text)
    assert "".join(piece for piece, _ in pieces) == text
    assert [piece for piece, is_hit in pieces if is_hit] == marks
