import pandas as pd
import pytest

from activecc import open_session

LABEL = "label shop.csv --truth kind"


@pytest.fixture
def sheet(cli, shop):
    """Six choices among the three kinds, which have the names a, b and c."""
    table = pd.read_csv(shop, dtype=str)
    table.assign(known=table["kind"][:6]).to_csv(shop, index=False)
    cli(f"{LABEL} --label-column known --choices --write-sheet round.csv --questions 6")
    return pd.read_csv("round.csv", dtype={"answer": object})


def read(cli, sheet, answers, status=0):
    sheet.assign(answer=[*answers, *[None] * (6 - len(answers))]).to_csv("round.csv", index=False)
    return cli(f"{LABEL} --read-sheet round.csv", status=status).err


def reopened():
    with open_session("shop.csv", journal="shop.csv.journal.jsonl") as session:
        said = [a for a in session.answers if not a.imported]
        return said, [session.names.get(label) for label in session.labels().tolist()]


def rows(line):
    return [int(part) for part in line["key"].split(".")[1:-1]]


def test_numbers_and_names_pick_the_group_that_the_sheet_shows(cli, sheet):
    kinds = ["abc"[row % 3] for row in sheet["row"]]
    assert "kind" not in sheet and list(sheet["row in the file"]) == list(sheet["row"] + 2)
    numbers = [
        next(n for n in (1, 2, 3) if sheet[f"option {n}"][line].startswith(f"{kind}: "))
        for line, kind in enumerate(kinds)
    ]
    answers = [*numbers[:3], f"{numbers[3]}.0", kinds[4].upper(), "Don't know"]
    assert "6 new answers" in read(cli, sheet, answers)
    assert "6 known already" in read(cli, sheet, answers)
    said, _ = reopened()
    assert all(a.same in (None, a.i % 3 == a.j % 3) and a.via == "choice" for a in said)
    assert sum(a.same is True for a in said) == 5 and said[-1].same is None


def test_the_latest_word_replaces_a_choice(cli, sheet):
    row, *examples = rows(sheet.iloc[0])
    expected = {"2": [False, True], "none": [False] * len(examples), "?": [None], "1": [True]}
    for word in ("1", "2", "none", "?", "1"):
        assert "0 known already" in read(cli, sheet, [word])
        said = [(a.i + a.j - row, a.same) for a in reopened()[0]]
        assert said == list(zip(examples, expected[word], strict=False))


def test_a_group_is_founded_only_on_purpose_and_can_be_taken_back(cli, sheet):
    first, second = sheet["row"][:2]
    assert "line 3: 'Odd' is not an answer" in read(cli, sheet, ["1", "Odd"], status=2)
    assert "line 2: '9' is not an answer" in read(cli, sheet, ["9"], status=2)
    assert not reopened()[0]
    read(cli, sheet, ["new: Odd"])
    assert reopened()[1][first] == "Odd"
    assert "1 known already" in read(cli, sheet, ["new: Odd"])
    read(cli, sheet, ["new: Rare"])
    assert reopened()[1][first] == "Rare" and "Odd" not in reopened()[1]
    read(cli, sheet, ["abc"[first % 3], "new: Rare"])
    names = reopened()[1]
    assert (names[first], names[second]) == ("abc"[first % 3], "Rare")
