"""The answers that stand after some steps."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from activecc._arrays import Pair
from activecc.annotators.votes import Votes
from activecc.constraints import ConstraintSet
from activecc.errors import InputError
from activecc.oracles.language_model import is_model
from activecc.session.events import (
    Answer,
    Choose,
    Confirm,
    Move,
    Retract,
    Revise,
    Step,
    is_own,
    is_shared,
    reaches,
)
from activecc.session.placings import Placings

Change = TypeVar("Change", Revise, Retract)


class StandingAnswers:
    """What some steps add up to, on data of `n_rows`.

    Attributes
    ----------
    answers : in order, with the pairs that choices and moves stand for
    asked : each pair that was ever put to someone, with those annotators
    """

    def __init__(self, steps: Iterable[Step] = (), n_rows: int | None = None) -> None:
        self.answers: list[Answer] = []
        self.asked: dict[Pair, set[str | None]] = {}
        self._placings = Placings()
        self._choices: list[Choose] = []
        self._votes = Votes(ConstraintSet(n_rows=n_rows))
        self._n_in_votes = 0
        for step in steps:
            self.take(step)

    @property
    def n_questions(self) -> int:
        """What the answers have cost."""
        return len(self._choices) + sum(not (a.imported or a.via) for a in self.answers)

    @property
    def pile_leaders(self) -> list[int]:
        return self._placings.leaders()

    @property
    def votes(self) -> Votes:
        """The answers other than don't-knows. New ones extend the set and its closure."""
        if known := [a for a in self.answers[self._n_in_votes :] if a.same is not None]:
            more = ConstraintSet.from_pairs(
                np.array([(a.i, a.j) for a in known]),
                [bool(a.same) for a in known],
                weights=[a.weight for a in known],
                annotators=[a.annotator for a in known],
            )
            binding = np.r_[self._votes.binding, [a.confirmed for a in known]]
            self._votes = Votes(self._votes.constraints.extended(more), binding)
        self._n_in_votes = len(self.answers)
        return self._votes

    def on_pair(self, i: int, j: int) -> list[Answer]:
        return [answer for answer in self.answers if (answer.i, answer.j) == (i, j)]

    def changeable(self, i: int, j: int, annotator: str | None) -> list[Answer]:
        """Of each side of a pair, the annotator's own answers, or else the shared ones."""
        said = self.on_pair(i, j)
        own_sides = {answer.same for answer in said if is_own(answer, annotator)}
        return [
            answer
            for answer in said
            if is_own(answer, annotator) or (is_shared(answer) and answer.same not in own_sides)
        ]

    def choices_for(self, row: int, annotator: str | None) -> list[Choose]:
        return [c for c in self._choices if (c.row, c.annotator) == (row, annotator)]

    def narrowed(self, change: Change) -> Change:
        """The change, with the least reach that lets it change something."""
        annotator, is_revision = change.annotator, isinstance(change, Revise)
        widest = replace(change, reach="shared")
        reached = [a for a in self.changeable(change.i, change.j, annotator) if reaches(widest, a)]
        differing = [a for a in reached if is_revision and a.same != change.same]
        if aimed_at := differing or reached:
            has_own = any(is_own(answer, annotator) for answer in aimed_at)
            return replace(change, reach="own") if has_own else widest
        said = [answer for answer in self.answers if reaches(change, answer)]
        if not said:
            by = "" if annotator is None else f" by {annotator}"
            raise InputError(f"There is no answer{by} on the pair {(change.i, change.j)}.")
        # Only a call without a name gets here. A model's answers were paid for, and stay.
        if not is_revision and all(is_model(answer.annotator) for answer in said):
            raise InputError(f"To withdraw a model's answer, pass annotator={said[0].annotator!r}.")
        return replace(change, reach="people")

    def take(self, step: Step) -> None:
        if isinstance(step, Answer):
            self._add([step])
        elif isinstance(step, Choose):
            self._choose(step)
        elif isinstance(step, Move):
            self._move(step)
        elif isinstance(step, Confirm):
            self._confirm(step)
        else:
            self._change(step)

    def _add(self, answers: Iterable[Answer]) -> None:
        for answer in answers:
            self.answers.append(answer)
            self.asked.setdefault((answer.i, answer.j), set()).add(answer.annotator)

    def _rewrite(self, answers: list[Answer]) -> None:
        """A closure cannot forget, so the votes start afresh."""
        self.answers = answers
        self._votes, self._n_in_votes = Votes(self._votes.constraints[:0]), 0

    def _choose(self, choice: Choose) -> None:
        if choice.corrects:
            earlier = self.choices_for(choice.row, choice.annotator)
            ended = {answer for one in earlier for answer in _pairs_of(one)}
            self._choices = [one for one in self._choices if one not in earlier]
            self._rewrite([a for a in self.answers if replace(a, confirmed=False) not in ended])
        if choice.examples or not choice.corrects:
            self._choices.append(choice)
        self._add(_pairs_of(choice))

    def _move(self, move: Move) -> None:
        before = self._placings.links()
        self._placings.take(move)
        after = self._placings.links()
        gone, moved = before.keys() - after.keys(), set(move.rows)
        held = {(a.i, a.j, a.same) for a in self.answers if a.via == "move" and a.confirmed}
        self._rewrite(
            [a for a in self.answers if a.via != "move" or (a.i, a.j, a.same) not in gone]
        )
        self._add(
            Answer(*link, confirmed=True, annotator=move.annotator, via="move")
            for link in after
            if link not in held and (link not in before or moved & set(link[:2]))
        )

    def _confirm(self, step: Confirm) -> None:
        self._rewrite(
            [
                replace(a, confirmed=a.same is step.same) if (a.i, a.j) == (step.i, step.j) else a
                for a in self.answers
            ]
        )

    def _change(self, change: Revise | Retract) -> None:
        is_ended = [reaches(change, answer) for answer in self.answers]
        left = [answer for answer, ended in zip(self.answers, is_ended, strict=True) if not ended]
        if isinstance(change, Revise):
            revised = Answer(change.i, change.j, change.same, annotator=change.annotator)
            left.insert([*is_ended, True].index(True), revised)
        self._rewrite(left)
        self.asked.setdefault((change.i, change.j), set()).add(change.annotator)


def _pairs_of(choice: Choose) -> Iterator[Answer]:
    said: list[tuple[int, bool | None]]
    said = [(other, None if choice.skipped else False) for other in choice.refused]
    for other, same in said + ([] if choice.chosen is None else [(choice.chosen, True)]):
        i, j = sorted((choice.row, other))
        yield Answer(i, j, same, annotator=choice.annotator, via="choice")
