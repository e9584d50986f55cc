"""The server's trainings. All work on them is done in short turns, so viewers neither race nor starve.

Nothing trains unless a browser asks for the next turn: a closed tab or a pressed Stop ends its own work.
"""

import gc
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from time import perf_counter
from typing import TypeVar
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from bpviz.app.footprint import Holdings, holdings, total_bytes
from bpviz.app.turns import Turns
from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.forks import Fork
from bpviz.experiments.uploads import Upload
from bpviz.runs.pausing import pause
from bpviz.runs.run import Run
from bpviz.runs.trainer import Training

CACHE_BYTES = 500_000_000
OWN_SHARE = 0.6  # of the budget; viewers' own data cannot be dropped, and must leave room for training
MOST_TRAININGS = 200
MOST_REQUESTS = 256  # each waits for its turn in a thread

T = TypeVar("T")


class GoneError(LookupError):
    """A training was dropped to make room. Its viewer's page can begin it again."""


class AbandonedError(Exception):
    """Whoever asked for a job has left."""


def _stop_if_viewer_left() -> None:
    """Streamlit ends a script whose viewer has left or moved on, but only when the script next turns to it."""
    if get_script_run_ctx(suppress_warning=True):
        st.session_state.get("session")


class Workshop:
    """A token names a training, and is all that a browser needs to read it, so it cannot be guessed."""

    def __init__(self, budget: int = CACHE_BYTES) -> None:
        self.turns = Turns()
        self._budget = budget
        self._threads = ThreadPoolExecutor(max_workers=MOST_REQUESTS, thread_name_prefix="bpviz")
        self._trainings: OrderedDict[str, Training] = OrderedDict()  # the least recently used comes first
        self._tokens: dict[object, str] = {}
        self._brought: WeakKeyDictionary[Upload, Holdings] = WeakKeyDictionary()

    @property
    def nbytes(self) -> int:
        """The memory that counts against the budget."""
        return total_bytes(self._trainings.values(), self._brought.values())

    def admit(self, experiment: Experiment) -> str:
        """The token of this experiment's training, which equal experiments share."""
        token = self._tokens.get(experiment.key, "")
        if training := self._trainings.get(token):  # this changes nothing, and so needs no turn
            Run(training, experiment.config.epochs)
            return token
        with self.turns.take(experiment.key):
            token = self._admit(experiment)
            self._make_room()
            return token

    def submit(
        self,
        token: str,
        epochs: int,
        job: Callable[[Run], T],
        *,
        kind: str = "",
        long: bool = False,
        left: threading.Event | None = None,
    ) -> Future[T]:
        """Queue a job on the first `epochs` epochs of a training. Once `left` is set, it ends as soon as it can.

        A slow job delays only the later ones of its `kind`, so a viewer's training does not hold up their questions.
        """

        def check() -> None:
            if left and left.is_set():
                raise AbandonedError

        def work() -> T:
            with self.turns.take((token, epochs, kind), long=long, check=check):
                check()
                return self._work(token, epochs, job)

        return self._threads.submit(work)

    def finish(self, experiment: Experiment, between_turns: Callable[[Run], object]) -> Run:
        """Train an experiment to its end, turn by turn. The caller may break off between turns by raising."""

        def turn(run: Run) -> Run:
            run.training.advance(run.config.epochs, perf_counter() + self.turns.allot())
            return run

        run = self.ask(experiment, turn)
        while not run.stop_reason:
            _stop_if_viewer_left()
            between_turns(run)
            run = self.ask(experiment, turn, long=True)
        return run

    def reach(self, experiment: Experiment, epoch: int) -> int:
        """Train an experiment as far as an epoch. Returns that, or the earlier one at which it ends."""
        shorter = Experiment(experiment.values | {"epochs": str(min(epoch, experiment.config.epochs))})
        return self.finish(shorter, lambda _: None).epochs

    def ask(self, experiment: Experiment, job: Callable[[Run], T], *, long: bool = False) -> T:
        """Do a job on an experiment's run, as far as that is trained, and wait for its result."""
        with self.turns.take((experiment.key, experiment.config.epochs, long), long=long, check=_stop_if_viewer_left):
            return self._work(self._admit(experiment), experiment.config.epochs, job)

    def in_job(self, experiment: Experiment) -> tuple[str, Run]:
        """Another experiment's token and run. Only a job may ask."""
        token = self._admit(experiment)
        return token, self.run_in_job(token, experiment.config.epochs)

    def run_in_job(self, token: str, epochs: int) -> Run:
        """The run that a token names. Only a job may ask."""
        if token not in self._trainings:
            raise GoneError
        self._trainings.move_to_end(token)
        return Run(self._trainings[token], epochs)

    def _admit(self, experiment: Experiment) -> str:
        if experiment.own and experiment.own not in self._brought:
            self._take_in(experiment.own)
        begun = None if experiment.key in self._tokens else self._begin(experiment)
        token = self._tokens.get(experiment.key) or secrets.token_urlsafe(16)  # another job may have begun it too
        training = self._trainings.get(token) or begun or self._begin(experiment)
        Run(training, experiment.config.epochs)  # which refuses more iterations than can be kept
        self._trainings[token], self._tokens[experiment.key] = training, token
        return token

    def _take_in(self, own: Upload) -> None:
        held, limit = holdings(own), int(OWN_SHARE * self._budget)

        def fits() -> bool:
            return total_bytes([], [held, *self._brought.values()]) <= limit

        if not fits():
            gc.collect()  # sessions that have ended may still hold theirs
        if not fits():
            raise InputError("server_full", limit=limit // 10**6)
        self._brought[own] = held

    def _begin(self, experiment: Experiment) -> Training:
        if not isinstance(experiment, Fork) or not experiment.epoch:
            return experiment.begin()
        _, parent = self.in_job(experiment.parent)
        training = parent.training
        while training.history.epochs < experiment.epoch and not training.ended:  # it was dropped to make room
            training.advance(experiment.epoch, perf_counter() + self.turns.allot())
            pause()
        return experiment.begin_from(parent)

    def _work(self, token: str, epochs: int, job: Callable[[Run], T]) -> T:
        try:
            return job(self.run_in_job(token, epochs))
        finally:
            self._make_room()

    def _make_room(self) -> None:
        while len(self._trainings) > 1 and (len(self._trainings) > MOST_TRAININGS or self.nbytes > self._budget):
            dropped, training = self._trainings.popitem(last=False)
            self._tokens = {key: token for key, token in self._tokens.items() if token != dropped}
            training.release()


WORKSHOP = Workshop()
