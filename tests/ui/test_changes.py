"""Changing an answer leaves what others said, through the page's controller and a sheet alike."""

import pandas as pd
import pytest

from activecc import ActiveCCError, ConstraintSet, open_session
from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions
from activecc.ui.controller.annotator import AnnotatorController

LABEL, JOURNAL = "label shop.csv", "shop.csv.journal.jsonl"
OTHERS = [(True, None, 3, True), (True, "model:tiny", 1, False)]


def said(session):
    return [(a.same, a.annotator, a.weight, a.imported) for a in session.answers]


def controller_of(session, name):
    dataset = Dataset(open_source("shop.csv", DataOptions()), DataOptions())
    return AnnotatorController(dataset, session, annotator=name)


@pytest.fixture
def pair(cli, shop):
    """The one question of sheet.csv, on which an import and a language model have spoken."""
    cli(f"{LABEL} --write-sheet sheet.csv --questions 1")
    with open_session(JOURNAL) as session:
        question = session.ask_batch(1)[0]
    pair = question.i, question.j
    with open_session(JOURNAL, constraints=ConstraintSet([pair], weights=[3])) as session:
        session.tell(pair, True, "model:tiny")
    return pair


@pytest.mark.parametrize("name", ["ana", None])
def test_through_a_sheet(cli, pair, name):
    for word in ("same", "different"):
        pd.read_csv("sheet.csv", dtype=str).assign(answer=word).to_csv("sheet.csv", index=False)
        cli(f"{LABEL} --read-sheet sheet.csv" + (f" --annotator {name}" if name else ""))
    with open_session(JOURNAL) as session:
        assert (said(session), session.n_questions) == ([*OTHERS, (False, name, 1, False)], 2)


@pytest.mark.parametrize("name", ["ana", None])
def test_on_the_page(pair, name):
    with open_session(JOURNAL) as session:
        session.tell(pair, True, name)
        controller_of(session, name).revise(pair, False)
        assert (said(session), session.n_questions) == ([*OTHERS, (False, name, 1, False)], 2)


def test_nobody_withdraws_what_someone_else_said(pair):
    with open_session(JOURNAL) as session:
        session.tell(pair, False, "ben")
        with pytest.raises(ActiveCCError, match="no answer to withdraw"):
            controller_of(session, None).retract(pair, False)
        assert said(session) == [*OTHERS, (False, "ben", 1, False)]
