"""Files that the first release wrote."""

from pathlib import Path

import pytest

from activecc import ConstraintSet, read_constraints

FOLDER = Path(__file__).parent / "version1"
ML, CL = [(0, 1), (3, 4)], [(1, 3)]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "jsonl", "json"])
def test_weighted_sets(suffix):
    expected = ConstraintSet(ML, CL, weights=[1, 1, 0.25])
    assert read_constraints(FOLDER / f"weighted.{suffix}") == expected


@pytest.mark.parametrize("name", ["lines.txt", "matrix.npy", "matrix.txt", "labels.csv"])
def test_plain_sets(name):
    assert set(read_constraints(FOLDER / name).closure()) == set(ConstraintSet(ML, CL).closure())


def test_ids_and_the_empty_set():
    ids = ["a", "007", "-c", "d", "e"]
    assert read_constraints(FOLDER / "by_id.csv", ids=ids) == ConstraintSet(ML, CL)
    assert len(read_constraints(FOLDER / "empty.txt")) == 0
