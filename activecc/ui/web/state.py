"""The people at one server, each with a token and a controller."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from activecc.describe.atlas import Atlas
from activecc.ui.controller.annotator import AnnotatorController


@dataclass
class Client:
    controller: AnnotatorController
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    has_finished: bool = False
    notices_read: int = 0


class ServerState:
    """Hold `lock` while using a controller. `write_result` writes the clusters, and says where."""

    def __init__(
        self, controllers: Sequence[AnnotatorController], write_result: Callable[[], Path]
    ) -> None:
        self.clients = {client.token: client for client in map(Client, controllers)}
        self.write_result = write_result
        self.lock = threading.Lock()
        self._notices: list[str] = []
        views = controllers[0].views
        self._draw = cache(lambda: Atlas(views.dataset.X, views.sample))
        self._drawing = threading.Lock()

    def atlas(self) -> Atlas:
        """Drawn once, which takes seconds, so under a lock that no answer waits for."""
        with self._drawing:
            return self._draw()

    def notify(self, notice: str) -> None:
        """Tell everyone, once."""
        if notice not in self._notices:
            self._notices.append(notice)

    def unread(self, client: Client) -> list[str]:
        notices = self._notices[client.notices_read :]
        client.notices_read += len(notices)
        return notices

    def still_working(self) -> list[str | None]:
        return [c.controller.annotator for c in self.clients.values() if not c.has_finished]
