"""A radial basis function (RBF) network: fixed Gaussian units around centres, and a linear output."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from bpviz.engine.activations import Activation, no_derivative
from bpviz.engine.arrays import Array
from bpviz.engine.backprop import Signals
from bpviz.engine.network import Network
from bpviz.validation import Range

WIDTH = Range("width", 1e-6, 1e6, optional=True)


def squared_distances(x: Array, centers: Array) -> Array:
    """From each row to each centre; a centre is a column. Shape: (rows, centres)."""
    return np.column_stack([((x - center) ** 2).sum(axis=1) for center in centers.T])  # eq: distance


def gaussian(squared_distance: Array, width: float) -> Array:
    """1 at the unit's centre, and fading with the distance from it."""
    return np.exp(-squared_distance / (2.0 * width**2))  # eq: gaussian


class RadialNetwork(Network):
    """Every hidden layer is Gaussian, with a width of its own. Column j of its weights is the centre of its unit j.

    Those units have no bias, so only the last of `biases` is used.
    """

    def __init__(
        self, weights: Sequence[ArrayLike], biases: Sequence[ArrayLike] | None, widths: Sequence[float]
    ) -> None:
        super().__init__(weights, biases, output="linear")
        self.activation, self.widths = "gaussian", tuple(map(WIDTH.check, widths))
        hidden_layers = len(self.weights) - 1
        self.trained_layers = range(hidden_layers, hidden_layers + 1)  # only the output layer learns
        self.kinds = ("gaussian",) * hidden_layers + ("linear",)
        for layer, width in zip(range(hidden_layers), self.widths, strict=True):
            function = partial(gaussian, width=width)
            self.activations[layer] = Activation(function, no_derivative, "exp(-I / (2 * width**2))", "0", "curved")

    def forward(self, x: Array) -> Signals:
        """A hidden unit's net input is the squared distance of the layer before from its centre."""
        distances, outputs = [], [x]
        for centers, unit in zip(self.weights[:-1], self.activations, strict=False):
            distances.append(squared_distances(outputs[-1], centers))
            outputs.append(unit.function(distances[-1]))
        hidden, weights, biases = outputs[-1], self.weights[-1], self.biases[-1] if self.biases else 0.0
        output = hidden.dot(weights) + biases  # eq: radial-output
        return Signals([*distances, output], [*outputs, output])
