"""The session's proposals, worded as questions."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array
from activecc._text import count
from activecc.session.proposals import Proposal
from activecc.ui.controller.prompts import ProposalPrompt, Side
from activecc.ui.controller.views import SessionViews

_MEMBERS = 4

Subject = tuple[str, tuple[int, ...]]


def subject_of(proposal: Proposal) -> Subject:
    """What a person would take for the same question. A split's part changes with every answer."""
    return proposal.kind, proposal.clusters[: 1 if proposal.kind == "split" else 2]


def as_prompt(views: SessionViews, proposal: Proposal) -> ProposalPrompt:
    labels, (first, second) = views.session.labels(), proposal.clusters

    def side(cluster: int, title: str, rows: Array) -> Side:
        typical = views.ordered(rows, by_doubt=False)[:_MEMBERS]
        return Side(cluster, title, len(rows), tuple(typical.tolist()))

    if proposal.kind == "merge":
        a, b = (side(c, views.title(c), np.flatnonzero(labels == c)) for c in (first, second))
        title = f"Are {views.mention(first)} and {views.mention(second)} one group?"
        remark = "The answers say that they are, but only a person can merge them."
        return ProposalPrompt(proposal, title, remark, (a, b), "Yes, merge", "No, keep apart")
    leaving = np.array(proposal.rows)
    staying = np.setdiff1d(np.flatnonzero(labels == first), leaving)
    sides = side(first, views.title(first), staying), side(second, "Would leave", leaving)
    title = f"Should {count(len(leaving), 'row')} leave {views.mention(first)}?"
    remark = "The answers say that this group is two, but only a person can split it."
    return ProposalPrompt(proposal, title, remark, sides, "Yes, split", "No, keep whole")


def topic_remark(views: SessionViews, rows: tuple[int, ...]) -> str:
    """Why a question comes first, if it is about new rows that fit no group."""
    for topic in (one for one in views.proposals() if one.kind == "topic"):
        if new := [row for row in rows if row in topic.rows]:
            # No count: a topic also has rows that only resemble those that were announced.
            what = "goes with new rows that fit" if topic.rows[1:] else "is new and fits"
            return f"A new topic? {views.records.name(new[0])} {what} no group."
    return ""
