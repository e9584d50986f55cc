"""The training loop, with its stop rules. It makes a recording longer, and can pause after any update."""

import math
from collections.abc import Iterator
from time import perf_counter
from typing import Any

import numpy as np

from bpviz.data.dataset import Dataset, classes_of
from bpviz.engine import backprop
from bpviz.engine.arrays import allow_overflow
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.runs.config import Config
from bpviz.runs.recording import Recording
from bpviz.runs.run import Run


class Trainer:
    """It stands at the end of a recording, whoever made that. An empty one gets its epoch 0."""

    @allow_overflow()
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        scorer = Scorer(recording)
        if recording.history.last.epoch < 0 and not scorer.record(recording.start, recording.first_state):
            raise InputError("start_overflows")
        self._updates = _train(recording, scorer)

    @allow_overflow()
    def advance(self, epoch: int, deadline: float = math.inf) -> None:
        """Train up to an epoch, unless the training ends or `perf_counter` passes the deadline first."""
        history, began = self.recording.history, perf_counter()
        for _ in self._updates if history.last.epoch < epoch else ():
            if history.last.epoch >= epoch or perf_counter() > deadline:
                break
        self.recording.seconds += perf_counter() - began


class Scorer:
    """Measures networks on a recording's rows."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self.wrong = recording, 0
        self._classes, self._held = classes_of(recording.data.y), classes_of(recording.data.held_y)

    def record(self, net: Network, state: Any) -> bool:
        """Keep an epoch if it is finite, and say whether it was."""
        scores = self.scores(net)
        if not math.isfinite(scores[0]) or np.count_nonzero(np.isfinite(net.parameters)) < len(net.parameters):
            return False
        kept = state if self.recording.method.replayable else self.recording.first_state
        self.recording.history.append(scores, net.parameters, kept)
        return True

    def scores(self, net: Network) -> tuple[float, ...]:
        """Cost and accuracy, and the same on the held-out rows. Those that do not apply are NaN."""
        data, objective = self.recording.data, self.recording.objective
        accuracy = held_cost = held_accuracy = math.nan
        if data.has_classes:
            self.wrong = int(np.count_nonzero(classes_of(net.evidence(objective.forward(net))) != self._classes))
            accuracy = (len(data.y) - self.wrong) / len(data.y)
        if len(data.held_x):
            held = net.forward(data.held_x)
            held_cost = backprop.cost(held, data.held_y, objective.loss)
            if data.has_classes:
                held_accuracy = np.count_nonzero(classes_of(net.evidence(held)) == self._held) / len(data.held_y)
        return objective.cost(net), accuracy, held_cost, held_accuracy


def _train(recording: Recording, scorer: Scorer) -> Iterator[None]:
    """Pauses after each update, and after each epoch is recorded."""
    config = recording.config
    epoch, _, parameters, state = recording.history.last
    net = recording.start.roll(parameters) if epoch else recording.start
    while not recording.ended:
        epoch, first, settled, before = epoch + 1, net, config.stop_change is not None, net.parameters
        for net, state, _ in recording.updates(first, state, epoch):  # noqa: B007, B020 (the last ones are wanted)
            if settled:
                settled, before = np.abs(net.parameters - before).max() < config.stop_change, net.unroll()
            yield
        if net is first and not recording.method.replayable:  # an optimiser finds no way further down
            recording.ended = "weights_settled"
        elif not scorer.record(net, state):
            recording.ended = "diverged"
        elif config.stop_error is not None and scorer.wrong / len(recording.data.y) <= config.stop_error:
            recording.ended = "error_rate"
        elif settled:
            recording.ended = "weights_settled"
        yield


def train(data: Dataset, config: Config | None = None, start: Network | None = None) -> Run:
    """Train until a stop rule fires."""
    recording = Recording(data, Config() if config is None else config, start)
    limit = Run(recording, recording.config.epochs).config.epochs  # which refuses more iterations than can be kept
    Trainer(recording).advance(limit)
    return Run(recording, limit)
