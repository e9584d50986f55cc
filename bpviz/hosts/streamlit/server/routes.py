"""What the player fetches past Streamlit's reruns: its scripts, and more of its run."""

import asyncio
import gzip
from functools import cache

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from bpviz.errors import InputError
from bpviz.hosts import assets
from bpviz.hosts.streamlit.kept_state import STATES
from bpviz.hosts.streamlit.server import tab_routes, workers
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


async def _left(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def respond(request: Request) -> Response:
    """One question about a run. If its viewer leaves while it waits in its queue, it is not answered."""
    path, leaving = request.path_params, asyncio.create_task(_left(request))
    try:
        job = asyncio.wrap_future(
            workers.respond(path["token"], path["epochs"], path["question"], request.query_params)
        )
        leaving.add_done_callback(lambda _: job.cancel())
        body = await job
    except (GoneError, asyncio.CancelledError):
        return Response(status_code=410)
    except InputError as error:
        return PlainTextResponse(str(error), status_code=400)
    except (LookupError, ValueError):
        return Response(status_code=400)
    finally:
        leaving.cancel()
    zipped = await asyncio.to_thread(gzip.compress, body, 1)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-store"}
    return Response(zipped, media_type="application/octet-stream", headers=headers)


async def note_moment(request: Request) -> Response:
    """Where a playing player stands."""
    if state := STATES.get(request.path_params["ticket"]):
        state.handle_report(request.query_params)
    return Response(status_code=204)


# Streamlit does not put routes under `server.baseUrlPath`, so these match below any path.
ROUTES = [
    Route(f"/{{base:path}}{PREFIX}/player/{{version}}/{{name:path}}", script),
    Route(f"/{{base:path}}{PREFIX}/run/{{token}}/{{epochs:int}}/{{question}}", respond),
    Route(f"/{{base:path}}{PREFIX}/moment/{{ticket}}", note_moment, methods=["POST"]),
    Route(f"/{{base:path}}{PREFIX}/tab/{{ticket}}", tab_routes.tab, methods=["GET", "PUT"]),
    Route(f"/{{base:path}}{PREFIX}/tab/{{ticket}}/{{name}}", tab_routes.file, methods=["GET", "PUT"]),
]
