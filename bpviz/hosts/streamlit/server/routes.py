"""The HTTP routes that the player uses without a Streamlit rerun: its scripts, its run's data, and GIFs."""

import asyncio
import gzip
from concurrent.futures import Future
from functools import cache

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from bpviz.errors import InputError
from bpviz.hosts import assets
from bpviz.hosts.streamlit.kept_state import STATES
from bpviz.hosts.streamlit.server import gif, tab_routes, workers
from bpviz.service.cache import GoneError

PREFIX = "_bpviz"
PLOTLY = "plotly.min.js"


@cache
def _zipped_script(name: str) -> bytes:
    return assets.zipped_plotly() if name == PLOTLY else gzip.compress(assets.scripts()[name], compresslevel=6)


def script(request: Request) -> Response:
    """One of the player's scripts, or plotly.js. Its address holds a version, so it never goes stale."""
    name = request.path_params["name"]
    if name != PLOTLY and name not in assets.scripts():
        return Response(status_code=404)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "public, max-age=31536000, immutable"}
    return Response(_zipped_script(name), media_type="text/javascript", headers=headers)


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def _result(request: Request, queued: Future[bytes]) -> bytes:
    """Wait for a job. If its viewer leaves first, it is taken off its queue, and this raises `CancelledError`."""
    job, leaving = asyncio.wrap_future(queued), asyncio.create_task(_disconnection(request))
    leaving.add_done_callback(lambda _: job.cancel())
    try:
        return await job
    finally:
        leaving.cancel()


async def respond(request: Request) -> Response:
    """Respond to one of the player's requests about a run."""
    path = request.path_params
    try:
        body = await _result(
            request, workers.respond(path["token"], path["epochs"], path["name"], request.query_params)
        )
    except (GoneError, asyncio.CancelledError):
        return Response(status_code=410)
    except InputError as error:
        return PlainTextResponse(str(error), status_code=400)
    except (LookupError, ValueError):
        return Response(status_code=400)
    zipped = await asyncio.to_thread(gzip.compress, body, 1)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-store"}
    return Response(zipped, media_type="application/octet-stream", headers=headers)


async def make_gif(request: Request) -> Response:
    """Encode the frames in the request's body as a GIF, for a viewer who has a session."""
    if request.path_params["ticket"] not in STATES:
        return Response(status_code=410)
    try:
        frames = gif.read_frame_list(request.query_params)
        body = await tab_routes.read_body(request, sum(frames.sizes))
        content = await _result(request, workers.make_file(lambda: gif.encode_gif(body, frames)))
    except (ClientDisconnect, asyncio.CancelledError):
        return Response(status_code=410)
    except ValueError as error:
        return PlainTextResponse(str(error), status_code=400)
    return Response(content, media_type="image/gif", headers={"Cache-Control": "no-store"})


async def note_moment(request: Request) -> Response:
    """Take the moment that a playing player reports."""
    if state := STATES.get(request.path_params["ticket"]):
        state.handle_report(request.query_params)
    return Response(status_code=204)


# Streamlit does not put routes under `server.baseUrlPath`, so these match below any path.
ROUTES = [
    Route(f"/{{base:path}}{PREFIX}/player/{{version}}/{{name:path}}", script),
    Route(f"/{{base:path}}{PREFIX}/run/{{token}}/{{epochs:int}}/{{name}}", respond),
    Route(f"/{{base:path}}{PREFIX}/gif/{{ticket}}", make_gif, methods=["POST"]),
    Route(f"/{{base:path}}{PREFIX}/moment/{{ticket}}", note_moment, methods=["POST"]),
    Route(f"/{{base:path}}{PREFIX}/tab/{{ticket}}", tab_routes.tab, methods=["GET", "PUT"]),
    Route(f"/{{base:path}}{PREFIX}/tab/{{ticket}}/{{name}}", tab_routes.file, methods=["GET", "PUT"]),
]
