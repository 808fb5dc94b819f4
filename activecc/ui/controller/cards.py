"""Records, questions and groups as JSON, for the page and the notebook's widget."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from activecc._text import printable
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.duplicates.views import DuplicateViews
from activecc.ui.controller.overview import Cluster
from activecc.ui.controller.prompts import ChoicePrompt, Option, ProposalPrompt

Json = dict[str, Any]


def record(controller: AnnotatorController, row: int) -> Json:
    has_image = controller.dataset.source.images is not None
    return {
        "row": row,
        "name": controller.name(row),
        "list": controller.views.records.list_of(row),
        "name_in_list": controller.views.records.name_in_list(row),
        "digest": controller.digest(row),
        "image": has_image,
    }


def whole_record(controller: AnnotatorController, row: int) -> Json:
    return record(controller, row) | {"cells": controller.cells(row)}


def pair(controller: AnnotatorController, i: int, j: int) -> Json:
    if isinstance(views := controller.views, DuplicateViews):
        i, j = views.in_order((i, j))
        lines = {"compared": [asdict(line) for line in views.compared(i, j)]}
    else:
        lines = {"fields": [asdict(field) for field in views.compare(i, j)]}
    return {"a": record(controller, i), "b": record(controller, j)} | lines


def group(controller: AnnotatorController, cluster: int) -> Json:
    return {
        "id": cluster,
        "name": printable(controller.views.names.get(cluster, "")),
        "suggestion": controller.views.suggestion(cluster),
        "colour": controller.views.colour(cluster),
    }


def members(controller: AnnotatorController, cluster: int, rows: Sequence[int]) -> list[Json]:
    """Some of a group's records, each with what shows that it belongs there."""
    return _with_lines(controller, rows, controller.views.examples(cluster, rows))


def groups(controller: AnnotatorController, is_exact: bool = False) -> list[Json]:
    clusters = controller.overview(is_exact).clusters
    return [_listed(controller, cluster) for cluster in clusters]


def _listed(controller: AnnotatorController, cluster: Cluster) -> Json:
    """A reply names the group by its `member`, which outlasts a change of the ids."""
    return group(controller, cluster.id) | {"size": cluster.size, "member": cluster.typical[0]}


def dependence(controller: AnnotatorController) -> Json | None:
    if (found := controller.views.dependence()) is None:
        return None
    bars = [{"label": one.label, "share": round(one.share, 3)} for one in found.shares]
    return {"message": found.message, "bars": bars}


def question(controller: AnnotatorController) -> Json | None:
    if (prompt := controller.prompt()) is None:
        return None
    if isinstance(prompt, ProposalPrompt):
        return _proposal(controller, prompt)
    if not isinstance(prompt, ChoicePrompt):
        about = {"remark": prompt.remark, "blind": prompt.n_left > 0}
        return pair(controller, prompt.i, prompt.j) | about | {"title": controller.views.question}
    options = [_option(controller, prompt, option) for option in prompt.options]
    own = controller.views.unnamed_group_of(prompt.row)
    return {
        "record": whole_record(controller, prompt.row),
        "options": options,
        "own": own and _listed(controller, own),
        "remark": prompt.remark,
    }


def _proposal(controller: AnnotatorController, prompt: ProposalPrompt) -> Json:
    sides = [
        group(controller, side.cluster)
        | {"caption": side.title, "size": side.size}
        | {"members": members(controller, side.cluster, side.members)}
        for side in prompt.sides
    ]
    words = {"title": prompt.title, "remark": prompt.remark, "yes": prompt.yes, "no": prompt.no}
    return words | {
        "kind": prompt.proposal.kind,
        "clusters": list(prompt.proposal.clusters),
        "sides": sides,
    }


def _option(controller: AnnotatorController, prompt: ChoicePrompt, option: Option) -> Json:
    lines = controller.views.option_examples(prompt, option)
    return group(controller, option.cluster) | {
        "caption": controller.views.caption(option.cluster),
        "example": option.example,
        "members": _with_lines(controller, option.members, lines),
    }


def _with_lines(
    controller: AnnotatorController, rows: Sequence[int], lines: list[str]
) -> list[Json]:
    return [
        record(controller, row) | {"digest": line} for row, line in zip(rows, lines, strict=True)
    ]
