"""A sheet that was written before the data changed."""

import hashlib

import pandas as pd
import pytest

from activecc import open_session

LABEL = "label shop.csv --truth kind --journal j"


def said(skus):
    with open_session(journal="j") as session:
        return {(frozenset(skus.iloc[[c.i, c.j]]), c.must_link) for c in session.constraints}


@pytest.mark.parametrize("ids", ["", "--id-column sku"])
def test_pairs_find_their_rows_and_those_that_are_gone_are_named(cli, shop, ids):
    cli(f"{LABEL} {ids} --write-sheet round.csv --questions 8")
    sheet, frame = pd.read_csv("round.csv"), pd.read_csv(shop, dtype=str)
    sheet.assign(answer="different").to_csv("round.csv", index=False)
    pairs = [{f"P{end}".replace("PP", "P") for end in line} for line in sheet.iloc[:, 2:4].values]
    removed, edited = min(pairs[0]), min(pairs[1] - pairs[0])
    frame.loc[frame["sku"] == edited, "mass"] = "7.77"
    frame = frame[frame["sku"] != removed][::-1]
    frame.to_csv(shop, index=False)
    err = " ".join(cli(f"{LABEL} --read-sheet round.csv").err.split())
    left = [pair for pair in pairs if not pair & {removed, edited}]
    assert f"left out {8 - len(left)} answers" in err and "written: line 2, line 3" in err
    assert left and said(frame["sku"]) == {(frozenset(pair), False) for pair in left}
    frame.sample(frac=1, random_state=0).to_csv(shop, index=False)
    assert (
        f"0 new answers, 0 changed, {len(left)} known" in cli(f"{LABEL} --read-sheet round.csv").err
    )


def test_a_choice_does_without_an_example_that_it_did_not_pick(cli, shop):
    cli(f"{LABEL} -k 3 --write-sheet round.csv --questions 1 --choices")
    sheet, frame = pd.read_csv("round.csv"), pd.read_csv(shop, dtype=str)
    row, first, second = map(int, sheet["key"][0].split(".")[1:4])
    (frame := frame.drop(index=first)[::-1]).to_csv(shop, index=False)
    sheet.assign(answer=1).to_csv("round.csv", index=False)
    assert "left out 1 answer" in cli(f"{LABEL} --read-sheet round.csv").err
    sheet.assign(answer=2).to_csv("round.csv", index=False)
    assert "1 known" in cli(f"{LABEL} --read-sheet round.csv --read-sheet round.csv").err
    assert {pair for pair, same in said(frame["sku"]) if same} == {
        frozenset({f"P{row}", f"P{second}"})
    }


def test_a_choice_with_the_earlier_form_of_key_follows_a_sort(cli, shop):
    cli(f"{LABEL} -k 3 --write-sheet round.csv --questions 1 --choices")
    sheet, frame = pd.read_csv("round.csv"), pd.read_csv(shop, dtype=str)[::-1]
    rows, _, digests = sheet["key"][0].rpartition(".")
    key = f"{rows}.{hashlib.sha256(digests.encode()).hexdigest()[:12]}"
    sheet.assign(answer=1, key=key).to_csv("round.csv", index=False)
    frame.to_csv(shop, index=False)
    cli(f"{LABEL} --read-sheet round.csv")
    assert said(frame["sku"]) == {(frozenset(f"P{row}" for row in rows.split(".")[1:3]), True)}
