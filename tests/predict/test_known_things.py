"""Matching new records to the things that a session on duplicates knows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from activecc import ActiveCCError, ActiveCCWarning, load_model, open_session
from activecc.experiments.people import make_people
from activecc.predict.archive import read_archive, write_archive

SAMPLES = Path(__file__).parent / "things"


@pytest.fixture(scope="module")
def people():
    """A hundred people who have little in common, with every cell filled."""
    frame, person = make_people(900)
    frame = frame[~pd.Series(person).duplicated()].drop(columns=["phone", "email"]).dropna()
    for column in frame:
        frame = frame[~frame[column].duplicated()]
    return frame[:100].reset_index(drop=True)


def retyped(frame):
    born = pd.to_datetime(frame.born).dt.strftime("%d %b %Y")
    return frame.assign(surname=frame.surname.str.upper() + "e", born=born)


@pytest.fixture(scope="module")
def session(people):
    known = pd.concat([people[:80], retyped(people[:20])], ignore_index=True)
    return open_session(known, duplicates=True)


def test_a_record_is_of_a_known_thing_or_of_none(session, people):
    new = people.assign(address=people.address + ".", first_name=people.first_name + "h")
    expected = [*session.labels()[:80], *[-1] * 20]
    assert session.predict(new[new.columns[::-1]].assign(more=1)).tolist() == expected
    placed = session.model().place(new)
    assert placed.confidence[:80].min() > 0.5 > placed.confidence[80:].max()
    assert (session.predict(new, threshold=0) >= 0).all()


def test_a_list_without_duplicates_matches_new_records_too(people):
    session = open_session(people[:80], duplicates=True)
    assert session.predict(retyped(people)).tolist() == [*session.labels(), *[-1] * 20]


@pytest.mark.slow
def test_a_rows_result_does_not_depend_on_the_others():
    frame, _ = make_people(330)
    model, new = open_session(frame[:300], duplicates=True).model(), frame[300:]
    together = model.place(pd.concat([new, new, retyped(new.dropna())]))[: len(new)]
    for part in (new[:1], new[1:4], new[4:]):
        pd.testing.assert_frame_equal(model.place(part), together.loc[part.index], atol=2e-3)


def test_what_people_decided_holds_for_a_known_record(people):
    known = pd.concat([people[:30], retyped(people[:2])], ignore_index=True)
    session = open_session(known, duplicates=True)
    session.separate([30])
    session.name_cluster(session.labels()[30], "the other one")
    placed = session.model().place(known)
    assert placed.cluster.tolist() == session.labels().tolist()
    assert placed.cluster_name[30] == "the other one"


def test_records_with_next_to_nothing_match_nothing(session, people):
    new = pd.DataFrame(None, range(3), people.columns, object)
    new.loc[1, "city"], new.loc[2, "surname"] = "Nowhere", "Ξυζ"
    assert session.predict(new).tolist() == [-1] * 3
    assert session.predict(new[:1]).tolist() == [-1]
    assert session.predict(new[:0]).tolist() == []


def test_a_bare_list_of_texts():
    session = open_session(["Blue Door Cafe, Leeds", "Red Lion, York"], duplicates=True)
    assert session.predict(["blue door café leeds", "Zanzibar"]).tolist() == [0, -1]


def test_what_cannot_be_done_gets_one_error(session, people):
    with pytest.raises(ActiveCCError, match=r"lacks columns.*: born"):
        session.predict(people.drop(columns="born"))
    with pytest.raises(ActiveCCError, match="place"):
        session.predict_proba(people)
    with pytest.raises(ActiveCCError, match="more than one order"):
        session.predict(people[:1].assign(born="01/02/1980"))


def test_a_saved_model_says_what_it_holds_and_matches_alike(session, people, tmp_path):
    with pytest.warns(ActiveCCWarning, match="holds the values of all the known records"):
        session.model().save(path := tmp_path / "m.model")
    new = retyped(people)
    pd.testing.assert_frame_equal(load_model(path).place(new), session.model().place(new))
    state = read_archive(path)
    state["known"]["labels"] = np.arange(3)
    write_archive(path, state)
    with pytest.raises(ActiveCCError, match="damaged"):
        load_model(path)


def test_a_stored_sample_still_matches():
    new = pd.read_csv(SAMPLES / "new.csv", dtype=str)
    placed = load_model(SAMPLES / "members.model").place(new)
    assert placed.cluster.tolist() == new.expected.astype(int).tolist()
    assert placed.cluster_name[0] == "Ada"


@pytest.mark.slow
def test_assign_takes_the_columns_of_either_linked_file(cli, people):
    def second(frame):
        joined = {"name": frame.first_name + " " + frame.surname, "dob": frame.born}
        return pd.DataFrame(joined | {"street": frame.address, "zip": frame.postcode})

    people[:40].to_csv("a.csv", index=False)
    second(people[20:60]).to_csv("b.csv", index=False)
    cli("label a.csv --link b.csv -o known.csv")
    assert "holds the values" in cli("export a.csv.journal.jsonl --model m.model").err
    known, new = pd.read_csv("known.csv").cluster, retyped(people.loc[[5, 25, 55, 90]])
    for learned, rows in (("m.model", new), ("a.csv.journal.jsonl", second(new))):
        rows.to_csv("new.csv", index=False)
        assert "Matched 3 of 4 rows" in cli(f"assign {learned} new.csv -o out.csv").out
        assert pd.read_csv("out.csv").cluster.tolist() == [*known[[5, 25, 75]], -1]
    assert cli("assign m.model new.csv -o out.csv --json").json["refused"] == 1
    assert "is an input" in cli("assign a.csv.journal.jsonl new.csv -o b.csv", status=2).err
