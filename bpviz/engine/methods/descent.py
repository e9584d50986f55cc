"""Gradient descent. Case, mini-batch and epoch update differ only in the size of the batch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bpviz.engine import backprop, dropout
from bpviz.engine.arrays import Array, Indices
from bpviz.engine.backprop import Optimiser, Signals
from bpviz.engine.methods.base import Epoch, Method, Update
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.engine.randomness import Purpose, shuffled_rows, stream
from bpviz.validation import Range, one_of

RATE = Range("rate", 0, 1e12, above_low=True)
BATCH_SIZE = Range("batch_size", 1, 1e9, whole=True, optional=True)
MOMENTUM = Range("momentum", 0, 1, below_high=True)
REDUCTIONS = ("mean", "sum")


@dataclass(frozen=True)
class Descent(Method):
    """Gradient descent, with or without momentum.

    Args:
        rate: The learning rate.
        batch_size: The rows in one update: 1 is case update (SGD), and None is epoch update (full batch).
        reduce: "mean" or "sum": how the gradients of a batch's rows are combined. A short last batch is averaged over
            its own size.
        momentum: From 0 to below 1, as in PyTorch's SGD without dampening.

    Raises:
        InputError: If an argument is out of range or of the wrong type.
    """

    rate: float = 0.9
    batch_size: int | None = 1
    reduce: str = "mean"
    momentum: float = 0.0

    name = "descent"
    ranges: ClassVar[tuple[Range, ...]] = (RATE, BATCH_SIZE, MOMENTUM)
    takes_dropout: ClassVar[bool] = True
    constants: ClassVar[Mapping[str, float]] = {}  # the named numbers that its `formulas` use

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("reduce", self.reduce, REDUCTIONS)

    @property
    def state_names(self) -> tuple[str, ...]:
        return ("v",) if self.momentum else ()

    @property
    def formulas(self) -> Mapping[str, str]:
        """The formulas of `change`, for Step to write out: each result by name, in order, ending with "change".

        Plain descent has none. A formula may use the settings, the gradient g, earlier results, and for a state v its
        old value `v` and its new value `new_v`.
        """
        return {"v": "momentum * v + g", "change": "-rate * new_v"} if self.momentum else {}

    @property
    def rule(self) -> str:
        """The prefix of those formulas' `# eq:` tags, and the catalogue key of Step's sentence about them."""
        return "momentum" if self.momentum else self.name

    def change(self, state: Array, gradient: Array) -> tuple[Array, Array]:
        """Return the new state, and the change to add to the parameters. Plain descent has no state."""
        if not self.momentum:
            return state, backprop.descent(gradient, self.rate)
        velocity = state[0]
        velocity = self.momentum * velocity + gradient  # eq: momentum-v
        change = -self.rate * velocity  # eq: momentum-change
        return velocity[None], change

    def updates(self, objective: Objective, net: Network, state: Array, epoch: Epoch) -> Iterator[Update]:
        """Yield one update for each batch of the epoch."""

        def optimiser(gradient: Array) -> Array:
            """The change for the gradient of the current batch, `x`. It also advances `state`."""
            nonlocal state
            if self.reduce == "sum":
                gradient = len(x) * gradient
            state, change = self.change(state, objective.zero_frozen(gradient))
            return change

        p = objective.dropout
        random = stream(epoch.seed, Purpose.DROPOUT, epoch.offset + epoch.number) if p else None
        # With a single batch, scoring the last epoch has made this epoch's forward pass already.
        cached = objective.forward(net) if len(self.batches(len(objective.x))) == 1 and not p else None
        net = net.roll(net.parameters, writable=True)
        for x, target in self._batch_data(objective, epoch):
            masks = dropout.draw_masks(random, net, len(x), p) if random else ()
            learner = dropout.thinned(net, masks, p) if masks else net
            signals, errors = self.train_on_batch(objective, learner, x, target, optimiser, cached)
            yield net, state, (signals, errors, masks)

    def train_on_batch(
        self, objective: Objective, net: Network, x: Array, target: Array, optimiser: Optimiser, signals: Signals | None
    ) -> tuple[Signals, list[Array]]:
        """Make one update. A subclass overrides this to replace a step of backpropagation."""
        return backprop.train_on_batch(net, x, target, objective.loss, objective.penalty, optimiser, signals)

    def batches(self, rows: int) -> range:
        return range(0, rows, min(self.batch_size or rows, rows))

    def order(self, rows: int, epoch: Epoch) -> Indices:
        shuffled = epoch.shuffle and (self.batch_size or rows) < rows
        return shuffled_rows(epoch.seed, epoch.offset + epoch.number, rows) if shuffled else np.arange(rows)

    def _batch_data(self, objective: Objective, epoch: Epoch) -> Iterator[tuple[Array, Array]]:
        """The inputs and the targets of each batch of an epoch."""
        x, y = objective.x, objective.y
        batches = self.batches(len(x))
        if len(batches) == 1:  # copying all the rows would be slow
            yield x, y
            return
        order = self.order(len(x), epoch)
        for start in batches:
            rows = order[start : start + batches.step]
            yield x.take(rows, axis=0), y.take(rows, axis=0)
