"""What a person is asked next, and what each of their actions does to the session."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from activecc._arrays import Pair
from activecc._text import count
from activecc.constraints import Constraint
from activecc.errors import InputError
from activecc.features.dataset import Dataset
from activecc.session import Session
from activecc.session.events import Answer, Choose, Confirm, Event, Retract, Revise, Step
from activecc.ui.controller.confirmations import ConfirmationWatch
from activecc.ui.controller.doubts import MUST_YIELD, Doubt
from activecc.ui.controller.prompts import WORDS, ChoicePrompt, Prompt
from activecc.ui.controller.turns import Turns
from activecc.ui.controller.undoing import own_step, taken_back
from activecc.ui.controller.views import SessionViews
from activecc.ui.llm.referrals import Referral

MODES = ("pairs", "choices")


class AnnotatorController:
    """One person's work on a session. Each action returns what to tell them. Not thread-safe.

    Attributes
    ----------
    version : rises with each of their actions, so that one from an outdated view can be refused
    news : gives, once, what they have yet to be told of others' actions
    """

    def __init__(
        self,
        dataset: Dataset,
        session: Session,
        *,
        annotator: str | None = None,
        mode: str = "pairs",
        turns: Turns | None = None,
    ) -> None:
        self.dataset, self.session, self.annotator = dataset, session, session.known_as(annotator)
        self._turns = turns or Turns(SessionViews(dataset, session))
        self.views = views = self._turns.views
        self.compare, self.overview, self.title = views.compare, views.overview, views.title
        self.find_groups, self.descriptions = views.find_groups, views.descriptions
        self.name, self.digest = views.records.name, views.records.digest
        self.cells = views.records.cells
        self.version = 0
        self._just_skipped: list[Pair] = []
        self.news = ConfirmationWatch(session, annotator, self._both).news
        self.switch(mode)

    def colleague(self, annotator: str) -> AnnotatorController:
        """A controller for another person at the same session, who gets other questions."""
        shared: dict[str, Any] = {"mode": self.mode, "turns": self._turns}
        return AnnotatorController(self.dataset, self.session, annotator=annotator, **shared)

    def switch(self, mode: str | None = None) -> None:
        """Ask "pairs" or "choices" from now on; by default the other kind."""
        if mode is not None and mode not in MODES:
            raise InputError(f"The kinds of question are {' and '.join(MODES)}, not {mode!r}.")
        self.mode: str = mode or MODES[self.mode == MODES[0]]
        self._turns.release(self.annotator)

    def leave(self) -> None:
        """Free this person's question for the others."""
        self._turns.release(self.annotator)

    def review_first(self, most: int, earlier: Sequence[Event]) -> None:
        """Ask about suspect answers before anything else, but not about those seen `earlier`."""
        self._turns.review_first(most, earlier)

    def refer(self, referrals: Iterable[Referral]) -> None:
        """Ask for a second opinion on these pairs before any new question."""
        self._turns.referrals += referrals

    def prompt(self) -> Prompt | ChoicePrompt | None:
        """The same question until this person does something."""
        return self._turns.prompt(self.annotator, self.mode == "choices")

    def shown_choice(self) -> ChoicePrompt | None:
        return self._turns.shown_choice(self.annotator)

    def answer(self, prompt: Prompt, same: bool | None) -> str:
        pair = (prompt.i, prompt.j)
        if prompt.said is None:
            self.session.tell(pair, same, self.annotator)
            return self._replied(prompt, self._done())
        if same is None:
            skipped = self._just_skipped
            self._done(reviewed=pair)
            self._just_skipped = [*skipped, pair]
            return ""
        return self.confirm(pair, same) if same == prompt.said else self.revise(pair, same)

    def choose(self, prompt: ChoicePrompt, example: int | None) -> str:
        """The row belongs with this example, or else with none of those on offer."""
        self.session.choose(prompt.choice, example, self.annotator)
        return self._replied(prompt, self._done())

    def choose_group(self, prompt: ChoicePrompt, cluster: int) -> str:
        """The row belongs to the group that has this id now, on offer or not."""
        offered = (e for e in prompt.examples if self.session.labels([e])[0] == cluster)
        if (example := next(offered, None)) is None:
            example = self.views.example_of(cluster, prompt.row)
        if example is None:  # the row is all that the group has
            return self._replied(prompt, self.place([prompt.row], cluster))
        return self.choose(prompt, example)

    def found(self, prompt: ChoicePrompt, name: str) -> str:
        """The row belongs to the group of this name, which may be new."""
        if (known := self.session.cluster_named(name)) is None:
            cluster = self.session.choose_name(prompt.choice, name, self.annotator)
            return self._replied(prompt, self._moved([prompt.row], cluster))
        return self.choose_group(prompt, known)

    def skip(self, prompt: ChoicePrompt) -> str:
        self.session.skip(prompt.choice, self.annotator)
        return self._replied(prompt, self._done())

    def undo(self) -> str:
        """Take back this person's last step, and ask its question again."""
        if self._just_skipped:
            self._turns.reviewed.discard(self._just_skipped.pop())
            self._turns.release(self.annotator)
            self.version += 1
            return "Back to the pair that you skipped."
        if not (own := self.session.undoable(self.annotator)):
            return "There is nothing to undo."
        told = self._take_back(own[-1])
        self._turns.ask_again(self.annotator, own[-1])
        return told

    def undo_step(self, number: int) -> str:
        """Take back the step at this place in the log, whatever has come after it, or nothing."""
        if (step := own_step(self.session, self.annotator, number)) is None:
            return "That step has been taken back already."
        return self._take_back(step)

    def _take_back(self, step: Step) -> str:
        self.session.undo(self.annotator, step=step)
        if isinstance(step, Revise | Retract | Confirm):
            self._turns.reviewed.discard((step.i, step.j))
        return self._done(taken_back(step, self.name))

    def changeable(self, pair: Pair, same: bool | None = None) -> list[Answer]:
        """The answers on a pair that this person may change, or those of them that say `same`."""
        return [a for a in self.session.changeable(pair, self.annotator) if same in (None, a.same)]

    def revise(self, pair: Pair, same: bool | None) -> str:
        """Change this person's answer. Beside other people's answers, it is a second opinion."""
        sides = {answer.same for answer in self.changeable(pair)}
        if not sides and self.views.doubts().said(pair):
            self.session.tell(pair, same, self.annotator)
        elif sides != {same}:
            self.session.revise(pair, same, self.annotator)
        return self._done(f"Now “{WORDS[same]}” for {self._both(pair)}.", pair)

    def retract(self, pair: Pair, same: bool | None = None) -> str:
        """Withdraw this person's answers on a pair, or only those that say `same`."""
        if not (own := self.changeable(pair, same)):
            raise InputError(f"You have no answer to withdraw for {self._both(pair)}.")
        self.session.retract(pair, same, self.annotator)
        what = count(len(own), "answer") if own[1:] else "the answer"
        return self._done(f"Withdrew {what} for {self._both(pair)}.", pair)

    def revise_choice(self, choice: Choose, cluster: int | None) -> str:
        """The row belongs to this group instead, or else to none of those that were shown."""
        row, example = choice.row, None
        if cluster is not None and (example := self.views.example_of(cluster, row)) is None:
            raise InputError(f"There is no other record in {self.views.mention(cluster)}.")
        was = None if choice.chosen is None else self.session.labels([choice.chosen])[0]
        if was != cluster or choice.skipped:
            self.session.revise_choice(row, example, self.annotator)
        where = "none of the groups shown" if cluster is None else self.views.mention(cluster)
        return self._done(f"Now {where} for {self.name(row)}.")

    def retract_choice(self, choice: Choose) -> str:
        self.session.retract_choice(choice.row, self.annotator)
        return self._done(f"Withdrew the choice for {self.name(choice.row)}.")

    def confirm(self, pair: Pair, same: bool) -> str:
        confirmers = self.views.doubts().confirmations.by(pair, same)
        if self.session.known_as(self.annotator) not in confirmers:
            self.session.confirm(Constraint(*pair, same), self.annotator)
        is_stuck = self.views.doubts().count_confirmed()
        confirmed = f"Confirmed “{WORDS[same]}” for {self._both(pair)}."
        return self._done(f"{confirmed} {MUST_YIELD}" if is_stuck else confirmed, pair)

    def doubts(self, most: int) -> list[Doubt]:
        return self.views.doubts().first(most)

    def name_cluster(self, cluster: int, name: str) -> str:
        self.session.name_cluster(cluster, name, self.annotator)
        return "The name is saved." if name.strip() else "The name is removed."

    def place(self, rows: ArrayLike, cluster: int | str) -> str:
        """Move rows to the group with this id or name. A new name founds a group."""
        return self._moved(rows, self.session.place(rows, cluster, self.annotator))

    def separate(self, rows: ArrayLike) -> str:
        return self._moved(rows, self.session.separate(rows, self.annotator))

    def merge(self, a: int, b: int) -> str:
        names, both = self.session.names, [self.views.mention(cluster) for cluster in (a, b)]
        before = [names[cluster] for cluster in (a, b) if cluster in names]
        merged = self.session.merge(a, b, self.annotator)
        told = f"Merged {both[0]} and {both[1]} into group {merged}."
        if len(set(before)) > 1:
            told += f" It keeps the larger one's name, {self.views.mention(merged)}."
        return self._done(told)

    def _moved(self, rows: ArrayLike, cluster: int) -> str:
        told = f"Moved {count(len(np.unique(rows)), 'row')} to {self.views.mention(cluster)}."
        return self._done(told)

    def _both(self, pair: Pair) -> str:
        return f"{self.name(pair[0])} and {self.name(pair[1])}"

    def _replied(self, prompt: Prompt | ChoicePrompt, told: str) -> str:
        self._turns.note_reply(prompt)
        return told

    def _done(self, told: str = "", reviewed: Pair | None = None) -> str:
        self.version += 1
        self._just_skipped = []
        self._turns.release(self.annotator)
        if reviewed is not None:
            self._turns.reviewed.add(reviewed)
        return " ".join(filter(None, (told, self.news())))
