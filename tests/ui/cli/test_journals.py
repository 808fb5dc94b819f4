"""A journal whose data changes between runs."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

LABEL = "label shop.csv --truth kind"
JOURNAL = "shop.csv.journal.jsonl"


def placed(path):
    return pd.read_csv(path)[["cluster", "confidence"]].to_numpy().tolist()


def mend(shop):
    shop.write_text(shop.read_text().replace("P7,", "P7,1"))


@pytest.mark.parametrize("options", ["", "--id-column sku"])
@pytest.mark.parametrize("was_there_empty", [False, True])
def test_a_column_of_notes_is_no_feature_unless_asked(cli, shop, options, was_there_empty):
    frame = pd.read_csv(shop, dtype=str)
    (frame.assign(notes="") if was_there_empty else frame).to_csv(shop, index=False)
    cli(f"{LABEL} {options} -o first.csv", keys="n\ny\nn\n")
    notes = np.random.default_rng(0).choice(["check", "fine", "ask Kim"], len(frame))
    frame.assign(notes=notes).iloc[:, ::-1].to_csv(shop, index=False)
    assert "notes: left out, as when" in cli(f"export {JOURNAL} -o exported.csv").err
    cli("label shop.csv -o resumed.csv")
    assert placed("first.csv") == placed("exported.csv") == placed("resumed.csv")
    assert "notes: category" in cli("label shop.csv --category notes").err
    assert "notes: category" in cli(f"export {JOURNAL} -o exported.csv").err


def test_a_mended_cell_is_named_and_keeps_its_answers(cli, shop):
    cli(LABEL, keys="n\ny\n")
    mend(shop)
    for command in (f"export {JOURNAL} -o out.csv", LABEL):
        result = cli(command + " --json")
        assert "shop.csv, line 9)" in result.err and result.json["questions"] == 2
    assert "Warning" not in cli(LABEL).err


def test_a_person_is_asked_whether_to_go_on(cli, shop):
    pexpect = pytest.importorskip("pexpect")
    cli(LABEL + " --id-column sku", keys="n\n")
    frame = pd.read_csv(shop)
    frame[::-1].assign(sku=frame["sku"].to_numpy()).to_csv(shop, index=False)
    arguments = ["-m", "activecc", "export", JOURNAL, "-o", "out.csv"]
    terminal = pexpect.spawn(sys.executable, arguments, timeout=120)
    terminal.expect("(?s)P0, P1.*same item")
    terminal.sendline("y")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0
    cli(f"export {JOURNAL} -o accepted.csv --accept-changes")
    assert Path("out.csv").read_text() == Path("accepted.csv").read_text()


def test_a_released_journal_learns_to_name_rows(cli):
    fixtures = Path(__file__).parents[2] / "session" / "journal" / "version1"
    for name in ("fruit.csv", "by_position.jsonl"):
        Path(name).write_bytes((fixtures / name).read_bytes())
    label, fruit = "label fruit.csv --journal by_position.jsonl", Path("fruit.csv")
    fruit.write_text(fruit.read_text().replace("apple", "appel"))
    assert "cannot tell which" in cli(label, status=2).err
    assert cli(label + " --accept-changes --json").json["questions"] == 2
    fruit.write_text(fruit.read_text().replace("appel", "apple"))
    assert "edited (fruit.csv, line 2, line" in cli(label).err


def test_the_advice_for_adding_ids_later_works(cli, shop):
    cli(LABEL, keys="n\ny\n")
    assert "--constraints FILE" in cli(LABEL + " --id-column sku", status=2).err
    cli(f"export {JOURNAL} --constraints said.csv")
    again = cli(LABEL + " --id-column sku --journal new.jsonl --constraints said.csv --json")
    assert again.json["constraints"] == 2
