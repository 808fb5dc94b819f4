"""What the page shows of a session that finds duplicates, beside the question."""

from __future__ import annotations

from activecc.session.events import Shaping
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.cards import Json, record
from activecc.ui.controller.duplicates.cards import counts
from activecc.ui.controller.duplicates.deeds import deed_of
from activecc.ui.controller.duplicates.views import duplicate_views
from activecc.ui.web import payloads


def overview(controller: AnnotatorController, extent: payloads.Extent) -> Json:
    """Large data is counted only when the page asks for that, in a pause."""
    views, session = duplicate_views(controller.views), controller.session
    is_exact = extent.exact or views.is_counted
    own = set(map(id, session.undoable(controller.annotator)))
    undoable = {id(event): n for n, event in enumerate(session.events) if id(event) in own}

    def shaping(controller: AnnotatorController, step: Shaping) -> Json:
        deed = deed_of(step)
        ends = {"a": record(controller, deed.a), "b": record(controller, deed.b)}
        return ends | {"deed": deed.done, "same": deed.same, "step": undoable.get(id(step))}

    found = {"exact": is_exact, "counts": counts(views) if is_exact else None}
    return payloads.progress(controller, extent, shaping) | found
