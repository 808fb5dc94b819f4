import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from activecc import ActiveCCError, ActiveCCWarning, load_dataset
from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions
from activecc.features.scaling import Scaler


def load(path, **options):
    return Dataset(open_source(str(path), DataOptions(**options)), DataOptions(**options))


@pytest.fixture
def column(tmp_path):
    """The feature of one column, in a file with semicolons."""

    def column(cells, **options):
        lines = [f"{cell};{'xy'[n % 2]}\n" for n, cell in enumerate(cells)]
        (tmp_path / "t.csv").write_text("value;other\n" + "".join(lines), encoding="utf-8")
        return load(tmp_path / "t.csv", **options).X[:, 0]

    return column


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("iris", (150, 4), 3),
        ("wine", (178, 13), 3),
        ("wdbc", (569, 30), 2),
        ("digits", (1797, 64), 10),
        ("glass", (214, 9), 6),
        ("ionosphere", (351, 34), 2),
        ("banking10", (400, 20), 10),
    ],
)
def test_bundled_sets(name, shape, classes):
    X, y = load_dataset(name)
    assert X.shape == shape and sorted(set(y)) == list(range(classes))


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1000", "4000"],
        ["0,0", "1.000,0", "4.000,0"],
        ["$0.00", "$1,000.00", "$4,000.00"],
        ["-1 kg", "0 kg", "3 kg"],
        ["2024-01-12", "2024-01-13", "2024-01-16"],
        ["12/01/2024", "13/01/2024", "16/01/2024"],
        ["1/12/24", "1/13/24", "1/16/24"],
        ["01.02.2024", "02.02.2024", "05.02.2024"],
        ["12 Jan 2024", "Jan 13, 2024", "2024-01-16T01:00:00+01:00"],
        ["8:00", "9:00", "12:00"],
    ],
)
def test_numbers_and_dates_in_any_spelling(column, cells):
    assert_allclose(column(cells), [0, 0.25, 1])


def test_an_ambiguous_column_names_the_option_that_settles_it(column):
    numbers, dates = ["0", "1.000", "4"], ["01/01/2024", "02/01/2024", "05/01/2024"]
    with pytest.raises(ActiveCCError, match=r"line 3: '1.000'.*--decimal"):
        column(numbers)
    assert_allclose(column(numbers, decimal="."), [0, 0.25, 1])
    assert_allclose(column(numbers, decimal=","), [0, 1, 0.004])
    with pytest.raises(ActiveCCError, match=r"line 3.*--day-first"):
        column(dates)
    assert_allclose(column(dates, day_first=True), [0, 0.25, 1])
    assert_allclose(column(dates, day_first=False), [0, 31 / 121, 1])


def test_gaps_slips_and_infinity(column):
    assert_allclose(column(["0", "n/a", "1", "", "4"]), [0, 0.25, 0.25, 0.25, 1])
    with pytest.warns(ActiveCCWarning, match="line 3: 'about 2'"):
        assert_allclose(column(["0", "about 2", "1", "4"]), [0, 0.25, 0.25, 1])
    with pytest.raises(ActiveCCError, match="line 3: 'value' is infinite"):
        column(["0", "inf", "1"])


def test_one_typing_error_does_not_flatten_a_column():
    values = np.append(np.linspace(0, 1, 99), 1e6)
    scaled = Scaler.fit(values, "range")(values)
    assert scaled[98] > 0.2 and 1 < scaled[99] < 3


def test_each_column_gets_its_kind_and_options_override_it(tmp_path):
    n = np.arange(30)
    frame = pd.DataFrame(
        {
            "line": n + 1,
            "Customer ID": n * 37 % 101,
            "code": [f"X{k:03}" for k in n],
            "rooms": n % 4,
            "town": np.array(["Ulm", "ulm ", "Bonn"])[n % 3],
            "site": "main",
            "note": [f"the parcel number {k} came late" for k in n],
            "class": n % 2,
        }
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    found = load(tmp_path / "t.csv", truth="CLASS").summaries
    expected = ["identifier"] * 3 + ["number", "2 values", "never varies", "text", "truth"]
    assert all(word in summary for word, summary in zip(expected, found.values(), strict=True))
    told = load(tmp_path / "t.csv", number=("line",), category=("rooms",), ignore=("note", "class"))
    assert told.X.shape == (30, 1 + 4 + 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "sort"}, r"no column 'sort' \(--truth\). It has: sku, price"),
        ({"id_column": "kind"}, "line 5 repeats the id 'a'"),
        ({"number": ("kind",)}, "holds no number"),
        ({"truth": "kind", "category": ("kind",)}, "two roles"),
        ({"ignore": ("sku", "price", "mass", "kind")}, "no column left"),
    ],
)
def test_bad_options(shop, options, message):
    with pytest.raises(ActiveCCError, match=message):
        load(shop, **options)


def test_every_format_gives_the_same_features(tmp_path):
    X = load_dataset("wine")[0]
    frame = pd.DataFrame(X).add_prefix("x")
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_csv(tmp_path / "de.csv", sep=";", decimal=",", encoding="utf-16")
    frame.to_csv(tmp_path / "bare.tsv", sep="\t", index=False, header=False)
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    np.save(tmp_path / "t.npy", X)
    np.savetxt(tmp_path / "t.txt", X)
    clean = load(tmp_path / "t.csv")
    assert_allclose(clean.X, (X - X.min(axis=0)) / np.ptp(X, axis=0), atol=1e-6)
    for path in tmp_path.iterdir():
        assert_allclose(load(path).X, clean.X, err_msg=path.name)


def test_a_column_of_embeddings_is_taken_as_it_is(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"v": [1, 2.5]}\n{"v": [3, 4]}\n')
    assert load(tmp_path / "t.jsonl").X.tolist() == [[1, 2.5], [3, 4]]


@pytest.mark.parametrize("widest", [1, 1000])
def test_a_large_array_stays_mapped_and_float32(tmp_path, monkeypatch, widest):
    monkeypatch.setattr("activecc.features.arrays._SAMPLED_CELLS", 1)
    X = np.random.default_rng(0).random((800_000, 16), np.float32)
    X[:, 0] *= widest
    np.save(tmp_path / "t.npy", X)
    tracemalloc.start()
    features = load(tmp_path / "t.npy").X
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert isinstance(features, np.memmap) and features.dtype == np.float32
    assert peak < X.nbytes
    assert_allclose(features[-9:, 0], X[-9:, 0] / widest, atol=0.02)
