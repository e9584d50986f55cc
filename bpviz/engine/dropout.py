"""Inverted dropout. For each row of an update, each hidden unit's output is set to 0 with probability p.

The other outputs are scaled up by 1 / (1 - p), so the whole network needs no scaling when it predicts.
"""

from collections.abc import Sequence
from copy import copy

import numpy as np

from bpviz.engine.activations import Activation
from bpviz.engine.arrays import Array
from bpviz.engine.network import Network


def draw_masks(random: np.random.RandomState, net: Network, rows: int, p: float) -> tuple[Array, ...]:
    """A (rows, units) array for each hidden layer: 1 where a unit is kept for a row, 0 where it is dropped."""
    return tuple((random.random_sample((rows, units)) >= p).astype(np.float64) for units in net.layers[1:-1])


def thinned(net: Network, masks: Sequence[Array], p: float) -> Network:
    """A network that shares the parameters of `net`, and whose hidden activations apply the masks.

    Backpropagation treats it like any other network, and updating it updates `net`.
    """
    thinned_net = copy(net)
    masked = [_masked(unit, mask, p) for unit, mask in zip(net.activations, masks, strict=False)]
    thinned_net.activations = [*masked, *net.activations[len(masked) :]]
    return thinned_net


def _masked(unit: Activation, mask: Array, p: float) -> Activation:
    def masked_function(net_input: Array) -> Array:
        output = unit.function(net_input)
        return output * mask / (1 - p)  # eq: dropout

    def masked_derivative(net_input: Array, _masked_output: Array) -> Array:
        derivative = unit.derivative(net_input, unit.function(net_input))
        return derivative * mask / (1 - p)  # eq: dropout-derivative

    return unit._replace(function=masked_function, derivative=masked_derivative)
