"""Ask a question, wait for a key, act."""

from __future__ import annotations

from dataclasses import dataclass

from rich.console import Console

from activecc.errors import FileError, InputError
from activecc.session.accuracy import UNMEASURED, USUAL_SIZE
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.prompts import WORDS, AnyPrompt, ChoicePrompt, Prompt, ProposalPrompt
from activecc.ui.controller.views import MODES
from activecc.ui.terminal import keys
from activecc.ui.terminal.duplicates import ThingList
from activecc.ui.terminal.finder import NewName, find_group
from activecc.ui.terminal.groups import GroupList
from activecc.ui.terminal.questions import (
    accuracy_screen,
    doubt_screen,
    followers_screen,
    question_screen,
)
from activecc.ui.terminal.window import Window, open_window

_ANSWERS = {"y": True, "n": False, "?": None}
_MOST_DOUBTS = 200


def run_terminal(
    controller: AnnotatorController, console: Console, start: int | None = None
) -> None:
    """Ask until the person quits, the input ends, or a signal asks to stop.

    The first questions are inside the refined group `start`, if one is given.
    """
    with open_window(console) as window:
        if start is not None:
            _Terminal(controller.within(start), window).ask()
        _Terminal(controller, window).ask()


@dataclass
class _Terminal:
    _controller: AnnotatorController
    _window: Window

    def ask(self) -> None:
        """It returns only from inside a group, when the person goes back to all groups."""
        controller, window, notice = self._controller, self._window, ""
        if window.is_piped:
            controller.ask_no_proposals()
        # In a pipe these take a whole word, so that a stray c in a script stays harmless.
        words, letters = [*MODES, "groups"], "cg"
        if controller.session.finds_duplicates:
            words, letters = ["duplicates"], "d"
        others = ["u", "r", "a", *(words if window.is_piped else letters)]
        others += ["b"] if controller.inside else []
        was_checking = False
        while True:
            prompt = controller.prompt()
            is_checking = isinstance(prompt, Prompt) and prompt.n_left > 0
            if was_checking and not is_checking and controller.views.accuracy():
                # The result gets a screen of its own, so that nobody answers on past it unawares.
                was_checking, notice = False, notice if window.is_piped else self._accuracy()
                continue
            was_checking = is_checking
            screen = question_screen(controller, prompt, notice, window.console.size)
            openers = ["f"] if isinstance(prompt, ChoicePrompt) else []
            if window.drop_early(openers):
                notice += " Keys pressed before this question appeared were ignored."
                screen = question_screen(controller, prompt, notice.strip(), window.console.size)
            answers = [*_ANSWERS] if prompt else []
            if isinstance(prompt, ChoicePrompt):
                answers = [*(str(n + 1) for n in range(len(prompt.options))), "n", "?", "f"]
            shows = ["s"] if controller.followers and not window.is_piped else []
            actions = ["u", "end" if window.is_piped else "e"] if is_checking else others + shows
            if (key := window.choose(screen, [*answers, *actions], openers)) == "b":
                return
            try:
                notice = self._reply(prompt, key) if prompt and key in answers else self._do(key)
            except (FileError, InputError) as error:
                if window.is_piped:
                    raise
                notice = f"Not saved. {error}"

    def _do(self, key: str) -> str:
        if key == "u":
            return self._controller.undo()
        if key == "r":
            return self._review()
        if key == "a":
            return self._accuracy()
        if key in ("e", "end"):
            return self._controller.end_check()
        if key == "s":
            self._window.choose(followers_screen(self._controller), ["b", keys.ESCAPE])
        elif key in ("d", "duplicates"):
            ThingList(self._controller, self._window).browse()
        elif key in ("g", "groups"):
            if (cluster := GroupList(self._controller, self._window).browse()) is not None:
                _Terminal(self._controller.within(cluster), self._window).ask()
        else:
            self._controller.switch(key if key in MODES else None)
        return ""

    def _reply(self, prompt: AnyPrompt, key: str) -> str:
        controller = self._controller
        if isinstance(prompt, ProposalPrompt):
            return controller.decide(prompt, _ANSWERS[key])
        if isinstance(prompt, Prompt):
            said, told = WORDS[_ANSWERS[key]], controller.answer(prompt, _ANSWERS[key])
        elif key == "?":
            said, told = WORDS[None], controller.skip(prompt)
        elif key == "n":
            said, told = "none of these", controller.choose(prompt, None)
        elif key == "f":
            title = f"Which group does {controller.name(prompt.row)} belong to?"
            digest, own = (
                controller.digest(prompt.row),
                controller.views.unnamed_group_of(prompt.row),
            )
            group = find_group(controller, self._window, title, digest, may_found=True, own=own)
            if group is None:
                return ""
            if isinstance(group, NewName):
                return controller.found(prompt, group.name, group.own is not None)
            said, told = controller.title(group), controller.choose_group(prompt, group)
        else:
            option = prompt.options[int(key) - 1]
            said, told = controller.title(option.cluster), controller.choose(prompt, option.example)
        return f"Last answer: {said}. {told}".strip()

    def _accuracy(self) -> str:
        if self._window.is_piped:  # a screen of its own would swallow the answers that follow
            return self._controller.views.accuracy() or UNMEASURED
        self._window.drop_early()
        if self._window.choose(accuracy_screen(self._controller), ["s", "b", keys.ESCAPE]) == "s":
            return self._controller.begin_check(USUAL_SIZE)
        return ""

    def _review(self) -> str:
        """Go through the answers that are set aside, and return what to say."""
        controller, position, notice = self._controller, 0, ""
        while position < len(doubts := controller.doubts(_MOST_DOUBTS)):
            doubt = doubts[position]
            screen = doubt_screen(controller, doubt, f"{position + 1} of {len(doubts)}", notice)
            self._window.drop_early()
            key, stated = self._window.choose(screen, [*"cfwrb"]), doubt.constraint
            pair, same = (stated.i, stated.j), stated.must_link
            if key == "b":
                return ""
            if key == "c":
                notice = controller.confirm(pair, same)
            elif key == "f":
                notice = controller.revise(pair, not same)
            elif key == "w":
                notice = controller.retract(pair, same)
            else:
                position, notice = position + 1, ""
        return notice or controller.views.doubts().status()
