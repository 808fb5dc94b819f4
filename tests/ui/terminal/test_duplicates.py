"""Finding duplicates in the terminal, through a pipe."""

import pandas as pd
import pytest

LABEL = "label contacts.csv --duplicates"


def clusters():
    return pd.read_csv("contacts.clusters.csv")["cluster"]


def test_a_question_shows_lists_and_reasons_and_offers_no_groups(cli, contacts):
    screen = cli("label a.csv --link b.csv").out.partition("quit")[0]
    for part in "Are these the same thing?", "a.csv row", "b.csv row", "a match?", "■", "[d] dup":
        assert part in screen
    assert "80 rows are 60 things, with 20 duplicates." in screen
    assert "choices" not in screen and "groups" not in screen
    assert "Leave out --choices" in cli("label a.csv --link b.csv --choices", status=2).err


def test_a_spot_check_shows_no_reasons(cli, contacts):
    screen = cli(f"{LABEL} --spot-check 3").out.partition("quit")[0]
    assert "Spot check" in screen and "a match?" not in screen and "60 things" not in screen


def test_rows_are_found_taken_out_joined_and_put_back(cli, contacts):
    names = pd.read_csv(contacts)["name"]
    keys = [
        "duplicates",
        "n",
        "f",
        names[3],
        "t",
        "f",
        names[44],
        "j",
        names[5],
        "c",
        "u",
        "b",
        "b",
    ]
    out = cli(LABEL, keys="\n".join(keys)).out
    assert "20 groups of duplicates, the doubtful first" in out and "page 2 of" in out
    assert "Joined row 46 and row 7." in out and "Took back the confirmation of 3 rows." in out
    found = clusters()
    assert found[3] != found[63] and found[44] == found[5] == found[65]


@pytest.mark.parametrize("words", ["Road", "nobody", " "])
def test_a_script_joins_only_what_it_names_clearly(cli, contacts, words):
    assert "just one thing" in cli(LABEL, keys=f"duplicates\nj\n{words}\n", status=2).err


def test_a_list_without_duplicates_can_still_be_searched(cli, contacts):
    out = cli("label a.csv --duplicates", keys="duplicates\nf\nnobody\nb\nb\n").out
    assert "0 groups of duplicates" in out and "0 things with “nobody”" in out
