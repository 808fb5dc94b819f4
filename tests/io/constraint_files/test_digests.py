"""An exported file finds its rows again, or is refused."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from activecc import (
    ActiveCCWarning,
    ConstraintSet,
    Session,
    open_session,
    read_constraints,
    write_constraints,
)
from activecc.errors import InputError
from activecc.io.constraint_files.records import DigestRule

FRUIT = pd.DataFrame({"name": [*"abcdeb"], "größe, cm": [1.5, 2, 3, 4, 5, 2]})  # 1 and 5 are equal
SAID = ConstraintSet(ml=[(0, 1), (2, 5)], cl=[(0, 3), (3, 4)])
OLD_JOURNALS = Path(__file__).parents[2] / "session" / "journal" / "version2"


def stated(constraints):
    return [(c.i, c.j, c.must_link) for c in constraints]


@pytest.fixture
def said(tmp_path):
    write_constraints(SAID, tmp_path / "said.csv", data=FRUIT)
    return tmp_path / "said.csv"


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.jsonl", "a.json"])
def test_rows_are_found_in_data_that_was_sorted_and_cut(tmp_path, name):
    write_constraints(SAID, path := tmp_path / name, data=FRUIT)
    assert read_constraints(path, data=FRUIT) == read_constraints(path) == SAID
    now = FRUIT.iloc[[3, 1, 5, 2, 0], ::-1].assign(note="new")
    with pytest.warns(ActiveCCWarning, match="left out 1 of 4 answers, which are about 1 row"):
        found = read_constraints(path, data=now)
    assert stated(found) == [(1, 4, True), (2, 3, True), (0, 4, False)]
    assert read_constraints(path, data=FRUIT[::-1], format="lines") == SAID
    with pytest.raises(InputError, match="for other data: of its 6 records, this data has none"):
        read_constraints(path, data=FRUIT.assign(name="x"))
    with pytest.raises(InputError, match="by the columns name, which this data lacks"):
        read_constraints(path, data=FRUIT.drop(columns="name"))


def test_lines_may_be_deleted_and_sorted_but_not_parted_from_their_keys(said):
    lines = pd.read_csv(said)
    assert list(lines) == ["row_a", "row_b", "relation", "records_v2:name+gr%C3%B6%C3%9Fe%2C%20cm"]
    lines.iloc[[3, 2]].to_csv(said, sep=";", index=False)
    assert stated(read_constraints(said, data=FRUIT[::-1])) == [(1, 2, False), (2, 5, False)]
    lines.assign(row_b=[4, 5, 3, 4]).to_csv(said, index=False)
    with pytest.raises(InputError, match="line 2 names other rows than its key"):
        read_constraints(said, data=FRUIT)
    lines.set_axis([*lines.columns[:3], "records"], axis=1).to_csv(said, index=False)
    with pytest.raises(InputError, match="the heading of column 4 was changed"):
        read_constraints(said, data=FRUIT)


def test_a_line_added_by_hand_is_taken_only_while_no_row_has_moved(said):
    said.write_text(said.read_text() + "2,4,same,\n")
    assert stated(read_constraints(said, data=FRUIT))[-1] == (2, 4, True)
    with pytest.raises(InputError, match="line 6: row 2 has no digest"):
        read_constraints(said, data=FRUIT[::-1])


def test_labels_follow_their_rows_and_bare_lines_say_that_they_cannot(tmp_path):
    classes = ConstraintSet(ml=[(0, 2)], cl=[(0, 3)])
    write_constraints(classes, path := tmp_path / "a.csv", format="labels", data=FRUIT)
    assert stated(read_constraints(path, data=FRUIT[::-1])) == [(3, 5, True), (2, 3, False)]
    with pytest.warns(ActiveCCWarning, match="only for these rows in this order"):
        write_constraints(classes, path := tmp_path / "a.txt", data=FRUIT)
    assert path.read_text() == "0 2 1\n0 3 -1\n"


def test_a_heading_stays_short_for_numbered_columns():
    rule = DigestRule(("a+b", *(f"x{n}" for n in range(768)), "y07", "y08", "5", "z*1-9"), 1)
    assert rule.heading == "records_v1:a%2Bb+x*0-767+y07+y08+5+z%2A1-9"
    assert DigestRule.of(rule.heading) == rule


@pytest.mark.parametrize("is_bare", [False, True])
def test_an_export_without_the_data_finds_its_rows(cli, shop, is_bare):
    frame = pd.read_csv(shop)
    X = frame[["price", "mass"]].to_numpy()
    with Session(X, path="j") if is_bare else open_session(shop, journal="j") as session:
        session.tell((0, 3), True)
        session.tell((0, 1), False)
    shop.unlink()
    cli("export j -c said.csv")
    frame[::-1].to_csv("back.csv", index=False)
    expected = [(41, 44, True), (43, 44, False)]
    assert stated(open_session("back.csv", constraints="said.csv").constraints) == expected
    cli("prune back.csv -c said.csv --out kept.csv")
    assert pd.read_csv("kept.csv").shape == (2, 4)
    assert stated(read_constraints("kept.csv")) == expected
    assert stated(read_constraints("kept.csv", data=frame)) == [(0, 3, True), (0, 1, False)]
    assert "said.csv is for other data" in cli("cluster iris -c said.csv", status=2).err


def test_an_older_journal_exports_for_its_rows_in_their_order(cli):
    shutil.copy(OLD_JOURNALS / "by_position.jsonl", "j")
    assert "holds only for its rows in their order" in cli("export j -c said.csv").err
    fruit = pd.read_csv(OLD_JOURNALS / "fruit.csv", dtype=str)
    longer = fruit.iloc[np.r_[: len(fruit), 0]]
    assert read_constraints("said.csv", data=longer) == read_constraints("said.csv")
    with pytest.raises(InputError, match="this data does not start with them"):
        read_constraints("said.csv", data=fruit[::-1])
