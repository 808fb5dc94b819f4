"""Who has confirmed what, and telling them when it no longer holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile

from activecc._arrays import Pair
from activecc._text import listing, printable
from activecc.session import Session
from activecc.session.answers import StandingAnswers
from activecc.session.event_log import steps_of
from activecc.session.events import Answer, Choose, Confirm, Event, Retract, Revise, Undo
from activecc.ui.controller.prompts import WORDS

Bearing = Answer | Revise | Retract | Confirm | Choose | Undo


def names_of(annotators: Iterable[str | None]) -> str:
    """Empty if none of them has a name."""
    return printable(listing([name for name in dict.fromkeys(annotators) if name]))


class Confirmations:
    """Those in a log. Each pair's are worked out from the few events that bear on it."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._bearing: dict[Pair, list[Bearing]] = {
            (event.i, event.j): [] for event in events if isinstance(event, Confirm)
        }
        with_row: dict[int, list[Pair]] = defaultdict(list)
        for i, j in self._bearing:
            with_row[i].append((i, j))
            with_row[j].append((i, j))
        for event in (event for event in events if self._bearing and isinstance(event, Bearing)):
            step = event.step if isinstance(event, Undo) else event
            if isinstance(step, Choose):
                for pair in with_row[step.row]:
                    self._bearing[pair].append(event)
            elif isinstance(step, Answer | Revise | Retract | Confirm):
                self._bearing.get((step.i, step.j), []).append(event)

    def by(self, pair: Pair, same: bool) -> list[str | None]:
        """Whose confirmation of this statement holds."""
        pair = min(pair), max(pair)
        holding = _holding(pair, self._bearing.get(pair, []))
        return [step.annotator for step in holding if step.same is same]

    def overruled(self, pair: Pair, same: bool) -> list[str | None]:
        """Who confirmed this statement, before someone else confirmed its opposite."""
        if not (others := self.by(pair, not same)):
            return []
        steps = (step for step in steps_of(self._bearing[pair]) if isinstance(step, Confirm))
        return [s.annotator for s in steps if s.same is same and s.annotator not in others]

    def ended_by(self, events: Iterable[Event]) -> Iterator[tuple[Confirm, Bearing]]:
        """Each that one of these events has ended, with that event, unless it holds again."""
        causes = set(map(id, events))
        for pair, bearing in self._bearing.items():
            for n, event in enumerate(bearing):
                if id(event) in causes:
                    left = {*_holding(pair, bearing[: n + 1]), *_holding(pair, bearing)}
                    yield from ((s, event) for s in _holding(pair, bearing[:n]) if s not in left)


def _holding(pair: Pair, bearing: Sequence[Bearing]) -> list[Confirm]:
    """The confirmations since the last of the other side, if they still bind an answer."""
    steps = steps_of(bearing)
    own = [step for step in steps if isinstance(step, Confirm)]
    sides = {a.same for a in StandingAnswers(steps).on_pair(*pair) if a.confirmed} if own else ()
    return list(takewhile(lambda step: step.same in sides, reversed(own)))[::-1]


class ConfirmationWatch:
    """What one person has yet to hear. `both` names the records of a pair."""

    def __init__(
        self, session: Session, annotator: str | None, both: Callable[[Pair], str]
    ) -> None:
        self._session, self._annotator, self._both = session, annotator, both
        self._n_seen = len(session.events)

    def news(self) -> str:
        """Of the confirmations that have ended since: their own, and those that they ended."""
        events = self._session.events
        if not (unseen := events[self._n_seen :]):
            return ""
        self._n_seen = len(events)
        told = (self._worded(*ending) for ending in Confirmations(events).ended_by(unseen))
        return " ".join(dict.fromkeys(filter(None, told)))

    def _worded(self, ended: Confirm, cause: Bearing) -> str:
        me = self._session.known_as(self._annotator)
        if me not in (ended.annotator, cause.annotator):
            return ""
        if isinstance(cause, Undo) and cause.step is ended:
            return ""
        what = f"confirmation of “{WORDS[ended.same]}” for {self._both((ended.i, ended.j))}"
        is_opposed = isinstance(cause, Confirm)
        if cause.annotator == me:
            whose = f"{printable(ended.annotator)}'s" if ended.annotator else "an earlier"
            whose = "your" if me and ended.annotator == me else whose
            return f"That {'overrules' if is_opposed else 'ends'} {whose} {what}."
        deed = "confirmed the opposite" if is_opposed else "taken back the answer"
        return f"Your {what} no longer holds: {printable(cause.annotator or 'someone')} has {deed}."
