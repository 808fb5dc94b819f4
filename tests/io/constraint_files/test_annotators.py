import pytest

from activecc import (
    ActiveCCError,
    ActiveCCWarning,
    ConstraintSet,
    read_constraints,
    write_constraints,
)

NAMED = ConstraintSet([(0, 1), (0, 1)], [(1, 3)], annotators=["@ana", None, "model:m"])


@pytest.mark.parametrize("heading", ["annotator", "Worker", "rater_id", "WorkerId", "Labeled by"])
@pytest.mark.parametrize("order", ["{0},{1},{2},{3}", "{3},{0},{1},{2}"])
def test_the_column_is_found_by_its_heading(read, heading, order):
    lines = [("x1", "y2", "same", heading), (0, 1, 1, 1), (2, 3, "?", 7), (1, 3, 0, "0.0")]
    with pytest.warns(ActiveCCWarning, match="no answer"):
        found = read("\n".join(order.format(*line) for line in lines), "c.csv")
    assert found == ConstraintSet([(0, 1)], [(1, 3)], annotators=["1", "0"])


def test_any_column_can_be_named(read):
    content = "i,j,same,desk\n0,1,1,north\n"
    assert read(content, annotator_column="Desk")[0].annotator == "north"
    assert read("0 1 1 ana\n1 2 -1 bo\n", annotator_column="4")[1].annotator == "bo"
    with pytest.raises(ActiveCCError, match=r"no column 'who' \(--annotator-column\)"):
        read(content, annotator_column="who")


def test_a_column_of_answers_is_not_taken_for_names(read):
    assert read("i,j,expert\n0,1,yes\n") == ConstraintSet([(0, 1)])


def test_other_columns_do_not_turn_pairs_into_labels(read):
    content = "id,i,j,same,category,worker\n1,0,1,yes,tools,w\n2,1,2,no,toys,w\n"
    assert read(content, "c.csv") == ConstraintSet([(0, 1)], [(1, 2)], annotators=["w", "w"])


@pytest.mark.parametrize("name", ["c.csv", "c.xlsx", "c.parquet", "c.jsonl", "c.json"])
def test_names_survive(tmp_path, name):
    write_constraints(NAMED, tmp_path / name)
    assert read_constraints(tmp_path / name) == NAMED


def test_a_format_without_names_says_so(tmp_path):
    with pytest.warns(ActiveCCWarning, match="cannot hold the annotators"):
        write_constraints(NAMED, tmp_path / "c.txt")


def test_labels_from_several_people(read):
    shared_out = read("row,label,rater\n0,x,ana\n1,x,bo\n2,y,cy\n", "c.csv")
    assert shared_out == ConstraintSet([(0, 1)], [(0, 2)], annotators=["bo", "cy"])
    twice = read("row,label,rater\n0,x,ana\n1,x,ana\n0,p,bo\n1,q,bo\n", "c.csv")
    assert twice == ConstraintSet([(0, 1)], [(0, 1)], annotators=["ana", "bo"])
