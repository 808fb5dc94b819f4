"""What a spot check has measured, in figures and in words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from activecc._arrays import Array
from activecc._html import percent
from activecc._text import count, rough_share
from activecc.measures.accuracy import Interval, estimate
from activecc.session.events import SpotCheck
from activecc.session.state import State

USUAL_SIZE = 100
UNMEASURED = (
    "The accuracy has not been measured. A spot check does that, with random pairs to judge."
)
_FEWEST_MATCHES = 3  # that the pairs across clusters would show, if half of all matches were missed


@dataclass(frozen=True)
class Accuracy:
    """How right the clusters were when a spot check began, by the answers to it.

    Attributes
    ----------
    precision : of the pairs within clusters, the share that belong together
    recall : of the pairs that belong together, the share within clusters
    n_judged : the check's pairs that were called same or different
    n_left : those that are still to be answered
    changed : the share of rows that have since changed cluster, come or gone
    message : all of that, in sentences
    """

    precision: Interval
    recall: Interval
    n_judged: int
    n_left: int
    changed: float
    message: str

    def __str__(self) -> str:
        return self.message


def measure(state: State) -> Accuracy | None:
    """By the latest check of which a pair has been judged, or which had nothing left to ask."""
    verdicts = state.standing.verdicts()
    for check in reversed(state.standing.checks):
        said = [(stratum, verdicts[i, j]) for i, j, stratum in check.pairs if (i, j) in verdicts]
        judged, same = tally(check, said)
        if (n_judged := int(judged.sum())) or (any(check.known) and not check.strata):
            break
    else:
        return None
    precision, recall = estimate(check.strata, judged, same, check.known)
    n_left, changed = len(check.pairs) - len(said), _changed(check, state)
    lines = (
        _headline(check, n_judged, precision, recall),
        " ".join(_caveats(check, judged, len(said) - n_judged, n_left)),
        _since(changed, is_exact=check.n_noted == check.n_rows),
    )
    return Accuracy(precision, recall, n_judged, n_left, changed, "\n".join(filter(None, lines)))


def tally(check: SpotCheck, said: Iterable[tuple[int, bool | None]]) -> Array:
    """From each answer with its stratum, how many of each stratum are judged, and the same."""
    counts = np.zeros((2, len(check.strata)), int)
    for stratum, same in said:
        counts[:, stratum] += same is not None, bool(same)
    return counts


def _changed(check: SpotCheck, state: State) -> float:
    """A cluster is the same one if it has the same id, or mostly the same rows."""
    noted = [(row, group.id) for group in check.groups for row in group.rows]
    if not noted:
        return 1.0
    rows, then = np.array(noted).T
    now = state.ids_of(rows)
    shared, n_then, n_now = map(_how_many_alike, (np.c_[then, now], then, now))
    is_heir = 2 * shared > np.maximum(n_then, n_now).clip(2)
    is_namesake = (then == now) & ~np.isin(then, then[is_heir]) & ~np.isin(now, now[is_heir])
    stayed = int((is_heir | is_namesake).sum()) / check.n_noted
    return 1 - stayed * min(1, check.n_rows / state.n_rows)


def _how_many_alike(values: Array) -> Array:
    _, kinds, counts = np.unique(values, axis=0, return_inverse=True, return_counts=True)
    return counts[kinds.ravel()]


def _n_together(check: SpotCheck) -> int:
    return sum(s.size for s in check.strata if s.within) + check.known.found + check.known.false


def _headline(check: SpotCheck, n_judged: int, precision: Interval, recall: Interval) -> str:
    is_whole = n_judged == sum(stratum.size for stratum in check.strata)
    basis = "all pairs" if is_whole else count(n_judged, "random pair")
    first = f"of the pairs of rows that share a group, {_worded(precision, 'belong together')}"
    return (
        f"Measured on {basis}: {first if _n_together(check) else 'no two rows share a group'}. "
        f"Of the pairs that belong together, {_worded(recall, 'share a group')}."
    )


def _worded(share: Interval, what: str) -> str:
    span = f" ({percent(share.low)} to {percent(share.high)})" if share.low < share.high else ""
    return f"{percent(share.estimate)} {what}{span}"


def _caveats(check: SpotCheck, judged: Array, n_unsure: int, n_left: int) -> Iterator[str]:
    unseen = np.array([stratum.size for stratum in check.strata]) - judged
    across = np.array([not stratum.within for stratum in check.strata], bool)
    if unseen.any():
        yield "Each range holds the truth about 9 times in 10."
    if int(judged[across].sum()) * _n_together(check) < _FEWEST_MATCHES * unseen[across].sum():
        yield (
            "The second figure leans on the program's own opinion, since a check of this size "
            "meets few of the pairs that were missed."
        )
    if check.n_askable < check.n_rows:
        yield f"This is of the {count(check.n_askable, 'row')} that may be asked about."
    if n_unsure:
        yield f"It leaves out {count(n_unsure, 'undecided pair')}."
    if n_left:
        yield f"The check is unfinished, with {count(n_left, 'pair')} to go."


def _since(changed: float, is_exact: bool) -> str:
    if is_exact and not changed:
        return "The groups have not changed since the check began."
    share = rough_share(changed)
    return f"That was when the check began. The groups have since changed for {share} of the rows."
