"""`label`'s people, known labels and result file."""

from pathlib import Path

import pandas as pd
import pytest

from activecc.errors import FileError
from activecc.ui.cli import result_file

LABEL = "label shop.csv --truth kind"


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
