"""Inverted dropout. For each row of an update, each hidden unit is silenced with the chance p.

The others are scaled up by 1 / (1 - p), so the whole network needs no scaling when it predicts.
"""

from collections.abc import Sequence
from copy import copy

import numpy as np

from bpviz.engine.activations import Activation
from bpviz.engine.arrays import Array
from bpviz.engine.network import Network


def draw_masks(random: np.random.RandomState, net: Network, rows: int, p: float) -> tuple[Array, ...]:
    """For each hidden layer, 1 where a unit is kept for a row and 0 where it is dropped."""
    return tuple((random.random_sample((rows, units)) >= p).astype(np.float64) for units in net.layers[1:-1])


def thinned(net: Network, masks: Sequence[Array], p: float) -> Network:
    """The same weights with masked hidden units, so backpropagation goes through it as through any network."""
    thin = copy(net)
    masked = [_masked(unit, mask, p) for unit, mask in zip(net.activations, masks, strict=False)]
    thin.activations = [*masked, *net.activations[len(masked) :]]
    return thin


def _masked(unit: Activation, mask: Array, p: float) -> Activation:
    def function(net_input: Array) -> Array:
        output = unit.function(net_input)
        return output * mask / (1 - p)  # eq: dropout

    def derivative(net_input: Array, _masked_output: Array) -> Array:
        slope = unit.derivative(net_input, unit.function(net_input))
        return slope * mask / (1 - p)  # eq: dropout-derivative

    return unit._replace(function=function, derivative=derivative)
