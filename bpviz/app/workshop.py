"""The server's trainings. One thread does all work on them, in short turns, so viewers neither race nor starve.

Nothing trains unless a browser asks for the next turn: a closed tab or a pressed Stop ends its own work.
"""

import secrets
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from time import perf_counter
from typing import TypeVar

from bpviz.runs.experiment import Experiment
from bpviz.runs.forks import Fork
from bpviz.runs.run import Run
from bpviz.runs.training import Training

CACHE_BYTES = 400_000_000
MOST_TRAININGS = 200
TURN_SECONDS = 0.08

T = TypeVar("T")


class GoneError(LookupError):
    """A training was dropped to make room. Its viewer's page can begin it again."""


class Workshop:
    """A token names a training, and is all that a browser needs to read it, so it cannot be guessed."""

    def __init__(self, budget: int = CACHE_BYTES) -> None:
        self._budget = budget
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="bpviz")
        self._trainings: OrderedDict[str, Training] = OrderedDict()  # the least recently used comes first
        self._tokens: dict[object, str] = {}

    def admit(self, experiment: Experiment) -> str:
        """The token of this experiment's training, which equal experiments share."""
        return self._worker.submit(self._admit, experiment).result()

    def submit(self, token: str, epochs: int, job: Callable[[Run], T]) -> Future[T]:
        """Queue a job on the first `epochs` epochs of a training."""
        return self._worker.submit(self._work, token, epochs, job)

    def finish(self, experiment: Experiment, between_turns: Callable[[Run], object]) -> Run:
        """Train an experiment to its end, turn by turn. The caller may break off between turns by raising."""

        def turn(run: Run) -> Run:
            run.training.advance(run.config.epochs, perf_counter() + TURN_SECONDS)
            return run

        while not (run := self.ask(experiment, turn)).stop_reason:
            between_turns(run)
        return run

    def ask(self, experiment: Experiment, job: Callable[[Run], T]) -> T:
        """Do a job on an experiment's run, as far as that is trained, and wait for its result."""
        return self._worker.submit(lambda: self._work(self._admit(experiment), experiment.config.epochs, job)).result()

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
        token = self._tokens.get(experiment.key) or secrets.token_urlsafe(16)
        training = self._trainings.get(token) or self._begin(experiment)
        Run(training, experiment.config.epochs)  # which refuses more iterations than can be kept
        self._trainings[token], self._tokens[experiment.key] = training, token
        return token

    def _begin(self, experiment: Experiment) -> Training:
        if not isinstance(experiment, Fork) or not experiment.epoch:
            return experiment.begin()
        _, parent = self.in_job(experiment.parent)
        parent.training.advance(experiment.epoch)  # it is there already, unless it was dropped to make room
        return experiment.begin_from(parent)

    def _work(self, token: str, epochs: int, job: Callable[[Run], T]) -> T:
        try:
            return job(self.run_in_job(token, epochs))
        finally:
            self._make_room()

    def _make_room(self) -> None:
        used = sum(training.nbytes for training in self._trainings.values())
        while len(self._trainings) > 1 and (used > self._budget or len(self._trainings) > MOST_TRAININGS):
            dropped, training = self._trainings.popitem(last=False)
            self._tokens = {key: token for key, token in self._tokens.items() if token != dropped}
            used -= training.nbytes


WORKSHOP = Workshop()
