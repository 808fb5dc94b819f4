"""What a person is asked next, and what each of their actions does to the session."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from activecc._arrays import Pair
from activecc._text import count, printable
from activecc.constraints import Constraint
from activecc.errors import InputError
from activecc.features.dataset import Dataset
from activecc.selection.question import Choice
from activecc.session import Session
from activecc.session.events import Answer, Choose, Confirm, Event, Move, Retract, Revise
from activecc.ui.controller.doubts import MUST_YIELD, Doubt
from activecc.ui.controller.prompts import WORDS, ChoicePrompt, Prompt
from activecc.ui.controller.turns import Turns
from activecc.ui.controller.views import SessionViews
from activecc.ui.llm.referrals import Referral

MODES = ("pairs", "choices")


class AnnotatorController:
    """One person's work on a session. Each action returns what to tell them. Not thread-safe.

    Attributes
    ----------
    version : rises with each of their actions, so that one from an outdated view can be refused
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
        self.dataset, self.session, self.annotator = dataset, session, annotator
        self._turns = turns or Turns(SessionViews(dataset, session))
        self.views = views = self._turns.views
        self.compare, self.overview, self.title = views.compare, views.overview, views.title
        self.find_groups, self.descriptions = views.find_groups, views.descriptions
        self.name, self.digest = views.records.name, views.records.digest
        self.cells = views.records.cells
        self.version = 0
        self._just_skipped: list[Pair] = []
        self._absorbed = session.absorbed_names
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
            return self._done()
        if same is None:
            skipped = self._just_skipped
            self._done(reviewed=pair)
            self._just_skipped = [*skipped, pair]
            return ""
        return self.confirm(pair, same) if same == prompt.said else self.revise(pair, same)

    def choose(self, prompt: ChoicePrompt, example: int | None) -> str:
        """The row belongs with this example, or else with none of those on offer."""
        self.session.choose(_as_choice(prompt), example, self.annotator)
        return self._done()

    def choose_group(self, prompt: ChoicePrompt, cluster: int) -> str:
        """The row belongs to the group that has this id now, on offer or not."""
        offered = (e for e in prompt.examples if self.session.labels([e])[0] == cluster)
        if (example := next(offered, None)) is None:
            example = self.views.example_of(cluster, prompt.row)
        if example is None:
            return self.place([prompt.row], cluster)  # the row is all that the group has
        return self.choose(prompt, example)

    def found(self, prompt: ChoicePrompt, name: str) -> str:
        """The row belongs to the group of this name, which may be new."""
        if (known := self.session.cluster_named(name)) is None:
            return self.place([prompt.row], name)
        return self.choose_group(prompt, known)

    def skip(self, prompt: ChoicePrompt) -> str:
        self.session.skip(_as_choice(prompt), self.annotator)
        return self._done()

    def undo(self) -> str:
        """Take back this person's last step, and ask its question again."""
        if self._just_skipped:
            self._turns.reviewed.discard(self._just_skipped.pop())
            self._turns.release(self.annotator)
            self.version += 1
            return "Back to the pair that you skipped."
        step = self.session.undo(self.annotator)
        if step is None:
            return "There is nothing to undo."
        self._done()
        if isinstance(step, Answer):
            return f"Took back “{WORDS[step.same]}”."
        if isinstance(step, Choose):
            return f"Took back the choice for {self.name(step.row)}."
        if isinstance(step, Move):
            move = "merge" if step.merge else f"move of {count(len(step.rows), 'row')}"
            return f"Took back the {move}."
        self._turns.reviewed.discard((step.i, step.j))
        action = {Revise: "change", Retract: "withdrawal", Confirm: "confirmation"}[type(step)]
        return f"Took back the {action} for {self._both((step.i, step.j))}."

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
        if not self.changeable(pair, same):
            raise InputError(f"You have no answer to withdraw for {self._both(pair)}.")
        self.session.retract(pair, same, self.annotator)
        return self._done(f"Withdrew the answer for {self._both(pair)}.", pair)

    def confirm(self, pair: Pair, same: bool) -> str:
        doubts = self.views.doubts()
        if not doubts.is_confirmed(pair, same):
            self.session.confirm(Constraint(*pair, same), self.annotator)
        is_stuck = self.views.doubts().count_confirmed()
        confirmed = f"Confirmed “{WORDS[same]}” for {self._both(pair)}."
        return self._done(f"{confirmed} {MUST_YIELD}" if is_stuck else confirmed, pair)

    def doubts(self, most: int) -> list[Doubt]:
        return self.views.doubts().first(most)

    def name_cluster(self, cluster: int, name: str) -> str:
        self.session.name_cluster(cluster, name)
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

    def _done(self, told: str = "", reviewed: Pair | None = None) -> str:
        self.version += 1
        self._just_skipped = []
        self._turns.release(self.annotator)
        if reviewed is not None:
            self._turns.reviewed.add(reviewed)
        # An answer can join two named groups, too.
        absorbed, self._absorbed = self._absorbed, self.session.absorbed_names
        joined = [
            f"“{printable(lost)}” has merged with the larger “{printable(won)}”, whose name stays."
            for lost, won in self._absorbed.items()
            if lost not in absorbed and f"“{printable(lost)}”" not in told
        ]
        return " ".join(filter(None, (told, *joined)))


def _as_choice(prompt: ChoicePrompt) -> Choice:
    return Choice(prompt.row, prompt.examples)
