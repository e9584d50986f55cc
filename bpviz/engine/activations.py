"""Activation functions: a unit's output O = g(I) for its net input I, each with its derivative g'(I).

A derivative gets both I and O, and uses whichever is simpler. To add an activation, write its two functions and an
entry of `HIDDEN_UNITS`. Step, the exports and the findings need nothing more.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.errors import InputError
from bpviz.validation import one_of


def sigmoid(net_input: Array) -> Array:
    """The logistic function, whose values lie between 0 and 1."""
    return 1.0 / (1.0 + np.exp(-net_input))  # eq: sigmoid


def sigmoid_derivative(_net_input: Array, output: Array) -> Array:
    """It is at most 1/4, which is why gradients vanish in a deep sigmoid network."""
    return output * (1.0 - output)  # eq: sigmoid-derivative


def tanh(net_input: Array) -> Array:
    """The hyperbolic tangent, whose values lie between -1 and 1."""
    return np.tanh(net_input)  # eq: tanh


def tanh_derivative(_net_input: Array, output: Array) -> Array:
    """It is 1 at I = 0, and falls towards 0 on both sides."""
    return 1.0 - output * output  # eq: tanh-derivative


def relu(net_input: Array) -> Array:
    """The rectified linear unit: I where that is positive, and 0 elsewhere."""
    return np.maximum(net_input, 0.0)  # eq: relu


def relu_derivative(_net_input: Array, output: Array) -> Array:
    """It is 1 where I is positive and 0 elsewhere. At I = 0 it is undefined, and we take 0."""
    return np.sign(output)  # eq: relu-derivative


def leaky_relu(net_input: Array) -> Array:
    """I where that is positive, and I / 100 elsewhere."""
    return np.maximum(net_input, 0.01 * net_input)  # eq: leaky_relu


def leaky_relu_derivative(net_input: Array, _output: Array) -> Array:
    """It is 1 where I is positive and 0.01 elsewhere, at I = 0 too. It is never 0, so no unit dies."""
    return np.maximum(np.sign(net_input), 0.01)  # eq: leaky_relu-derivative


def linear(net_input: Array) -> Array:
    """The identity: the output is the net input."""
    return net_input  # eq: linear


def linear_derivative(_net_input: Array, output: Array) -> Array:
    """It is 1 everywhere."""
    return np.ones_like(output)  # eq: linear-derivative


def step(net_input: Array) -> Array:
    """1 where I ≥ 0, and 0 elsewhere. Textbook examples land exactly on 0, so 1e-9 is allowed for rounding."""
    return (net_input >= -1e-9).astype(np.float64)  # eq: step


def zero_derivative(_net_input: Array, output: Array) -> Array:
    """0 everywhere: the step's derivative, and a placeholder for units whose derivative is never needed."""
    return np.zeros_like(output)  # eq: step-derivative


def softmax(net_input: Array) -> Array:
    """Outputs that sum to 1 in each row. Each depends on all net inputs, so the derivative is in `losses.py`."""
    shifted = net_input - net_input.max(axis=-1, keepdims=True)  # this avoids overflow, and cancels in the quotient
    exp_input: Array = np.exp(shifted)
    total: Array = exp_input.sum(axis=-1, keepdims=True)
    return exp_input / total  # eq: softmax


class Activation(NamedTuple):
    """An activation function and its derivative. An exported script runs the function's `# eq:` line."""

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
    "step": Activation(step, zero_derivative, "step(I)", "0", "kinked"),
}
OUTPUT_UNITS = {
    "sigmoid": HIDDEN_UNITS["sigmoid"],
    "tanh": HIDDEN_UNITS["tanh"],
    "linear": HIDDEN_UNITS["linear"],
    "softmax": Activation(softmax, zero_derivative, "", "", "curved"),
    "step": HIDDEN_UNITS["step"],
}


def hidden_kinds(activation: str | Sequence[str], layers: int) -> tuple[str, ...]:
    """The name of each hidden layer's activation, given one name for all layers or a name for each."""
    if not isinstance(activation, list | tuple):
        return (one_of("activation", activation, HIDDEN_UNITS),) * layers
    if len(activation) != layers:
        raise InputError("activation_count", found=len(activation), wanted=layers)
    return tuple(one_of("activation", name, HIDDEN_UNITS) for name in activation)
