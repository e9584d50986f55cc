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


def step(net_input: Array) -> Array:
    """On from I = 0 up. Textbook tables land exactly on the threshold, so rounding gets a little room."""
    return (net_input >= -1e-9).astype(np.float64)  # eq: step


def no_slope(output: Array) -> Array:
    """A step is flat wherever it has a slope at all, so no error gets through it. Nor into a unit that is fixed."""
    return np.zeros_like(output)  # eq: step-slope


def gaussian(squared_distance: Array, width: float) -> Array:
    """1 at the unit's centre, and fading with the distance from it."""
    return np.exp(-squared_distance / (2.0 * width * width))  # eq: gaussian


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
    "step": Unit(step, no_slope),
}
OUTPUT_UNITS: dict[str, Callable[[Array], Array]] = {
    "sigmoid": sigmoid,
    "linear": linear,
    "softmax": softmax,
    "step": step,
}
SLOPES = {name: unit.slope for name, unit in HIDDEN_UNITS.items()} | {"gaussian": no_slope}
