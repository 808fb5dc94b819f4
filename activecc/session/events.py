"""The events of a session. Their log is its only record."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from activecc.oracles.language_model import is_model

# Whose answers a change ends: the annotator's own; those and the unnamed ones; those two and the
# imported ones; or any person's. One without a reach has the second, or without a name ends all.
Reach = Literal["own", "unnamed", "shared", "people", ""]


@dataclass(frozen=True, slots=True)
class Answer:
    """What was said of rows `i` < `j`: True same, False different, None don't know.

    An `imported` answer came from a constraint set and cost no question. A `confirmed` one binds.
    `via` is "choice" or "move" for a pair that such an event stands for.
    """

    i: int
    j: int
    same: bool | None
    weight: float = 1.0
    imported: bool = False
    confirmed: bool = False
    annotator: str | None = None
    via: str | None = None


@dataclass(frozen=True, slots=True)
class Revise:
    """Replace the answers on a pair that this change `reaches`, with one."""

    i: int
    j: int
    same: bool | None
    annotator: str | None = None
    reach: Reach = ""


@dataclass(frozen=True, slots=True)
class Retract:
    """Withdraw the answers on a pair that this change `reaches`, or those that say `same`."""

    i: int
    j: int
    same: bool | None = None
    annotator: str | None = None
    reach: Reach = ""


@dataclass(frozen=True, slots=True)
class Confirm:
    """Make the answers that say `same` of a pair binding, in place of their opposites."""

    i: int
    j: int
    same: bool
    annotator: str | None = None


@dataclass(frozen=True, slots=True)
class Choose:
    """`row` belongs with `chosen`, if with any, and not with the `refused`.

    If the choice was `skipped`, nothing is known of `row` and the `refused`. One that `corrects`
    ends the annotator's earlier choices for the row, and without any example it only does that.
    """

    row: int
    chosen: int | None
    refused: tuple[int, ...]
    skipped: bool = False
    annotator: str | None = None
    corrects: bool = False

    @property
    def examples(self) -> tuple[int, ...]:
        return self.refused if self.chosen is None else (*self.refused, self.chosen)


@dataclass(frozen=True, slots=True)
class Move:
    """Put `rows` together: with `target`, or else on their own, and away from the rows `apart`.

    In a `merge` whatever was put with the rows comes along. A `name` names the result, and
    the `yielding` name gives way to any other.
    """

    rows: tuple[int, ...]
    target: int | None = None
    apart: tuple[int, ...] = ()
    merge: bool = False
    name: str = ""
    yielding: str = ""
    annotator: str | None = None


@dataclass(frozen=True, slots=True)
class Name:
    """Name the cluster that holds most of `rows`, a sample of the `size` that it had.

    The names that it `replaces` are gone for good. An empty name only clears those.
    """

    rows: tuple[int, ...]
    name: str
    size: int = 0
    replaces: tuple[str, ...] = ()


Step = Answer | Revise | Retract | Confirm | Choose | Move


@dataclass(frozen=True, slots=True)
class Undo:
    """Take back an earlier `step`: that very object, and not one that equals it."""

    step: Step
    annotator: str | None = None


Event = Step | Name | Undo


def reaches(change: Revise | Retract, said: Answer | Revise) -> bool:
    """Whether a change ends an answer."""
    side = change.same if isinstance(change, Retract) else None
    if (said.i, said.j) != (change.i, change.j) or side not in (None, said.same):
        return False
    if change.reach == "own":
        return is_own(said, change.annotator)
    if change.reach == "shared":
        return said.annotator == change.annotator or is_shared(said)
    if change.reach == "people":
        return not is_model(said.annotator)
    return said.annotator in (None, change.annotator) or not (change.reach or change.annotator)


def is_own(said: Answer | Revise, annotator: str | None) -> bool:
    """An import without a name is nobody's own."""
    return said.annotator == annotator and (annotator is not None or not is_import(said))


def is_shared(said: Answer | Revise) -> bool:
    """Whether anyone may change it. Those whom a file names are not there to do so."""
    return said.annotator is None or is_import(said)


def is_import(event: Event) -> bool:
    return isinstance(event, Answer) and event.imported
