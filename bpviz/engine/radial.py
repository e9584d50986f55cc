"""A radial basis function (RBF) network: fixed Gaussian units around centres, and a linear output."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from bpviz.engine.activations import Activation, zero_derivative
from bpviz.engine.arrays import Array
from bpviz.engine.backprop import Signals
from bpviz.engine.network import Network
from bpviz.validation import Range

WIDTH = Range("width", 1e-6, 1e6, optional=True)


def squared_distances(x: Array, centers: Array) -> Array:
    """The squared distance from each row of `x` to each column of `centers`, shaped (rows, centres)."""
    return np.column_stack([((x - center) ** 2).sum(axis=1) for center in centers.T])  # eq: distance


def gaussian(squared_distance: Array, width: float) -> Array:
    """A unit's output: 1 at its centre, and falling towards 0 with the distance from it."""
    return np.exp(-squared_distance / (2.0 * width**2))  # eq: gaussian


class RadialNetwork(Network):
    """A network whose hidden layers are Gaussian, each with its own width.

    Column j of such a layer's weights is the centre of its unit j. Those units have no bias, so only the last of
    `biases` is used.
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
            self.activations[layer] = Activation(function, zero_derivative, "exp(-I / (2 * width**2))", "0", "curved")

    def forward(self, x: Array) -> Signals:
        """The forward pass. A hidden unit's net input is the squared distance of its inputs from its centre."""
        distances, outputs = [], [x]
        for centers, unit in zip(self.weights[:-1], self.activations, strict=False):
            distances.append(squared_distances(outputs[-1], centers))
            outputs.append(unit.function(distances[-1]))
        hidden, weights, biases = outputs[-1], self.weights[-1], self.biases[-1] if self.biases else 0.0
        output = hidden.dot(weights) + biases  # eq: radial-output
        return Signals([*distances, output], [*outputs, output])
