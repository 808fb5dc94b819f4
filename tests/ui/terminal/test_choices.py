"""A choice in the terminal: its examples, and a name that is typed at once."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from prompt_toolkit.input import create_pipe_input
from rich.console import Console

from activecc import ConstraintSet
from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions
from activecc.session import Session
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.terminal.keyboard import Keyboard
from activecc.ui.terminal.questions import question_screen
from activecc.ui.terminal.stopping import Stop

GREETING = "Dear team, I hope that this finds you well, and that you have a minute for me today. "
TOPICS = ["How do I reset the PIN?", "There is a fee to top up.", "The machine kept my card."]


@pytest.fixture
def pages(tmp_path, monkeypatch):
    """The first two pages of a choice among groups that have no name, nor a suggested one."""
    monkeypatch.setattr("activecc.describe.descriptions._ranked", lambda *_: ())
    texts = [f"{GREETING}{TOPICS[n % 3]} Case c{n // 3}." for n in range(15)]
    pd.DataFrame({"body": texts}).to_csv(tmp_path / "t.csv", index=False)
    how = DataOptions(text=("body",))
    dataset = Dataset(open_source(str(tmp_path / "t.csv"), how), how)
    apart = ConstraintSet([], [(0, 1), (1, 2), (0, 2)])
    session = Session(dataset.X, constraints=apart, random_state=0)
    controller = AnnotatorController(dataset, session, mode="choices")
    console = Console(width=80, height=24, color_system=None)
    screen, pages = question_screen(controller, controller.prompt(), "", console.size), []
    for screen.page in range(2):
        with console.capture() as drawn:
            console.print(screen)
        pages.append(drawn.get())
    return pages


def test_examples_skip_the_greeting_and_follow_in_full(pages):
    first, second = pages
    assert all(f"… {topic}" in first for topic in TOPICS) and first.count("Dear team") == 1
    assert "[m] the examples in full" in first and second.count("Dear team") > 2
    assert all(len(page.splitlines()) < 24 for page in pages)


def test_an_option_shows_no_number_but_its_key(pages):
    assert all(f"[{key}] ■ (Unnamed group)" in pages[0] for key in "123")


@pytest.mark.parametrize("is_early", [False, True])
def test_what_follows_f_at_once_is_its_text_but_is_not_entered(is_early):
    with create_pipe_input() as terminal, ThreadPoolExecutor() as pool:
        keyboard = Keyboard(terminal, Stop())
        terminal.send_text("fBig qu\r")
        assert not (is_early and keyboard.drop_early("f"))
        assert keyboard.read_key("1nf", "f") == "f"
        terminal.send_text("ince\r")
        assert pool.submit(keyboard.read_line, "", lambda _: None).result().text == "Big quince"
