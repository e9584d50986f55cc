"""The loop over epochs, with its stop rules. It extends a recording, and can pause after any update."""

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
    """Continues training from the last epoch of a recording. An empty recording first gets its epoch 0."""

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
        if history.last.epoch < epoch:
            for _ in self._updates:
                if history.last.epoch >= epoch or perf_counter() > deadline:
                    break
        self.recording.seconds += perf_counter() - began


class Scorer:
    """Computes the cost and the accuracy of networks on a recording's data."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.misclassified = 0  # training rows, by the network that was scored last
        self._classes, self._held_classes = classes_of(recording.data.y), classes_of(recording.data.held_y)

    def record(self, net: Network, state: Any) -> bool:
        """Append an epoch to the history. Returns False, and appends nothing, if a value has overflowed."""
        scores = self.scores(net)
        if not math.isfinite(scores[0]) or np.count_nonzero(np.isfinite(net.parameters)) < len(net.parameters):
            return False
        kept = state if self.recording.method.replayable else self.recording.first_state
        self.recording.history.append(scores, net.parameters, kept)
        return True

    def scores(self, net: Network) -> tuple[float, ...]:
        """The cost and the accuracy on the training rows, then on the held-out rows. NaN if one does not apply."""
        data, objective = self.recording.data, self.recording.objective
        accuracy = held_cost = held_accuracy = math.nan
        if data.has_classes:
            self.misclassified = int(
                np.count_nonzero(classes_of(net.class_scores(objective.forward(net))) != self._classes)
            )
            accuracy = (len(data.y) - self.misclassified) / len(data.y)
        if len(data.held_x):
            held = net.forward(data.held_x)
            held_cost = backprop.cost(held, data.held_y, objective.loss)
            if data.has_classes:
                held_accuracy = np.count_nonzero(classes_of(net.class_scores(held)) == self._held_classes) / len(
                    data.held_y
                )
        return objective.cost(net), accuracy, held_cost, held_accuracy


def _train(recording: Recording, scorer: Scorer) -> Iterator[None]:
    """Train until a stop rule applies. It yields after each update and each epoch, so that the caller can pause."""
    config = recording.config
    epoch, _, parameters, state = recording.history.last
    net = recording.start.roll(parameters) if epoch else recording.start
    while not recording.ended:
        epoch += 1
        first, before = net, net.parameters
        settled = config.stop_change is not None  # until an update changes a parameter by that much
        for net, state, _ in recording.updates(first, state, epoch):  # noqa: B007, B020 (the last ones are wanted)
            if settled:
                settled, before = np.abs(net.parameters - before).max() < config.stop_change, net.unroll()
            yield
        if net is first and not recording.method.replayable:  # SciPy's search has converged
            recording.ended = "weights_settled"
        elif not scorer.record(net, state):
            recording.ended = "diverged"
        elif config.stop_error is not None and scorer.misclassified / len(recording.data.y) <= config.stop_error:
            recording.ended = "error_rate"
        elif settled:
            recording.ended = "weights_settled"
        yield


def train(data: Dataset, config: Config | None = None, start: Network | None = None) -> Run:
    """Train a network until the epoch limit or another stop rule is reached.

    Args:
        data: The rows to learn, from `load_dataset`, `read_table` or `Dataset`.
        config: The network and how to train it; None for the defaults.
        start: A network to start from. It overrides the layers, activations and initial weights of `config`.

    Returns:
        The `Run`. Divergence raises no error: it ends the run, with the `stop_reason` "diverged".

    Raises:
        InputError: If an argument has the wrong type, the data, network, loss and method do not fit together, or a size
            limit is exceeded.
    """
    recording = Recording(data, Config() if config is None else config, start)
    limit = Run(recording, recording.config.epochs).config.epochs  # `Run` refuses more iterations than can be kept
    Trainer(recording).advance(limit)
    return Run(recording, limit)
