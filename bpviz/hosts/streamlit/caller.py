"""The server's end of the pipe from `bpviz.show`, which brings the run and closes when the caller ends."""

import os
from threading import Thread
from typing import BinaryIO


def receive_run(size: int) -> bytes:
    """Read a saved run of `size` bytes from standard input, and exit this process as soon as that input closes.

    Every operating system closes a process's pipes when it ends, so this needs no signal and no help from the caller.
    """
    # On Windows, loading a DLL hangs while a thread is reading standard input. So the pipe gets another descriptor.
    pipe = os.fdopen(os.dup(0), "rb")
    null = os.open(os.devnull, os.O_RDONLY)
    os.dup2(null, 0)
    os.close(null)
    content = pipe.read(size)
    Thread(target=_exit_when_closed, args=(pipe,), daemon=True).start()
    return content


def _exit_when_closed(pipe: BinaryIO) -> None:
    """The server has nothing to save, and an orderly shutdown would wait for open connections and running jobs."""
    os.read(pipe.fileno(), 1)
    os._exit(0)
