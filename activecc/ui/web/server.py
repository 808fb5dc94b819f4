"""Serving the page until everyone has finished, or the program is told to stop."""

from __future__ import annotations

import socket
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from activecc._extras import require
from activecc.errors import ActiveCCWarning, InputError
from activecc.ui.web.state import ServerState


def listen(host: str, port: int) -> socket.socket:
    """Take the port before the slow work, so that a busy one is reported at once."""
    require("fastapi", "web")
    require("uvicorn", "web")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another --port or --host, or leave them out."
        ) from error


def links(server_state: ServerState, listener: socket.socket, host: str) -> dict[str | None, str]:
    """Each person's link, by their name."""
    name = socket.gethostname() if host in ("0.0.0.0", "::", "") else host
    address = f"[{name}]" if ":" in name else name
    group = "" if server_state.start is None else f"group={server_state.start}&"
    start = f"http://{address}:{listener.getsockname()[1]}/?{group}token="
    return {
        client.controller.annotator: start + token for token, client in server_state.clients.items()
    }


def serve(
    server_state: ServerState, listener: socket.socket, host: str, should_stop: Callable[[], bool]
) -> None:
    """Signals are the caller's, who still has the result to write."""
    import uvicorn

    from activecc.ui.web.app import build_app
    from activecc.ui.web.guard import is_loopback

    class Server(uvicorn.Server):
        def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
            return nullcontext()

        async def on_tick(self, counter: int) -> bool:
            return (
                await super().on_tick(counter) or should_stop() or not server_state.still_working()
            )

    def show(message: Warning | str, category: type[Warning], *where: Any) -> None:
        if issubclass(category, ActiveCCWarning):
            server_state.notify(str(message))
        show_in_terminal(message, category, *where)

    if not is_loopback(host):
        message = f"The page is open to the network on {host}, unencrypted. Keep the link private."
        warnings.warn(message, ActiveCCWarning, stacklevel=1)
    config = uvicorn.Config(
        build_app(server_state, host), log_level="error", ws="none", lifespan="off"
    )
    show_in_terminal = warnings.showwarning
    with warnings.catch_warnings():
        warnings.showwarning = show  # type: ignore[assignment]
        Server(config).run([listener])
