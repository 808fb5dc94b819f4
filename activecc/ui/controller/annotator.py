"""What a person is asked next, and what each of their actions does to the session."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from activecc._arrays import Pair
from activecc._text import count
from activecc.constraints import Constraint
from activecc.errors import InputError
from activecc.features.dataset import Dataset
from activecc.session import Session
from activecc.session.events import Answer, Choose, Confirm, Event, Retract, Revise, Step
from activecc.ui.controller.doubts import MUST_YIELD, Doubt
from activecc.ui.controller.duplicates.views import views_of
from activecc.ui.controller.prompts import WORDS, AnyPrompt, ChoicePrompt, Prompt
from activecc.ui.controller.shaping import GroupShaping
from activecc.ui.controller.turns import Turns
from activecc.ui.controller.undoing import own_step
from activecc.ui.controller.views import MODES
from activecc.ui.llm.referrals import Referral

_CHECKED = "The spot check is finished."


class AnnotatorController(GroupShaping):
    """One person's work on a session. Each action returns what to tell them. Not thread-safe.

    `inside` is the name of the group whose sub-groups the session sorts, if it does.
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
        super().__init__(turns or Turns(views_of(dataset, session)), annotator)
        self.dataset, views = dataset, self.views
        self.compare, self.overview, self.title = views.compare, views.overview, views.title
        self.find_groups, self.descriptions = views.find_groups, views.descriptions
        self.digest, self.cells = views.digest, views.records.cells
        self.inside = ""
        self._inner: dict[int, AnnotatorController] = {}
        self.switch(mode)

    def within(self, cluster: int) -> AnnotatorController:
        """This person's controller for a refined group. Ask for it anew after each outer step."""
        turns, inner = self._turns.within(cluster), self._inner.get(cluster)
        if inner is None or inner.views is not turns.views:
            own: dict[str, Any] = {"annotator": self.annotator, "mode": (inner or self).mode}
            inner = AnnotatorController(
                turns.views.dataset, turns.views.session, turns=turns, **own
            )
        inner.inside, self._inner[cluster] = self.views.mention(cluster), inner
        return inner

    def colleague(self, annotator: str) -> AnnotatorController:
        """A controller for another person at the same session, who gets other questions."""
        shared: dict[str, Any] = {"mode": self.mode, "turns": self._turns}
        return AnnotatorController(self.dataset, self.session, annotator=annotator, **shared)

    def switch(self, mode: str | None = None) -> None:
        """Ask "pairs" or "choices" from now on; by default the other kind."""
        if mode is not None and mode not in MODES:
            raise InputError(f"The kinds of question are {' and '.join(MODES)}, not {mode!r}.")
        if (mode := mode or MODES[self.mode == MODES[0]]) not in self.views.modes:
            raise InputError("Questions about duplicates are pairs. Leave out the choices.")
        self.mode: str = mode
        self._turns.release(self.annotator)

    def leave(self) -> None:
        """Free this person's question for the others."""
        self._turns.release(self.annotator)
        for inner in self._inner.values():
            inner.leave()

    def ask_no_proposals(self) -> None:
        """For a script, whose keys were written without knowing of them."""
        self._turns.asks_proposals = False

    def review_first(self, most: int, earlier: Sequence[Event]) -> None:
        """Ask about suspect answers before anything else, but not about those seen `earlier`."""
        self._turns.review_first(most, earlier)

    def refer(self, referrals: Iterable[Referral]) -> None:
        """Ask for a second opinion on these pairs before any new question."""
        self._turns.referrals += referrals

    def begin_check(self, size: int) -> str:
        """Or join the one that a colleague has begun."""
        is_open = self.session.spot_questions or self.session.spot_check(size, self.annotator)
        return self._done("" if is_open else "Every pair is answered already.")

    def end_check(self) -> str:
        self.session.end_spot_check(self.annotator)
        return self._done("The spot check was ended early.")

    def prompt(self) -> AnyPrompt | None:
        """The same question until this person does something."""
        self.views.arrange()
        return self._turns.prompt(self.annotator, self.mode == "choices")

    def shown_choice(self) -> ChoicePrompt | None:
        return self._turns.shown_choice(self.annotator)

    def answer(self, prompt: Prompt, same: bool | None) -> str:
        pair = (prompt.i, prompt.j)
        if prompt.said is None:
            self.session.tell(pair, same, self.annotator)
            is_last = prompt.n_left and not self.session.spot_questions
            return self._replied(prompt, self._done(_CHECKED if is_last else ""))
        if same is None:
            return self._put_off(prompt)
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

    def found(self, prompt: ChoicePrompt, name: str, is_own: bool = False) -> str:
        """The row belongs to the group of this name, which may be new, or its own unnamed one."""
        if (known := self.session.cluster_named(name)) is not None:
            return self.choose_group(prompt, known)
        own = int(self.session.labels([prompt.row])[0]) if is_own else None
        if own in self.session.names:
            raise InputError(f"Its group has been named {self.views.mention(own)} meanwhile.")
        before = self.session.labels()
        cluster = self.session.choose_name(prompt.choice, name, self.annotator, cluster=own)
        told = self._moved([prompt.row], cluster)
        if is_own:
            told = f"The group of {self.name(prompt.row)} is now {self.views.mention(cluster)}."
        return self._replied(prompt, self._followed(told, before))

    def skip(self, prompt: ChoicePrompt) -> str:
        self.session.skip(prompt.choice, self.annotator)
        return self._replied(prompt, self._done())

    def undo(self) -> str:
        """Take back this person's last step, and ask its question again."""
        if self._just_skipped:
            self._turns.take_up(skipped := self._just_skipped.pop())
            self._turns.release(self.annotator)
            self.version += 1
            what = "pair" if isinstance(skipped, Prompt) else "proposal"
            return f"Back to the {what} that you skipped."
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
        if self._turns.is_on_proposal(step):
            return self._done("Took back your answer to the proposal.")
        return self._done(self.views.taken_back(step))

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
