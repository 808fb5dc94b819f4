import numpy as np
import pandas as pd
import pytest

from activecc._blockwise import running_on
from activecc.experiments.people import make_people
from activecc.models.fields import Field, FieldTable
from activecc.models.linkage import blocking
from activecc.models.linkage.agglomeration import components
from activecc.models.linkage.terms import Words


def table_of(columns, sources=None):
    fields = []
    for name, cells in pd.DataFrame(columns).fillna("").items():
        codes, values = pd.factorize(np.array(["", *map(str.lower, map(str, cells))], object))
        fields.append(Field(name, "text", values, codes[1:]))
    return FieldTable(tuple(fields), sources)


def blocked_pairs(table):
    return blocking.blocked_pairs(table, Words.of(table.fields))


def recall(pairs, truth):
    """The share of the true pairs that the true candidates connect."""
    joined = components(pairs[np.equal(*truth[pairs].T)], len(truth))
    found, wanted = (np.bincount(labels) for labels in (joined, truth))
    return (found @ (found - 1)) / (wanted @ (wanted - 1))


def words(rng, count, length=8):
    return np.array(["".join(row) for row in rng.choice(list("abcdefghijklm"), (count, length))])


@pytest.fixture(scope="module")
def people():
    frame, truth = make_people(4_000)
    return table_of(frame), truth


def test_few_pairs_hold_nearly_all_duplicates(people):
    table, truth = people
    pairs = blocked_pairs(table)
    assert recall(pairs, truth) > 0.99 and len(pairs) < 3 * len(truth)
    assert (pairs[:, 0] < pairs[:, 1]).all()
    assert np.array_equal(pairs, np.unique(pairs, axis=0))


def test_the_pairs_do_not_depend_on_the_blocks_or_where_they_run(people, monkeypatch, dask_cluster):
    whole = blocked_pairs(people[0])
    monkeypatch.setattr(blocking, "_ROWS_AT_ONCE", 900)
    monkeypatch.setattr("activecc._blockwise.thread_budget", lambda: 2)
    assert np.array_equal(blocked_pairs(people[0]), whole)
    with running_on(dask_cluster.scheduler_address):
        assert np.array_equal(blocked_pairs(people[0]), whole)


def test_pairs_cross_the_lists():
    frame, truth = make_people(4_000)
    sources = pd.Series(truth).groupby(truth).cumcount().to_numpy()
    pairs = blocked_pairs(table_of(frame, sources))
    assert np.not_equal(*sources[pairs].T).all() and recall(pairs, truth) > 0.99


@pytest.mark.parametrize("n_spellings", [1, 40, 3_000])
def test_a_thing_of_thousands_of_rows_is_connected_by_few_pairs(n_spellings):
    rng = np.random.default_rng(0)
    name = np.char.add("acme tools and garden supply company ", words(rng, n_spellings))
    columns = {"name": np.r_[rng.choice(name, 3_000), words(rng, 3_000)]}
    columns["phone"] = np.r_[[5550100] * 3_000, np.arange(3_000)]
    pairs = blocked_pairs(table_of(columns))
    assert recall(pairs, np.r_[[0] * 3_000, 1 + np.arange(3_000)]) > 0.99
    assert len(pairs) < 20 * 3_000


def test_rows_meet_though_each_two_of_their_values_are_common():
    rng = np.random.default_rng(0)
    first = rng.integers(5, size=(2_000, 8))
    second = first.copy()
    second[np.arange(2_000), rng.integers(8, size=2_000)] = 5
    cells = np.vstack([first, second]) + 10 * np.arange(8)
    assert recall(blocked_pairs(table_of(cells)), np.tile(np.arange(2_000), 2)) > 0.99


def test_a_lone_word_is_found_in_spite_of_a_typing_error():
    names = words(np.random.default_rng(0), 1_000)
    mistyped = [f"{name[:4]}x{name[4:]}" for name in names]
    pairs = blocked_pairs(table_of({"name": [*names, *mistyped]}))
    assert recall(pairs, np.tile(np.arange(1_000), 2)) > 0.99


def test_a_title_finds_its_long_description_by_a_model_number_with_a_suffix():
    rng = np.random.default_rng(0)
    prose = [" ".join(row) for row in rng.choice(words(rng, 3_000), (500, 60))]
    titles = [f"camera dsc{n}{suffix}" for suffix in ("", "bk") for n in range(1_000, 1_500)]
    pairs = blocked_pairs(
        table_of({"title": titles, "text": [""] * 500 + prose}, np.arange(1_000) // 500)
    )
    assert recall(pairs, np.tile(np.arange(500), 2)) == 1


@pytest.mark.parametrize("cells", [["", "", ""], ["ab", "cd", ""], ["one"]])
@pytest.mark.parametrize("has_lists", [False, True])
def test_rows_that_share_nothing_have_no_pairs(cells, has_lists):
    sources = np.arange(len(cells)) if has_lists else None
    assert blocked_pairs(table_of({"a": cells}, sources)).shape == (0, 2)
