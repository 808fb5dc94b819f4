"""Who answers `label`'s questions, and where: in the terminal, the browser or a sheet."""

import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Sequence

from activecc._text import printable
from activecc.errors import InputError
from activecc.io.tables import fold
from activecc.oracles.language_model import MODEL_PREFIX
from activecc.session.events import Answer, Choose, Event
from activecc.ui.cli.arguments.labelling import WayFlags
from activecc.ui.cli.console import print_note, stderr
from activecc.ui.web.server import links, serve
from activecc.ui.web.state import ServerState


def check_people(way: WayFlags) -> None:
    people = way.people
    for name in people:
        if not name:
            raise InputError("--annotator needs a name.")
        if name.casefold().startswith(MODEL_PREFIX):
            raise InputError(f"{MODEL_PREFIX!r} starts a language model's name. Take another.")
        if sum(fold(other) == fold(name) for other in people) > 1:
            raise InputError(f"--annotator names {name!r} twice. Give each person their own.")
    if len(people) > 1 and way.is_in_terminal:
        raise InputError(
            "One person answers in the terminal. For a team, add --web or --write-sheet."
        )


def question_mode(
    way: WayFlags, earlier: Sequence[Event] = (), annotator: str | None = None
) -> str:
    """As asked, or else the kind of question that this person answered last."""
    if way.choices is not None:
        return "choices" if way.choices else "pairs"
    own = (e for e in reversed(earlier) if isinstance(e, Answer | Choose))
    replies = (e for e in own if not (isinstance(e, Choose) and e.corrects))
    last = next((event for event in replies if event.annotator == annotator), None)
    return "choices" if isinstance(last, Choose) else "pairs"


def open_page(
    server_state: ServerState,
    listener: socket.socket,
    way: WayFlags,
    as_json: bool,
    should_stop: Callable[[], bool],
) -> None:
    """Print each person's link, and serve until the end."""
    by_name = links(server_state, listener, way.host)
    is_team = len(by_name) > 1
    for name, link in by_name.items():
        who = f"{printable(name)} answers" if is_team and name else "Answer"
        print(f"{who} at {link}", file=sys.stderr if as_json else sys.stdout, flush=True)
    if is_team:
        print_note("Give each person their own link. It ends when all press Finish, or on Ctrl-C.")
    else:
        print_note("Press Finish in the page, or Ctrl-C here, when you have had enough.")
    # Without a desktop, webbrowser would start a text browser in this terminal.
    has_desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    if way.browser and has_desktop and stderr.is_terminal and not is_team:
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    serve(server_state, listener, way.host, should_stop)
