"""`label --spot-check` through a pipe and in sheets, and what the report makes of it."""

from pathlib import Path

import pandas as pd
import pytest

LABEL = "label shop.csv --ignore kind --id-column sku"
EXPORT = "export shop.csv.journal.jsonl --report report.html"

pytestmark = pytest.mark.usefixtures("shop")


def test_a_pipe_sees_no_groups_and_the_same_command_resumes(cli):
    out = cli(f"{LABEL} --spot-check 5 --choices", keys="y\nn\nu\n?\n").out
    assert "5 random pairs to go" in out and "unfinished, with 3 pairs to go" in out
    assert "The same command resumes the spot check." in out
    assert "■" not in out and "Keep going" not in out.partition("45 rows in")[0]
    accuracy = cli(f"{LABEL} --spot-check 5 --json", keys="n\nn\nend\n").json["accuracy"]
    assert (accuracy["n_judged"], accuracy["n_left"]) == (3, 0)
    assert accuracy["recall"]["low"] < accuracy["recall"]["estimate"] < accuracy["recall"]["high"]
    assert "Took back the end of the spot check" in cli(LABEL, keys="u\n").out


def test_a_team_fills_it_in_sheets_and_the_report_sets_it_apart(cli):
    cli(LABEL, keys="n\n")
    cli(EXPORT)
    assert "Nothing. A spot check" in Path("report.html").read_text("utf-8")
    cli(f"{LABEL} --spot-check 71 --annotator ana --annotator ben --choices --write-sheet s.csv")
    pairs = set()
    for name in "ana", "ben":
        sheet = pd.read_csv(f"s.{name}.csv")
        a, b = (sheet.iloc[:, n].str.lstrip("P").astype(int) for n in (2, 3))
        sheet.assign(answer=(a % 3 == b % 3).map({True: "y", False: "n"})).to_csv(name + ".csv")
        pairs |= set(zip(a, b, strict=True))
        assert len(sheet) in (35, 36)
    assert len(pairs) == 71
    done = cli(f"{LABEL} --spot-check 71 --read-sheet ana.csv --read-sheet ben.csv --json")
    assert (message := done.json["accuracy"]["message"]).startswith("Measured on 71 random pairs")
    assert "to go" not in cli(LABEL).out and message in cli(EXPORT).out
    measured, opinion = Path("report.html").read_text("utf-8").split("own opinion</h3>")
    assert message.splitlines()[0] in measured and "mean confidence" in opinion
