"""The one loop in which an oracle answers a session, for every command and benchmark."""

from __future__ import annotations

from collections import Counter

from activecc.oracles.choices import ChoosingOracle
from activecc.session import Session

_GROUPS_ON_OFFER = 5
_PAIR_REPLIES = {True: "same", False: "different", None: "dont_know"}


class Simulation:
    """Puts a session's questions to an oracle: pairs, or with `choices` "which of these groups?".

    The caller looks at the session between calls of `run_to`, which changes no later question.

    Attributes
    ----------
    replies : Counter
        How many were "same", "different", "chosen", "none" (of these) and "dont_know".
    """

    def __init__(self, session: Session, oracle: ChoosingOracle, *, choices: bool = False) -> None:
        self.session, self.oracle = session, oracle
        self.replies: Counter[str] = Counter()
        self._put_question = self._put_choice if choices else self._put_pair

    def run_to(self, n_questions: int) -> bool:
        """Go on until that many are answered in all. Return False if the questions run out."""
        while self.session.n_questions < n_questions:
            if (reply := self._put_question()) is None:
                return False
            self.replies[reply] += 1
        return True

    def _put_pair(self) -> str | None:
        if (question := self.session.ask()) is None:
            return None
        same = self.oracle(question.i, question.j)
        self.session.tell(question, same)
        return _PAIR_REPLIES[same]

    def _put_choice(self) -> str | None:
        if (choice := self.session.ask_choice(_GROUPS_ON_OFFER)) is None:
            return None
        if (pick := self.oracle.pick(choice.row, choice.examples)) is None:
            self.session.skip(choice)
            return "dont_know"
        example = (*choice.examples, None)[pick]
        self.session.choose(choice, example)
        return "none" if example is None else "chosen"
