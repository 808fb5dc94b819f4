"""Rounds of questions about duplicates, in a spreadsheet."""

import pandas as pd


def test_a_team_answers_on_two_linked_files(cli, contacts):
    label = "label a.csv --link b.csv --annotator Al --annotator Bo"
    cli(f"{label} --write-sheet round.csv --questions 4")
    files = {
        name: pd.read_csv(name).set_axis(range(2, 2 + n))
        for name, n in (("a.csv", 60), ("b.csv", 20))
    }
    for path in "round.Al.csv", "round.Bo.csv":
        sheet = pd.read_csv(path)
        for side in "AB":
            columns = (f"{name} ({side})" for name in ("source", "row in the file", "name"))
            for file, row, name in sheet[list(columns)].to_numpy():
                assert files[file]["name"][row] == name
        is_same = sheet["phone (A)"] == sheet["phone (B)"]
        sheet.assign(answer=is_same.map({True: "same", False: "no"})).to_csv(path, index=False)
    files["b.csv"][::-1].to_csv("b.csv", index=False)  # meanwhile, its owner has sorted it
    back = "--read-sheet round.Al.csv --read-sheet round.Bo.csv"
    done = cli(f"{label} {back} --write-sheet round.csv --json")
    assert done.err.count("4 new answers") == 2
    assert (done.json["questions"], done.json["duplicates"]) == (8, 20)


def test_a_spot_check_goes_out_and_comes_back(cli, contacts):
    cli("label contacts.csv --duplicates --spot-check 10 --write-sheet check.csv")
    sheet = pd.read_csv("check.csv")
    is_same = sheet["phone (A)"] == sheet["phone (B)"]
    sheet.assign(answer=is_same.map({True: "same", False: "no"})).to_csv("check.csv", index=False)
    accuracy = cli("label contacts.csv --read-sheet check.csv --json").json["accuracy"]
    assert accuracy["precision"]["estimate"] > 0.8
