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
        x, y, loss, frozen = objective.x, objective.y, objective.loss, objective.frozen
        order, size = self.order(len(x), epoch), self.batches(len(x)).step
        all_rows = objective.forward(net) if size == len(x) else None  # scoring the last epoch has computed that
        net = net.roll(net.parameters, writable=True)
        for start in range(0, len(x), size):
            rows = order[start : start + size]
            signals = all_rows or net.forward(x.take(rows, 0))
            errors = self.backward(net, signals, y if all_rows else y.take(rows, 0), loss)
            gradient = self.gradient(objective, net, signals.outputs, errors)
            if frozen.size:
                gradient[frozen] = 0.0
            state, change = self.change(state, gradient * len(rows) if self.reduce == "sum" else gradient)
            backprop.update(net, change)
            yield net, state, (signals, errors)

    def batches(self, rows: int) -> range:
        return range(0, rows, min(self.batch_size or rows, rows))

    def order(self, rows: int, epoch: Epoch) -> Indices:
        shuffled = epoch.shuffle and (self.batch_size or rows) < rows
        return shuffled_rows(epoch.seed, epoch.offset + epoch.number, rows) if shuffled else np.arange(rows)
