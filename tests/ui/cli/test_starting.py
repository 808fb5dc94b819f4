"""What `label` says as it starts."""

import pytest

from activecc import ConstraintSet, write_constraints

pytestmark = pytest.mark.usefixtures("shop")


def test_resuming_counts_the_questions_that_were_answered(cli):
    write_constraints(ConstraintSet([(0, 3), (1, 4)], [(0, 1), (1, 2), (0, 2)]), "known.csv")
    label = "label shop.csv --truth kind --review 0 --choices --constraints known.csv"
    first = cli(label, keys="1\nn\n1\n")
    assert "Journal: shop.csv.journal.jsonl\n" in first.err
    again = cli(label)
    assert "Journal: shop.csv.journal.jsonl, with 3 answers\n" in again.err
    assert "different data" not in first.err + again.err
