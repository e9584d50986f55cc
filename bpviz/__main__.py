"""The `bpviz` command, which is also `python -m bpviz`."""

import os
import subprocess
import sys
from contextlib import suppress
from importlib import import_module

from bpviz.hosts.streamlit.show import ONE_THREAD


def main() -> None:
    """Every BLAS reads these variables as it loads, which importing bpviz has done. So Python starts anew with them."""
    if not ONE_THREAD.items() <= os.environ.items():
        os.environ |= ONE_THREAD
        command = [sys.executable, *sys.orig_argv[1:]]
        if os.name != "nt":
            os.execv(sys.executable, command)  # noqa: S606
        with suppress(KeyboardInterrupt):  # on Windows, exec would return to the prompt at once
            sys.exit(subprocess.call(command))
    else:
        import_module("bpviz.hosts.streamlit.launcher").main()


if __name__ == "__main__":
    main()
