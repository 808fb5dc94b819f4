"""The events of a session. Their log is its only record."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from activecc.measures.accuracy import Known, Stratum
from activecc.oracles.language_model import is_model
from activecc.session.checkpoint import Checkpoint

# Whose answers a change ends: the annotator's own; those and the unnamed ones; those two and the
# imported ones; or any person's. One without a reach has the second, or without a name ends all.
Reach = Literal["own", "unnamed", "shared", "people", ""]
Statement = tuple[int, int, bool]  # two rows, and whether they are the same


@dataclass(frozen=True, slots=True)
class Answer:
    """What was said of rows `i` < `j`: True same, False different, None don't know.

    An `imported` answer came from a constraint set and cost no question. A `confirmed` one binds.
    `via` is "choice" or "move" for a pair that such an event stands for. An `overruled` one has
    yielded to a later move or merge.
    """

    i: int
    j: int
    same: bool | None
    weight: float = 1.0
    imported: bool = False
    confirmed: bool = False
    annotator: str | None = None
    via: str | None = None
    overruled: bool = False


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
class Group:
    """A cluster as it was shown: its id, and some of its rows, the most typical first."""

    id: int
    rows: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Move:
    """Put `rows` in the `group` for good, which the move `founds` or which was there.

    Attributes
    ----------
    followers : similar rows that go along, and that later answers may move again
    sources : what stays of the groups that it splits, or whose keeper it takes
    empties : the ids of the groups of which nothing stays
    staying : rows that are put in the first source for good
    apart : rows that are kept out of the group
    overrules : the earlier answers that yield to it
    name : for the group, unless it has one
    asked, imported : whether it answers a choice, or comes from known labels
    """

    rows: tuple[int, ...]
    group: Group
    followers: tuple[int, ...] = ()
    sources: tuple[Group, ...] = ()
    empties: tuple[int, ...] = ()
    staying: tuple[int, ...] = ()
    apart: tuple[int, ...] = ()
    overrules: tuple[Statement, ...] = ()
    name: str = ""
    founds: bool = False
    asked: bool = False
    imported: bool = False
    annotator: str | None = None


@dataclass(frozen=True, slots=True)
class Merge:
    """The `group` takes all rows of the `absorbed`, whose sub-groups' ids rise by `offset`.

    Of those, only the `rows` are put there for good.
    """

    group: Group
    absorbed: Group
    rows: tuple[int, ...] = ()
    overrules: tuple[Statement, ...] = ()
    offset: int = 0
    annotator: str | None = None


@dataclass(frozen=True, slots=True)
class Name:
    """Name a group. An empty name clears the one that it has."""

    group: Group
    name: str
    annotator: str | None = None


@dataclass(frozen=True, slots=True)
class Refine:
    """Begin to sort a group into sub-groups."""

    group: Group
    annotator: str | None = None


@dataclass(frozen=True, slots=True)
class SpotCheck:
    """Random pairs to measure the clusters by. It holds all that the estimate needs of them.

    Attributes
    ----------
    size : how many pairs were asked for
    pairs : each as two rows, and the number of its stratum
    groups : the clusters, with `n_noted` random ones of the `n_rows`
    """

    size: int
    pairs: tuple[tuple[int, int, int], ...]
    strata: tuple[Stratum, ...]
    known: Known
    groups: tuple[Group, ...]
    n_rows: int
    n_askable: int
    n_noted: int
    annotator: str | None = None


@dataclass(frozen=True, slots=True)
class EndCheck:
    """Give up the latest spot check's unanswered pairs."""

    annotator: str | None = None


Shaping = Move | Merge | Name | Refine
Step = Answer | Revise | Retract | Confirm | Choose | Shaping | SpotCheck | EndCheck


@dataclass(frozen=True, slots=True)
class Undo:
    """Take back an earlier `step`: that very object, and not one that equals it."""

    step: Step
    annotator: str | None = None


Event = Step | Undo


@dataclass(frozen=True, slots=True)
class Within:
    """An event of the session that sorts one `cluster` into sub-groups."""

    cluster: int
    event: Event | Checkpoint


Stored = Event | Checkpoint | Within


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


def is_import(event: object) -> bool:
    return isinstance(event, Answer | Move) and event.imported


def is_silent(event: object) -> bool:
    """Whether it changes no cluster: a don't-know, or the start or the end of a spot check."""
    if isinstance(event, SpotCheck | EndCheck):
        return True
    return (isinstance(event, Answer) and event.same is None) or (
        isinstance(event, Choose) and event.skipped
    )
