"""Training in a second process, since the threads of one share a core. It keeps nothing from one slice to the next.

The pickles pass only between the server and its own child.
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from copy import copy
from threading import Lock
from time import perf_counter

from bpviz.caching import cached_property
from bpviz.engine.arrays import Array
from bpviz.runs.history import Checkpoint, History
from bpviz.runs.recording import Recording
from bpviz.runs.trainer import Trainer
from bpviz.service.cache import Entry

MAX_BYTES = 200_000  # of data and parameters, which are sent with every slice


class _Tail(History):
    """The child's stand-in for the server's history. It collects the epochs to append there."""

    def __init__(self, last: Checkpoint) -> None:
        self.last = last
        self.added: list[tuple[tuple[float, ...], Array, Array]] = []

    def append(self, scores: tuple[float, ...], parameters: Array, state: Array) -> None:
        self.added.append((scores, parameters, state))
        self.last = Checkpoint(self.last.epoch + 1, self.last.after, parameters, state)


class SecondCore:
    """The process starts when it is first needed, and ends when the server does."""

    def __init__(self) -> None:
        self._usable, self._lock = (os.cpu_count() or 1) > 1, Lock()

    def takes(self, recording: Recording) -> bool:
        """Whether a training can continue from its last checkpoint alone, and is small enough to send."""
        small = recording.data.nbytes + recording.start.parameters.nbytes <= MAX_BYTES
        return self._usable and small and recording.method.replayable and not recording.log

    def train(self, entry: Entry, epoch: int, seconds: float) -> None:
        """Train towards an epoch for one slice. A process that fails changes nothing, and is not used again."""
        recording = entry.recording
        with self._lock, entry.lock:
            if recording.ended or recording.history.last.epoch >= epoch:
                return
            sent = copy(recording)
            sent.history = _Tail(recording.history.last)
            try:
                assert self._process.stdin and self._process.stdout  # noqa: S101, PT018 (for the type checker)
                self._process.stdin.write(pickle.dumps((sent, epoch, seconds)))
                self._process.stdin.flush()
                added, ended, recording.seconds = pickle.load(self._process.stdout)  # noqa: S301
            except (OSError, EOFError, pickle.PickleError):
                logging.getLogger(__name__).warning("The second process has failed, so all training is on one core.")
                self._usable = False
                return
            for one in added:
                recording.history.append(*one)
            recording.ended = ended
            vars(entry).pop("trainer", None)  # it stands at an earlier epoch

    @cached_property
    def _process(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-c", f"import sys; sys.path = {sys.path!r}; from {__name__} import serve; serve()"]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def serve() -> None:
    """The child's side. It trains whole epochs, since a part of one would be lost."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, BrokenPipeError):
        while True:
            recording, epoch, seconds = pickle.load(sys.stdin.buffer)  # noqa: S301
            tail, trainer, deadline = recording.history, Trainer(recording), perf_counter() + seconds
            while tail.last.epoch < epoch and not recording.ended and (not tail.added or perf_counter() < deadline):
                trainer.advance(tail.last.epoch + 1)
            sys.stdout.buffer.write(pickle.dumps((tail.added, recording.ended, recording.seconds)))
            sys.stdout.buffer.flush()
