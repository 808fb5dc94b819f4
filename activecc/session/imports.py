"""Constraints and known labels, as the events that a log does not hold yet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc._limits import MAX_CONSTRAINTS, check_limit
from activecc.constraints import ConstraintSet
from activecc.errors import InputError
from activecc.models.protocol import ComparesRecords, Model
from activecc.session.engine import Engine
from activecc.session.event_log import EventLog
from activecc.session.events import Answer, Event, Group, Move
from activecc.session.groups import Groups, cluster_named
from activecc.session.journal import Journal
from activecc.session.state import State
from activecc.session.upgrade import old_label_rows

_RANDOM_CANNOT_LINKS = 5_000


def new_imports(
    constraints: ConstraintSet, labels: list[Any], engine: Engine, journal: Journal | None
) -> list[Event]:
    """So nothing that was withdrawn or moved comes back."""
    orders = journal.earlier_places if journal and (labels or len(constraints)) else []
    answers = _answers(constraints, engine.log)
    if answers and any(_is_earlier_set(constraints, answers, o, engine.log) for o in orders):
        answers = []
    classes = _classes(labels)
    moves = (event for event in engine.log.events if isinstance(event, Move) and event.imported)
    held = old_label_rows(journal, classes) | {
        row: move.name for move in moves for row in move.rows
    }
    if any(_are_earlier_labels(classes, held, o) for o in orders if len(o) == len(labels)):
        classes = {}
    return [*answers, *_moves(classes, held, engine)]


def _answers(given: ConstraintSet, log: EventLog) -> list[Answer]:
    answers = (event for event in log.events if isinstance(event, Answer))
    held = Counter((a.i, a.j, a.same, a.annotator) for a in answers)
    fresh = []
    spelt = {name: log.known_as(name) for name in set(given.annotators.tolist())}
    for c in given:
        # A version 1 journal holds a file's statements without their annotators.
        key = (c.i, c.j, c.must_link, who := spelt[c.annotator])
        key = key if held[key] > 0 else (c.i, c.j, c.must_link, None)
        held[key] -= 1
        if held[key] < 0:
            fresh.append(Answer(c.i, c.j, c.must_link, c.weight, True, annotator=who))
    return fresh


def _is_earlier_set(
    given: ConstraintSet, fresh: list[Answer], places: Array, log: EventLog
) -> bool:
    """Whether the set was imported before, by the positions that the rows had then."""
    is_then = given.pairs.max(axis=1) < len(places)
    pairs = places[given.pairs[is_then]]
    is_left = pairs.min(axis=1) >= 0
    left = given[is_then][is_left]
    moved = ConstraintSet.from_pairs(pairs[is_left], left.must_link, annotators=left.annotators)
    n_held = len(moved) - len(_answers(moved, log))
    if n_held and n_held == len(moved) and is_then.all():
        return True
    if 2 * n_held > len(given) and n_held > len(given) - len(fresh):
        raise InputError(
            "Most of these constraints were imported before the data's rows moved, and name them "
            "by their old positions. Give only the new ones, by the positions that rows have now."
        )
    return False


def _are_earlier_labels(classes: dict[str, list[int]], held: dict[int, str], places: Array) -> bool:
    then = [(places[row], label) for label, rows in classes.items() for row in rows]
    return any(row >= 0 for row, _ in then) and all(
        row < 0 or held.get(row) == label for row, label in then
    )


def _moves(classes: dict[str, list[int]], held: dict[int, str], engine: Engine) -> list[Move]:
    """What a person has placed by hand stays where it is."""
    groups = engine.log.standing.groups
    by_hand = {row for row, placing in groups.placed.items() if not placing.imported}
    fresh = {
        label: tuple(row for row in rows if held.get(row) != label and row not in by_hand)
        for label, rows in classes.items()
    }
    if not any(fresh.values()):
        return []
    shown = State(engine).partition.ids.tolist() if engine.log.path else []
    unused = count(max([-1, *shown, *groups.reserved]) + 1)
    moves = []
    labelled = set(groups.of_label.values())
    named = {c: name for c, name in groups.names.items() if c not in labelled}
    for label, rows in fresh.items():
        if not rows:
            continue
        known = groups.of_label.get(label, cluster_named(named, label))
        group = Group(next(unused), rows) if known is None else Group(known, groups.extents[known])
        moves.append(Move(rows, group, name=label, imported=True))
    return _kept_apart(moves, groups, engine.first)


def _kept_apart(moves: list[Move], groups: Groups, model: Model) -> list[Move]:
    """Each new class is set apart from the earlier ones."""
    keepers = {c: groups.keepers[c] for c in groups.of_label.values() if c in groups.keepers}
    order = list(dict.fromkeys([*keepers, *(move.group.id for move in moves)]))
    rivals = _rivals(order, moves, groups, model) if isinstance(model, ComparesRecords) else None
    if rivals is None:
        across = comb(len(order), 2)
        check_limit(across, MAX_CONSTRAINTS, "cannot-links", "Are these labels identifiers?")
    found = []
    for move in moves:
        cluster = move.group.id
        others = () if cluster in keepers else keepers if rivals is None else rivals[cluster]
        found.append(replace(move, apart=tuple(keepers[c] for c in others if c in keepers)))
        keepers.setdefault(cluster, groups.keepers.get(cluster, move.rows[0]))
    return found


def _rivals(
    order: list[int], moves: list[Move], groups: Groups, model: ComparesRecords
) -> dict[int, list[int]]:
    """For each thing in this `order`, those with a similar record, and a few earlier ones.

    Things are too many for a cannot-link between each two, and people's groups never merge by
    themselves. The random ones show the model what records that do not match look like.
    """
    rng, size = np.random.default_rng(0), max(1, _RANDOM_CANNOT_LINKS // len(order))
    found = {
        thing: {order[at] for at in rng.choice(n, min(n, size), replace=False)}
        for n, thing in enumerate(order)
    }
    of_row = groups.fixed | {row: move.group.id for move in moves for row in move.rows}
    ids = pd.Series(of_row).reindex(model.neighbours().ravel()).to_numpy().reshape(-1, 2)
    for a, b in ids[np.isin(ids, order).all(axis=1)].astype(int).tolist():
        found[a].add(b)
        found[b].add(a)
    return {thing: sorted(others) for thing, others in found.items()}


def _classes(labels: Iterable[Any]) -> dict[str, list[int]]:
    codes, classes = pd.factorize(pd.Series(list(labels), dtype=object))
    found: dict[str, list[int]] = {}
    rows_of = pd.Series(codes).groupby(codes).indices
    for code, label in enumerate(classes):
        found.setdefault(_as_text(label), []).extend(rows_of[code].tolist())
    return found


def _as_text(label: Any) -> str:
    """A column of whole numbers with gaps arrives as floats."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)
