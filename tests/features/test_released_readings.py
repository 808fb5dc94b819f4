"""Journals that the first release wrote on files that are now cut into other rows or cells."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

SAMPLES = Path(__file__).parent / "released"


def answers(path):
    return [({a, b}, relation) for a, b, relation, *_ in pd.read_csv(path).to_numpy()]


@pytest.mark.parametrize(
    ("data", "rows_then", "rows_now"),
    [
        ("totals.csv", 14, 12),
        ("ids.csv", 14, 12),
        ("merged.xlsx", 12, 12),
        ("spaces.data", 12, 12),
        ("weka.arff", 12, 12),
    ],
)
def test_the_answers_stay_on_their_rows(cli, tmp_path, data, rows_then, rows_now):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    assert cli(f"label {data} --json", keys="n\n").json["rows"] == rows_then
    cli(f"export {data}.journal.jsonl --constraints now.csv --out table.csv")
    assert answers("now.csv")[:-1] == answers(f"{Path(data).stem}.answers.csv")
    assert len(pd.read_csv("table.csv")) == rows_then
    fresh = f"label {data} --journal new.jsonl --day-first --json"
    assert cli(fresh, keys="n\n").json["rows"] == cli(fresh).json["rows"] == rows_now
