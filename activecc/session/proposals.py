"""Changes that the model would make to a person's groups, and leaves to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from activecc._arrays import Pair
from activecc.models.protocol import Regroups
from activecc.session.state import State

_LINKS_PER_REFUSAL = 3  # "same" between two groups, for each "different" and one more


@dataclass(frozen=True)
class Proposal:
    """A change for a person to `accept` or `decline`.

    Attributes
    ----------
    kind : "merge", "split" or "topic"
        The answers say that two named groups are one, or that one is two; or new rows of the data
        are like each other, and unlike every group.
    clusters : two ids
        The two to merge; the group and its part; or the likeliest old group and the topic.
    rows : row positions
        A row of each group for a merge, and else the rows that would be a group of their own.

    Examples
    --------
    >>> from activecc import Session
    >>> session = Session([[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]], random_state=0)
    >>> pears, figs = session.place([0, 1, 2], "Pears"), session.place([3, 4, 5], "Figs")
    >>> session.tell((0, 5), True)
    >>> [proposal] = session.proposals()
    >>> proposal.kind, proposal.clusters == (pears, figs)
    ('merge', True)
    >>> session.accept(proposal)
    >>> session.names == {pears: "Pears"}
    True
    """

    kind: str
    clusters: Pair
    rows: tuple[int, ...] = field(repr=False)


def find_proposals(state: State) -> list[Proposal]:
    if not isinstance(state.model, Regroups):
        return []
    return [*_merges(state, state.model), *_splits(state), *_topics(state)]


def _merges(state: State, model: Regroups) -> Iterator[Proposal]:
    if len(keepers := state.groups.keepers) < 2:
        return
    outcome = state.outcome
    bridges = outcome.heard.constraints.pairs[outcome.is_bridging]
    bridged = state.ids_of(bridges.ravel()).reshape(-1, 2).tolist()
    settled = outcome.heard.constraints[outcome.heard.binding].closure_graph
    wanted = [*bridged, *model.wanted_merges(), *outcome.drains, *_often_linked(state)]
    for a, b in dict.fromkeys((min(two), max(two)) for two in wanted):
        if a != b and {a, b} <= keepers.keys() and settled.relation(keepers[a], keepers[b]) is None:
            yield Proposal("merge", (a, b), (keepers[a], keepers[b]))


def _often_linked(state: State) -> Iterator[Pair]:
    """Each such answer moves a row, so the model sees nothing left that speaks for a merge."""
    home = {row: cluster for cluster, rows in state.groups.extents.items() for row in rows}
    said: Counter[tuple[int, int, bool]] = Counter()
    for c in state.outcome.kept:
        if c.i in home and c.j in home:
            said[min(home[c.i], home[c.j]), max(home[c.i], home[c.j]), c.must_link] += 1
    for (a, b, same), n_links in said.items():
        if same and n_links >= _LINKS_PER_REFUSAL * (1 + said[a, b, False]):
            yield a, b


def _splits(state: State) -> Iterator[Proposal]:
    """An offshoot shows as a cluster of its own only by the rows that answers have set apart."""
    outcome = state.outcome
    for offshoot, parent in outcome.offshoots.items():
        if offshoot in state.partition.ids and outcome.plug_in is None:
            shown = state.placed[0]
            is_held = (outcome.own.place()[0] == offshoot) & (shown == parent)
            is_held[list(state.groups.fixed)] = False
            if is_held.any():
                rows = np.flatnonzero(is_held | (shown == offshoot))
                yield Proposal("split", (parent, offshoot), tuple(rows.tolist()))


def _topics(state: State) -> Iterator[Proposal]:
    for rows in state.open_topics:
        cluster = int(state.ids_of(rows[:1])[0])
        members = state.members(cluster)
        if cluster not in state.groups.keepers and 2 * len(rows) > len(members):
            rivals = state.ids_of(state.rivals_of(int(rows[0]))[:1])
            for rival in rivals.tolist():
                yield Proposal("topic", (rival, cluster), tuple(members.tolist()))
