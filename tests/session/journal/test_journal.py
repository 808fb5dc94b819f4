import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from activecc import ActiveCCError, ActiveCCWarning, open_session, read_constraints
from activecc.io.row_keys import RowKeys
from activecc.session.event_log import EventLog
from activecc.session.events import Answer, Confirm, Group, Name, Retract, Revise, Undo
from activecc.session.journal import Journal
from activecc.session.journal.legacy import OldName

X = np.arange(12.0).reshape(6, 2)
EVENTS = [
    Answer(0, 1, True),
    Answer(1, 2, False, 0.5, imported=True),
    UNKNOWN := Answer(2, 3, None),
    Undo(UNKNOWN),
    Revise(0, 1, False),
    Confirm(0, 1, False),
    Retract(1, 2),
    Name(Group(0, (4,)), "Größe\n\u2028"),
]
FIXTURES = Path(__file__).parent / "version1"


@pytest.fixture
def path(tmp_path):
    with Journal.open(tmp_path / "j.jsonl", X, {"seed": 1}) as journal:
        journal.append(*EVENTS[:2])
        for event in EVENTS[2:]:
            journal.append(event)
    return tmp_path / "j.jsonl"


def events_in(path, X=X, **options):
    with Journal.open(path, X, {}, **options) as journal:
        return journal.events


def test_events_and_settings_come_back(path):
    with Journal.open(path, X.astype(np.float32), {"seed": 9}) as journal:
        assert (journal.events, journal.settings) == (EVENTS, {"seed": 1})
        journal.amend({"seed": 2})
    assert Journal.read(path).settings == {"seed": 2}


@pytest.mark.filterwarnings("ignore:The last line")
@pytest.mark.slow
def test_a_cut_at_any_byte_keeps_every_whole_line_and_can_be_continued(path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        lines = whole[: size + 1].count(b"\n")
        with Journal.open(path, X, {}) as journal:
            journal.append(Answer(4, 5, True))
        assert events_in(path) == [*EVENTS[: lines if lines > 1 else 0], Answer(4, 5, True)]


def test_a_full_disk_loses_nothing_and_the_next_write_works(path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    with Journal.open(path, X, {}) as journal:
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            with pytest.raises(ActiveCCError, match="No space left"):
                journal.append(Answer(3, 4, True))
        assert (path.read_bytes(), journal.events) == (before, EVENTS)
        journal.append(Answer(4, 5, True))
    assert events_in(path) == [*EVENTS, Answer(4, 5, True)]


def test_a_second_writer_is_refused_but_a_reader_is_not(path):
    with Journal.open(path, X, {}):
        with pytest.raises(ActiveCCError, match="in use by another session"):
            Journal.open(path, X, {})
        assert Journal.read(path).n_rows == 6
    assert events_in(path) == EVENTS


@pytest.mark.parametrize("changed", [X + 0.5, sparse.csr_array(X * 7 + 20)])
def test_other_data_is_refused(path, changed):
    with pytest.raises(ActiveCCError, match="data has changed"):
        Journal.open(path, changed, {})
    assert events_in(path) == EVENTS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"activecc_journal": 3', '"activecc_journal": 4', "newer activecc"),
        ('{"activecc_journal": 3,', "name,size\n", "not an activecc journal"),
        ('"event": "undo"', '"event": undo', "line 4 is damaged"),
        ('"event": "name"', '"event": name', "line 8 is damaged"),
        ("[2, 3]", "[2, 6]", "line 3 is damaged.*or delete"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(path, old, new, message):
    path.write_text(content := path.read_text().replace(old, new))
    with pytest.raises(ActiveCCError, match=message):
        Journal.open(path, X, {})
    assert path.read_text() == content


@pytest.mark.parametrize("blank_lines", [0, 2])
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"settings"', "settings", "it is not JSON"),
        ('"fingerprint"', '"finger"', "'fingerprint' is missing"),
        ('"fingerprint"', '"fingerprint": 7, "was"', "'fingerprint' has the wrong type"),
        ('"rows": 6', '"rows": "6"', "'rows' has the wrong type"),
        ('"activecc_journal": 3', '"activecc_journal": "3"', "'activecc_journal' has the wrong"),
    ],
)
def test_nobody_is_told_to_delete_a_damaged_header(path, blank_lines, old, new, cause):
    path.write_text("\n" * blank_lines + path.read_text().replace(old, new))
    message = rf"line {blank_lines + 1} is damaged \({cause}.*from a backup"
    with pytest.raises(ActiveCCError, match=message):
        Journal.open(path, X, {})


def test_a_journal_saved_by_a_windows_editor_opens(path):
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert events_in(path) == EVENTS


def keys(ids):
    return RowKeys(np.array([ord(name) for name in ids], np.uint64), list(ids.lower()))


def test_version_1_from_python_still_opens(tmp_path):
    with pytest.warns(ActiveCCWarning, match="worked out anew"):
        assert events_in(shutil.copy(FIXTURES / "python.jsonl", tmp_path)) == [
            *EVENTS[:-1],
            OldName((4,), EVENTS[-1].name, 0, ()),
        ]


def test_version_1_from_the_command_line_and_its_sheet_still_open(cli):
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True)
    for name in ("by_position", "by_id"):
        assert cli(f"export {name}.jsonl --json").json["questions"] == 2
        result = cli(f"label fruit.csv --journal {name}.jsonl --read-sheet {name}.csv --json")
        assert result.json["questions"] == 4 and result.err.count("Warning") == 1
        assert "worked out anew" in result.err
        assert "Warning" not in cli(f"label fruit.csv --journal {name}.jsonl").err


def test_a_doubled_line_counts_once(path):
    lines = path.read_text().splitlines(keepends=True)
    for doubled in (*(lines[: n + 1] + lines[n:] for n in range(len(lines))), lines + lines):
        path.write_text("".join(doubled))
        assert events_in(path) == EVENTS


def test_the_same_answer_given_twice_counts_twice(path):
    with Journal.open(path, X, {}) as journal:
        journal.append(Answer(4, 5, True))
        journal.append(Answer(4, 5, True))
    assert events_in(path) == [*EVENTS, Answer(4, 5, True), Answer(4, 5, True)]


@pytest.mark.filterwarnings("error::activecc.ActiveCCWarning")
@pytest.mark.parametrize("name", ["by_position", "by_id"])
def test_version_2_still_opens(tmp_path, name):
    shutil.copytree(FIXTURES.with_name("version2"), tmp_path, dirs_exist_ok=True)
    with open_session(tmp_path / f"{name}.jsonl") as session:
        said = [(a.i, a.j, a.same, a.annotator) for a in session.answers if a.via != "move"]
        assert said == [
            (0, 1, True, "ana"),
            (0, 3, False, "ben"),
            (2, 3, False, "ana"),
            (0, 2, True, "ana"),
        ]
        assert list(session.to_frame()["cluster_name"][:5]) == ["Pomes"] * 3 + ["Berries"] * 2


def test_an_undo_keeps_its_step_when_later_ones_leave_and_come_back(tmp_path):
    path, bought = tmp_path / "j.jsonl", Answer(2, 3, True, annotator="model:tiny")
    with Journal.open(path, None, {}, keys=keys("abcd")) as journal:
        journal.append(own := Answer(0, 1, True), bought, Undo(own))
    assert EventLog(events_in(path, keys=keys("abc"))).standing.answers == []
    assert EventLog(events_in(path, keys=keys("abcd"))).standing.answers == [bought]


@pytest.mark.filterwarnings("error::activecc.ActiveCCWarning")
def test_version_3_still_opens(tmp_path):
    shutil.copytree(FIXTURES.with_name("version3"), tmp_path, dirs_exist_ok=True)
    with open_session(tmp_path / "fruit.csv", journal=tmp_path / "fruit.jsonl") as session:
        table = session.to_frame()
        assert list(table["cluster_name"]) == ["Citrus"] * 3 + ["Berries"] * 3 + ["Pomes"] * 3
        assert list(table["subcluster_name"][6:]) == ["Cooked", "Cooked", "Raw"]
        assert (session.absorbed_names, session.n_questions) == ({"Drupes": "Berries"}, 1)


def test_the_moves_and_names_of_version_2_become_steps_once(cli):
    shutil.copy(FIXTURES.with_name("version2") / "shaped.jsonl", ".")
    fruit = pd.read_csv(FIXTURES.with_name("version3") / "fruit.csv")
    labels = ["Citrus"] * 3 + [None] * 5 + ["Apples"]
    cli("export shaped.jsonl --constraints said.csv")
    assert {3, 4, 5} in map(set, read_constraints("said.csv").groups())
    for _ in range(2):
        with open_session(fruit, journal="shaped.jsonl", labels=labels) as session:
            names = list(session.to_frame()["cluster_name"])
            assert names == ["Citrus"] * 3 + ["Berries"] * 3 + ["Pomes"] * 3
            assert session.absorbed_names == {"Drupes": "Berries"}
    assert Path("shaped.jsonl").read_text().count('"upgrade"') == 1
