"""Opens the dashboard on a run."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from bpviz.runs.run import Run
from bpviz.runs.storage import save
from bpviz.validation import Range, flag

PORT = Range("port", 1, 65535, whole=True)


def show(run: Run, *, port: int | None = None, open_browser: bool = True) -> None:
    """Serve the dashboard on this machine until Ctrl+C, or until a notebook's cell is interrupted."""
    options = [] if port is None else [f"--port={PORT.check(port)}"]
    options += ["--no-browser"] * (not flag("open_browser", open_browser))
    with TemporaryDirectory() as folder:
        save(run, path := Path(folder) / "run.npz")
        command = [sys.executable, "-u", "-m", "bpviz", str(path), *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
            try:
                with suppress(KeyboardInterrupt):
                    for line in server.stdout or ():  # a notebook shows only what Python itself prints
                        print(line, end="", flush=True)
            finally:
                server.terminate()
