"""What the player fetches past Streamlit's reruns: its scripts, and more of its run."""

import asyncio
import gzip
from collections.abc import Callable, Mapping
from functools import cache

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from bpviz.app.workshop import WORKSHOP, GoneError
from bpviz.errors import InputError
from bpviz.runs.run import Run
from bpviz.view import assets
from bpviz.view.frames import MOST_FRAMES, Film
from bpviz.view.packet import Packet

PREFIX = "_bpviz"
TURN_SECONDS = 0.08

Query = Mapping[str, str]


def _more(run: Run, query: Query) -> Packet:
    return Film(run).following(int(query["after"]), int(query["row"]), TURN_SECONDS)


def _frame(run: Run, query: Query) -> Packet:
    return Film(run).frames([int(query["epoch"])], int(query["row"]))


def _row(run: Run, query: Query) -> Packet:
    epochs = [int(epoch) for epoch in query["epochs"].split(",")[: MOST_FRAMES + 1]]
    return Film(run).row_signals(epochs, int(query["row"]))


_QUESTIONS: dict[str, Callable[[Run, Query], Packet]] = {"more": _more, "frame": _frame, "row": _row}


@cache
def _zipped_script(name: str) -> bytes:
    return gzip.compress(assets.scripts()[name], compresslevel=6)


def script(request: Request) -> Response:
    """One of the player's scripts. Its address holds a version, so it never goes stale."""
    name = request.path_params["name"]
    if name not in assets.scripts():
        return Response(status_code=404)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "public, max-age=31536000, immutable"}
    return Response(_zipped_script(name), media_type="text/javascript", headers=headers)


async def answer(request: Request) -> Response:
    """One question about a run."""
    path, query = request.path_params, request.query_params
    try:
        question = _QUESTIONS[path["question"]]
        job = WORKSHOP.submit(path["token"], path["epochs"], lambda run: question(run, query).to_bytes())
        body = await asyncio.wrap_future(job)
    except GoneError:
        return Response(status_code=410)
    except InputError as error:
        return PlainTextResponse(str(error), status_code=400)
    except (KeyError, ValueError):
        return Response(status_code=400)
    zipped = await asyncio.to_thread(gzip.compress, body, 1)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-store"}
    return Response(zipped, media_type="application/octet-stream", headers=headers)


# Streamlit does not put routes under `server.baseUrlPath`, so these match below any path.
ROUTES = [
    Route(f"/{{base:path}}{PREFIX}/player/{{version}}/{{name}}", script),
    Route(f"/{{base:path}}{PREFIX}/run/{{token}}/{{epochs:int}}/{{question}}", answer),
]
