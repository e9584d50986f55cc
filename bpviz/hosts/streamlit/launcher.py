"""The `bpviz` command: start the dashboard on this machine and open it in a browser."""

import argparse
import errno
import io
import re
import socket
import sys
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import streamlit as st

from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.hosts.site import command as site
from bpviz.hosts.streamlit.caller import receive_run
from bpviz.hosts.streamlit.server import addresses, application, workers
from bpviz.hosts.streamlit.session import LESSON_FOLDER
from bpviz.hosts.streamlit.uploads import OPENED
from bpviz.lessons.library import with_folder
from bpviz.runs.run import Run
from bpviz.runs.storage import load, read
from bpviz.text import t

MAX_PORT = 65535
EVERY_INTERFACE = "0.0.0.0"  # noqa: S104 (only with --classroom)


def main(arguments: Sequence[str] | None = None) -> None:
    """Serve the dashboard until Ctrl+C."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] == "site":
        site.main(arguments[1:])
        return
    options = _parser().parse_args(arguments)
    _open_files(options)
    # Passed as overrides, these win over the user's own Streamlit files and environment variables.
    settings = streamlit_settings()
    settings["logger.hideWelcomeMessage"] = True
    settings["server.baseUrlPath"] = options.base_path
    settings["server.allowedHosts"] += options.allow_host
    reachable = addresses.network_addresses() if options.classroom else []
    if options.classroom:
        settings["server.address"] = EVERY_INTERFACE
        settings["server.allowedHosts"] += [*reachable, *addresses.machine_names()]
    if options.port is not None:
        _require_free(settings["server.address"], options.port)
        settings["server.port"] = options.port

    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[None]:
        async with application.lifespan(app):
            _announce(open_browser=not options.no_browser)
            if options.classroom:
                _print_classroom_addresses(reachable)
            yield

    app_arguments: dict[str, Any] = {**application.APP_ARGUMENTS, "lifespan": lifespan}
    with suppress(KeyboardInterrupt):
        st.App(**app_arguments).run(config=settings)


def streamlit_settings() -> dict[str, Any]:
    """The packaged Streamlit settings, by dotted name."""
    return _flatten(tomllib.loads((files("bpviz.hosts.streamlit") / "streamlit.toml").read_text("utf-8")))


def _flatten(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in table.items():
        flat |= _flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bpviz", description=t("launcher.description"), epilog=t("site_command.see_also"), allow_abbrev=False
    )
    parser.add_argument("run", nargs="?", metavar="RUN.npz", help=t("launcher.run_help"))
    parser.add_argument("--lessons", type=site.lessons_folder, metavar="DIR", help=t("launcher.lessons_help"))
    parser.add_argument("--port", type=_port, help=t("launcher.port_help"))
    parser.add_argument("--no-browser", action="store_true", help=t("launcher.no_browser_help"))
    parser.add_argument("--classroom", action="store_true", help=t("launcher.classroom_help"))
    parser.add_argument(
        "--allow-host", type=_host, action="append", default=[], metavar="NAME", help=t("launcher.allow_host_help")
    )
    parser.add_argument("--base-path", type=_base_path, default="", metavar="PATH", help=t("launcher.base_path_help"))
    parser.add_argument("--piped-run", type=int, metavar="BYTES", help=argparse.SUPPRESS)  # for bpviz.show
    parser.add_argument("--version", action="version", version=f"bpviz {version('bpviz')}")
    return parser


def _open_files(options: argparse.Namespace) -> None:
    """A run that cannot be opened ends the command. A faulty lesson is only named, since it can be corrected live."""
    try:
        if options.piped_run:
            _open(read(io.BytesIO(receive_run(options.piped_run)), "run"))
        elif options.run:
            _open(load(options.run))
    except InputError as error:
        sys.exit(str(error))
    if options.lessons:
        for fault in with_folder(options.lessons).faults:
            print(fault.render(), file=sys.stderr)
        LESSON_FOLDER.append(options.lessons)


def _open(run: Run) -> None:
    """Load a saved run for all viewers. Its key is a hash of its numbers, so a tab finds it again after a restart."""
    upload = UploadedRun(run, sha256(run.scores.tobytes() + run.start.parameters.tobytes()).hexdigest())
    workers.SERVICE.open(Experiment(upload.settings))
    OPENED.append(upload)


def _port(text: str) -> int:
    with suppress(ValueError):
        if 1 <= (port := int(text)) <= MAX_PORT:
            return port
    raise argparse.ArgumentTypeError(t("launcher.port_invalid", text=text, highest=MAX_PORT))


def _host(text: str) -> str:
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", text, re.ASCII):
        raise argparse.ArgumentTypeError(t("launcher.host_invalid", text=text))
    return text


def _base_path(text: str) -> str:
    if not re.fullmatch(r"(/?[\w@~+-][\w@~+.-]*+)*+/?", text, re.ASCII):
        raise argparse.ArgumentTypeError(t("launcher.base_path_invalid", text=text))
    return text.strip("/")


def _require_free(address: str, port: int) -> None:
    try:
        socket.create_server((address, port)).close()
    except OSError as error:
        sys.exit(t("launcher.port_taken" if error.errno == errno.EADDRINUSE else "launcher.port_refused", port=port))


def _url(host: str) -> str:
    # Only now is the port known: without --port, Streamlit takes the first free one.
    path = st.get_option("server.baseUrlPath")
    return f"http://{host}:{st.get_option('server.port')}" + (f"/{path}/" if path else "")


def _print_classroom_addresses(reachable: Sequence[str]) -> None:
    lines = [t("launcher.open_to_all"), t("launcher.students_open" if reachable else "launcher.no_network")]
    print("", *lines, *(f"  {_url(address)}" for address in reachable), sep="\n", flush=True)


def _announce(*, open_browser: bool) -> None:
    url = _url(st.get_option("browser.serverAddress"))
    print(t("launcher.running", url=url), flush=True)
    if open_browser:
        # With some browsers the call returns only when the window closes.
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
