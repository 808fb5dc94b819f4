"""`open_session`, and the journals that it shares with the commands."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from activecc import ActiveCCError, ActiveCCWarning, Session, open_session

TEXTS = [f"{a} {b} please" for a in ("my card", "the card", "a refund") for b in ("now", "today")]


@pytest.fixture
def frame():
    """All that pandas changes on the way to a file and back. Row n is of the kind n % 2."""
    rng, kind = np.random.default_rng(0), np.arange(30) % 2
    columns = {
        "amount": rng.normal(size=30) / 1000 + kind / 50,
        "items": pd.array([None, *(rng.integers(3, size=29) + 9 * kind[1:])], "Int64"),
        "channel": pd.Categorical(np.where(kind, "web", "shop")),
        "paid": kind == 1,
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(kind * 200 + np.arange(30), "D"),
        "coupon": [None, "N/A", "spring"] * 10,
    }
    return pd.DataFrame(columns, pd.Index([f"o{n}" for n in range(30, 0, -1)], name="order"))


def by_kind(i, j):
    return i % 2 == j % 2


def test_a_raw_frame_comes_back_on_its_own_index(frame):
    session, before = open_session(frame, 2).run(by_kind, 5), frame.copy()
    session.name_cluster(session.labels()[1], "online")
    frame.index, frame["cluster"] = range(30), 0
    result = session.to_frame()
    pd.testing.assert_frame_equal(result[before.columns], before)
    assert list(result["cluster_name"]) == ["", "online"] * 15
    assert list(result["cluster"]) == list(session.labels())
    assert list(result["confidence"]) == list(session.confidence())
    assert list(session.predict(before.iloc[:4, ::-1])) == list(session.labels()[:4])


def test_a_column_of_the_users_is_never_replaced(frame):
    frame = frame.assign(cluster="mine").set_axis([7] * 30)
    result = open_session(frame, ignore="cluster").to_frame()
    assert set(result["cluster"]) == {"mine"} and list(result.index) == [7] * 30
    assert result["cluster_2"].dtype.kind == "i"


@pytest.mark.parametrize("form", [list, tuple, np.array, iter, pd.Series])
def test_texts_in_any_sequence(form):
    session = open_session(form(TEXTS), 2, labels=["card", None, None, None, "refund", None])
    assert list(session.to_frame()["text"]) == TEXTS
    assert session.names[session.predict(["I want a refund"])[0]] == "refund"
    with pytest.raises(ActiveCCError, match="Put a text in a list"):
        session.predict("I want a refund")


def test_a_file_keeps_its_codes_and_gives_its_numbers(tmp_path):
    lines = [f"0211{n % 3},{n}.5,{2**60 + n},{'' if n else 'a'}" for n in range(12)]
    (tmp_path / "a.csv").write_text("\n".join(["zip,size,account id,tag", *lines]))
    session = open_session(tmp_path / "a.csv", label_column="tag")
    assert list(session.to_frame().iloc[0, :4]) == ["02110", 0.5, str(2**60), "a"]
    assert list(session.names.values()) == ["a"]


@pytest.mark.parametrize("options", ["", "--id-column order"])
def test_a_journal_of_label_resumes_on_the_path_and_on_the_frame(cli, frame, options):
    frame.to_csv("orders.csv", index=bool(options))
    cli(f"label orders.csv --journal j.jsonl -k 2 -o first.csv {options}", keys="n\ny\n")
    read = pd.read_csv("orders.csv")
    for data in ("orders.csv", None, read, frame):
        session = open_session(data, journal="j.jsonl")
        assert session.n_questions == 2
        assert list(session.labels()) == list(pd.read_csv("first.csv")["cluster"])
    session.run(by_kind, 3).name_cluster(session.labels()[0], "shop")
    cli("export j.jsonl -o second.csv")
    written = pd.read_csv("second.csv", keep_default_na=False)
    for column in ("cluster", "cluster_name"):
        assert list(written[column]) == list(session.to_frame()[column])


def test_a_journal_of_a_frame_resumes_in_the_commands(cli, frame):
    with open_session(frame, journal="j.jsonl", ignore=["coupon"], seed=3) as session:
        session.run(by_kind, 4)
    frame.to_csv("orders.csv", index=False)
    assert "name it with --data" in cli("export j.jsonl -o out.csv", status=2).err
    cli("export j.jsonl -o out.csv --data orders.csv")
    assert list(pd.read_csv("out.csv")["cluster"]) == list(session.labels())
    resumed = cli("label orders.csv --journal j.jsonl --json", keys="?\n")
    assert resumed.json["questions"] == 5 and "coupon: left out: --ignore" in resumed.err
    assert open_session(frame.drop(columns="coupon"), journal="j.jsonl").n_questions == 5
    assert open_session("j.jsonl").n_questions == 5


def test_the_first_question_is_that_of_the_commands(cli, shop):
    cli("label shop.csv --truth kind", keys="n\n")
    (answer,) = open_session(f"{shop}.journal.jsonl").answers
    question = open_session(shop, truth="kind").ask()
    assert (question.i, question.j) == (answer.i, answer.j)


def test_the_result_of_a_session_does_not_become_its_features(frame, tmp_path):
    first = open_session(frame, journal=tmp_path / "j.jsonl").run(by_kind, 3)
    again = open_session(first.to_frame().assign(noise=range(30)), journal=tmp_path / "j.jsonl")
    assert list(again.confidence()) == list(first.confidence())


@pytest.mark.parametrize("is_raw", [True, False])
def test_running_the_cell_again_takes_over(blobs, tmp_path, is_raw):
    def cell():
        path = tmp_path / "j.jsonl"
        return open_session(blobs[0], journal=path) if is_raw else Session(blobs[0], path=path)

    first = cell()
    first.tell((0, 1), True)
    second = cell()
    with pytest.raises(ActiveCCError, match="taken over by a newer session"):
        first.tell((0, 2), True)
    first.close()
    second.tell((0, 3), False)
    with cell() as third:
        assert (len(first.answers), len(third.answers)) == (1, 2)
        with pytest.raises(ActiveCCError, match="in use by another session"):
            cell()


def test_an_edited_frame_names_the_row_and_goes_on(frame, tmp_path):
    open_session(frame, journal=tmp_path / "j.jsonl").run(by_kind, 2)
    frame.iloc[4, 0] = 1
    with pytest.warns(ActiveCCWarning, match=r"1 row edited .*row 4 \(from 0\)"):
        assert open_session(frame, journal=tmp_path / "j.jsonl").n_questions == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"path": "x"}, "no option 'path'. A journal goes in journal="),
        ({"ignore": "price"}, "no column 'price'"),
        ({"scale": "big"}, "scale must be one of"),
        ({"n_clusters": 99}, "above the number of rows"),
        ({"labels": [1]}, "1 labels for 30 rows"),
        ({"data": []}, "no rows"),
        ({"data": 5}, "not of the type int"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_journal(frame, tmp_path, options, message):
    with pytest.raises(ActiveCCError, match=message):
        open_session(**{"data": frame, "journal": tmp_path / "j.jsonl"} | options)
    assert not list(Path(tmp_path).glob("*.jsonl"))


def test_a_column_of_classes_is_pointed_out(frame):
    with pytest.warns(ActiveCCWarning, match="pass it as truth="):
        open_session(frame.rename(columns={"channel": "label"}))


def test_session_points_to_open_session(frame, cli, shop):
    for raw in (frame, frame[["items"]], TEXTS, "shop.csv"):
        with pytest.raises(ActiveCCError, match=r"open_session\(data\)"):
            Session(raw)
    cli("label shop.csv --journal j.jsonl")
    with pytest.raises(ActiveCCError, match=r"open_session\(data, journal"):
        Session(np.eye(45), path="j.jsonl")


@pytest.mark.filterwarnings("ignore:.*follow their rows' ids")
@pytest.mark.parametrize("id_column", [None, "sku"])
def test_askable_survives_a_resume(cli, shop, id_column):
    open_session(shop, journal="j.jsonl", id_column=id_column, askable=range(10)).close()
    if id_column:
        pd.read_csv(shop)[::-1].to_csv(shop, index=False)
    cli("label shop.csv --journal j.jsonl", keys="n\nn\nn\n")
    session = open_session("j.jsonl")
    asked = session.to_frame()["sku"][session.constraints.pairs.ravel()]
    assert len(asked) == 6 and set(asked) <= {f"P{n}" for n in range(10)}


def test_a_session_of_a_table_can_be_pickled(frame):
    session = open_session(frame)
    session.tell((0, 1), False)
    copy = pickle.loads(pickle.dumps(session))
    assert copy.to_frame().equals(session.to_frame())
    assert list(copy.dataset.table.rows()) == list(session.dataset.table.rows())
    assert copy.ask() == session.ask()
