"""A session as a notebook shows it."""

from __future__ import annotations

from collections import defaultdict

import pandas as pd

from activecc._html import render
from activecc._text import count
from activecc.describe.colours import colour
from activecc.describe.duplicates.cards import Cards
from activecc.describe.duplicates.things import Things
from activecc.describe.protocol import SessionResult
from activecc.describe.records import Records
from activecc.describe.subgroups import describe_subgroups
from activecc.features.dataset import Dataset

_LISTED_GROUPS, _LISTED_SUBGROUPS, _LISTED_THINGS = 20, 8, 5


def headline(session: SessionResult, n_rows: int, n_groups: int) -> str:
    parts = [count(n_rows, "row"), count(n_groups, "group"), count(session.n_questions, "answer")]
    if aside := len(session.pruned.dropped):
        parts.append(f"{aside:,} set aside")
    return " · ".join(parts)


def session_html(session: SessionResult, summary: pd.DataFrame, dataset: Dataset | None) -> str:
    """`summary` is the session's `summary_frame`."""
    records = Records(dataset, session.weighting()) if dataset else None
    groups = summary.head(_LISTED_GROUPS).reset_index().to_dict("records")
    subgroups = describe_subgroups(session)
    for group in groups:
        own = subgroups.get(group["cluster"], [])
        group["subgroups"] = own[:_LISTED_SUBGROUPS]
        group["n_unlisted"] = len(own[_LISTED_SUBGROUPS:])
        group["colour"] = colour(group["cluster"])
        for line in (group, *group["subgroups"]):
            row = line["examples"][0]
            line["typical"] = (records and records.digest(row)) or f"row {row}"
    return render(
        "session.html",
        headline=headline(session, summary["rows"].sum(), len(summary)),
        groups=groups,
        n_unlisted=len(summary) - len(groups),
        dependence=session.dependence(),
        advice=session.advice().message,
        columns_by_use=_columns_by_use(dataset),
    )


def things_html(session: SessionResult, things: Things) -> str:
    """A session that finds duplicates."""
    return render(
        "session_duplicates.html",
        headline=f"{things.headline} · {count(session.n_questions, 'answer')}",
        sentences=things.sentences(),
        groups=Cards(things).of(things.groups[:_LISTED_THINGS]),
        advice=session.advice().message,
        columns_by_use=_columns_by_use(things.dataset),
    )


def _columns_by_use(dataset: Dataset | None) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name, use in dataset.summaries.items() if dataset else ():
        found[use].append(name)
    return found
