"""What commands say about a finished clustering."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, rand_score

from activecc._arrays import Array
from activecc._text import count, printable, shorten
from activecc.describe.subgroups import questions_inside
from activecc.measures.pairwise import PairScores
from activecc.predict.subclusters import Subclusters
from activecc.session import Session
from activecc.ui.cli.console import print_json, stdout
from activecc.ui.cli.duplicates import print_least_sure, summarise_things
from activecc.ui.cli.frames import print_frame

_LISTED_CLUSTERS, _LISTED_SUBCLUSTERS = 20, 8


def scores(truth: Array | None, labels: Array) -> dict[str, float]:
    """ARI and Rand index over the rows that have a true class."""
    if truth is None:
        return {}
    both = truth[truth >= 0], labels[truth >= 0]
    return {"ari": adjusted_rand_score(*both), "rand": rand_score(*both)}


def summarise_clusters(
    labels: Array,
    confidence: Array,
    names: dict[int, str],
    truth: Array | None = None,
    sub: Subclusters | None = None,
) -> dict[str, Any]:
    ids, members, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    means = np.bincount(members, confidence) / sizes
    groups = [
        {"cluster": cluster, "name": names.get(cluster), "rows": size, "confidence": mean}
        for cluster, size, mean in zip(ids.tolist(), sizes.tolist(), means.tolist(), strict=True)
    ]
    for group in groups:
        if sub is not None and (parts := _subgroups(sub, group["cluster"], labels)):
            group["subgroups"] = parts
    return {"rows": len(labels), "clusters": len(ids), **scores(truth, labels), "groups": groups}


def _subgroups(sub: Subclusters, cluster: int, labels: Array) -> list[dict[str, Any]]:
    ids, sizes = np.unique(sub.ids[(labels == cluster) & (sub.ids >= 0)], return_counts=True)
    return [
        {"subcluster": own, "name": sub.names.get((cluster, own)), "rows": size}
        for own, size in zip(ids.tolist(), sizes.tolist(), strict=True)
    ]


def summarise_session(session: Session, truth: Array | None) -> dict[str, Any]:
    if session.finds_duplicates:
        result = summarise_things(session.things())
    else:
        placed = session.labels(), session.confidence()
        result = summarise_clusters(*placed, session.names, truth, session.subclusters())
    if session.refined:
        result["questions_inside"] = questions_inside(session)
    if dependence := session.dependence():
        shares = session.relevance().sort_values(ascending=False, kind="stable").round(3)
        columns = {str(name): share for name, share in shares.items() if share}
        result["relevance"] = {"message": dependence.message, "columns": columns}
    if accuracy := session.accuracy():
        result["accuracy"] = asdict(accuracy)
    return result | {
        "questions": session.n_questions,
        "constraints": len(session.constraints),
        "pruned": len(session.pruned.dropped),
    }


def session_line(result: dict[str, Any]) -> str:
    inside = result.get("questions_inside")
    more = f", and {inside:,} inside groups" if inside else ""
    return (
        f"{count(result['questions'], 'question')} answered{more}. "
        f"{count(result['constraints'], 'constraint')} held, {result['pruned']:,} set aside."
    )


def relevance_line(result: dict[str, Any]) -> str:
    return result["relevance"]["message"] if "relevance" in result else ""


def proposals_line(n_proposals: int) -> str:
    if not n_proposals:
        return ""
    return (
        f"The answers call for {count(n_proposals, 'change')} to groups that only a person may "
        "merge or split. You are asked first when you answer by keyboard or with --web."
    )


def print_summary(result: dict[str, Any], as_json: bool, *remarks: str) -> None:
    """Print what was summarised, with a line for each remark that is not empty."""
    if as_json:
        print_json(result)
        return
    (_print_things if "duplicates" in result else _print_clusters)(result)
    if "accuracy" in result:
        stdout.print(result["accuracy"]["message"], soft_wrap=not stdout.is_terminal)
    say(*remarks)


def _print_things(result: dict[str, Any]) -> None:
    print_least_sure(result)
    say(result["message"])
    if "f1" in result:
        say(str(PairScores(result["precision"], result["recall"], result["f1"])))


def _print_clusters(result: dict[str, Any]) -> None:
    groups = _largest_first(result["groups"])
    lines = [line for group in groups[:_LISTED_CLUSTERS] for line in _lines(group)]
    frame = pd.DataFrame(lines, columns=["cluster", "rows", "mean confidence"])
    rest = len(groups[_LISTED_CLUSTERS:])
    title = f"{count(result['rows'], 'row')} in {count(result['clusters'], 'cluster')}"
    print_frame(title, frame, note=f"and {rest:,} smaller ones" if rest else "")
    say(relevance_line(result))
    if "ari" in result:
        say(f"Against the truth: ARI {result['ari']:.3f}, Rand index {result['rand']:.3f}.")


def _largest_first(groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(groups, key=lambda group: -group["rows"])


def _lines(group: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """A cluster's line, and below it those of its sub-groups."""
    cluster, parts = group["cluster"], _largest_first(group.get("subgroups", []))
    name = shorten(group["name"] or "", 40)
    yield f"{cluster} {name}", f"{group['rows']:,}", f"{group['confidence']:.2f}"
    for part in parts[:_LISTED_SUBCLUSTERS]:
        name = shorten(part["name"] or "", 40)
        yield f"  {cluster}.{part['subcluster']} {name}", f"{part['rows']:,}", ""
    if rest := parts[_LISTED_SUBCLUSTERS:]:
        yield f"  and {len(rest):,} more", f"{sum(part['rows'] for part in rest):,}", ""


def say(*lines: str) -> None:
    for line in filter(None, lines):
        stdout.print(printable(line), soft_wrap=True)


def wrote(what: str, path: Path | None) -> str:
    return "" if path is None else f"Wrote {what} to {path}"
