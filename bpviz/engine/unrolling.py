"""Which place in the unrolled vector holds which weight or bias."""

import numpy as np

from bpviz.engine.arrays import Indices
from bpviz.engine.network import Network

Entry = tuple[int, int | None, int]  # the unit's layer (the input is 0), the source unit or None for a bias, the unit


class Unrolling:
    """`weights` and `biases` are shaped like the network's, and hold each parameter's index into `net.unroll()`."""

    def __init__(self, net: Network) -> None:
        self.size = len(net.parameters)
        numbered = net.roll(np.arange(self.size, dtype=np.float64))
        self.weights: list[Indices] = [places.astype(np.intp) for places in numbered.weights]
        self.biases: list[Indices] = [places.astype(np.intp) for places in numbered.biases or ()]
        self.trained = net.trained_layers

    def groups(self) -> list[Indices]:
        """The places of each trained layer's biases, and of its weights."""
        return [kind[layer].ravel() for layer in self.trained for kind in (self.biases, self.weights) if kind]

    def entry(self, place: int) -> Entry:
        """The parameter at a place."""
        for layer, weights in enumerate(self.weights):
            if self.biases and self.biases[layer][0] <= place <= self.biases[layer][-1]:
                return layer + 1, None, place - int(self.biases[layer][0])
            if weights[0, 0] <= place <= weights[-1, -1]:
                source, unit = divmod(place - int(weights[0, 0]), weights.shape[1])
                return layer + 1, source, unit
        raise IndexError(place)
