"""What all of one person's actions share."""

from __future__ import annotations

from activecc._arrays import Pair
from activecc.ui.controller.confirmations import ConfirmationWatch
from activecc.ui.controller.prompts import AnyPrompt, Prompt, ProposalPrompt
from activecc.ui.controller.turns import Turns


class ControllerCore:
    """Each action ends in `_done`.

    Attributes
    ----------
    version : rises with each of their actions, so that one from an outdated view can be refused
    followers : the similar rows that went along with their last action, if that was a move
    news : gives, once, what they have yet to be told of others' actions
    """

    def __init__(self, turns: Turns, annotator: str | None) -> None:
        self._turns, self.views, self.session = turns, turns.views, turns.views.session
        self.annotator, self.name = self.session.known_as(annotator), self.views.records.name
        self.version = 0
        self.followers: tuple[int, ...] = ()
        self.news = ConfirmationWatch(self.session, annotator, self._both).news
        self._just_skipped: list[Prompt | ProposalPrompt] = []

    def _both(self, pair: Pair) -> str:
        return f"{self.name(pair[0])} and {self.name(pair[1])}"

    def _replied(self, prompt: AnyPrompt, told: str) -> str:
        self._turns.note_reply(prompt)
        return told

    def _put_off(self, prompt: Prompt | ProposalPrompt, told: str = "") -> str:
        """The log has no event for this, so the next undo must find it here."""
        skipped, told = [*self._just_skipped, prompt], self._done(told)
        self._turns.put_off(prompt)
        self._just_skipped = skipped
        return told

    def _done(self, told: str = "", reviewed: Pair | None = None) -> str:
        self.version += 1
        self._just_skipped, self.followers = [], ()
        self._turns.release(self.annotator)
        if reviewed is not None:
            self._turns.reviewed.add(reviewed)
        return " ".join(filter(None, (told, self.news())))
