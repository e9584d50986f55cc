"""Gradient descent. Case, mini-batch and epoch update differ only in the size of the batch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array, Indices
from bpviz.engine.methods.base import Epoch, Method, Update
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.engine.randomness import shuffled_rows
from bpviz.validation import Range, one_of

RATE = Range("rate", 0, 1e12, above_low=True)
BATCH_SIZE = Range("batch_size", 1, 1e9, whole=True, optional=True)
REDUCTIONS = ("mean", "sum")


@dataclass(frozen=True)
class Descent(Method):
    """Step downhill after every `batch_size` rows: 1 is case update, and None is epoch update.

    `reduce` says whether a batch's rows are averaged or added up. A short last batch is averaged over its own size.
    """

    rate: float = 0.9
    batch_size: int | None = 1
    reduce: str = "mean"

    name = "descent"
    ranges: ClassVar[tuple[Range, ...]] = (RATE, BATCH_SIZE)
    # What Step writes for a `change` other than this one: each state's new value, and last the "change". A formula may
    # use the settings, the gradient g, a state's old value v and its new one new_v.
    formulas: ClassVar[Mapping[str, str]] = {}

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("reduce", self.reduce, REDUCTIONS)

    def change(self, state: Array, gradient: Array) -> tuple[Array, Array]:
        """The new state, and what to add to the parameters. Plain descent remembers nothing."""
        return state, backprop.descent(gradient, self.rate)

    def updates(self, objective: Objective, net: Network, state: Array, epoch: Epoch) -> Iterator[Update]:
        batches, order = self.batches(len(objective.x)), self.order(len(objective.x), epoch)
        for start in batches:
            rows = order[start : start + batches.step]
            target = objective.y.take(rows, axis=0)
            signals = net.forward(objective.x.take(rows, axis=0)) if len(batches) > 1 else objective.forward(net)
            errors = self.backward(net, signals, target, objective.loss)
            gradient = self.gradient(objective, net, signals.outputs, errors)
            if objective.frozen.size:
                gradient[objective.frozen] = 0.0
            state, change = self.change(state, gradient * len(target) if self.reduce == "sum" else gradient)
            net = backprop.update(net, change)
            yield net, state, (signals, errors)

    def batches(self, rows: int) -> range:
        return range(0, rows, min(self.batch_size or rows, rows))

    def order(self, rows: int, epoch: Epoch) -> Indices:
        shuffled = epoch.shuffle and len(self.batches(rows)) > 1
        return shuffled_rows(epoch.seed, epoch.offset + epoch.number, rows) if shuffled else np.arange(rows)
