import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from activecc import ActiveCCError, ActiveCCWarning, ConstraintSet, write_constraints
from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions

POINTS = np.random.default_rng(0).normal(size=(24, 2)) + 12 * (np.arange(24) % 2)[:, None]
D = cdist(POINTS, POINTS).round(4)
NAMES = [f"site {letter}" for letter in "abcdefghijklmnopqrstuvwx"]
NAMED = pd.DataFrame(D, NAMES, NAMES)
LOWER = np.tri(24, dtype=bool)
SAVED = {
    "bare.csv": lambda path: np.savetxt(path, D, delimiter=","),
    "spaces.txt": lambda path: np.savetxt(path, D),
    "array.npy": lambda path: np.save(path, D),
    "numbered.csv": pd.DataFrame(D).to_csv,
    "numbered_columns.csv": lambda path: pd.DataFrame(D).to_csv(path, index=False),
    "named.csv": NAMED.to_csv,
    "named.xlsx": NAMED.to_excel,
    "other_order.csv": NAMED.iloc[:, ::-1].to_csv,
    "names_last.csv": lambda path: NAMED.reset_index().iloc[:, ::-1].to_csv(path, index=False),
    "empty_column.csv": NAMED.assign(notes="").to_csv,
    "german.csv": lambda path: NAMED.to_csv(path, sep=";", decimal=","),
    "lower.csv": NAMED.where(LOWER).to_csv,
    "under_the_diagonal.csv": NAMED.where(~LOWER.T).to_csv,
    "upper.npy": lambda path: np.save(path, np.triu(D)),
    "with_kinds.csv": NAMED.assign(kind=["a", "b"] * 12).to_csv,
}


def read(path):
    options = DataOptions().for_metric("precomputed")
    return Dataset(open_source(str(path), options), options)


@pytest.mark.parametrize("name", SAVED)
def test_a_matrix_is_read_as_people_save_it(tmp_path, name):
    SAVED[name](tmp_path / name)
    np.testing.assert_allclose(read(tmp_path / name).X, D)


def with_cell(value):
    frame = NAMED.astype(object)
    frame.iloc[2, 5] = frame.iloc[5, 2] = value
    return frame


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (NAMED.iloc[:, :5], "24 rows and 5 columns of numbers"),
        (with_cell(-3), "line 4: '-3' in 'site f' is not a distance"),
        (with_cell("far"), "'far' in 'site c' is not a number"),
        (with_cell(None), "line 4: the value in 'site f' is missing"),
        (np.exp(-NAMED), "If these are similarities"),
    ],
)
def test_what_is_no_distance_is_named(tmp_path, frame, message):
    frame.to_csv(tmp_path / "d.csv")
    with pytest.raises(ActiveCCError, match=message):
        read(tmp_path / "d.csv")


def test_two_directions_are_averaged_with_a_warning(tmp_path):
    np.save(tmp_path / "d.npy", D + 2 * np.eye(24, k=23))
    with pytest.warns(ActiveCCWarning, match="not symmetric in 1 pair"):
        assert read(tmp_path / "d.npy").X[23, 0] == pytest.approx(D[0, 23] + 1)


def is_right(path):
    clusters = pd.read_csv(path)["cluster"]
    return list(pd.factorize(clusters)[0]) == [0, 1] * (len(clusters) // 2)


def test_the_commands_take_a_matrix(cli):
    NAMED.assign(kind=[0, 1] * 12).to_csv("d.csv")
    write_constraints(ConstraintSet([(0, 2), (1, 3)], [(0, 1)]), "set.csv")
    given = "d.csv --metric precomputed --truth kind"
    assert cli(f"simulate {given} --budget 6 --json").json["ari"] == 1
    cli(f"cluster {given} -k 2 -c set.csv -o out.csv")
    assert is_right("out.csv")
    cli(f"audit {given} -c set.csv")
    cli(f"prune {given} -c set.csv -o kept.csv")
    assert len(pd.read_csv("kept.csv")) == 3
    asked = cli(f"label {given} -k 2 -c set.csv", keys="?\n").out
    assert "site " in asked and "0.0" not in asked
    cli("export d.csv.journal.jsonl -o exported.csv")
    NAMED.iloc[:4, ::-1].to_csv("new.csv")
    cli("assign d.csv.journal.jsonl new.csv -o new_placed.csv")
    assert is_right("exported.csv") and is_right("new_placed.csv")
