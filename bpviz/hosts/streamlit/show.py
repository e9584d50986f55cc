"""Opens the dashboard on a run, in a server process that ends with its caller."""

import io
import os
import subprocess
import sys
from contextlib import suppress

from bpviz.errors import InputError
from bpviz.runs.run import Run
from bpviz.runs.storage import write
from bpviz.validation import Range, flag, require

PORT = Range("port", 1, 65535, whole=True)
# The server's environment. Replay is exact only with the thread count that trained, and small matrices gain nothing
# from more than one.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def show(run: Run, *, port: int | None = None, open_browser: bool = True) -> None:
    """Serve the dashboard on this machine, opened on `run`, until Ctrl+C or until a notebook's cell is interrupted.

    Without `port`, it takes the first free one from 8501. The run is never written to disk, and the server ends
    when the calling process does, however that ends. Raises `InputError` if the server cannot start, as when the
    port is in use, or if it fails later.
    """
    require("run", run, Run)
    options = [] if port is None else [f"--port={PORT.check(port)}"]
    if not flag("open_browser", open_browser):
        options.append("--no-browser")
    write(run, saved := io.BytesIO())
    with (
        suppress(KeyboardInterrupt),
        subprocess.Popen(
            [sys.executable, "-u", "-m", "bpviz", f"--piped-run={len(saved.getbuffer())}", *options],
            env=os.environ | ONE_THREAD | {"PYTHONIOENCODING": "utf-8"},
            bufsize=0,  # or closing the pipe of a server that has exited would fail on the unsent rest
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as server,
    ):
        try:
            _send(server, saved.getbuffer())
            last_line = _print_output(server)
            if status := server.wait():
                raise InputError("server_failed", status=status, output=last_line)
        finally:
            server.terminate()
            server.wait()


def _send(server: "subprocess.Popen[bytes]", content: memoryview) -> None:
    """The pipe stays open afterwards, since the server exits when it closes."""
    assert server.stdin  # noqa: S101 (for the type checker)
    with suppress(OSError):  # the server has exited, and its output says why
        while content:
            content = content[server.stdin.write(content) :]


def _print_output(server: "subprocess.Popen[bytes]") -> str:
    """Return the last line. A notebook shows only what Python itself prints."""
    text = ""
    for line in server.stdout or ():
        text = line.decode(errors="replace").rstrip()
        print(text, flush=True)
    return text
