"""How wrong the outputs are, and the error Err_j = -dE/dI_j that this gives each output unit.

A cost function returns the sum over all rows and output units.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.errors import InputError
from bpviz.validation import one_of

LOSS_NAMES = ("squared", "cross_entropy")


def squared_cost(_net_input: Array, output: Array, target: Array) -> float:
    """Half the squared error."""
    return 0.5 * float(((target - output) ** 2).sum())  # eq: squared-cost


def sigmoid_cross_entropy(net_input: Array, output: Array, target: Array) -> float:
    """-T ln O - (1 - T) ln(1 - O). The smaller of O and 1 - O may round to 0, but their logarithms differ by I."""
    log_larger = np.log(np.maximum(output, 1.0 - output))
    return float((np.maximum(net_input, 0.0) - target * net_input - log_larger).sum())  # eq: sigmoid-cross-entropy


def softmax_cross_entropy(net_input: Array, output: Array, target: Array) -> float:
    """-T ln O. A small output rounds to exactly 0, so its logarithm comes from the largest's: they differ as I does."""
    largest = np.arange(len(output))[:, None], output.argmax(axis=1, keepdims=True)
    log_output = net_input - net_input[largest] + np.log(output[largest])
    return 0.0 - float(np.vdot(target, log_output))  # eq: softmax-cross-entropy


def sigmoid_squared_error(output: Array, target: Array) -> Array:
    """The textbook's case: T - O, times the sigmoid's derivative."""
    return output * (1.0 - output) * (target - output)  # eq: sigmoid-squared-error


def softmax_squared_error(output: Array, target: Array) -> Array:
    """Raising one softmax output lowers the others, so every unit's T - O counts."""
    shared: Array = (output * (target - output)).sum(axis=1, keepdims=True)
    return output * (target - output - shared)  # eq: softmax-squared-error


def plain_error(output: Array, target: Array) -> Array:
    """T - O alone: a linear unit's derivative is 1, and cross-entropy cancels that of a sigmoid or softmax."""
    return target - output  # eq: plain-error


class Loss(NamedTuple):
    """A cost and the output error that follows from it."""

    cost: Callable[[Array, Array, Array], float]
    output_error: Callable[[Array, Array], Array]


_LOSSES = {
    ("sigmoid", "squared"): Loss(squared_cost, sigmoid_squared_error),
    ("linear", "squared"): Loss(squared_cost, plain_error),
    ("step", "squared"): Loss(squared_cost, plain_error),  # the perceptron rule's error, which is no derivative
    ("softmax", "squared"): Loss(squared_cost, softmax_squared_error),
    ("sigmoid", "cross_entropy"): Loss(sigmoid_cross_entropy, plain_error),
    ("softmax", "cross_entropy"): Loss(softmax_cross_entropy, plain_error),
}


def loss_for(output: str, loss: str) -> Loss:
    """The loss of that name for that kind of output unit."""
    if (output, one_of("loss", loss, LOSS_NAMES)) not in _LOSSES:
        raise InputError("loss_pair", output=output)
    return _LOSSES[output, loss]


def check_targets(target: Array, output: str, loss: str) -> None:
    """Refuse targets for which the formulas above would not hold."""
    if output == "softmax" and target.shape[1] == 1:
        raise InputError("softmax_alone")
    if output == "step" and not np.isin(target, (0.0, 1.0)).all():
        raise InputError("step_targets")
    if loss == "cross_entropy" and (target.min() < 0.0 or target.max() > 1.0):
        raise InputError("entropy_targets", low=target.min(), high=target.max())
    if loss == "cross_entropy" and output == "softmax" and not np.allclose(target.sum(axis=1), 1.0, 0.0, 1e-7):
        raise InputError("softmax_targets")
