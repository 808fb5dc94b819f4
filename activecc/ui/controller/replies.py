"""What a question box sends: each reply names its question, and counts for no other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from activecc._arrays import Pair
from activecc.errors import InputError
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.duplicates.views import duplicate_views
from activecc.ui.controller.prompts import ChoicePrompt, Prompt, ProposalPrompt


class Outdated(InputError):
    """The action was chosen in a view that no longer holds."""

    def __init__(self, what_now: str = "It now shows the current question.") -> None:
        super().__init__(f"That was not recorded: the page was out of date. {what_now}")


def take(controller: AnnotatorController, message: Mapping[str, Any]) -> str:
    """Do what the message says, and return what to tell the person."""
    action = message.get("action")
    if action == "undo":
        return controller.undo()
    if action == "mode":
        controller.switch(message.get("mode"))
        return ""
    if action == "check":
        return controller.begin_check(message["size"])
    if action == "end-check":
        return controller.end_check()
    if action == "answer":
        prompt = controller.prompt()
        if not isinstance(prompt, Prompt) or sorted(message["pair"]) != sorted(prompt.rows):
            raise Outdated
        return controller.answer(prompt, message["same"])
    if action == "decide":
        return _decide(controller, message)
    if action in ("take-out", "join", "keep"):
        return _reshape(controller, action, message["things"])
    if action not in ("choose", "found", "skip"):
        raise InputError(f"There is no action {action!r}.")
    choice = controller.shown_choice()
    if choice is None or message["row"] != choice.row:
        raise Outdated
    if action == "choose":
        return _choose(controller, choice, message.get("example"), message.get("member"))
    if action == "found":
        return controller.found(choice, message["name"], bool(message.get("own")))
    return controller.skip(choice)


def _reshape(controller: AnnotatorController, action: str, seen: Sequence[Pair]) -> str:
    """Each row comes with the size of its thing as the person saw it, which must still hold."""
    rows, things = [row for row, _ in seen], duplicate_views(controller.views).things()
    if not rows or not all(0 <= row < len(controller.dataset) for row in rows):
        raise InputError("Give one or more of the table's rows.")
    own = things.thing_of[rows]
    is_as_seen = things.sizes[own].tolist() == [size for _, size in seen]
    if not is_as_seen or len(set(own)) != (2 if action == "join" else 1):
        raise Outdated("That group has changed meanwhile.")
    if action == "join":
        return controller.join((rows[0], rows[-1]))
    return controller.take_out(rows) if action == "take-out" else controller.keep_together(rows[0])


def _decide(controller: AnnotatorController, message: Mapping[str, Any]) -> str:
    prompt, meant = controller.prompt(), (message["kind"], tuple(message["clusters"]))
    if isinstance(prompt, ProposalPrompt) and meant == (
        prompt.proposal.kind,
        prompt.proposal.clusters,
    ):
        return controller.decide(prompt, message["accepts"])
    raise Outdated("The groups have changed, and that is no longer proposed.")


def _choose(
    controller: AnnotatorController, choice: ChoicePrompt, example: int | None, member: int | None
) -> str:
    """A group is known by a row, since a colleague's answer may have given its id to other rows.

    That is the `example` of an option, or the `member` of a group that was found by typing.
    """
    if example is None and member is not None:
        return controller.choose_group(choice, int(controller.session.labels([member])[0]))
    if example not in (None, *choice.examples):
        raise Outdated
    return controller.choose(choice, example)
