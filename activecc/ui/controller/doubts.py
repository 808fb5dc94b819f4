"""The answers that are set aside, worded for someone who sees records and not row numbers."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from activecc._arrays import Pair
from activecc._text import count, listing, printable
from activecc.constraints import Constraint
from activecc.pruning import Reason
from activecc.pruning.reasons import SENTENCES
from activecc.session import Session
from activecc.session.events import Answer
from activecc.ui.controller.confirmations import Confirmations, names_of
from activecc.ui.controller.prompts import WORDS

MUST_YIELD = (
    "Confirmed answers contradict each other, so one of them must yield. Change or withdraw one."
)
_BY_MOVE = "Settled: a move or a merge overrules it."

Statement = tuple[Pair, bool]


@dataclass(frozen=True)
class Doubt:
    """A statement that is set aside, which `n_answers` have made.

    `links` are the answers that speak against it; a chain runs from end to end.
    """

    constraint: Constraint
    n_answers: int
    why: str
    links: list[Constraint]
    is_settled: bool = False


class Doubts:
    """All of `session.pruned.dropped`. The length counts answers, as every other face does.

    A doubt is open until its opposite is confirmed, or a move overrules it. Where two people have
    confirmed opposite sides it stays open, so that both can see that they disagree.
    """

    def __init__(self, session: Session) -> None:
        self._pruned, answers = session.pruned, session.answers
        self.confirmations = Confirmations(session.events)
        self._said: dict[Pair, list[Answer]] = defaultdict(list)
        for answer in answers:
            self._said[answer.i, answer.j].append(answer)
        stated = [answer for answer in answers if answer.same is not None]
        is_move = np.array([answer.via == "move" for answer in stated], bool)
        self._moves = session.constraints[is_move & ~self._pruned.is_dropped]

        dropped = np.flatnonzero(self._pruned.is_dropped)
        self._positions: dict[Statement, list[int]] = defaultdict(list)
        for n in dropped[np.argsort(-self._pruned.suspicion[dropped], kind="stable")].tolist():
            self._positions[(stated[n].i, stated[n].j), bool(stated[n].same)].append(n)
        self._settled = {one: why for one in self._positions if (why := self._why_settled(*one))}
        self._open = [one for one in self._positions if one not in self._settled]
        self.n_settled = sum(len(self._positions[one]) for one in self._settled)

    def __len__(self) -> int:
        return len(self._pruned.dropped)

    def status(self) -> str:
        if not len(self):
            return "No answer is set aside."
        settled = f", of which a confirmation or a move has settled {self.n_settled:,}"
        return f"{count(len(self), 'answer')} set aside{settled if self.n_settled else ''}."

    def first(self, most: int) -> list[Doubt]:
        """The open ones, the most suspect first."""
        return [self._doubt(statement) for statement in self._open[:most]]

    def listed(self, most: int) -> list[Doubt]:
        """The open ones, and then the settled ones."""
        return [self._doubt(statement) for statement in [*self._open, *self._settled][:most]]

    def said(self, pair: Pair) -> list[Answer]:
        return self._said.get((min(pair), max(pair)), [])

    def is_confirmed(self, pair: Pair, same: bool | None) -> bool:
        return any(answer.confirmed and answer.same is same for answer in self.said(pair))

    def awaits_confirmation(self, pair: Pair, same: bool, annotator: str | None) -> bool:
        """Someone whose confirmation was overruled may come round, and confirm this side too."""
        overruled = self.confirmations.overruled((min(pair), max(pair)), not same)
        return not self.is_confirmed(pair, same) or annotator in overruled

    def is_set_aside(self, pair: Pair, same: bool) -> bool:
        return ((min(pair), max(pair)), same) in self._positions

    def count_confirmed(self) -> int:
        return sum(self.is_confirmed(*statement) for statement in self._open)

    def _why_settled(self, pair: Pair, same: bool) -> str | None:
        if self.is_confirmed(pair, same):
            return None
        # Moves come first, since the pairs that they stand for count as confirmed too.
        is_overruled = all(a.overruled for a in self.said(pair) if a.same is same)
        if is_overruled or self._moves.relation(*pair) is (not same):
            return _BY_MOVE
        if not self.is_confirmed(pair, not same) or self.confirmations.overruled(pair, same):
            return None
        who = names_of(self.confirmations.by(pair, not same))
        return f"Settled: the opposite answer has been confirmed{who and f' by {who}'}."

    def _doubt(self, statement: Statement) -> Doubt:
        (pair, same), positions = statement, self._positions[statement]
        constraint = Constraint(*pair, same)
        if statement in self._settled:
            return Doubt(constraint, len(positions), self._settled[statement], [], is_settled=True)
        return Doubt(constraint, len(positions), *self._worded(self._pruned.explain(positions[0])))

    def _worded(self, reason: Reason) -> tuple[str, list[Constraint]]:
        stated, links = reason.constraint, list(reason.clashes)
        pair, same = (stated.i, stated.j), stated.must_link
        if reason.kind == "conflict":
            steps = zip(pairwise(reason.chain), links, strict=True)
            links = [Constraint(*ends, link.must_link) for ends, link in steps]
        if self.is_confirmed(pair, same):
            return MUST_YIELD, links
        if overruled := self.confirmations.overruled(pair, same):
            first, later = names_of(overruled), names_of(self.confirmations.by(pair, not same))
            why = f"{first or 'Someone'} confirmed this, and then {later or 'someone'} confirmed"
            return f"{why} the opposite, which holds for now.", [Constraint(*pair, not same)]
        if any(answer.same is (not same) for answer in self.said(pair)):
            return self._votes(pair), [Constraint(*pair, not same)]
        if reason.kind == "conflict":
            n = len(reason.also_dropped)
            aside = f", of which {n:,} {'is' if n == 1 else 'are'} set aside too" if n else ""
            return f"It contradicts this chain of answers{aside}:", links
        if reason.kind == "bridging":
            return "It would join two groups that someone has named or shaped.", []
        if reason.kind in ("unlike", "alike"):
            return f"It {SENTENCES[reason.kind]}.", []
        why = "It is at odds with the shape of the data"
        return why + (", and with these answers:" if links else "."), links

    def _votes(self, pair: Pair) -> str:
        sides = []
        for same in (True, False):
            names = [answer.annotator for answer in self.said(pair) if answer.same is same]
            who = listing([name for name in names if name]) if all(names) else f"{len(names):,}"
            sides.append(f"{printable(who)} said {WORDS[same]}")
        return f"The answers on this pair disagree: {'; '.join(sides)}."
