"""An answer that was given inside a group just as a colleague's step changed that group's rows."""

from __future__ import annotations

from dataclasses import replace

from activecc.ui.controller.prompts import ChoicePrompt, Prompt
from activecc.ui.web.scopes import Scope
from activecc.ui.web.steps import AnswerStep, ChoiceStep, Step


def carry_over(step: Step, older: Scope, now: Scope, token: str) -> bool:
    """Record it for the same records, if they are all still there, and say whether it was.

    Other steps speak of groups, which the person must first see again.
    """
    was, controller = older.controllers[token], now.controllers[token]
    if now.cluster != older.cluster or not isinstance(step, AnswerStep | ChoiceStep):
        return False
    if step.version != was.version:
        return False
    was.version += 1  # so that it counts once
    if isinstance(step, AnswerStep):
        if pair := now.places_of(older, step.pair):
            controller.answer(Prompt(pair[0], pair[1]), step.same)
        return bool(pair)
    shown = was.shown_choice()
    if shown is None or shown.row != step.row or step.action == "found" or step.member is not None:
        return False
    if not (rows := now.places_of(older, (shown.row, *shown.examples))):
        return False
    examples = dict(zip((None, *shown.examples), (None, *rows[1:]), strict=True))
    if step.example not in examples:
        return False
    moved = zip(shown.options, rows[1:], strict=True)
    prompt = ChoicePrompt(rows[0], tuple(replace(option, example=row) for option, row in moved))
    if step.action == "skip":
        controller.skip(prompt)
    else:
        controller.choose(prompt, examples[step.example])
    return True
