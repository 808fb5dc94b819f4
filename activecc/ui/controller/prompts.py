"""The kinds of question that a person is asked."""

from __future__ import annotations

from dataclasses import dataclass

from activecc._text import count
from activecc.selection.question import Choice
from activecc.session.proposals import Proposal

WORDS = {True: "same", False: "different", None: "don't know"}


@dataclass(frozen=True)
class Prompt:
    """A pair to judge. `said` is the earlier answer, if this is a second look at a suspect one.

    If the pair is of a spot check, that has `n_left` to go, and no face may show the groups.
    """

    i: int
    j: int
    said: bool | None = None
    is_check: bool = False
    note: str = ""
    n_left: int = 0

    @property
    def rows(self) -> tuple[int, ...]:
        return self.i, self.j

    @property
    def remark(self) -> str:
        if self.n_left:
            left = count(self.n_left, "random pair")
            return f"Spot check: {left} to go. The groups are hidden, so that they sway no answer."
        if self.said is not None:
            return f"A second look: “{WORDS[self.said]}” was stated, but is in doubt."
        return self.note or ("A check on an earlier answer." if self.is_check else "")


@dataclass(frozen=True)
class Option:
    """A group on offer. The answer is recorded against `example`, the first of `members`."""

    cluster: int
    name: str
    example: int
    members: tuple[int, ...]


@dataclass(frozen=True)
class ChoicePrompt:
    """A row, and its likeliest groups."""

    row: int
    options: tuple[Option, ...]
    remark: str = ""

    @property
    def rows(self) -> tuple[int, ...]:
        return (self.row,)

    @property
    def examples(self) -> tuple[int, ...]:
        return tuple(option.example for option in self.options)

    @property
    def choice(self) -> Choice:
        return Choice(self.row, self.examples)


@dataclass(frozen=True)
class Side:
    """One of the two sets of rows in a proposal. They are in the group `cluster` now."""

    cluster: int
    title: str
    size: int
    members: tuple[int, ...]


@dataclass(frozen=True)
class ProposalPrompt:
    """A merge or a split to accept or decline. `yes` and `no` say what each answer does."""

    proposal: Proposal
    title: str
    remark: str
    sides: tuple[Side, Side]
    yes: str
    no: str


AnyPrompt = Prompt | ChoicePrompt | ProposalPrompt
