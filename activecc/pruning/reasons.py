"""Why a constraint is dropped, in terms that a person can check."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from activecc._arrays import Array, Pair, blocks
from activecc._text import listing
from activecc.constraints import Constraint, ConstraintSet
from activecc.constraints.closure import Closure
from activecc.measures.local import gaps
from activecc.models.protocol import ComparesRecords, HasGeometry, Model
from activecc.pruning.chains import ChainFinder

_CLASHES = 3
_BRIDGES, _CHAINS = 500, 4  # the cannot-links that are looked at, and followed, for a short chain
_RIVALS = 2_000  # clashes are sought among this many constraints of the other type
SENTENCES = {
    "redundant": "follows from the constraints that are kept",
    "surplus": "is less informative and coherent than those that are kept",
    "infeasible": "cannot hold with the given number of clusters",
    "overruled": "is overruled by a later move or merge",
    "bridging": "would join two groups that a person has named or shaped",
    "incoherent": "is at odds with the shape of the data",
    "unlike": "joins two records that differ too much, or that match others better",
    "alike": "parts two records that have all the marks of a match",
}


@dataclass(frozen=True)
class Reason:
    """What speaks against a constraint. `str` gives a sentence.

    Attributes
    ----------
    kind : "conflict", "incoherent", "infeasible", "redundant" or "surplus"; in a session also
        "overruled" or "bridging". Among duplicates, "unlike" (of a must-link) and "alike" (of a
        cannot-link) stand for "incoherent"
    chain : for a conflict, the rows from the constraint's one end to the other
    clashes : the constraints along that chain, or else the nearest ones that say the opposite
    votes : how many statements of the set call this pair the same, and how many different
    also_dropped : the links of the chain that are dropped too, if kept ones alone make none
    """

    constraint: Constraint
    kind: str
    chain: tuple[int, ...] = ()
    clashes: tuple[Constraint, ...] = ()
    votes: tuple[int, int] = (0, 0)
    also_dropped: tuple[Constraint, ...] = ()

    @property
    def tally(self) -> str:
        """The votes in words, if there are several."""
        return "{} said same, {} said different".format(*self.votes) if sum(self.votes) > 1 else ""

    def __str__(self) -> str:
        name = f"{'must' if self.constraint.must_link else 'cannot'}-link {self.constraint}"
        if (
            self.kind == "conflict"
            and len(self.chain) == 2
            and self.tally
            and not self.also_dropped
        ):
            own, other = self.votes if self.constraint.must_link else self.votes[::-1]
            fate = "is outvoted" if own < other else "is the less likely side"
            return f"{name} {fate}: {self.tally}"
        name += f" ({self.tally})" if self.tally else ""
        if self.kind == "conflict":
            links = zip(self.clashes, self.chain[1:], strict=True)
            steps = [f"{'=' if link.must_link else '≠'} {row}" for link, row in links]
            if len(steps) > 12:
                steps[5:-5] = [f"… {len(steps) - 10} more …"]
            sentence = f"{name} contradicts the chain {self.chain[0]} {' '.join(steps)}"
            if dropped := list(map(str, self.also_dropped)):
                verb = "are" if dropped[1:] else "is"
                sentence += f", of which {listing(dropped)} {verb} dropped too"
            return sentence
        others = ", ".join(map(str, self.clashes))
        return f"{name} {SENTENCES[self.kind]}" + (f", and clashes with {others}" if others else "")


class Explainer:
    """Finds what speaks against some of the `stated` constraints: with geometry, nearby too."""

    def __init__(self, stated: ConstraintSet, kept: ConstraintSet, model: Model | None) -> None:
        self._stated, self._kept = stated, kept
        self._distance = model.distance if isinstance(model, HasGeometry) else None
        self._are_records = isinstance(model, ComparesRecords)
        self._chains = ChainFinder(stated)

    @property
    def _closure(self) -> Closure:
        return self._kept.closure_graph

    @cached_property
    def _across(self) -> dict[frozenset[int], list[tuple[int, int]]]:
        """The cannot-links between each two groups."""
        found, group_of = defaultdict(list), self._closure.group_of
        for i, j in self._kept.cl:
            found[frozenset((group_of[i], group_of[j]))].append((i, j))
        return found

    @cached_property
    def _by_pair(self) -> dict[Pair, Constraint]:
        return {(c.i, c.j): c for c in self._kept}

    @cached_property
    def _by_statement(self) -> dict[tuple[int, int, bool], Constraint]:
        return {(c.i, c.j, c.must_link): c for part in (self._stated, self._kept) for c in part}

    def explain(self, constraints: ConstraintSet, kinds: list[str]) -> list[Reason]:
        """`kinds` holds each constraint's kind, should it contradict nothing."""
        reasons = [self._reason(c, kind) for c, kind in zip(constraints, kinds, strict=True)]
        odd = [n for n, r in enumerate(reasons) if r.kind in ("incoherent", "infeasible")]
        for n, clashes in zip(odd, self._clashes(constraints[odd]), strict=True):
            reasons[n] = replace(reasons[n], clashes=clashes)
        return reasons

    def _reason(self, c: Constraint, kind: str) -> Reason:
        if self._closure.relation(c.i, c.j) is (not c.must_link):
            return self._conflict(c)
        if kind != "incoherent" or self._is_kept(c) or not (found := self._chains.against(c)):
            if kind == "incoherent" and self._are_records:
                kind = "unlike" if c.must_link else "alike"
            return Reason(c, kind)
        chain, crossing = found
        steps = enumerate(pairwise(chain))
        links = tuple(self._by_statement[min(step), max(step), n != crossing] for n, step in steps)
        dropped = tuple(link for link in links if not self._is_kept(link))
        return Reason(c, "conflict", chain, links, also_dropped=dropped)

    def _is_kept(self, c: Constraint) -> bool:
        kept = self._by_pair.get((c.i, c.j))
        return kept is not None and kept.must_link == c.must_link

    def _conflict(self, c: Constraint) -> Reason:
        closure, group_of = self._closure, self._closure.group_of
        chain: tuple[int, ...]
        if (c.i, c.j) in self._by_pair:
            chain = (c.i, c.j)
        elif c.must_link:
            bridges = self._across[frozenset((group_of[c.i], group_of[c.j]))]
            touching = sorted(bridges[:_BRIDGES], key=lambda pair: -len({c.i, c.j} & set(pair)))
            ends = (p if group_of[p[0]] == group_of[c.i] else p[::-1] for p in touching[:_CHAINS])
            chain = min((closure.chain(c.i, a) + closure.chain(b, c.j) for a, b in ends), key=len)
        else:
            chain = closure.chain(c.i, c.j)
        links = (self._by_pair[min(step), max(step)] for step in pairwise(chain))
        return Reason(c, "conflict", chain, tuple(links))

    def _clashes(self, constraints: ConstraintSet) -> list[tuple[Constraint, ...]]:
        found: list[tuple[Constraint, ...]] = [()] * len(constraints)
        if self._distance is None:
            return found
        for must_link in (True, False):
            own = np.flatnonzero(constraints.must_link == must_link)
            rivals = self._kept[self._kept.must_link != must_link]
            rivals = rivals[np.sort(np.unique(rivals.pairs, axis=0, return_index=True)[1])]
            rivals = rivals[:: 1 + len(rivals) // _RIVALS]
            for block in blocks(len(own) if len(rivals) else 0, 4 * len(rivals)):
                apart: Array = gaps(self._distance, constraints.pairs[own[block]], rivals.pairs)
                nearest = apart.argpartition(np.arange(min(_CLASHES, len(rivals))), axis=1)
                for position, near in zip(own[block], nearest[:, :_CLASHES], strict=True):
                    found[position] = tuple(rivals[near])
        return found
