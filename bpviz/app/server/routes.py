"""What the player fetches past Streamlit's reruns: its scripts, and more of its run."""

import asyncio
import gzip
import io
import threading
from collections.abc import Callable, Mapping
from functools import cache

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from bpviz.app.experiment_state import STATES
from bpviz.app.workshop import WORKSHOP, AbandonedError, GoneError
from bpviz.engine.arrays import allow_overflow
from bpviz.errors import InputError
from bpviz.experiments.forks import MOST_RUNS
from bpviz.explain.step.table_files import FORMATS
from bpviz.explain.step.tables import Tables
from bpviz.exports import assets, csv_files
from bpviz.exports.page import to_html
from bpviz.runs import storage
from bpviz.runs.run import Run
from bpviz.service.checking import check_packet, secants_packet
from bpviz.service.cost_slice import landscape
from bpviz.service.display import Display
from bpviz.service.findings import findings_packet
from bpviz.service.frames import MOST_FRAMES, Animation, Row
from bpviz.service.steps import Position, chain_packet, step_packet, working_at
from bpviz.validation import Range

PREFIX = "_bpviz"

Query = Mapping[str, str]


def _display(query: Query) -> Display:
    return Display.checked(query["lang"], query["notation"])


def _chosen_row(query: Query) -> Row:
    return query["row"] if query["row"].startswith("d") else int(query["row"])


def _position(query: Query) -> Position:
    return Position(*(int(query[name]) for name in Position._fields))


def _table_style(query: Query) -> tuple[int, bool]:
    return int(Range("digits", 1, 12, whole=True).check(int(query["digits"]))), query["results"] == "blank"


def _more(run: Run, query: Query) -> bytes:
    return (
        Animation(run, _display(query))
        .following(int(query["after"]), _chosen_row(query), WORKSHOP.turns.allot())
        .to_bytes()
    )


def _frame(run: Run, query: Query) -> bytes:
    return Animation(run, _display(query)).frames([int(query["epoch"])], _chosen_row(query)).to_bytes()


def _row(run: Run, query: Query) -> bytes:
    epochs = [int(epoch) for epoch in query["epochs"].split(",")[: MOST_FRAMES + 1]]
    return Animation(run, _display(query)).row_signals(epochs, _chosen_row(query)).to_bytes()


def _step(run: Run, query: Query) -> bytes:
    return step_packet(run, _position(query), _display(query), *_table_style(query), WORKSHOP.turns.allot()).to_bytes()


def _chain(run: Run, query: Query) -> bytes:
    return chain_packet(run, _position(query), _display(query), int(query["edge"])).to_bytes()


@allow_overflow()
def _tables(run: Run, query: Query) -> bytes:
    tables = Tables(working_at(run, _position(query), _display(query)))
    return FORMATS[query["format"]](tables, *_table_style(query)).encode()


def _findings(run: Run, query: Query) -> bytes:
    return findings_packet(run, _display(query)).to_bytes()


def _landscape(run: Run, query: Query) -> bytes:
    runs = [WORKSHOP.run_in_job(token, run.config.epochs) for token in query["runs"].split(",")[:MOST_RUNS]]
    across, _, up = query["edges"].partition(".")
    return landscape(
        runs, (int(across), int(up)) if up else None, int(query["done"]), WORKSHOP.turns.allot()
    ).to_bytes()


def _check(run: Run, query: Query) -> bytes:
    return check_packet(
        run, int(query["epoch"]), int(query["start"]), _display(query), WORKSHOP.turns.allot()
    ).to_bytes()


def _secants(run: Run, query: Query) -> bytes:
    epoch, place, start = (int(query[name]) for name in ("epoch", "place", "start"))
    return secants_packet(run, epoch, place, start, _display(query), WORKSHOP.turns.allot()).to_bytes()


def _file(run: Run, query: Query) -> bytes:
    if query["kind"] == "run":
        file = io.BytesIO()
        storage.write(run, file)
        return file.getvalue()
    writers: dict[str, Callable[[], str]] = {
        "html": lambda: to_html(run, *_display(query)),
        "curves": lambda: csv_files.curves_csv(run),
        "weights": lambda: csv_files.weights_csv(run, int(query["epoch"])),
        "script": lambda: csv_files.prediction_script(run, int(query["epoch"])),
    }
    return writers[query["kind"]]().encode()


_QUESTIONS: dict[str, Callable[[Run, Query], bytes]] = {
    "more": _more,
    "frame": _frame,
    "row": _row,
    "step": _step,
    "chain": _chain,
    "tables": _tables,
    "file": _file,
    "findings": _findings,
    "landscape": _landscape,
    "check": _check,
    "secants": _secants,
}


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


def _is_long(question: str, query: Query) -> bool:
    """Whether this is a download, or a further piece of something whose first piece the viewer has."""
    return question == "file" or any(query.get(name, "0") != "0" for name in ("after", "done", "start"))


async def _note_leaving(request: Request, left: threading.Event) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    left.set()


async def answer(request: Request) -> Response:
    """One question about a run."""
    path, query = request.path_params, request.query_params
    long, left = _is_long(path["question"], query), threading.Event()
    watching = asyncio.create_task(_note_leaving(request, left))
    try:
        question = _QUESTIONS[path["question"]]
        job = WORKSHOP.submit(
            path["token"], path["epochs"], lambda run: question(run, query), kind=path["question"], long=long, left=left
        )
        body = await asyncio.wrap_future(job)
    except (GoneError, AbandonedError):
        return Response(status_code=410)
    except InputError as error:
        return PlainTextResponse(str(error), status_code=400)
    except (LookupError, ValueError):
        return Response(status_code=400)
    finally:
        watching.cancel()
    zipped = await asyncio.to_thread(gzip.compress, body, 1)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-store"}
    return Response(zipped, media_type="application/octet-stream", headers=headers)


async def note_moment(request: Request) -> Response:
    """Where a playing player stands."""
    if state := STATES.get(request.path_params["ticket"]):
        state.hear(request.query_params)
    return Response(status_code=204)


# Streamlit does not put routes under `server.baseUrlPath`, so these match below any path.
ROUTES = [
    Route(f"/{{base:path}}{PREFIX}/player/{{version}}/{{name:path}}", script),
    Route(f"/{{base:path}}{PREFIX}/run/{{token}}/{{epochs:int}}/{{question}}", answer),
    Route(f"/{{base:path}}{PREFIX}/moment/{{ticket}}", note_moment, methods=["POST"]),
]
