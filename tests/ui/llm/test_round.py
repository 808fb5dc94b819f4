"""`activecc label --llm`, against a mock that knows the shop's kinds."""

import os
import signal
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from activecc import Session
from activecc.session.journal import Journal
from activecc.ui.cli.journals import reopen
from activecc.ui.llm.referrals import ABSTAINED, refer, waiting
from activecc.ui.llm.standing import standings

JOURNAL = Path("shop.csv.journal.jsonl")
MODEL = "model:tiny"


def rightly(mock, request):
    a, b = ((float(r["price"]) > 15, float(r["mass"]) > 10) for r in mock.records(request))
    return "same" if a == b else "different"


def answers():
    return reopen(Journal.read(JOURNAL), "shop.csv").session.answers


def times_answered(mock, failed=()):
    kept = [r for number, r in enumerate(mock.requests, 1) if number not in failed]
    return Counter(str(mock.records(request)) for request in kept)


@pytest.fixture
def label(cli, shop, mock):
    mock.reply = lambda _, request: rightly(mock, request)
    line = f"label shop.csv --truth kind --id-column sku --llm tiny --llm-url {mock.url}"
    return lambda more, **options: cli(f"{line} --llm-same Alike. {more}", **options)


def test_a_round_says_what_goes_where_and_marks_its_answers(label, cli, mock, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key")
    done = label("--llm-budget 10 --json")
    assert f"up to 10 pairs of records to tiny at {mock.url}" in done.err
    assert "the key in OPENAI_API_KEY. Columns sent: price, mass." in done.err
    assert {name for r in mock.requests for one in mock.records(r) for name in one} == {
        "price",
        "mass",
    }
    assert [a.annotator for a in answers()] == [MODEL] * 10
    assert all(a.same == (a.i % 3 == a.j % 3) for a in answers())
    assert [(m["annotator"], m["like_a_coin"]) for m in done.json["models"]] == [(MODEL, False)]
    cli(f"export {JOURNAL} --constraints said.csv")
    assert set(pd.read_csv("said.csv")["annotator"]) == {MODEL}
    assert "sk-not" not in done.out + done.err
    assert not any(b"sk-not" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_the_same_command_buys_nothing_more(label, mock):
    label("--llm-budget 5")
    assert "nothing is sent" in label("--llm-budget 5", keys="u\n").err
    assert len(mock.requests) == 5
    assert label("--llm-budget 7 --json").json["models"][0]["dont_know"] == 0
    assert list(times_answered(mock).values()) == [1] * 7


def test_a_preview_sends_nothing_and_shows_only_the_chosen_columns(label, mock):
    shown = label("--llm-preview --llm-column sku").out
    assert 'Record A: {"sku": "P' in shown and "price" not in shown and not mock.requests
    assert "price" not in label("--llm-preview --ignore price").out


def test_an_error_loses_no_answer_of_its_batch(label, mock):
    together = threading.Barrier(4, timeout=60)

    def reply(number, request):
        if number <= 8:
            together.wait()
        return (500, "down") if number == 6 else rightly(mock, request)

    mock.reply = reply
    assert "holds 7 answers" in label("--llm-budget 12 --llm-retries 0", status=2).err
    label("--llm-budget 12")
    assert list(times_answered(mock, failed=[6]).values()) == [1] * 12 == [1] * len(answers())


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_waits_for_the_answers_on_their_way(label, mock):
    def interrupt():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    together = threading.Barrier(4, interrupt, timeout=60)
    mock.reply = lambda _, request: (together.wait(), rightly(mock, request))[1]
    assert "holds 4 answers" in label("--llm-budget 12", status=130).err
    assert len(answers()) == len(mock.requests) == 4


def test_a_model_that_gives_no_answers_is_not_paid_for_long(label, mock):
    mock.reply = lambda *_: "\x1b[31mWell, it depends"
    said = label("--llm-budget 500").err
    assert "Well, it depends" in said and "\x1b" not in said
    assert 20 <= len(mock.requests) < 24 and {a.same for a in answers()} == {None}


def test_the_person_gets_the_models_pairs_as_second_opinions(label, mock):
    mock.reply = lambda number, request: "unsure" if number == 1 else rightly(mock, request)
    done = label("--llm-budget 8 --llm-at-once 1 --llm-review 2", keys="n\nn\n")
    bought, own = answers()[:8], answers()[8:]
    assert ABSTAINED in done.out and [a.annotator for a in own] == [None, None]
    assert (own[1].i, own[1].j) == (bought[0].i, bought[0].j)
    assert (own[0].i, own[0].j) in [(a.i, a.j) for a in bought[1:]]
    assert "of 1 check." in done.err


@pytest.mark.parametrize("habit", ["same", "different", "coin", "right"])
def test_a_model_no_better_than_a_coin_is_called_that(label, mock, habit):
    tosses = np.random.default_rng(0).choice(["same", "different"], 100).tolist()
    if habit != "right":
        mock.reply = lambda number, _: tosses[number] if habit == "coin" else habit
    said = label("--llm-budget 40 --llm-at-once 1").err
    assert said.count("no better than a coin") == (habit != "right")


def test_referrals_hold_what_seems_wrong_and_wait_for_a_person(blobs):
    X, y = blobs
    session = Session(X, 3, random_state=0)
    for i, j in zip(range(40), range(1, 41), strict=True):
        session.tell((i, j), bool(y[i] == y[j]), annotator=MODEL)
    wrong = 0, int(np.flatnonzero(y != y[0])[5])
    session.tell(wrong, True, annotator=MODEL)
    session.tell((70, 71), None, annotator=MODEL)
    referrals = refer(session, MODEL, 3)
    assert [(r.i, r.j) for r in referrals[1:]] == [wrong, (70, 71)]
    session.tell(wrong, False, annotator="ana")
    assert waiting(referrals, session) == [referrals[0], referrals[2]]
    assert [(s.checked, s.agreed, s.dont_know) for s in standings(session)] == [(1, 0, 1)]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--llm tiny --llm-same A.", "--llm-url"),
        ("--llm tiny --llm-url {url}", "--llm-same"),
        ("--llm-url {url}", "needs --llm MODEL"),
        ("--llm tiny --llm-same A. --llm-url {host}", "must have the form"),
        ("--llm tiny --llm-same A. --llm-url http://me:secret@{host}", "no password"),
        ("--llm tiny --llm-same A. --llm-url {url} --llm-key-variable secret", "is not set"),
        ("--llm tiny --llm-same A. --llm-url {url} --llm-timeout 0", "above 0"),
        ("--llm tiny --llm-same A. --llm-url {url} --llm-column kind", "never sent"),
    ],
)
def test_a_mistake_sends_nothing(cli, shop, mock, monkeypatch, flags, cause):
    monkeypatch.setenv("OPENAI_BASE_URL", mock.url)
    flags = flags.format(url=mock.url, host=mock.url.removeprefix("http://"))
    said = cli(f"label shop.csv --truth kind {flags}", status=2).err
    assert cause in said and "secret" not in said and not mock.requests


def test_a_model_sorts_one_group_into_sub_groups(label, mock):
    result = label("--refine 0 --llm-budget 3 --llm-review 0 --json").json
    assert (result["questions"], result["refined"]["questions"]) == (0, 3)
    assert [model["annotator"] for model in result["models"]] == [MODEL]


def test_a_spot_check_is_left_to_the_person(label):
    label("--llm-budget 6 --spot-check 3", keys="n\n")
    done = label("--llm-budget 12 --json", keys="n\n")
    assert (done.json["accuracy"]["n_judged"], done.json["accuracy"]["n_left"]) == (2, 1)
    assert [a.annotator for a in answers()] == ([MODEL] * 6 + [None]) * 2
