"""`activecc label --refine`: which group is meant, and what became of it."""

from __future__ import annotations

from typing import Any

import numpy as np

from activecc._text import count, listing
from activecc.errors import InputError
from activecc.session import Session
from activecc.ui.cli.arguments.labelling import LabelArguments
from activecc.ui.cli.console import print_note
from activecc.ui.cli.journals import Part, Work
from activecc.ui.cli.summary import summarise_session

_ID, _NAME = "id:", "name:"


def check_refine(args: LabelArguments) -> None:
    if args.refine is not None and args.loop.n_clusters is not None:
        raise InputError(
            "-k is the number of groups in the whole data, and the journal keeps it. "
            "The number of sub-groups follows from the answers, so leave -k out with --refine."
        )


def enter(work: Work, typed: str, annotator: str | None) -> Work:
    """The work inside the group of this name or id."""
    cluster = _find(work.session, typed.strip())
    inner = work.session.refine(cluster, annotator)
    assert inner.dataset is not None
    rows = np.flatnonzero(work.session.labels() == cluster)
    held = f", with {count(inner.n_questions, 'answer')}" if inner.n_questions else ""
    print_note(f"Sorting the {len(rows):,} rows of {_title(work.session, cluster)}{held}.")
    return Work(inner.dataset, work.journal, inner, Part(work, cluster, rows))


def _find(session: Session, typed: str) -> int:
    ids, number = np.unique(session.labels()).tolist(), typed.removeprefix(_ID)
    by_id = next((cluster for cluster in ids if str(cluster) == number), None)
    by_name = session.cluster_named(typed.removeprefix(_NAME))
    if by_id is not None and by_name not in (None, by_id):
        raise InputError(
            f"--refine {typed} could be group {by_id}, or group {by_name}, which has that name. "
            f"Write --refine {_ID}{by_id} or --refine {_NAME}{typed}."
        )
    if (found := by_name if by_id is None else by_id) is None:
        groups = listing(
            [f"{cluster} {session.names.get(cluster, '')}".strip() for cluster in ids], 20
        )
        raise InputError(f"--refine: no group has the name or id {typed!r}. There are {groups}.")
    return found


def _title(session: Session, cluster: int) -> str:
    name = session.names.get(cluster)
    return f"group {cluster}" + (f", “{name}”" if name else "")


def session_inside(whole: Session, cluster: int | None) -> Session | None:
    """None if the group is gone, as it may be after a merge, or has too few rows left."""
    try:
        return whole.refine(cluster) if cluster is not None and cluster in whole.refined else None
    except InputError:
        return None


def summarise_part(whole: Session, cluster: int, inner: Session) -> tuple[dict[str, Any], str]:
    """For --json, and in words."""
    found = summarise_session(inner, None)
    told = (
        f"Inside {_title(whole, cluster)}: {count(found['questions'], 'question')} "
        f"answered, and {count(found['clusters'], 'sub-group')}. {inner.advice().message}"
    )
    told += f" {found['relevance']['message']}" if "relevance" in found else ""
    told += f" {found['accuracy']['message']}" if "accuracy" in found else ""
    return {"refined": {"cluster": cluster} | found}, told
