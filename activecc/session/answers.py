"""The answers that stand after some steps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import TypeVar

from activecc._arrays import Pair
from activecc.errors import InputError
from activecc.oracles.language_model import is_model
from activecc.session.checkpoint import Checkpoint
from activecc.session.events import (
    Answer,
    Choose,
    Confirm,
    EndCheck,
    Merge,
    Move,
    Retract,
    Revise,
    Shaping,
    SpotCheck,
    Step,
    is_import,
    is_own,
    is_shared,
    reaches,
)
from activecc.session.groups import Groups
from activecc.session.tally import Tally

Change = TypeVar("Change", Revise, Retract)


class StandingAnswers:
    """What some steps add up to, on data of `n_rows`.

    Attributes
    ----------
    asked : each pair that was ever put to someone, with those annotators
    checks : the spot checks, the latest last
    """

    def __init__(
        self,
        steps: Iterable[Step | Checkpoint] = (),
        n_rows: int | None = None,
        inherited: Sequence[Answer] = (),
    ) -> None:
        self._groups = Groups()
        self._shapings: list[Shaping] = []
        self.asked: dict[Pair, set[str | None]] = {}
        self.checks: tuple[SpotCheck, ...] = ()
        self._said: list[Answer] = []
        self._choices: list[Choose] = []
        self._n_rows, self._inherited, self._n_asked_moves = n_rows, inherited, 0
        self._tally: Tally | None = None
        for step in steps:
            self.take(step)

    def after(self, step: Shaping) -> StandingAnswers:
        """What would stand after one more step."""
        trial = copy(self)
        trial._set_groups(self.groups)  # noqa: SLF001
        trial.take(step)
        return trial

    @property
    def groups(self) -> Groups:
        """Those that people have named or shaped. A run of such steps takes one copy of them."""
        if self._shapings:
            self._set_groups(self._groups.after(*self._shapings))
        return self._groups

    def _set_groups(self, groups: Groups) -> None:
        self._groups, self._shapings = groups, []

    @property
    def answers(self) -> list[Answer]:
        """The pairs that moves stand for, and then the others in order."""
        return self.groups.links + self._said

    @property
    def n_questions(self) -> int:
        """What the answers have cost."""
        n_pairs = sum(not (a.imported or a.via) for a in self._said)
        return n_pairs + len(self._choices) + self._n_asked_moves

    @property
    def tally(self) -> Tally:
        """The answers as votes. New answers extend the last tally, and its closure."""
        earlier = self._tally or Tally.of(self._inherited, self.groups, self._n_rows)
        self._tally = earlier.extended(self._said)
        return self._tally

    def verdicts(self) -> dict[Pair, bool | None]:
        """What most of the people who were asked a pair have said. A spot check goes by these."""
        margins: dict[Pair, int] = defaultdict(int)
        for a in self._said:
            if not (a.imported or is_model(a.annotator)):
                margins[a.i, a.j] += 0 if a.same is None else 2 * a.same - 1
        return {pair: margin > 0 if margin else None for pair, margin in margins.items()}

    def unchecked(self) -> list[Pair]:
        """The latest spot check's pairs that nobody has answered."""
        if not self.checks:
            return []
        verdicts = self.verdicts()
        return [(i, j) for i, j, _ in self.checks[-1].pairs if (i, j) not in verdicts]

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

    def take(self, step: Step | Checkpoint) -> None:
        if isinstance(step, Answer):
            self._add([step])
            if step.confirmed:  # it may change which of the earlier ones bind
                self._tally = None
        elif isinstance(step, Choose):
            self._choose(step)
        elif isinstance(step, Shaping):
            self._shape(step)
        elif isinstance(step, Checkpoint):
            self._set_groups(self.groups.as_seen(step))
            self._tally = None
        elif isinstance(step, Confirm):
            self._confirm(step)
        elif isinstance(step, SpotCheck):
            self._end_check()
            self.checks += (step,)
        elif isinstance(step, EndCheck):
            self._end_check()
        else:
            self._change(step)

    def _end_check(self) -> None:
        """Should a pair that is left come up later, that would not be by chance."""
        if left := set(self.unchecked()):
            *earlier, last = self.checks
            answered = tuple(drawn for drawn in last.pairs if drawn[:2] not in left)
            self.checks = (*earlier, replace(last, pairs=answered))

    def _add(self, answers: Iterable[Answer]) -> None:
        for answer in answers:
            self._said.append(answer)
            self.asked.setdefault((answer.i, answer.j), set()).add(answer.annotator)

    def _rewrite(self, said: list[Answer]) -> None:
        """A closure cannot forget, so the votes start afresh."""
        self._said, self._tally = said, None

    def _choose(self, choice: Choose) -> None:
        if choice.corrects:
            earlier = self.choices_for(choice.row, choice.annotator)
            ended = {answer for one in earlier for answer in _pairs_of(one)}
            self._choices = [one for one in self._choices if one not in earlier]
            as_given = (replace(a, confirmed=False, overruled=False) for a in self._said)
            self._rewrite([a for a, b in zip(self._said, as_given, strict=True) if b not in ended])
        if choice.examples or not choice.corrects:
            self._choices.append(choice)
        self._add(_pairs_of(choice))

    def _shape(self, step: Shaping) -> None:
        self._shapings.append(step)
        self._tally = None
        if not isinstance(step, Move | Merge) or is_import(step):
            return
        self._n_asked_moves += isinstance(step, Move) and step.asked
        # What an earlier move overruled counts again if the rows move back.
        moved = {*step.rows, *step.staying} if isinstance(step, Move) else set()
        contrary = set(step.overrules)

        def judged(a: Answer) -> Answer:
            is_overruled = (a.i, a.j, a.same) in contrary or (
                a.overruled and not moved & {a.i, a.j}
            )
            return a if is_overruled == a.overruled else replace(a, overruled=is_overruled)

        self._rewrite(list(map(judged, self._said)))

    def _confirm(self, step: Confirm) -> None:
        def judged(a: Answer) -> Answer:
            is_meant = a.same is step.same
            return replace(a, confirmed=is_meant, overruled=a.overruled and not is_meant)

        self._rewrite([judged(a) if (a.i, a.j) == (step.i, step.j) else a for a in self._said])

    def _change(self, change: Revise | Retract) -> None:
        for link in self.groups.links:
            if reaches(change, link):
                self._set_groups(self.groups.released(link))
        is_ended = [reaches(change, answer) for answer in self._said]
        left = [answer for answer, ended in zip(self._said, is_ended, strict=True) if not ended]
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
