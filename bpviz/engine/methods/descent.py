"""Gradient descent. Case, mini-batch and epoch update differ only in the size of the batch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bpviz.engine import backprop, dropout
from bpviz.engine.arrays import Array, Indices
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
    """Step downhill after every `batch_size` rows: 1 is case update, and None is epoch update.

    `reduce` says whether a batch's rows are averaged or added up. A short last batch is averaged over its own size.
    With `momentum`, the step follows a velocity that gathers the gradients, as in PyTorch's SGD without dampening.
    """

    rate: float = 0.9
    batch_size: int | None = 1
    reduce: str = "mean"
    momentum: float = 0.0

    name = "descent"
    ranges: ClassVar[tuple[Range, ...]] = (RATE, BATCH_SIZE, MOMENTUM)
    takes_dropout: ClassVar[bool] = True
    constants: ClassVar[Mapping[str, float]] = {}  # that its formulas name

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("reduce", self.reduce, REDUCTIONS)

    @property
    def state_names(self) -> tuple[str, ...]:
        return ("v",) if self.momentum else ()

    @property
    def formulas(self) -> Mapping[str, str]:
        """What Step writes for any `change` but the plain one: named results in their order, and last the "change".

        A formula may use the settings, the gradient g, earlier results, and a state's old value v and new one new_v.
        """
        return {"v": "momentum * v + g", "change": "-rate * new_v"} if self.momentum else {}

    @property
    def rule(self) -> str:
        """What the `# eq:` tags of those formulas begin with, and the name of Step's sentence on them."""
        return "momentum" if self.momentum else self.name

    def change(self, state: Array, gradient: Array) -> tuple[Array, Array]:
        """The new state, and what to add to the parameters. Plain descent remembers nothing."""
        if not self.momentum:
            return state, backprop.descent(gradient, self.rate)
        velocity = state[0]
        velocity = self.momentum * velocity + gradient  # eq: momentum-v
        change = -self.rate * velocity  # eq: momentum-change
        return velocity[None], change

    def updates(self, objective: Objective, net: Network, state: Array, epoch: Epoch) -> Iterator[Update]:
        x, y, loss, frozen, p = objective.x, objective.y, objective.loss, objective.frozen, objective.dropout
        order, size = self.order(len(x), epoch), self.batches(len(x)).step
        all_rows = objective.forward(net) if size == len(x) and not p else None  # scoring has computed that
        random = stream(epoch.seed, Purpose.DROPOUT, epoch.offset + epoch.number) if p else None
        net = net.roll(net.parameters, writable=True)
        for start in range(0, len(x), size):
            rows = order[start : start + size]
            masks = dropout.draw_masks(random, net, len(rows), p) if random else ()
            at_work = dropout.thinned(net, masks, p) if masks else net
            signals = all_rows or at_work.forward(x.take(rows, 0))
            errors = self.backward(at_work, signals, y if all_rows else y.take(rows, 0), loss)
            gradient = self.gradient(objective, net, signals.outputs, errors)
            if frozen.size:
                gradient[frozen] = 0.0
            state, change = self.change(state, gradient * len(rows) if self.reduce == "sum" else gradient)
            backprop.update(net, change)
            yield net, state, (signals, errors, masks)

    def batches(self, rows: int) -> range:
        return range(0, rows, min(self.batch_size or rows, rows))

    def order(self, rows: int, epoch: Epoch) -> Indices:
        shuffled = epoch.shuffle and (self.batch_size or rows) < rows
        return shuffled_rows(epoch.seed, epoch.offset + epoch.number, rows) if shuffled else np.arange(rows)
