from concurrent.futures import ThreadPoolExecutor

import pytest
from prompt_toolkit.input import create_pipe_input

from activecc.ui.terminal.keyboard import Keyboard
from activecc.ui.terminal.keys import DOWN, ESCAPE, UP, Quit, TypedLine
from activecc.ui.terminal.stopping import Stop


@pytest.fixture
def terminal():
    with create_pipe_input() as terminal:
        yield terminal


@pytest.fixture
def keyboard(terminal):
    return Keyboard(terminal, Stop())


def press(terminal, keyboard, keys):
    terminal.send_text(keys)
    return keyboard.read_key(())


def edit(terminal, keyboard, keys, text="", show=lambda _: None):
    terminal.send_text(keys)
    with ThreadPoolExecutor() as pool:  # the browser tests leave an event loop in this thread
        return pool.submit(keyboard.read_line, text, show).result()


def test_a_key_counts_and_pasted_text_does_not(terminal, keyboard):
    keys = {"Y": "y", "n\r": "n", "\x1b[B": DOWN, "\x1b[Z": UP, "\x1b": ESCAPE}
    keys |= {"yy": "", "\x1bOy": "", "x" * 1024 + "y": ""}
    assert {typed: press(terminal, keyboard, typed) for typed in keys} == keys


def test_keys_typed_ahead_are_dropped(terminal, keyboard):
    terminal.send_text("nn")
    assert keyboard.drop_early() and not keyboard.drop_early()
    assert press(terminal, keyboard, "y") == "y"


@pytest.mark.parametrize("early", ["nq", "nй", "\x03n", "\x04"])
def test_a_quit_typed_ahead_counts(terminal, keyboard, early):
    terminal.send_text(early)
    keyboard.drop_early()
    with pytest.raises(Quit):
        press(terminal, keyboard, "y")


@pytest.mark.parametrize(
    ("language", "typed"), [("ru_RU.UTF-8", "нТгй"), ("C", "нтгй"), ("sr_RS.UTF-8", "зНуљ")]
)
def test_cyrillic_letters_stand_for_their_keys(terminal, monkeypatch, language, typed):
    monkeypatch.setenv("LC_ALL", language)
    keyboard = Keyboard(terminal, Stop())
    assert [press(terminal, keyboard, key) for key in typed] == ["y", "n", "u", "q"]
    assert edit(terminal, keyboard, "Нё\r").text == "Нё"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("\x1b[D\x1b[Dx\r", TypedLine("red fxox", 6)),
        ("\x17hen\r", TypedLine("red hen", 7)),
        ("\x15\r", TypedLine("")),
        ("\x1b[B\x7f\t\t\t\x1b[A\r", TypedLine("red fo", 6, moves=2)),
        ("es\x1b", None),
    ],
)
def test_a_line_is_edited(terminal, keyboard, keys, expected):
    assert edit(terminal, keyboard, keys, "red fox") == expected


def test_the_rest_of_a_pasted_text_answers_nothing(terminal, keyboard):
    assert edit(terminal, keyboard, "first\ny").text == "first"
    assert keyboard.drop_early() and press(terminal, keyboard, "n") == "n"


def test_a_signal_ends_the_typing(terminal):
    stop = Stop()
    with pytest.raises(Quit):
        edit(terminal, Keyboard(terminal, stop), "half", show=lambda _: stop.handle(15, None))
