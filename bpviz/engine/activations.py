"""What a unit makes of its net input I: the output O = g(I), and the derivative dO/dI.

A new kind of unit is two functions and an entry of `HIDDEN_UNITS`. Step, the exports and the findings follow from that.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.errors import InputError
from bpviz.validation import one_of


def sigmoid(net_input: Array) -> Array:
    """Squash into (0, 1)."""
    return 1.0 / (1.0 + np.exp(-net_input))  # eq: sigmoid


def sigmoid_derivative(_net_input: Array, output: Array) -> Array:
    """At most 1/4, which is why errors fade in a deep sigmoid network."""
    return output * (1.0 - output)  # eq: sigmoid-derivative


def tanh(net_input: Array) -> Array:
    """Squash into (-1, 1)."""
    return np.tanh(net_input)  # eq: tanh


def tanh_derivative(_net_input: Array, output: Array) -> Array:
    """At most 1."""
    return 1.0 - output * output  # eq: tanh-derivative


def relu(net_input: Array) -> Array:
    """Pass positive values, and block the rest."""
    return np.maximum(net_input, 0.0)  # eq: relu


def relu_derivative(_net_input: Array, output: Array) -> Array:
    """1 for an active unit and 0 for a silent one. At the kink, I = 0, we take 0."""
    return np.sign(output)  # eq: relu-derivative


def leaky_relu(net_input: Array) -> Array:
    """Pass positive values, and a hundredth of the rest."""
    return np.maximum(net_input, 0.01 * net_input)  # eq: leaky_relu


def leaky_relu_derivative(net_input: Array, _output: Array) -> Array:
    """Never 0, so no unit dies. At the kink we take 0.01."""
    return np.maximum(np.sign(net_input), 0.01)  # eq: leaky_relu-derivative


def linear(net_input: Array) -> Array:
    """Pass everything."""
    return net_input  # eq: linear


def linear_derivative(_net_input: Array, output: Array) -> Array:
    """1 everywhere."""
    return np.ones_like(output)  # eq: linear-derivative


def step(net_input: Array) -> Array:
    """On from I = 0 up. Textbook tables land exactly on the threshold, so rounding gets a little room."""
    return (net_input >= -1e-9).astype(np.float64)  # eq: step


def no_derivative(_net_input: Array, output: Array) -> Array:
    """A step is flat on both sides, so no error gets through it. Nor does any get into a unit that is fixed."""
    return np.zeros_like(output)  # eq: step-derivative


def softmax(net_input: Array) -> Array:
    """Make each row's outputs sum to 1. It ties the units together, so its derivative is in `losses.py`."""
    power: Array = np.exp(net_input - net_input.max(axis=-1, keepdims=True))  # the shift cancels; it avoids overflow
    total: Array = power.sum(axis=-1, keepdims=True)
    return power / total  # eq: softmax


class Activation(NamedTuple):
    """A kind of unit. Its function's tagged line is also what an exported script runs."""

    function: Callable[[Array], Array]
    derivative: Callable[[Array, Array], Array]
    formula: str  # as Step writes it, in Python's syntax
    derivative_formula: str
    shape: str  # "squashing" (it flattens at both ends), "curved", "kinked" (straight on each side of 0) or "straight"


HIDDEN_UNITS = {
    "sigmoid": Activation(sigmoid, sigmoid_derivative, "1 / (1 + exp(-I))", "O * (1 - O)", "squashing"),
    "tanh": Activation(tanh, tanh_derivative, "tanh(I)", "1 - O * O", "squashing"),
    "relu": Activation(relu, relu_derivative, "max(I, 0)", "sign(O)", "kinked"),
    "leaky_relu": Activation(leaky_relu, leaky_relu_derivative, "max(I, 0.01 * I)", "max(sign(I), 0.01)", "kinked"),
    "linear": Activation(linear, linear_derivative, "I", "1", "straight"),
    "step": Activation(step, no_derivative, "step(I)", "0", "kinked"),
}
OUTPUT_UNITS = {
    "sigmoid": HIDDEN_UNITS["sigmoid"],
    "linear": HIDDEN_UNITS["linear"],
    "softmax": Activation(softmax, no_derivative, "", "", "curved"),
    "step": HIDDEN_UNITS["step"],
}


def hidden_kinds(activation: str | Sequence[str], layers: int) -> tuple[str, ...]:
    """The name of each hidden layer's activation, from one name for all or from one for each."""
    if not isinstance(activation, list | tuple):
        return (one_of("activation", activation, HIDDEN_UNITS),) * layers
    if len(activation) != layers:
        raise InputError("activation_count", found=len(activation), wanted=layers)
    return tuple(one_of("activation", name, HIDDEN_UNITS) for name in activation)
