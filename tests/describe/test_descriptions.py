import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from activecc.describe.descriptions import Describer
from activecc.describe.sample import typical_rows
from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions


def load(name, **options):
    return Dataset(open_source(str(name), DataOptions(**options)), DataOptions(**options))


def describe(tmp_path, frame, labels, **options):
    frame.to_csv(tmp_path / "data.csv", index=False)
    return Describer(load(tmp_path / "data.csv", **options))(np.array(labels))


def test_texts_are_named_by_their_own_words():
    dataset = load("banking10")
    found = Describer(dataset)(dataset.truth)
    column = dataset.table.find(dataset.options.truth, "")
    for cluster, description in found.items():
        intent = column[int(np.argmax(dataset.truth == cluster))]
        assert any(word[:4] in description.text for word in intent.split("_")), intent
        assert not {"my", "the", "i"} & set(description.text.replace(",", "").split())
    assert len({description.name for description in found.values()}) == 10


@pytest.mark.parametrize(
    ("texts", "word"),
    [
        (("What is the exchange rate for {}", "Where is the new card for {}"), "exchange rate"),
        (("Где мой возврат за {}", "Где мой пароль за {}"), "возврат"),
        (("मेरा पैसा {}", "मेरा कार्ड {}"), "पैसा"),
        (("我要退款 {}", "我要密码 {}"), "退款"),
    ],
)
def test_phrases_stay_whole_and_shared_words_are_left_out_in_any_script(tmp_path, texts, word):
    frame = pd.DataFrame({"text": [texts[n % 2].format(n) for n in range(40)]})
    found = describe(tmp_path, frame, np.arange(40) % 2, text=("text",))
    assert word in found[0].traits and not set(found[0].traits) & set(found[1].traits)


def test_a_table_is_described_by_its_telling_columns(tmp_path):
    rng, labels = np.random.default_rng(0), np.repeat([3, 7, 8], 60)
    frame = pd.DataFrame(
        {
            "noise": rng.normal(size=180),
            "amount": rng.normal(np.repeat([10, 50, 90], 60)),
            "channel": ["Web"] * 60 + ["shop"] * 60 + [""] * 60,
            "opened": ["2024-01-13"] * 120 + ["2024-11-20"] * 60,
            "answer": labels,
        }
    )
    frame.loc[0, "amount"] = 1e9  # one extreme value changes nothing
    found = describe(tmp_path, frame, labels, truth="answer")
    assert set(found[3].name.split(", ")) == {"amount low", "channel = Web"}
    assert "amount medium" in found[7].traits
    assert set(found[8].traits) == {"amount high", "channel = (empty)", "opened late"}
    assert not any("noise" in description.text for description in found.values())


def test_an_embedding_is_described_by_the_text_beside_it(tmp_path):
    labels = np.arange(30) % 2
    frame = pd.DataFrame(np.random.default_rng(0).normal(labels[:, None], size=(30, 60)))
    frame = frame.add_prefix("e")
    frame["text"] = [f"this is a {('refund', 'parcel')[n % 2]} for order {n}" for n in range(30)]
    assert describe(tmp_path, frame, labels, ignore=("text",))[0].traits == ("refund",)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_a_wide_array_is_described_by_the_column_of_each_group(form):
    labels = np.arange(400) % 4
    X = np.random.default_rng(0).random((400, 300)) * (np.arange(300) % 2)
    X[np.arange(400), 20 * labels] = 1
    found = Describer(form(X))(labels)
    assert [found[n].traits[0] for n in range(4)] == [f"column {20 * n} high" for n in range(4)]


def test_chance_differences_one_group_and_distances_give_no_name(iris):
    X, y = iris
    shuffled = np.random.default_rng(0).permutation(y)
    for found in (Describer(X)(shuffled), Describer(X)(0 * y), Describer(X, False)(y)):
        assert {description.name for description in found.values()} == {""}


def test_suggestions_differ_from_each_other_and_from_names_in_use():
    X = pd.DataFrame({"size": np.repeat([0, 1, 2], (400, 20, 10))})
    labels = np.repeat([0, 1, 2], (400, 20, 10))
    names = [d.name for d in Describer(X)(labels, {1: "SIZE low"}).values()]
    assert names == ["size low (0)", "size high", "size high (2)"]


def test_a_tiny_group_is_described_among_many_rows():
    X = np.random.default_rng(0).normal(size=(100_000, 3))
    labels = np.arange(100_000) % 199
    labels[-2:], X[-2:, 1] = 500, 50
    assert Describer(X)(labels)[500].traits[0] == "column 1 high"


def test_typical_rows_are_sure_central_and_not_copies():
    X = np.array([[0.0], [5], [5], [6], [5.2], [10], [100]])
    labels, confidence = np.array([4] * 6 + [9]), np.array([1, 1, 1, 1, 0.3, 1, 1])
    assert typical_rows(X, labels, confidence, 2) == {4: [1, 3], 9: [6]}
    rows = np.arange(7)[::-1]
    assert typical_rows(X, labels[rows], confidence[rows], 2, rows) == {4: [1, 3], 9: [6]}
