"""Constraints and reasons with the rows named as the user's files name them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from activecc.constraints import Conflict, Constraint
from activecc.io.constraint_files.rows import RowNaming
from activecc.pruning import Reason


def _renamed(c: Constraint, naming: RowNaming) -> Constraint:
    return replace(c, i=naming.name(c.i), j=naming.name(c.j))


def explain(finding: Reason | Conflict, naming: RowNaming) -> str:
    chain = tuple(naming.name(row) for row in finding.chain)
    if isinstance(finding, Conflict):
        return str(Conflict(_renamed(finding.cannot_link, naming), chain))
    named = partial(_renamed, naming=naming)
    return str(
        replace(
            finding,
            constraint=named(finding.constraint),
            chain=chain,
            clashes=tuple(map(named, finding.clashes)),
            also_dropped=tuple(map(named, finding.also_dropped)),
        )
    )
