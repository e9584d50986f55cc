"""How the browser fetches its copy of a session and of its files, and gives them to a later session."""

import asyncio
import json

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from bpviz.hosts.streamlit.session import SESSIONS, StreamlitSession
from bpviz.hosts.streamlit.uploads import ENCRYPTION_BYTES
from bpviz.runs.storage import MAX_BYTES

MAX_KEPT = 10_000_000  # bytes; more than a browser stores for a tab
_PRIVATE = {"Cache-Control": "no-store"}


def _session(request: Request) -> StreamlitSession:
    if not (session := SESSIONS.get(request.path_params["ticket"])):
        raise HTTPException(410)
    return session


def _wanted(session: StreamlitSession) -> set[str]:
    return session.state.uploads.wanted(session.state.awaited.get("upload", ""))


async def read_body(request: Request, limit: int) -> bytearray:
    """Return a request's body. Raises `HTTPException` 413 as soon as it has more bytes than the limit."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise HTTPException(413)
    return body


async def tab(request: Request) -> Response:
    """PUT restores a session from the browser's copy, once. The response has the present copy and its files."""
    session = _session(request)
    uploads, rerun = session.state.uploads, False
    if request.method == "PUT" and session.returned is None:
        try:
            copy = json.loads(await read_body(request, MAX_KEPT))
            session.accept_copy(copy["kept"], copy["typing"])
        except (ValueError, LookupError, TypeError, AttributeError):
            raise HTTPException(400) from None
        rerun = bool(session.returned or session.state.awaited)
    files = {"needed": uploads.needed(), "unsent": uploads.unsent & uploads.needed(), "wanted": _wanted(session)}
    names = {group: list(map(uploads.public_name, ids)) for group, ids in files.items()}
    return JSONResponse({"kept": session.kept(), "rerun": rerun, **names}, headers=_PRIVATE)


async def file(request: Request) -> Response:
    """GET sends an encrypted file, and PUT receives one. An empty body means that the browser does not have it."""
    session = _session(request)
    uploads = session.state.uploads
    ids = _wanted(session) if request.method == "PUT" else set(uploads.files)
    if not (file_id := {uploads.public_name(one): one for one in ids}.get(request.path_params["name"])):
        raise HTTPException(404)
    if request.method == "PUT":
        await asyncio.to_thread(uploads.take_encrypted, file_id, await read_body(request, MAX_BYTES + ENCRYPTION_BYTES))
        return Response(status_code=204)
    content = await asyncio.to_thread(uploads.encrypted, file_id)
    uploads.unsent.discard(file_id)
    uploads.tidy()
    return Response(content, media_type="application/octet-stream", headers=_PRIVATE)
