from pathlib import Path

import pandas as pd
import pytest

from activecc import open_session

LABEL = "label shop.csv --truth kind"


@pytest.fixture
def named(cli, shop):
    """The three kinds have the names a, b and c."""
    table = pd.read_csv(shop, dtype=str)
    table.assign(known=table["kind"][:15]).to_csv(shop, index=False)
    cli(f"{LABEL} --label-column known")


def reopened():
    return open_session("shop.csv", journal="shop.csv.journal.jsonl")


def test_the_result_is_the_whole_table_with_sub_groups(cli, named):
    result = cli(f"{LABEL} --refine B --json", keys="n\ngroups\ne\nSmall\nb\n").json
    assert (result["questions"], result["refined"]["questions"], result["rows"]) == (0, 1, 45)
    table = pd.read_csv("shop.clusters.csv")
    assert table["subcluster"].notna().tolist() == (table["kind"] == "b").tolist()
    assert table["subcluster"].nunique() > 1 and set(table["subcluster_name"].dropna()) == {"Small"}
    assert "no group has the name or id 'd'" in cli(f"{LABEL} --refine d", status=2).err


def test_the_list_of_groups_leads_into_one_and_back(cli, named):
    cli(LABEL, keys="groups\nf\nc\ns\nn\nn\nback\ny\n")
    with reopened() as session:
        assert (session.n_questions, session.refine("c").n_questions) == (1, 2)
    out = cli("export shop.csv.journal.jsonl --report report.html").out
    assert "1 question answered, and 2 inside groups." in out
    assert "sub-groups rest on 2 answers" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("kind", "answer"), [("--pairs", "different"), ("--choices", "none")])
def test_a_sheet_names_rows_of_the_whole_and_is_read_in_its_group(cli, named, kind, answer):
    cli(f"{LABEL} --refine b {kind} --write-sheet round.csv --questions 2")
    sheet = pd.read_csv("round.csv")
    first = sheet.filter(regex=r"^row( \(A\))?$").iloc[:, 0].tolist()
    assert first == [int(key.split(".")[1]) for key in sheet["key"]]
    assert {row % 3 for row in first} == {1}
    sheet.assign(answer=answer).to_csv("round.csv", index=False)
    assert "Add --refine" in cli(f"{LABEL} --read-sheet round.csv", status=2).err
    assert "not yet read" in cli(f"{LABEL} --write-sheet round.csv", status=2).err
    assert "2 new answers" in cli(f"{LABEL} --refine b --read-sheet round.csv").err
    with reopened() as session:
        asked = {row for a in session.refine("b").answers for row in (a.i, a.j)}
        assert session.n_questions == 0 and {row // 3 for row in first} <= asked


def test_a_script_is_asked_no_proposal(cli, shop):
    cli(LABEL)
    with reopened() as session:
        for first, name in enumerate("abc"):
            session.place(range(first, 45, 3), name)
        session.tell((0, 1), True)
        assert [proposal.kind for proposal in session.proposals()] == ["merge"]
    out = cli(LABEL, keys="?\n").out
    assert "one group?" not in out and "The answers call for 1 change" in out
    assert "45 rows in 3 clusters" in out
