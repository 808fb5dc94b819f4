"""The real program, through a pty."""

import os
import re
import signal
import sys
from pathlib import Path

import pandas as pd
import pytest

from activecc.session.event_log import EventLog
from activecc.session.journal import Journal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pty")


@pytest.fixture
def start(needs, tmp_path):
    needs("pexpect")
    import pexpect

    children = []

    def start(arguments):
        command = ["-m", "activecc", "label", *arguments.split()]
        sized_by_pty = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        child = pexpect.spawn(
            sys.executable,
            command,
            cwd=tmp_path,
            env=sized_by_pty | {"TERM": "xterm", "PYTHONUTF8": "1"},
            dimensions=(24, 80),
            encoding="utf-8",
            timeout=120,
        )
        children.append(child)
        return child

    yield start
    for child in children:
        child.close(force=True)


def screen(child, title):
    """The text from `title` to the line of keys, without colours."""
    child.expect_exact(title)
    child.expect_exact("quit")
    return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", title + child.before)


def set_as_a_shell_does(child):
    import termios

    mode = termios.tcgetattr(child.child_fd)
    mode[3] |= termios.ICANON | termios.ECHO
    termios.tcsetattr(child.child_fd, termios.TCSANOW, mode)


@pytest.mark.slow
def test_keys_a_kill_and_a_resume(start, cli, shop):
    child = start("shop.csv --truth kind")
    shown = screen(child, "Question 1")
    assert "price" in shown and "kind" not in shown
    for nothing in ("\r", "x", " ", "\x1bOy", "any pasted text"):
        child.send(nothing)
        screen(child, "Question 1")
    for key, title in zip("ny?u", ("2", "3", "4", "3"), strict=True):
        child.send(key)
        screen(child, f"Question {title}")
    assert "in use by another session" in cli("label shop.csv", status=2).err
    child.kill(signal.SIGKILL)
    child.wait()

    child = start("shop.csv --truth kind")
    screen(child, "Question 3")
    set_as_a_shell_does(child)
    child.kill(signal.SIGCONT)  # as on return from Ctrl-Z
    assert child.waitnoecho()
    child.send("n")
    screen(child, "Question 4")
    child.sendintr()
    child.expect_exact("3 questions answered")
    assert "Traceback" not in child.before + child.read() and child.wait() == 0
    journal = Journal.read("shop.csv.journal.jsonl")
    journal.detach()
    said = [getattr(event, "same", "undo") for event in EventLog(journal.events).events]
    assert said == [False, True, None, "undo", False]
    assert len(pd.read_csv("shop.clusters.csv")) == 45


def test_wide_and_hostile_records_stay_text_within_the_window(start, cli):
    hostile = "[bold red]x[/nope] \x1b]0;title\x07 \x1b[2J"
    frame = pd.DataFrame({f"measure {n}": [n, n * 2.5, 0.5, 7] for n in range(40)})
    frame.insert(0, "[link]note", [f"{hostile} {word * 3} and so on" for word in "abcd"])
    frame.to_csv("wide.csv", index=False)
    child = start("wide.csv --pairs")
    first = screen(child, "Question 1")
    assert "[bold red]x[/nope]" in first and "[link]note" in first
    assert "\x07" not in child.before and "\x1b[2J" not in child.before
    lines = first.split("\r\n")
    assert len(lines) <= 24 and max(map(len, lines)) <= 80 and "page 1 of" in first
    child.send("m")
    assert "measure 20" in screen(child, "Question 1")
    child.send("q")
    child.read()
    assert child.wait() == 0 and not Path("wide.clusters.csv").exists()


def test_choosing_and_typing_on_a_cyrillic_layout_then_sigterm(start, shop):
    child = start("shop.csv --truth kind")
    screen(child, "Question 1")
    child.send("с")
    assert len(screen(child, "Which group").split("\r\n")) < 24
    for key, shown in [("а", "name a new one"), ("Сыр", "A new group: Сыр"), ("\x1b", "quit")]:
        child.send(key)
        child.expect_exact(shown)
    for key, shown in [("f", "name a new one"), ("quincex\x7f\r", "to “quince”")]:
        child.send(key)
        child.expect_exact(shown)
    child.kill(signal.SIGTERM)
    assert "Wrote the clusters" in child.read() and child.wait() == 0
    assert "quince" in set(pd.read_csv(shop.with_name("shop.clusters.csv"))["cluster_name"])


@pytest.mark.parametrize("ending", ["two interrupts", "closed"])
def test_the_result_is_written_however_it_ends(start, shop, ending):
    child = start("shop.csv --truth kind")
    screen(child, "Question 1")
    child.send("n")
    screen(child, "Question 2")
    if ending == "closed":
        child.ptyproc.fileobj.close()
    else:
        child.sendintr()
        child.sendintr()
        assert "Traceback" not in child.read()
    child.wait()
    assert len(pd.read_csv(shop.with_name("shop.clusters.csv"))) == 45
    assert ending != "closed" or child.exitstatus == 0


def test_a_spot_check_hides_the_groups_and_ends_in_its_result(start, shop):
    child = start("shop.csv --truth kind --spot-check 2")
    for left in "2 random pairs", "1 random pair":
        assert "■" not in screen(child, left)
        child.send("n")
    assert "Measured on 2 random pairs" in screen(child, "How right are the groups?")
    child.send("s")
    screen(child, "100 random pairs")
