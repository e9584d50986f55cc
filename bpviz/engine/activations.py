"""What a unit makes of its net input I, and the slope dO/dI there, written in terms of the output O."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array


def sigmoid(net_input: Array) -> Array:
    """Squash into (0, 1)."""
    return 1.0 / (1.0 + np.exp(-net_input))  # eq: sigmoid


def sigmoid_slope(output: Array) -> Array:
    """At most 1/4, which is why errors fade in a deep sigmoid network."""
    return output * (1.0 - output)  # eq: sigmoid-slope


def tanh(net_input: Array) -> Array:
    """Squash into (-1, 1)."""
    return np.tanh(net_input)  # eq: tanh


def tanh_slope(output: Array) -> Array:
    """At most 1."""
    return 1.0 - output * output  # eq: tanh-slope


def relu(net_input: Array) -> Array:
    """Pass positive values, and block the rest."""
    return np.maximum(net_input, 0.0)  # eq: relu


def relu_slope(output: Array) -> Array:
    """1 for an active unit and 0 for a silent one. At the kink, I = 0, we take 0."""
    return np.sign(output)  # eq: relu-slope


def linear(net_input: Array) -> Array:
    """Pass everything."""
    return net_input  # eq: linear


def linear_slope(output: Array) -> Array:
    """1 everywhere."""
    return np.ones_like(output)  # eq: linear-slope


def softmax(net_input: Array) -> Array:
    """Make each row's outputs sum to 1. It ties the units together, so its slope is in `losses.py`."""
    power: Array = np.exp(net_input - net_input.max(axis=1, keepdims=True))  # the shift cancels; it avoids overflow
    total: Array = power.sum(axis=1, keepdims=True)
    return power / total  # eq: softmax


class Unit(NamedTuple):
    """A kind of unit that works alone."""

    activate: Callable[[Array], Array]
    slope: Callable[[Array], Array]


HIDDEN_UNITS = {
    "sigmoid": Unit(sigmoid, sigmoid_slope),
    "tanh": Unit(tanh, tanh_slope),
    "relu": Unit(relu, relu_slope),
    "linear": Unit(linear, linear_slope),
}
OUTPUT_UNITS: dict[str, Callable[[Array], Array]] = {"sigmoid": sigmoid, "linear": linear, "softmax": softmax}
