"""What a sheet's replies do to the session: each person's latest word holds."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from activecc._arrays import Pair
from activecc.features.dataset import Dataset
from activecc.io.tables import fold
from activecc.selection.question import Choice
from activecc.session import Session
from activecc.session.event_log import steps_of
from activecc.session.events import Answer, Choose, Move, Retract, is_own
from activecc.session.journal import Journal
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.prompts import WORDS
from activecc.ui.sheets.layout import NONE
from activecc.ui.sheets.reading import NEW, Reply, not_an_answer

_MEANINGS = {word: same for same, word in WORDS.items()}


class Intake:
    """The journal notes what each file said when it was last read.

    A cell that has not changed since then is not a new word, so an old file undoes no correction.
    """

    def __init__(self, dataset: Dataset, session: Session, journal: Journal) -> None:
        self._dataset, self._session, self._journal = dataset, session, journal

    def check_names(self, sheets: Iterable[tuple[Path, list[Reply]]]) -> None:
        """A word that is no group's name is more likely a slip than a new group."""
        named = [(path, reply) for path, replies in sheets for reply in replies if reply.name]
        known = {fold(reply.name) for _, reply in named if reply.word.startswith(NEW)}
        for path, reply in named:
            if fold(reply.name) in known or self._reader_of(path, reply):
                continue
            if self._session.cluster_named(reply.name) is None:
                raise not_an_answer(reply.place, reply.name, is_choice=True)

    def unread(self, path: Path, replies: list[Reply]) -> int:
        return sum(not self._reader_of(path, r) and self._state(r) != "known" for r in replies)

    def unnoted(self, path: Path, replies: list[Reply]) -> int:
        """As `unread`, for replies that are not for this session, so that only the notes tell."""
        return sum(not self._reader_of(path, reply) for reply in replies)

    def take(self, path: Path, replies: list[Reply], annotator: str | None) -> Counter[str]:
        """Count the replies as "new", "changed", "known", or "outdated" by a later correction.

        `annotator` is for the lines that name nobody.
        """
        counts: Counter[str] = Counter()
        noted: dict[str, list[list[str | None]]] = {}
        for typed in sorted(replies, key=lambda reply: not reply.word.startswith(NEW)):
            who = self._session.known_as(typed.annotator or annotator)
            earlier = self._reader_of(path, typed)
            reply = replace(typed, annotator=who or next(iter(earlier), None))
            state = self._state(reply)
            if reply.annotator in earlier and state in ("changed", "withdrawn"):
                state = "outdated"
            elif state != "known":
                (self._choose if reply.is_choice else self._tell)(reply)
            counts["new" if state == "withdrawn" else state] += 1
            noted.setdefault(reply.key, []).append([reply.word, reply.annotator])
        self._journal.amend(source={self._note(path): noted})
        return counts

    def _note(self, path: Path) -> str:
        name = path.resolve()
        with suppress(ValueError):  # on another Windows drive
            name = Path(os.path.relpath(name, self._journal.path.resolve().parent))
        return f"sheet {name.as_posix()}"

    def _reader_of(self, path: Path, reply: Reply) -> list[str | None]:
        """Whose word this cell was when the file was last read. Empty if it said another."""
        notes = self._journal.source.get(self._note(path), {}).get(reply.key, [])
        own = (
            note for note in notes if not reply.annotator or fold(note[1]) == fold(reply.annotator)
        )
        return [who for word, who in own if word == reply.word]

    def _state(self, reply: Reply) -> str:
        if reply.is_choice:
            step = self._earlier_choice(reply)
            return "new" if step is None else "known" if self._says(step, reply) else "changed"
        if own := self._own(reply):
            return "known" if own[-1].same is _MEANINGS[reply.word] else "changed"
        gone = (step for step in steps_of(self._session.events) if isinstance(step, Retract))
        return "withdrawn" if any((step.i, step.j) == reply.rows for step in gone) else "new"

    def _own(self, reply: Reply) -> list[Answer]:
        said = self._said((reply.rows[0], reply.rows[1]))
        return [a for a in said if is_own(a, reply.annotator) and a.via != "move"]

    def _said(self, pair: Pair) -> list[Answer]:
        return [a for a in self._session.answers if (a.i, a.j) == (min(pair), max(pair))]

    def _tell(self, reply: Reply) -> None:
        pair, same = (reply.rows[0], reply.rows[1]), _MEANINGS[reply.word]
        say = self._session.revise if self._own(reply) else self._session.tell
        say(pair, same, reply.annotator)

    def _retract(self, pair: Pair, annotator: str | None) -> None:
        if any(is_own(answer, annotator) for answer in self._said(pair)):
            self._session.retract(pair, annotator=annotator)

    def _earlier_choice(self, reply: Reply) -> Choose | Move | None:
        """The last step that can have come from this person's answer to this question."""
        row, examples = reply.rows[0], reply.examples
        for step in reversed(steps_of(self._session.events)):
            if step.annotator != reply.annotator:
                continue
            if isinstance(step, Move) and step.rows == (row,) and step.founds and step.name:
                return step
            if isinstance(step, Choose) and step.row == row:
                offered = (*step.refused, step.chosen)[: len(examples)]
                if (
                    step.corrects
                    or offered == examples[: len(offered)]
                    or step.refused == examples[:1]
                ):
                    return step
        return None

    def _says(self, step: Choose | Move, reply: Reply) -> bool:
        row = step.rows[0] if isinstance(step, Move) else step.chosen
        if reply.name:
            return row is not None and self._label(row) == self._session.cluster_named(reply.name)
        if isinstance(step, Move) or row is not None:
            return reply.word.isdecimal() and reply.rows[int(reply.word)] == row
        return reply.word == (WORDS[None] if step.skipped else NONE)

    def _choose(self, reply: Reply) -> None:
        session, who, choice = self._session, reply.annotator, Choice(reply.rows[0], reply.examples)
        if isinstance(earlier := self._earlier_choice(reply), Move):
            self._unplace(earlier)
        elif earlier is not None and earlier.examples:
            session.retract_choice(choice.row, who)
        if reply.name:
            controller = AnnotatorController(self._dataset, session, annotator=who)
            controller.found(controller.views.with_groups(choice), reply.name)
        elif reply.word == WORDS[None]:
            session.skip(choice, who)
        else:
            session.choose(choice, None if reply.word == NONE else reply.rows[int(reply.word)], who)

    def _unplace(self, move: Move) -> None:
        """Let go of a row that founded a group. The group's name stays with any other members."""
        session, (row,) = self._session, move.rows
        ties = [a for a in session.answers if row in (a.i, a.j) and a.same and not a.overruled]
        is_namer = session.names.get(self._label(row)) == move.name
        session.undo(move.annotator, step=move)
        if is_namer and ties:
            for answer in ties:
                if answer.via != "move":
                    self._retract((answer.i, answer.j), answer.annotator)
            session.place([a.i + a.j - row for a in ties], move.name, move.annotator)

    def _label(self, row: int) -> int:
        return int(self._session.labels([row])[0])
