"""A run: training up to an epoch limit, and any moment of it on request."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.engine.arrays import Array, Indices, allow_overflow
from bpviz.engine.backprop import backward
from bpviz.engine.methods.annealing import Annealing
from bpviz.engine.methods.perceptron import PerceptronRule
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.runs.config import Config
from bpviz.runs.epoch import DescentEpochs
from bpviz.runs.pausing import pause
from bpviz.runs.trainer import Training
from bpviz.validation import Range, require

EXPLODED = 1e6  # a run whose cost ends this many times higher than it began has diverged, overflow or not


@dataclass(frozen=True, eq=False)
class Step:
    """One update. The tuples have an array for every layer but the input, each (rows in the batch, units)."""

    epoch: int
    update: int
    rows: Indices
    net_inputs: tuple[Array, ...]
    outputs: tuple[Array, ...]
    errors: tuple[Array, ...]
    before: Network
    after: Network


class Run:
    """The first `epochs` epochs of a training. Every score has one entry for each epoch, and entry 0 is the start."""

    def __init__(self, training: Training, epochs: int) -> None:
        self.training = training
        self.data = training.data
        self.config = replace(training.config, epochs=epochs)
        if not training.epochs.replayable and epochs >= training.history.capacity:
            raise InputError("too_many_iterations", limit=training.history.capacity - 1)

    @property
    def epochs(self) -> int:
        """How many epochs have been trained."""
        return min(self.training.history.epochs, self.config.epochs)

    @property
    def updates_per_epoch(self) -> int:
        """How many batches an epoch has."""
        return len(self.training.epochs.starts)

    @property
    def stop_reason(self) -> str | None:
        """One of "max_epochs", "weights_settled", "error_rate" and "diverged"; None while there is more to train."""
        ended = self.training.ended
        # The epoch that diverged is not kept, so it lies one past the history.
        if ended and self.training.history.epochs + (ended == "diverged") <= self.config.epochs:
            return ended
        if self.epochs < self.config.epochs:
            return None
        return "diverged" if self.cost[-1] / EXPLODED > max(1.0, self.cost[0]) else "max_epochs"

    @property
    def scores(self) -> Array:
        """The four scores below as the columns of one table."""
        return self.training.history.scores[: self.epochs + 1]

    @property
    def cost(self) -> Array:
        """The mean cost of the training rows, plus the L2 penalty."""
        return self.scores[:, 0]

    @property
    def accuracy(self) -> Array | None:
        """The share of training rows that are classified correctly; None for numeric prediction."""
        return self.scores[:, 1] if self.data.has_classes else None

    @property
    def held_cost(self) -> Array | None:
        """The mean cost of the held-out rows, with no penalty; None if there are none."""
        return self.scores[:, 2] if len(self.data.held_x) else None

    @property
    def held_accuracy(self) -> Array | None:
        """The share of held-out rows that are classified correctly, where that applies."""
        return self.scores[:, 3] if len(self.data.held_x) and self.data.has_classes else None

    @property
    def best_cost(self) -> Array:
        """The lowest cost of any epoch so far."""
        return np.minimum.accumulate(self.cost)

    @property
    def temperature(self) -> Array | None:
        """The temperature in each epoch of simulated annealing; None for other methods."""
        method = self.config.method
        return method.temperature_in(np.arange(self.epochs + 1)) if isinstance(method, Annealing) else None

    def network_at(self, epoch: int) -> Network:
        """The network after that many epochs; 0 is the start."""
        return self.training.replay(int(Range("epoch", 0, self.epochs, whole=True).check(epoch)))[1]

    @allow_overflow()
    def step_at(self, epoch: int, update: int = 0) -> Step:
        """One update, replayed by the code that trained. Epochs count from 1, and an epoch's updates from 0."""
        if not self.epochs:
            raise InputError("no_updates")
        epoch = int(Range("epoch", 1, self.epochs, whole=True).check(epoch))
        update = int(Range("update_index", 0, self.updates_per_epoch - 1, whole=True).check(update))
        epochs, before = self.training.epochs, self.network_at(epoch - 1)
        if isinstance(epochs, DescentEpochs):
            updates = epochs.updates(before, epoch)
            for _, _, net in islice(updates, update):
                before = net
                pause()
            signals, errors, after = next(updates)
        else:  # no updates by row: this is the pass over all rows that gives the gradient before the epoch
            signals, after = before.forward(self.data.x), self.network_at(epoch)
            errors = backward(before, signals.outputs, self.data.y, epochs.loss)
        rows = epochs.order(epoch)[epochs.starts[update] :][: epochs.batch_size]
        layers = tuple(signals.net_inputs), tuple(signals.outputs[1:]), tuple(errors)
        return Step(epoch, update, rows, *layers, before.roll(before.unroll()), after.roll(after.unroll()))

    def __repr__(self) -> str:
        return f"Run(epochs={self.epochs}, cost={self.cost[-1]:.6g}, stop_reason={self.stop_reason!r})"


def begin(data: Dataset, config: Config, start: Network | None = None) -> Training:
    """A training that stands at epoch 0. A given start overrides the shape and the units of `config`."""
    require("data", data, Dataset)
    require("config", config, Config)
    start = config.initial_network(data) if start is None else start
    require("start", start, Network)
    if isinstance(config.method, PerceptronRule):  # the rule chooses its own units
        start = Network(start.weights, start.biases, "step", "step")
    return Training(data, config.around(start), start)


def train(data: Dataset, config: Config | None = None, start: Network | None = None) -> Run:
    """Train until a stop rule fires."""
    training = begin(data, Config() if config is None else config, start)
    run = Run(training, training.config.epochs)
    training.advance(run.config.epochs)
    training.epochs.release()
    return run
