"""The files that the page offers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from activecc.describe.report.document import write_report
from activecc.io.constraint_files.files import write_file
from activecc.io.tables.writers.extended import own_suffix
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.duplicates.views import DuplicateViews
from activecc.ui.controller.history import history_inside, write_history
from activecc.ui.controller.results import write_clusters, write_merged


@dataclass(frozen=True)
class Download:
    label: str
    hint: str
    file: str
    write: Callable[[Path], object]


def downloads(controller: AnnotatorController) -> dict[str, Download]:
    """By the name in their route, in the order of the page's buttons."""
    session, source, views = controller.session, controller.dataset.source, controller.views
    offered = {}
    if (suffix := own_suffix(source.table)) and source.path:
        offered["same-format"] = Download(
            "Your file",
            "Your own file as it is, with the new columns added",
            f"{source.path.name[: -len(suffix)] or source.path.stem}.clusters{suffix}",
            lambda path: write_clusters(path, source, session, same_format=True),
        )

    def offer(label: str, hint: str, file: str, write: Callable[[Path], object]) -> None:
        offered[file] = Download(label, hint, file, write)

    def table(path: Path) -> object:
        return write_clusters(path, source, session)

    if isinstance(views, DuplicateViews):
        is_workbook = source.path and source.path.suffix.lower() == ".xlsx"
        offer(
            "Merged",
            "One row for each thing, with its best value in each column",
            "merged.xlsx" if is_workbook else "merged.csv",
            lambda path: write_merged(path, views.things()),
        )
    offer("CSV", "A plain table with each row's group", "clusters.csv", table)
    if find_spec("openpyxl"):
        offer("Excel", "The same table as a workbook", "clusters.xlsx", table)
    offer(
        "Report",
        "One page on the groups, for a colleague",
        "report.html",
        lambda path: write_report(path, session, views.describer),
    )
    offer(
        "Answers",
        "The answers that stand, without those set aside, as a constraint file",
        "constraints.csv",
        lambda path: write_file(session.pruned.kept, path, controller.dataset.naming()),
    )
    offer(
        "History",
        "Every answer and move, with its status and who gave it",
        "history.csv",
        lambda path: write_history(
            path, [*views.history(), *history_inside(session)], views.records
        ),
    )
    return offered
