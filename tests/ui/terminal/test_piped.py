import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from activecc.session.events import Answer, Choose
from activecc.session.journal import Journal

LABEL = "label shop.csv --truth kind"


@pytest.fixture
def known(shop):
    """Three rows of each kind have a label."""
    table = pd.read_csv(shop, dtype=str)
    table.assign(known=pd.Series(["Apples", "Beans", "Corn"] * 3)).to_csv(shop, index=False)
    return f"{LABEL} --label-column known"


def events():
    journal = Journal.read("shop.csv.journal.jsonl")
    journal.detach()
    return [e for e in journal.events if isinstance(e, Answer | Choose)]


def names():
    return pd.read_csv("shop.clusters.csv", dtype=str)["cluster_name"]


def test_a_script_of_pairs_is_not_led_astray_by_the_other_keys(cli, shop):
    result = cli(LABEL, keys="c\ng\n1\nnone\nн\nf\nyn\n\ny\nNo\nsame\n")
    assert [event.same for event in events()] == [True, False, True]
    assert all(f"Ignored {word!r}" in result.err for word in ("g", "1", "none", "н", "yn"))


def test_choices_come_only_when_asked_for(cli, known):
    out = cli(known, keys="choices\n1\nnone\nu\n?\nf\nbeans\npairs\nn\n").out
    assert "[1] ■ " in out and "Last answer: Beans." in out and "Took back the choice" in out
    first, none, skipped, typed, pair = events()[-5:]
    assert first.chosen is not None and not first.refused
    assert none.chosen is None and len(none.refused) == 3 and skipped.skipped
    assert typed.chosen % 3 == 1 and pair.same is False


def test_a_partial_name_founds_a_group(cli, known):
    assert "to “Bean”" in cli(f"{known} --choices", keys="f\nBean\n").out
    assert {"Bean", "Beans"} <= set(names())


def test_groups_are_named_and_a_merge_tells_which_name_stays(cli, known):
    cli(known, keys="groups\nf\nBeans\ne\n\nf\nApples\ne\nÄpfel\n")
    assert names()[0] == "Äpfel" and names().isna()[1]
    beans = pd.read_csv("shop.clusters.csv")["cluster"][1]
    out = cli(known, keys=f"groups\nf\n{beans}\na\nf\nÄpfel\nj\n{beans}\n").out
    assert "is now “price high" in out and "keeps the larger one's name" in " ".join(out.split())
    assert names()[0] == names()[1] != names()[2]
    assert "No group has the name" in cli(known, keys="groups\nj\nPears\n", status=2).err


def test_records_look_as_in_the_sheet(cli):
    import openpyxl

    book = openpyxl.Workbook()
    for line in (["zip", "share", "note"], [9853, 0.2, "x"], [2114, 0.75, None]):
        book.active.append(line)
    for code, share, _ in book.active.iter_rows(min_row=2):
        code.number_format, share.number_format = "00000", "0%"
    book.save("two.xlsx")
    out = cli("label two.xlsx").out
    assert all(part in out for part in ("row 2", "row 3", "09853", "20%", "(empty)"))
    cli("label two.xlsx --write-sheet round.csv")
    sheet = pd.read_csv("round.csv", dtype=str)
    assert (sheet["zip (A)"][0], sheet["share (A)"][0]) == ("09853", "20%")


def test_an_input_that_nohup_has_made_unreadable_is_at_its_end(shop):
    command = [sys.executable, "-m", "activecc", *LABEL.split(), "--out", "out.csv"]
    with Path(os.devnull).open("w") as unreadable:
        subprocess.run(command, stdin=unreadable, cwd=shop.parent, check=True)
    assert len(pd.read_csv(shop.with_name("out.csv"))) == 45


def test_the_accuracy_is_told_and_swallows_no_answer(cli, shop):
    result = cli(LABEL, keys="a\ny\n")
    assert "Ignored" not in result.err and "has not been measured" in result.out
    assert [event.same for event in events()] == [True]
