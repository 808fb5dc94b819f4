"""A sheet that was written before the data changed."""

import hashlib

import pandas as pd
import pytest

from activecc import open_session
from activecc._text import listing

LABEL = "label shop.csv --truth kind --journal j"


def said(skus):
    with open_session(journal="j") as session:
        return {(frozenset(skus.iloc[[c.i, c.j]]), c.must_link) for c in session.constraints}


@pytest.mark.parametrize("ids", ["", "--id-column sku"])
def test_pairs_find_their_rows_even_if_edited_and_those_that_are_gone_are_named(cli, shop, ids):
    cli(f"{LABEL} {ids} --write-sheet round.csv --questions 8")
    sheet, frame = pd.read_csv("round.csv"), pd.read_csv(shop, dtype=str)
    sheet.assign(answer="different").to_csv("round.csv", index=False)
    pairs = [{f"P{end}".replace("PP", "P") for end in line} for line in sheet.iloc[:, 2:4].values]
    removed, edited = min(pairs[0]), min(pairs[1] - pairs[0])
    frame.loc[frame["sku"] == edited, "mass"] = "7.77"
    frame.to_csv(shop, index=False)
    cli(f"{LABEL} --accept-changes")
    frame = frame[frame["sku"] != removed][::-1]
    frame.to_csv(shop, index=False)
    err = " ".join(cli(f"{LABEL} --read-sheet round.csv").err.split())
    left = [pair for pair in pairs if removed not in pair]
    gone = [f"line {n}" for n, pair in enumerate(pairs, 2) if removed in pair]
    assert f"left out {len(gone)} answer" in err and f"written: {listing(gone)}." in err
    assert any(edited in pair for pair in left)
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
    rows = sheet["key"][0].rpartition(".")[0]
    with open_session(journal="j") as session:
        keys = session.dataset.keys(session.journal.source["columns"], recipe=1)
    digests = "".join(keys.digest(int(row))[:8] for row in rows.split(".")[1:])
    key = f"{rows}.{hashlib.sha256(digests.encode()).hexdigest()[:12]}"
    sheet.assign(answer=1, key=key).to_csv("round.csv", index=False)
    frame.to_csv(shop, index=False)
    cli(f"{LABEL} --read-sheet round.csv")
    assert said(frame["sku"]) == {(frozenset(f"P{row}" for row in rows.split(".")[1:3]), True)}
