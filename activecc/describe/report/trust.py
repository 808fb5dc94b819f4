"""How far to trust a result: what it rests on, what was measured, and what is believed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from sklearn.metrics import adjusted_rand_score

from activecc._arrays import Array
from activecc._html import percent
from activecc._text import count
from activecc.describe.protocol import SessionResult
from activecc.describe.subgroups import inner_sessions, questions_inside
from activecc.features.dataset import Dataset
from activecc.measures.pairwise import pair_scores
from activecc.oracles.language_model import MODEL_PREFIX

DOUBTFUL = 0.8
_LISTED_ANNOTATORS = 12
_UNMEASURED = "Nothing. A spot check, in which a person judges random pairs, would measure it."


def trust(session: SessionResult, dataset: Dataset | None) -> dict[str, Any]:
    """What trust.html shows. Its headings keep what was measured apart from what is believed."""
    annotators = session.annotators.sort_values("answers", ascending=False, kind="stable")
    return {
        "findings": {
            "What it rests on": list(_basis(session)),
            "Measured": list(_measurements(session, dataset)) or [_UNMEASURED],
            "The program's own opinion": list(_opinions(session)),
        },
        "has_classes": dataset is None or dataset.field_table is None,
        "annotators": list(annotators.head(_LISTED_ANNOTATORS).itertuples()),
        "n_unlisted_annotators": len(annotators[_LISTED_ANNOTATORS:]),
    }


def _basis(session: SessionResult) -> Iterator[str]:
    answers, labels = session.answers, session.labels()
    grounds = []
    if session.n_questions:
        grounds.append(count(session.n_questions, "answer"))
    if imported := sum(answer.imported for answer in answers):
        grounds.append(f"{count(imported, 'pair')} known beforehand")
    if any(answer.via == "move" for answer in answers):
        grounds.append("rows moved by hand")
    inside = questions_inside(session)
    within = f" The sub-groups rest on {count(inside, 'answer')} inside groups." if inside else ""
    if not grounds:
        start = "" if inside else "Nothing has been answered yet. "
        yield f"{start}These groups are a guess from the data alone.{within}"
        return
    yield f"The groups rest on {' and '.join(grounds)}.{within}"
    seen = len(set(session.constraints.pairs.ravel().tolist()))
    yield f"{seen:,} of the {len(labels):,} rows were judged; any others are placed by likeness."
    by_model = sum((a.annotator or "").startswith(MODEL_PREFIX) for a in answers)
    if by_model:
        yield f"A language model, not a person, gave {count(by_model, 'answer')}."


def _against_truth(dataset: Dataset, labels: Array) -> Iterator[str]:
    if (truth := dataset.truth) is None or (is_known := truth >= 0).sum() < 2:
        return
    if dataset.field_table is not None:
        yield str(pair_scores(truth, labels))
        return
    agreement = adjusted_rand_score(truth[is_known], labels[is_known])
    yield f"Agreement with the true classes: {agreement:.2f} (ARI: 1 is exact, 0 is chance)."


def _measurements(session: SessionResult, dataset: Dataset | None) -> Iterator[str]:
    if dataset is not None:
        yield from _against_truth(dataset, session.labels())
    if accuracy := session.accuracy():
        yield from accuracy.message.splitlines()
    for cluster, inner in inner_sessions(session):
        if accuracy := inner.accuracy():
            yield f"The sub-groups of group {cluster}: {accuracy.message}"


def _opinions(session: SessionResult) -> Iterator[str]:
    if not session.answers:
        return
    yield (
        f"Set aside as probably wrong: {count(len(session.pruned.dropped), 'answer')}. "
        f"The error rate is taken to be {percent(session.error_rate)}."
    )
    confidence = session.confidence()
    doubtful = int((confidence < DOUBTFUL).sum())
    yield (
        f"The mean confidence is {percent(confidence.mean())}. It is under {DOUBTFUL:.0%} for "
        f"{count(doubtful, 'row')} ({percent(doubtful / len(confidence))})."
    )
    yield f"The program's advice to whoever answers: “{session.advice().message}”"
