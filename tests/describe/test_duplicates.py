"""Merging and counting. The groups are given, so nothing here depends on the model."""

import datetime as dt
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from activecc import ActiveCCError, Session, open_session
from activecc.describe.duplicates.merging import best_rows
from activecc.describe.duplicates.things import ListCount, Things
from activecc.describe.report.document import report_html
from activecc.features.dataset import Dataset, Source
from activecc.features.options import DataOptions
from activecc.io.frames import table_of

NAMES = ["Ada Lovelace", "Grace Hopper", "Alan Turing", "Emmy Noether", "Kurt Gödel", "Mary Somer"]


def things_of(frame, labels, confidence=None, **options):
    dataset = Dataset(Source("t", table_of(frame)), DataOptions(duplicates=True, **options))
    sure = np.ones(len(labels)) if confidence is None else np.array(confidence)
    return Things(dataset, np.array(labels), sure, {})


@pytest.mark.parametrize(
    ("kind", "cells", "best"),
    [
        ("text", ["Ann Leeming", "ann lee", "Ann  Lee"], "Ann  Lee"),  # two agree, in normal form
        ("text", ["ANN LEE", "Ann Lee", "Ann Lee"], "Ann Lee"),
        ("text", ["", "n/a", "N/A", None, "Al"], "Al"),
        ("text", ["A. Lee", "Ann Lee"], "Ann Lee"),
        ("text", ["Ann Lee", "Ann Lea"], "Ann Lee"),
        ("text", [None, None], None),
        ("number", ["249", "299.99"], "249"),
        ("number", ["12", "1998.0", "1998"], "1998.0"),
        ("date", [None, "2020-01-31", "2021-02-01"], "2020-01-31"),
        ("ignore", ["", "first note", "a second, longer note"], "first note"),
        ("ignore", ["x", "Y", "y"], "Y"),
    ],
)
def test_the_rule(kind, cells, best):
    frame = pd.DataFrame({"name": "Someone", "it": pd.Series(cells, dtype=object)})
    frame.loc[len(cells)] = "Another", {"number": "7", "date": "1999-12-31"}.get(kind, "Bo Ek")
    _, rows = best_rows(things_of(frame, [5] * len(cells) + [2], **{kind: ("it",)}))
    assert cells[rows[0]] == best and rows[1] == len(cells)


def test_it_agrees_with_merging_each_thing_alone():
    rng = np.random.default_rng(0)
    cells = rng.choice(["", "al", "Al", "AL", "bob", "Bob", "eve", "carla"], 600)
    labels = rng.integers(200, size=600) * 7
    things = things_of(pd.DataFrame({"name": cells}), labels, text=("name",))
    for cluster, row in zip(things.ids, next(best_rows(things)), strict=True):
        own = [cell for cell in cells[labels == cluster] if cell] or [""]
        votes = Counter(map(str.lower, own))
        value = max(votes, key=lambda v: (votes[v], len(v)))
        assert labels[row] == cluster
        assert cells[row] == max((cell for cell in own if cell.lower() == value), key=own.count)


def test_the_counts():
    frame = pd.DataFrame({"name": NAMES, "shop": list("aabbbc")})
    sure = [0.9, 1, 1, 0.6, 0.7, 1]
    things = things_of(frame, [9, 4, 9, 4, 7, 9], sure, source_column="shop")
    assert things.headline == "6 rows are 3 things, with 3 duplicates"
    assert things.lists == [ListCount("a", 2, 2), ListCount("b", 3, 2), ListCount("c", 1, 1)]
    assert "b: 2 of 3 rows found a partner." in things.sentences()
    assert "Rows on their own: 1, of which 1 in doubt." in things.sentences()
    summary = things.summary()
    assert summary.index.tolist() == [4, 9] and summary["confidence"].tolist() == [0.6, 0.9]
    assert summary["examples"].tolist() == [[1, 3], [0, 2, 5]]
    assert summary["description"].tolist() == ["Grace Hopper", "Ada Lovelace"]


@pytest.fixture
def frame():
    columns = {
        "name": [*NAMES, "ada lovelace"],
        "zip": ["02134", "10001", "00501", "60601", "94105", "73301", "02134"],
        "visits": pd.array([None, 2, 3, 4, 5, 6, 7], "Int64"),
        "since": pd.to_datetime([dt.date(2020, n, 1) for n in (1, 2, 3, 4, 5, 6, 1)]),
        "rows": pd.Categorical(list("xyzxyzx")),
    }
    return pd.DataFrame(columns, pd.Index(list("abcdefg"), name="key"))


@pytest.mark.parametrize("options", [{}, {"id_column": "key"}])
def test_merged_rows_keep_their_types_and_name_their_origin(frame, options):
    session = open_session(frame, duplicates=True, **options)
    session.tell((0, 6), True)
    session.name_cluster(session.labels()[0], "Ada")
    merged = session.merged()
    assert merged.dtypes[:5].equals(frame.dtypes)
    assert merged.loc[0, ["name", "zip", "visits"]].tolist() == ["Ada Lovelace", "02134", 7]
    assert merged["rows_2"].tolist() == [["a", "g"], *map(list, "bcdef")]
    assert merged["n_rows"].tolist() == [2, 1, 1, 1, 1, 1]
    assert merged["cluster"].tolist() == session.labels()[:6].tolist()
    assert merged.loc[0, "confidence"] == session.confidence()[[0, 6]].min()
    assert merged["cluster_name"][0] == "Ada" and session.summary()["name"].tolist() == ["Ada"]


def test_linked_frames_count_their_rows_from_0(frame):
    session = open_session(frame[:6], link=frame[5:])
    assert session.to_frame()["source_row"].tolist() == [0, 1, 2, 3, 4, 5, 0, 1]
    assert session.merged()["rows_2"][0] == [0, 7]


def test_classes_are_not_merged(iris):
    with pytest.raises(ActiveCCError, match="duplicates=True"):
        Session(iris[0], random_state=0).merged()


def pages(session):
    return report_html(session, session._data.describer), session._repr_html_()


def test_a_list_without_duplicates_has_a_result_too(frame):
    session = open_session(frame[:6], duplicates=True)
    assert session.summary().empty and len(session.merged()) == 6
    assert all("6 rows are 6 things, with 0 duplicates" in page for page in pages(session))


def test_the_pages_stay_short_and_show_text_as_text():
    rng = np.random.default_rng(0)
    names = [
        "<i>" + "".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 14)) for _ in range(1_100)
    ]
    session = open_session(pd.DataFrame({"<u>name": names * 2}), duplicates=True)
    report, notebook = pages(session)
    for page in (report, notebook):
        assert "2,200 rows are 1,100 things, with 1,100 duplicates" in page
        assert "&lt;i&gt;" in page and not re.search("<i>|<u>|<svg", page)
    assert report.count("<article") == 50 and notebook.count("<tr>") < 20
