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
    gaps: Array = np.column_stack([((x - center) ** 2).sum(axis=1) for center in centers.T])  # eq: distance
    return gaps


def gaussian(squared_distance: Array, width: float) -> Array:
    """1 at the unit's centre, and fading with the distance from it."""
    return np.exp(-squared_distance / (2.0 * width**2))  # eq: gaussian


class RadialNetwork(Network):
    """Column j of `weights[0]` is the centre of hidden unit j. Those units have no bias, so `biases[0]` is unused."""

    fixed_layers = 1

    def __init__(self, weights: Sequence[ArrayLike], biases: Sequence[ArrayLike] | None, width: float) -> None:
        super().__init__(weights, biases, output="linear")
        self.activation, self.width = "gaussian", WIDTH.check(width)
        function = partial(gaussian, width=self.width)
        self.activations[0] = Activation(function, no_derivative, "exp(-I / (2 * width**2))", "0", "curved")

    def forward(self, x: Array) -> Signals:
        """A hidden unit's net input is the row's squared distance from its centre."""
        distance = squared_distances(x, self.weights[0])
        hidden = self.activations[0].function(distance)
        output = hidden @ self.weights[1] + (self.biases[1] if self.biases else 0.0)  # eq: radial-output
        return Signals([distance, output], [x, hidden, output])
