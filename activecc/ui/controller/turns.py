"""Who is asked what: suspects and referrals first, and never one question of two people at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from activecc._arrays import Pair
from activecc.selection.question import Choice
from activecc.session.events import Answer, Choose, Event, Step
from activecc.ui.controller.history import reviewed_pairs
from activecc.ui.controller.prompts import ChoicePrompt, Prompt
from activecc.ui.controller.views import SessionViews
from activecc.ui.llm.referrals import Referral, waiting

_OPTIONS = 5


class Turns:
    """Holds each person's question until it is released, whatever the others answer meanwhile."""

    def __init__(self, views: SessionViews) -> None:
        self.views = views
        self.referrals: list[Referral] = []
        self.reviewed: set[Pair] = set()
        self._suspects: list[Prompt] = []
        self._held: dict[str | None, Prompt | Choice | None] = {}
        self._shown: dict[str | None, ChoicePrompt] = {}
        self._answered: dict[int, Prompt | Choice] = {}  # by the id of the event that replied
        self._asked_at = views.stamp

    def review_first(self, most: int, earlier: Sequence[Event]) -> None:
        session, seen = self.views.session, reviewed_pairs(earlier)
        pruned = session.pruned
        said = {(c.i, c.j): c.must_link for part in (pruned.kept, pruned.dropped) for c in part}
        pairs = [(question.i, question.j) for question in session.review(most + len(seen))]
        self._suspects = [Prompt(*pair, said[pair]) for pair in pairs if pair not in seen][:most]

    def release(self, annotator: str | None) -> None:
        self._held[annotator] = None
        self._shown.pop(annotator, None)

    def note_reply(self, prompt: Prompt | ChoicePrompt) -> None:
        """The latest event answers this question, of which the log keeps only a part."""
        question = prompt if isinstance(prompt, Prompt) else prompt.choice
        self._answered[id(self.views.session.events[-1])] = question

    def ask_again(self, annotator: str | None, undone: Step) -> None:
        """Put the question that a step replied to first, whichever kind is being asked now."""
        self.release(annotator)
        noted = self._answered.pop(id(undone), None)
        self._held[annotator] = noted or self._question_of(undone)
        self._asked_at = self.views.stamp

    def _question_of(self, step: Step) -> Prompt | Choice | None:
        """For a step of an earlier run."""
        session = self.views.session
        if isinstance(step, Answer):
            is_settled = session.pruned.kept.relation(step.i, step.j) is not None
            pair = Prompt(step.i, step.j, is_check=is_settled)
            return next((urgent for urgent in self._urgent() if urgent.rows == pair.rows), pair)
        if not isinstance(step, Choose) or step.corrects:
            return None
        whole = session.ask_choice(_OPTIONS, step.annotator)
        return whole if whole and whole.row == step.row else Choice(step.row, step.examples)

    def prompt(self, annotator: str | None, is_choice: bool) -> Prompt | ChoicePrompt | None:
        # For one person the question follows from the log, which Python code may add to as well.
        if len(self._held) == 1 and self._asked_at != self.views.stamp:
            self.release(annotator)
        held = self._held.get(annotator)
        if held is None or (isinstance(held, Prompt) and not self._is_open(held)):
            held = self._held[annotator] = self._next(annotator, is_choice)
            self._asked_at = self.views.stamp
        if not isinstance(held, Choice):
            return held
        self._shown[annotator] = self.views.with_groups(held)
        return self._shown[annotator]

    def shown_choice(self, annotator: str | None) -> ChoicePrompt | None:
        """Their choice as they last got it, however the rows have been regrouped since."""
        return self._shown.get(annotator)

    def _is_open(self, prompt: Prompt) -> bool:
        """A second look is pointless once the answer has been changed, withdrawn or confirmed."""
        if prompt.said is None:
            return True
        said = self.views.doubts().said((prompt.i, prompt.j))
        is_stated = any(answer.same is prompt.said for answer in said)
        return is_stated and (prompt.i, prompt.j) not in self.reviewed

    def _urgent(self) -> Iterator[Prompt]:
        yield from filter(self._is_open, self._suspects)
        if self.referrals:
            pending = waiting(self.referrals, self.views.session)
            yield from (
                Prompt(referral.i, referral.j, note=referral.remark) for referral in pending
            )

    def _next(self, annotator: str | None, is_choice: bool) -> Prompt | Choice | None:
        others = [held for name, held in self._held.items() if held and name != annotator]
        if urgent := next((prompt for prompt in self._urgent() if prompt not in others), None):
            return urgent
        session = self.views.session
        busy = {row for q in others for row in ((q.row,) if isinstance(q, Choice) else q.rows)}
        if is_choice and (choice := session.ask_choice(_OPTIONS, annotator, avoid=busy)):
            return choice
        question = session.ask(annotator, avoid=busy)
        return Prompt(question.i, question.j, is_check=question.check) if question else None
