"""The web server that dashboard.py and the `bpviz` command both start."""

import asyncio
import ctypes
import gc
import platform
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from streamlit import net_util

from bpviz.hosts.streamlit.server.host_names import explain_refusals, trust_allowed_hosts
from bpviz.hosts.streamlit.server.routes import ROUTES
from bpviz.hosts.streamlit.session import current

SWEEP_SECONDS = 30
_MALLOC = {-8: 1, -3: 2**22, -1: 2**25}  # M_ARENA_MAX, M_MMAP_THRESHOLD and M_TRIM_THRESHOLD, from glibc's malloc.h


def prevent_address_lookups() -> None:
    """Keep Streamlit from finding out this machine's addresses, for which it turns to outside hosts.

    It does so whenever a websocket comes from a foreign origin, and has no setting against it.
    """
    for lookup in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, lookup, lambda: None)


def _return_memory() -> None:
    """Tune glibc to return freed memory. By default it keeps large freed arrays, in a heap for each thread."""
    for option in _MALLOC.items() if platform.libc_ver()[0] == "glibc" else ():
        ctypes.CDLL(None).mallopt(*option)


def _send_at_once() -> None:
    """Turn off Nagle's algorithm, with which a short response's body waits 40 ms behind its headers.

    Streamlit does not expose its listening socket, from which every connection inherits this option.
    """
    for one in gc.get_objects():
        if type(one) is socket.socket:
            with suppress(OSError):  # it is closed, or is not for TCP
                one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


async def _sweep() -> None:
    """Collect garbage regularly.

    Ended sessions are in reference cycles, with their uploads. Python counts objects, not bytes, and would wait long.
    """
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        gc.collect()


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    """Prepare the process before it takes its first request."""
    prevent_address_lookups()
    trust_allowed_hosts()
    _return_memory()
    _send_at_once()
    sys.setswitchinterval(0.001)  # NumPy frees the GIL in every large call, and waits this long to get it back
    import_module("scipy.optimize")  # or the first viewer of the digits would wait for it
    gc.freeze()  # the modules stay for good, so no collection need look through them
    sweeping = asyncio.create_task(_sweep())
    try:
        yield
    finally:
        sweeping.cancel()


def apologise(_error: Exception) -> bool:
    """Show one sentence in place of an unexpected exception. Streamlit has already logged the traceback."""
    st.error(current().t("launcher.unexpected_error"))
    return True


APP_ARGUMENTS: dict[str, Any] = {
    "script_path": Path(__file__).resolve().parents[1] / "main.py",
    "routes": ROUTES,
    "middleware": [Middleware(explain_refusals)],
    "lifespan": lifespan,
    "on_script_error": apologise,
}
