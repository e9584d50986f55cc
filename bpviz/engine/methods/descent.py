"""Gradient descent. Case, mini-batch and epoch update differ only in the size of the batch."""

from dataclasses import dataclass

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.engine.backprop import bias_pull, weight_pull
from bpviz.engine.network import Network
from bpviz.validation import Range, one_of

RATE = Range("rate", 0, 1e12, above_low=True)
BATCH_SIZE = Range("batch_size", 1, 1e9, whole=True)
REDUCTIONS = ("mean", "sum")


@dataclass(frozen=True)
class Descent:
    """Step downhill after every `batch_size` rows: 1 is case update, and None is epoch update.

    `reduce` says whether a batch's rows are averaged or added up.
    """

    rate: float = 0.9
    batch_size: int | None = 1
    reduce: str = "mean"

    def __post_init__(self) -> None:
        object.__setattr__(self, "rate", RATE.check(self.rate))
        if self.batch_size is not None:
            object.__setattr__(self, "batch_size", BATCH_SIZE.check(self.batch_size))
        one_of("reduce", self.reduce, REDUCTIONS)

    def update(
        self, net: Network, outputs: list[Array], errors: list[Array], decay: float, train_biases: bool
    ) -> Network:
        """The network after one batch. A short last batch is averaged over its own size."""
        step: float | Array = self.rate
        if self.reduce == "mean":
            step = self.rate / len(outputs[0])  # eq: step-size
        step = np.array(step)  # NumPy would otherwise convert the number anew for every layer
        new_weights, new_biases = [], []
        for layer, weights in enumerate(net.weights):
            pull = weight_pull(weights, outputs[layer], errors[layer], decay)
            new_weights.append(weights + step * pull)  # eq: weight-update
            if train_biases and net.biases is not None:
                new_biases.append(net.biases[layer] + step * bias_pull(errors[layer]))  # eq: bias-update
        return net.with_parameters(new_weights, new_biases or net.biases)
