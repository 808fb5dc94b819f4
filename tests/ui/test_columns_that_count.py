"""Each face says which columns count, and still shows all of them."""

import pytest
from rich.console import Console

from activecc import LabelOracle, open_session
from activecc.ui.controller import cards
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.terminal.questions import question_screen
from activecc.ui.web.scopes import Scope

SENTENCE = "The groups depend on 1 of the 12 columns: “[b]plan”."


@pytest.fixture
def orders(make_orders):
    return make_orders(100).rename(columns={"plan": "[b]plan"})


@pytest.fixture
def controller(orders):
    session = open_session(orders, labels=orders["[b]plan"].where(orders.index < 30))
    return AnnotatorController(session.dataset, session)


def screen_of(controller):
    console = Console(width=80, height=24, color_system=None)
    with console.capture() as drawn:
        console.print(question_screen(controller, controller.prompt(), "", console.size))
    return drawn.get()


@pytest.mark.parametrize("mode", ["pairs", "choices"])
def test_the_terminal_says_it_within_the_window(controller, mode):
    controller.switch(mode)
    screen = screen_of(controller)
    assert SENTENCE in screen
    assert len(screen.splitlines()) <= 24


def test_a_question_has_all_columns_and_those_that_count_first(controller, orders):
    names = [field["name"] for field in cards.question(controller)["fields"]]
    assert names == ["[b]plan", *orders.columns.drop("[b]plan")]
    assert controller.digest(0).startswith("[b]plan: ")
    assert cards.dependence(controller)["message"] == SENTENCE


def test_a_spot_check_gives_no_hint(controller, orders):
    controller.prompt()
    controller.begin_check(5)
    assert [field["name"] for field in cards.question(controller)["fields"]] == list(orders)
    assert "depend" not in screen_of(controller)


def test_the_commands_say_it(cli, orders):
    orders.assign(truth=orders["[b]plan"]).to_csv("o.csv", index=False)
    assert SENTENCE in cli("simulate o.csv --truth truth --budget 25 --no-baseline").out
    orders.assign(known=orders["[b]plan"].where(orders.index < 30)).to_csv("o.csv", index=False)
    assert SENTENCE in cli("label o.csv --label-column known", "q\n").out
    found = cli("export o.csv.journal.jsonl --json").json["relevance"]
    assert found == {"message": SENTENCE, "columns": {"[b]plan": 1.0}}


def test_the_map_takes_up_weights_that_have_lasted(orders):
    session, plans = open_session(orders), orders["[b]plan"].to_numpy()
    scope = Scope(0, None, orders.index, {"": AnnotatorController(session.dataset, session)})
    chosen, editions = [], []
    for _ in range(30):
        session.run(LabelOracle(plans), budget=1)
        scope.follow_weights()
        chosen.append(session.weighting().chosen)
        editions.append(scope.edition)
    assert chosen[-1] == ["[b]plan"]
    assert editions[-1] > 0
    assert not any(editions[: [*map(bool, chosen)].index(True) + 5])
    atlas = scope.atlas()
    apart = ((atlas.points[:, None] - atlas.points) ** 2).sum(axis=2)
    assert (plans[atlas.rows[apart.argsort()[:, 1]]] == plans[atlas.rows]).all()
    assert scope.atlas() is atlas
