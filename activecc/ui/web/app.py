"""The page's routes. The token in each request says whom it is for."""

import tempfile
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request
from fastapi.responses import FileResponse, JSONResponse, Response
from starlette.background import BackgroundTask

from activecc._text import printable
from activecc.describe.pictures import as_jpeg
from activecc.errors import ActiveCCError, FileError
from activecc.ui.controller import cards
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.cards import Json
from activecc.ui.controller.replies import Outdated
from activecc.ui.controller.undoing import step_since
from activecc.ui.web import listing, payloads, steps
from activecc.ui.web.downloads import downloads
from activecc.ui.web.guard import Guard
from activecc.ui.web.state import Client, ServerState

_STATIC = Path(__file__).parent / "static"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_ASSETS = {file.name: file for file in _STATIC.iterdir() if file.suffix in _TYPES}

routes = APIRouter()


def build_app(server_state: ServerState, host: str) -> FastAPI:
    app = FastAPI(openapi_url=None, exception_handlers={ActiveCCError: _refuse})
    app.state.server = server_state
    app.add_middleware(Guard, tokens=server_state.clients, host=host)
    app.include_router(routes)
    return app


async def _refuse(_: Request, error: ActiveCCError) -> Response:
    status = 507 if isinstance(error, FileError) else 400
    return JSONResponse({"detail": printable(str(error))}, status)


async def _server(request: Request) -> ServerState:
    return request.app.state.server


async def _client(request: Request, token: str) -> Client:
    return request.app.state.server.clients[token]


async def _controller(request: Request, token: str) -> AnnotatorController:
    return request.app.state.server.clients[token].controller


Server = Annotated[ServerState, Depends(_server)]
Caller = Annotated[Client, Depends(_client)]
Controller = Annotated[AnnotatorController, Depends(_controller)]


# These use the session, one at a time.


@routes.get("/api/state")
def state(server: Server, client: Caller) -> Json:
    with server.lock:
        return _state_after(server, client, "")


@routes.post("/api/step")
def step(server: Server, client: Caller, step: steps.Step) -> JSONResponse:
    with server.lock:
        controller, start = client.controller, client.controller.views.stamp
        try:
            notice = steps.take(controller, step)
        except Outdated as refusal:
            return JSONResponse(_state_after(server, client, str(refusal)) | {"refused": True}, 409)
        recorded = step_since(controller.session, controller.annotator, start)
        return JSONResponse(_state_after(server, client, notice) | {"step": recorded})


def _state_after(server: ServerState, client: Client, notice: str) -> Json:
    client.has_finished = False
    state = payloads.state(client.controller)
    return state | {"notice": " ".join(filter(None, (notice, *server.unread(client))))}


@routes.post("/api/name")
def name(server: Server, controller: Controller, naming: steps.Naming) -> Json:
    with server.lock:
        return {"notice": steps.rename(controller, naming)}


@routes.post("/api/finish")
def finish(server: Server, client: Caller) -> Json:
    """The result is written first. If that fails, the server goes on."""
    with server.lock:
        path = printable(str(server.write_result().resolve()))
        client.has_finished = True
        client.controller.leave()
        return {"path": path, "others": server.still_working(), "notes": server.unread(client)}


@routes.get("/api/overview")
def overview(
    server: Server, controller: Controller, extent: Annotated[payloads.Extent, Depends()]
) -> JSONResponse:
    with server.lock:
        return JSONResponse(payloads.overview(controller, extent))


@routes.post("/api/rows")
def rows(server: Server, controller: Controller, wanted: listing.Listing) -> JSONResponse:
    hits = listing.search(controller, wanted)
    with server.lock:
        return JSONResponse(listing.page_of(controller, wanted, hits))


@routes.post("/api/positions")
def positions(server: Server, controller: Controller, wanted: listing.Listing) -> JSONResponse:
    hits = listing.search(controller, wanted)
    with server.lock:
        return JSONResponse(listing.find(controller, wanted, hits).tolist())


@routes.get("/api/download/{name}")
def download(server: Server, controller: Controller, name: str) -> Response:
    if (offer := downloads(controller).get(name)) is None:
        raise HTTPException(404, "There is no such download.")
    folder = tempfile.TemporaryDirectory()
    path = Path(folder.name) / offer.file
    with server.lock:
        offer.write(path)
    return FileResponse(path, filename=offer.file, background=BackgroundTask(folder.cleanup))


# These need not wait for the session.


@routes.get("/")
def page() -> Response:
    return FileResponse(_STATIC / "index.html", media_type="text/html")


@routes.get("/static/{name}")
def asset(name: str) -> Response:
    if name not in _ASSETS:
        raise HTTPException(404)
    return FileResponse(_ASSETS[name], media_type=_TYPES[_ASSETS[name].suffix])


@routes.get("/api/about")
def about(controller: Controller) -> Json:
    return payloads.about(controller)


@routes.get("/api/pulse")
def pulse(server: Server, client: Caller) -> Json:
    """Whether anything has happened."""
    return {"stamp": client.controller.views.stamp, "notice": " ".join(server.unread(client))}


@routes.get("/api/map")
def whole_map(server: Server) -> JSONResponse:
    atlas = server.atlas()
    points = atlas.points.astype(float).round(4)
    return JSONResponse({"rows": atlas.rows.tolist(), "points": points.tolist()})


@routes.get("/api/places")
def places(server: Server, controller: Controller, i: int, j: int) -> list[list[float]]:
    return [server.atlas().place(_checked(controller, row)) for row in (i, j)]


@routes.get("/api/record")
def record(controller: Controller, row: int) -> Json:
    return cards.whole_record(controller, _checked(controller, row))


@routes.get("/api/pair")
def pair(controller: Controller, i: int, j: int) -> Json:
    return cards.pair(controller, _checked(controller, i), _checked(controller, j))


@routes.get("/api/image")
def image(
    controller: Controller, row: int, size: Annotated[int, Query(ge=16, le=4000)] = 900
) -> Response:
    if (images := controller.dataset.source.images) is None:
        raise HTTPException(404)
    if (content := as_jpeg(images.files[_checked(controller, row)], size)) is None:
        raise HTTPException(404, "The image can no longer be read.")
    return Response(content, media_type="image/jpeg")


def _checked(controller: AnnotatorController, row: int) -> int:
    if not 0 <= row < len(controller.dataset):
        raise HTTPException(404, f"There is no row {row}.")
    return row
