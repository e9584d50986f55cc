"""The record of a training run, from which any epoch can be replayed. A trainer or a saved file fills it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.methods.base import Epoch, Update
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.runs.config import Config, objective_for
from bpviz.runs.history import Checkpoint, History
from bpviz.runs.logged import Log
from bpviz.validation import MAX_EPOCHS, require


class Replayed(NamedTuple):
    """The network before and after an epoch, and the method's state after it."""

    before: Network
    after: Network
    state: Array


class Recording:
    """A run's data, settings, starting network and history.

    It has no epoch limit, so runs that differ only in that limit share one recording. A given `start` overrides the
    layers and activations of `config`. `offset` is the epoch of its parent at which a fork begins.
    """

    def __init__(self, data: Dataset, config: Config, start: Network | None = None, offset: int = 0) -> None:
        require("data", data, Dataset)
        require("config", config, Config)
        start = config.initial_network(data) if start is None else start
        require("start", start, Network)
        self.start = config.method.adopt(start)
        self.data, self.config, self.method, self.offset = data, config.for_network(self.start), config.method, offset
        self.objective = objective_for(self.start, data, config)
        if config.dropout and not (self.method.takes_dropout and self.config.hidden):
            raise InputError("dropout_hidden" if self.method.takes_dropout else "dropout_method")
        self.method.check(self.objective)
        if config.stop_error is not None and not data.has_classes:
            raise InputError("stop_error_numeric")
        self.first_state = np.zeros((len(self.method.state_names), len(self.start.parameters)))
        self.history = History(len(self.start.parameters), len(self.first_state), self.method.replayable)
        self.max_epochs = MAX_EPOCHS if self.method.replayable else self.history.capacity - 1
        self.seconds = 0.0  # spent training it
        self.ended: str | None = None  # "weights_settled", "error_rate" or "diverged"
        self.saved_at: int | None = None  # the epoch that was on screen when its file was saved
        self.saved_dragged: Sequence[float] = ()  # the indices and values of the weights that were dragged there
        self.log: Log | None = None  # if a user's own loop made it
        self.moves: Sequence[Sequence[float]] = ()  # the weights set by hand on the way to its start: `moved`
        self._replayed = self.history.last

    def attach_log(self, history: History, log: Log) -> None:
        """Make this the recording of a user's own loop, which cannot be replayed or trained further."""
        self.history, self.log, self.max_epochs = history, log, history.last.epoch

    def branch(self, epoch: int, config: Config, change: Callable[[Network], Network]) -> "Recording":
        """A new, empty recording that continues from an epoch of this one, with the same shuffles.

        `change` turns that epoch's network into the new recording's start.
        """
        _, net, state = self.replay(epoch)
        branch = Recording(self.data, config, change(net), self.offset + epoch)
        if branch.method.state_names == self.method.state_names and state.size:  # a velocity carries over
            branch.first_state = state
        return branch

    def kept_epoch(self, epoch: int) -> int:
        """The latest epoch up to this one whose weights are available. Only a user's loop has gaps."""
        return self.history.checkpoint(min(epoch, self.max_epochs)).epoch if self.log else epoch

    def epoch(self, number: int) -> Epoch:
        """What the random choices of the epoch with this number depend on."""
        return Epoch(number, self.config.seed, self.config.shuffle, self.offset)

    def updates(self, net: Network, state: Any, epoch: int) -> Iterator[Update]:
        """The updates of an epoch that starts from this network and state. They are the same every time."""
        return self.method.updates(self.objective, net, state, self.epoch(epoch))

    @allow_overflow()
    def replay(self, epoch: int) -> Replayed:
        """Recompute a recorded epoch, from the checkpoint before it or, if that is nearer, from the last replay."""
        kept, latest = self.history.checkpoint(epoch), self._replayed
        nearest, before, after, state = latest if kept.epoch <= latest.epoch <= epoch else kept
        if self.log and nearest != epoch:
            raise InputError("epoch_not_kept", epoch=epoch, stride=self.history.stride)
        net = self.start.roll(after)
        for following in range(nearest + 1, epoch + 1):
            before = net.parameters
            for update in self.updates(net, state, following):
                net, state, _ = update
        self._replayed = Checkpoint(epoch, before, net.parameters, state)
        return Replayed(net.roll(before), net.roll(net.parameters), state)
