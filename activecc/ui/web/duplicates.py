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
    """What takes the clusters of large data waits until the page asks for it, in a pause."""
    views, session = duplicate_views(controller.views), controller.session
    if not (extent.exact or views.is_counted):
        return payloads.progress(controller) | {"exact": False}
    own = set(map(id, session.undoable(controller.annotator)))
    undoable = {id(event): n for n, event in enumerate(session.events) if id(event) in own}

    def shaping(controller: AnnotatorController, step: Shaping) -> Json:
        deed = deed_of(step)
        ends = {"a": record(controller, deed.a), "b": record(controller, deed.b)}
        return ends | {"deed": deed.done, "same": deed.same, "step": undoable.get(id(step))}

    lists = payloads.answer_lists(controller, extent, shaping)
    return payloads.progress(controller) | lists | {"exact": True, "counts": counts(views)}
