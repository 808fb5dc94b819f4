import shutil
from pathlib import Path

import pandas as pd
import pytest

from activecc import read_constraints

LABEL = "label shop.csv --truth kind"

pytestmark = pytest.mark.usefixtures("shop")


def fill(sheet):
    """The true answers, from the rows or ids that the sheet shows."""
    a, b = (sheet.iloc[:, n].astype(str).str.lstrip("P").astype(int) for n in (2, 3))
    return sheet.assign(answer=(a % 3 == b % 3).map({True: "Same ", False: "no"}))


@pytest.mark.parametrize("ids", ["", "--id-column sku"])
def test_a_sheet_may_be_resorted_partly_filled_and_read_twice(cli, ids):
    cli(f"{LABEL} {ids} --write-sheet round.xlsx --questions 12")
    sheet = fill(pd.read_excel("round.xlsx"))
    assert {"price (A)", "price (B)"} <= set(sheet) and "kind (A)" not in sheet
    part = sheet.sample(frac=1, random_state=0)
    part.iloc[:4, 1] = None
    part.to_csv("back.csv", sep=";", decimal=",", encoding="cp1252", index=False)
    assert (
        "8 new answers, 0 changed, 0 known already, 4 left"
        in cli(f"{LABEL} --read-sheet back.csv").err
    )
    sheet.to_excel("round.xlsx", index=False)
    for _ in range(2):
        assert cli(f"{LABEL} --read-sheet round.xlsx --json").json["questions"] == 12
    cli("export shop.csv.journal.jsonl -c said.txt")
    said = pd.read_csv("said.txt", sep=" ", header=None)
    assert ((said[0] % 3 == said[1] % 3) == (said[2] == 1)).all()


def test_a_corrected_cell_changes_the_answer_and_an_old_sheet_does_not_undo_that(cli):
    cli(f"{LABEL} --write-sheet round.csv --questions 1")
    sheet = pd.read_csv("round.csv")
    sheet.assign(answer="same").to_csv("old.csv", index=False)
    sheet.assign(answer="different").to_csv("new.csv", index=False)
    err = cli(f"{LABEL} --read-sheet old.csv --read-sheet new.csv --read-sheet old.csv").err
    assert "new.csv: 0 new answers, 1 changed" in err
    cli("export shop.csv.journal.jsonl -c said.txt")
    assert Path("said.txt").read_text().split()[2:] == ["-1"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda s: s.assign(answer=[*s["answer"][:-1], "perhaps"]), "line 7: 'perhaps'"),
        (lambda s: s.assign(key=list(s["key"][::-1])), "only some columns were sorted"),
        (lambda s: s.assign(key=s["key"].str[:-1] + "x"), "for other data"),
        (lambda s: s.drop(columns="key"), "not a question sheet"),
    ],
)
def test_a_spoilt_sheet_is_refused_whole(cli, spoil, message):
    cli(f"{LABEL} --write-sheet round.csv --questions 6")
    spoil(fill(pd.read_csv("round.csv"))).to_csv("back.csv", index=False)
    assert message in cli(f"{LABEL} --read-sheet back.csv", status=2).err
    assert '"answer"' not in Path("shop.csv.journal.jsonl").read_text()


def test_ids_sorted_without_their_keys_are_noticed(cli):
    cli(f"{LABEL} --id-column sku --write-sheet round.csv --questions 6")
    sheet = fill(pd.read_csv("round.csv"))
    sheet.assign(key=list(sheet["key"][::-1])).to_csv("back.csv", index=False)
    assert "only some columns were sorted" in cli(f"{LABEL} --read-sheet back.csv", status=2).err


def test_a_sheet_is_replaced_only_once_it_is_read(cli):
    write = f"{LABEL} --write-sheet round.csv --questions 3"
    cli(write)
    fill(first := pd.read_csv("round.csv")).to_csv("round.csv", index=False)
    assert "3 answers not yet read" in cli(write, status=2).err
    cli(f"{LABEL} --read-sheet round.csv")
    cli(write)
    assert not set(first["key"]) & set(pd.read_csv("round.csv")["key"])


def held(cli):
    """What each annotator says, in order."""
    cli("export shop.csv.journal.jsonl -c said.csv")
    said = read_constraints("said.csv") if len(pd.read_csv("said.csv")) else []
    return [(c.annotator, c.must_link) for c in said]


def test_the_latest_word_of_a_sheet_holds(cli):
    cli(f"{LABEL} --write-sheet round.csv --questions 1")
    sheet = pd.read_csv("round.csv")
    for word, said in [("same", True), ("different", False), ("same", True), ("don't know", None)]:
        sheet.assign(answer=word).to_csv("round.csv", index=False)
        assert "0 known already" in cli(f"{LABEL} --read-sheet round.csv").err
        assert held(cli) == ([] if said is None else [(None, said)])


def test_an_unchanged_sheet_says_that_it_is_outdated_and_gives_back_what_was_undone(cli):
    cli(f"{LABEL} --write-sheet round.csv --questions 1")
    sheet = pd.read_csv("round.csv")
    sheet.assign(answer="same").to_csv("old.csv", index=False)
    sheet.assign(answer="different").to_csv("new.csv", index=False)
    cli(f"{LABEL} --read-sheet old.csv --read-sheet new.csv")
    err = cli(f"{LABEL} --read-sheet old.csv").err
    assert "0 known already" in err and "Not taken: 1 answer corrected since" in err
    cli(LABEL, keys="u\nu\n")
    assert "1 new answer" in cli(f"{LABEL} --read-sheet old.csv").err


def test_each_person_gets_a_sheet_of_their_own(cli):
    cli(f"{LABEL} --write-sheet round.xlsx --questions 10 --annotator Ana --annotator b/c")
    one, other = pd.read_excel("round.Ana.xlsx"), pd.read_excel("round.b_c.xlsx")
    assert set(one["annotator"]) == {"Ana"} and set(other["annotator"]) == {"b/c"}
    assert len(set(one["key"]) - set(other["key"])) >= 5
    fill(one).to_excel("one.xlsx", index=False)
    fill(other).to_excel("other.xlsx", index=False)
    cli(f"{LABEL} --read-sheet one.xlsx --read-sheet other.xlsx --annotator third")
    assert [name for name, _ in held(cli)] == ["Ana"] * 10 + ["b/c"] * 10


def test_a_second_opinion_is_added_and_a_correction_spares_the_others(cli):
    cli(f"{LABEL} --write-sheet round.csv --questions 1")
    sheet = pd.read_csv("round.csv")

    def read(word, name=None, flag=""):
        sheet.assign(answer=word, annotator=name).to_csv("back.csv", index=False)
        cli(f"{LABEL} --read-sheet back.csv {flag}")
        return sorted(held(cli), key=str)

    read("same")
    read("different", "ana")
    assert read("different", flag="--annotator ben") == [("ana", 0), ("ben", 0), (None, 1)]
    assert read("different") == [("ana", 0), ("ben", 0), (None, 1)]  # still ben's copy
    assert read("same", "ANA") == [("ana", 1), ("ben", 0), (None, 1)]
    assert read("different") == [("ana", 1), ("ben", 0), (None, 0)]


def test_a_name_written_once_holds_for_the_sheet(cli):
    cli(f"{LABEL} --write-sheet round.csv --questions 3")
    sheet = fill(pd.read_csv("round.csv")).assign(annotator=[None, "ana", None])
    sheet.to_csv("round.csv", index=False)
    cli(f"{LABEL} --read-sheet round.csv")
    assert [name for name, _ in held(cli)] == ["ana"] * 3


@pytest.mark.parametrize("keeps_journal", [True, False])
@pytest.mark.parametrize(
    ("sheet", "flags"), [("by_position.csv", ""), ("by_id.xlsx", "--id-column code")]
)
def test_sheets_of_the_first_release_are_read(cli, sheet, flags, keeps_journal):
    shutil.copytree(Path(__file__).parent / "version1", ".", dirs_exist_ok=True)
    journal = Path(sheet).with_suffix(".jsonl") if keeps_journal else "fresh.jsonl"
    line = f"label fruit.csv --journal {journal} --read-sheet {sheet} {flags}"
    assert "4 new answers" in cli(line).err and "4 known already" in cli(line).err
    cli(f"export {journal} -c said.txt")
    said = pd.read_csv("said.txt", sep=" ", header=None)
    assert len(said) == 4 and ((said[0] % 2 == said[1] % 2) == (said[2] == 1)).all()
