"""Which index of the unrolled parameter vector belongs to which weight or bias."""

import numpy as np

from bpviz.engine.arrays import Indices
from bpviz.engine.network import Network

Entry = tuple[int, int | None, int]  # the unit's layer (the input is 0), the source unit or None for a bias, the unit


class Unrolling:
    """`weights` and `biases` are shaped like the network's, and hold each parameter's index into `net.unroll()`."""

    def __init__(self, net: Network) -> None:
        self.size = len(net.parameters)
        numbered = net.roll(np.arange(self.size, dtype=np.float64))
        self.weights: list[Indices] = [indices.astype(np.intp) for indices in numbered.weights]
        self.biases: list[Indices] = [indices.astype(np.intp) for indices in numbered.biases or ()]
        self.trained = net.trained_layers

    def groups(self) -> list[Indices]:
        """The indices of the trainable parameters, grouped: each layer's biases, and each layer's weights."""
        return [kind[layer].ravel() for layer in self.trained for kind in (self.biases, self.weights) if kind]

    def entry(self, index: int) -> Entry:
        """The layer, source unit and unit of the parameter at an index."""
        for layer, weights in enumerate(self.weights):
            if self.biases and self.biases[layer][0] <= index <= self.biases[layer][-1]:
                return layer + 1, None, index - int(self.biases[layer][0])
            if weights[0, 0] <= index <= weights[-1, -1]:
                source, unit = divmod(index - int(weights[0, 0]), weights.shape[1])
                return layer + 1, source, unit
        raise IndexError(index)
