"""`label`'s people, known labels and result file."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from activecc import ConstraintSet, open_session
from activecc.errors import FileError
from activecc.features.bundled import bundled_frame
from activecc.ui.cli import result_file

LABEL = "label shop.csv --truth kind"
TEXTS, JOURNAL = "label t.csv --truth label", "t.csv.journal.jsonl"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--annotator ana --annotator ben", "One person answers in the terminal"),
        ("--annotator ana --annotator ANA --web", "twice"),
        ("--annotator model:me", "language model's name"),
        ("--annotator=", "needs a name"),
    ],
)
def test_unusable_names_are_refused_before_any_file_is_made(cli, shop, options, message):
    assert message in cli(f"{LABEL} {options}", status=2).err
    assert not list(Path().glob("*.jsonl"))


def test_answers_carry_their_annotator_and_a_pipe_gets_pairs(cli, shop):
    assert "Which" in cli(f"{LABEL} --annotator ana --choices", keys="n\nn\n").out
    again = cli(f"{LABEL} --annotator ana", keys="y\n")
    assert "Which" not in again.out and "3 questions answered" in again.out
    cli("export shop.csv.journal.jsonl -c said.csv")
    assert set(pd.read_csv("said.csv")["annotator"]) == {"ana"}


@pytest.fixture
def mode_of(cli, shop, monkeypatch):
    """The kind of question that a person at a terminal gets first."""
    modes = []
    monkeypatch.setattr(
        "activecc.ui.cli.label.run_terminal", lambda one, *_: modes.append(one.mode)
    )
    monkeypatch.setattr("activecc.ui.cli.label.sys", SimpleNamespace(stdin=Terminal()))
    bundled_frame("banking10").head(40).assign(n=np.arange(40) % 7).to_csv("t.csv", index=False)

    def run(line):
        cli(line)
        return modes.pop()

    return run


class Terminal:
    def isatty(self):
        return True


def test_a_new_project_starts_with_choices_on_texts_unless_told_otherwise(mode_of):
    assert mode_of(f"{TEXTS} --pairs") == "pairs"
    assert mode_of(TEXTS) == "choices"
    assert mode_of(f"{TEXTS} --ignore text --journal numbers.jsonl") == "pairs"
    assert mode_of(LABEL) == "pairs"


def test_a_pipe_and_a_sheet_get_pairs_on_texts_too(cli):
    bundled_frame("banking10").head(40).to_csv("t.csv", index=False)
    assert "Which" not in cli(TEXTS, keys="?\n").out
    cli(f"{TEXTS} --journal new.jsonl --write-sheet round.csv --questions 1")
    assert "option 1" not in pd.read_csv("round.csv")


def test_a_journal_keeps_its_kind_of_question(mode_of):
    known = ConstraintSet.from_labels([0, 0, 1] + [-1] * 37)
    with open_session("t.csv", truth="label", journal=JOURNAL, constraints=known) as session:
        session.tell((5, 6), False, "model:any")
    assert mode_of(TEXTS) == "choices"  # no person has been asked yet
    with open_session(JOURNAL) as session:
        session.tell((7, 8), False, "ana")
    assert mode_of(f"{TEXTS} --annotator ana") == mode_of(f"{TEXTS} --annotator ben") == "pairs"
    with open_session(JOURNAL) as session:
        session.choose(session.ask_choice(), None, "ben")
        session.tell(session.spot_check(20)[0], False, "ben")
    assert mode_of(f"{TEXTS} --annotator ben") == "choices"
    assert mode_of(f"{TEXTS} --annotator ana") == "pairs"


@pytest.mark.parametrize("source", ["", "-c known.csv --id-column sku"])
def test_known_labels_name_their_groups_once(cli, shop, source):
    frame = pd.read_csv(shop).assign(known=["Small", "Dear", "Heavy", "small "] + [""] * 41)
    frame[["sku", "known"]].iloc[[2, 1, 0, *range(3, 45)]].to_csv("known.csv", index=False)
    if not source:
        frame.to_csv(shop, index=False)
    first, second = (cli(f"{LABEL} --label-column known {source} --json").json for _ in range(2))
    assert list(pd.read_csv(second["out"])["cluster_name"]) == ["Small", "Dear", "Heavy"] * 15
    assert first["constraints"] == second["constraints"] == 4


@pytest.mark.parametrize(("fault", "status"), [(KeyboardInterrupt, 130), (FileError("Full."), 2)])
def test_a_result_that_was_not_written_is_told_with_its_cure(cli, shop, monkeypatch, fault, status):
    def fail(*_):
        raise fault

    monkeypatch.setattr(result_file, "write_clusters", fail)
    told = cli(LABEL, keys="n\n", status=status).err
    assert "The result was not written" in told
    cli(told.split("`")[-2].removeprefix("activecc ").replace("FILE", "out.csv"))
    assert len(pd.read_csv("out.csv")) == 45
