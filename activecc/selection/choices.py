"""Questions of the form "which of these groups?"."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

import numpy as np

from activecc._arrays import Array
from activecc.errors import InputError
from activecc.models.protocol import ByRow, Candidate, Model, OffersChoices
from activecc.selection.batches import spread
from activecc.selection.eligibility import Eligibility
from activecc.selection.question import Choice
from activecc.selection.selector import SHORTLIST, WORTH_A_CHECK

_GROUPS_PER_CLUSTER = 4  # so many of a row's likeliest groups are searched for each example


def choices(
    model: Model,
    sample: Array,
    eligible: Eligibility,
    ids_of: ByRow,
    size: int,
    count: int,
    first: Sequence[int],
    placed: Collection[int],
) -> Iterator[Choice]:
    """The subjects of the best pairs, each with examples from its `size` likeliest clusters.

    The rows `first` go before them, and those that a person has `placed` are not asked about. When
    the model has no doubts left, the rows of the `sample` that have no answer follow.
    """
    if not isinstance(model, OffersChoices):
        raise InputError("This model has too many groups to choose among. Ask pairs.")
    shortlist = model.candidates(max(SHORTLIST, 2 * count), eligible.is_usable)
    doubted = [c for c in shortlist if len(c.subjects) and _is_doubted(c, eligible)]
    subjects = np.array([candidate.subjects[0] for candidate in doubted])
    worth = np.array([candidate.informativeness * candidate.reach for candidate in doubted])
    cases = ((int(subjects[n]), doubted[n].rivals) for n in spread(model, subjects, worth))
    usable = sample[eligible.is_usable(sample)].tolist()
    unanswered = (row for row in usable if row not in eligible.closure.links)
    rest = ((row, likeliest_first(model, row, model.anchors)) for row in unanswered)
    exemplars, clusters = model.exemplars(eligible.is_usable), ids_of(model.anchors)
    seen = {*eligible.avoid, *placed}
    urgent = ((row, likeliest_first(model, row, model.anchors)) for row in first)
    for row, rivals in chain(urgent, cases, rest):
        if row not in seen:
            seen.add(row)
            found = _examples(exemplars, eligible, row, rivals, clusters, size)
            # Without its likeliest group, which holds only its copies, the choice would mislead.
            is_copy = any(eligible.is_copy(row, other) for other in exemplars[rivals[0]].tolist())
            if found and (clusters[rivals[0]] in found or not is_copy):
                yield Choice(row, tuple(found.values()), tuple(found))


def _is_doubted(candidate: Candidate, eligible: Eligibility) -> bool:
    is_unanswered = candidate.subjects[0] not in eligible.closure.links
    return is_unanswered or candidate.informativeness >= WORTH_A_CHECK


def likeliest_first(model: Model, row: int, anchors: Array) -> Array:
    pairs = np.column_stack([np.full(len(anchors), row), anchors])
    return np.argsort(-model.p_same(pairs), kind="stable")


def _examples(
    exemplars: list[Array],
    eligible: Eligibility,
    row: int,
    rivals: Array,
    clusters: Array,
    size: int,
) -> dict[int, int]:
    """By cluster id."""

    def example(group: int) -> int | None:
        members = exemplars[group].tolist()
        return next((m for m in members if m != row and eligible.is_new(row, m)), None)

    found: dict[int, int] = {}
    for group in rivals[: _GROUPS_PER_CLUSTER * size].tolist():
        cluster = int(clusters[group])
        if len(found) < size and cluster not in found and (other := example(group)) is not None:
            found[cluster] = other
    # A row that stands for a merge has its own group as its last rival: people miss that one.
    own, is_anchor = int(clusters[rivals[-1]]), row in exemplars[rivals[-1]]
    if is_anchor and size > 1 and own not in found and (other := example(rivals[-1])) is not None:
        found = dict([*found.items()][: size - 1]) | {own: other}
    return found
