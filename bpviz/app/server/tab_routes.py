"""How the browser fetches its copy of a session and of its files, and gives them to a later session."""

import asyncio
import json

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from bpviz.app.session import SESSIONS, Session
from bpviz.app.uploads import encrypt, public_name
from bpviz.runs.storage import MOST_BYTES

MOST_KEPT = 10_000_000  # bytes; more than a browser stores for a tab
_PRIVATE = {"Cache-Control": "no-store"}


def _session(request: Request) -> Session:
    if not (session := SESSIONS.get(request.path_params["ticket"])):
        raise HTTPException(410)
    return session


def _wanted(session: Session) -> set[str]:
    return session.state.uploads.wanted(session.state.awaited.get("upload", ""))


async def _body(request: Request, limit: int) -> bytearray:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise HTTPException(413)
    return body


async def tab(request: Request) -> Response:
    """Takes the browser's copy, once. Gives the present one, with the files to keep, to fetch and to send."""
    session = _session(request)
    uploads, rerun = session.state.uploads, False
    if request.method == "PUT" and session.returned is None:
        try:
            copy = json.loads(await _body(request, MOST_KEPT))
            session.take_back(copy["kept"], copy["typing"])
        except (ValueError, LookupError, TypeError, AttributeError):
            raise HTTPException(400) from None
        rerun = bool(session.returned or session.state.awaited)
    files = {"needed": uploads.keys(), "unsent": uploads.unsent & uploads.keys(), "wanted": _wanted(session)}
    names = {group: list(map(public_name, keys)) for group, keys in files.items()}
    return JSONResponse({"kept": session.kept(), "rerun": rerun, **names}, headers=_PRIVATE)


async def file(request: Request) -> Response:
    """A file, encrypted. An empty one says that the browser does not have it."""
    session = _session(request)
    uploads = session.state.uploads
    keys = _wanted(session) if request.method == "PUT" else set(uploads.files)
    if not (key := {public_name(key): key for key in keys}.get(request.path_params["name"])):
        raise HTTPException(404)
    if request.method != "PUT":
        content = await asyncio.to_thread(encrypt, key, uploads.files[key])
        uploads.unsent.discard(key)
        uploads.tidy()
        return Response(content, media_type="application/octet-stream", headers=_PRIVATE)
    if body := await _body(request, MOST_BYTES):
        uploads.files[key] = await asyncio.to_thread(encrypt, key, body)
    else:
        uploads.lost.add(key)
    return Response(status_code=204)
