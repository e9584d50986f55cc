"""Loss functions, each with the error Err_j = -∂E/∂I_j that it gives an output unit.

A loss function returns the sum over all rows and output units.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.errors import InputError
from bpviz.validation import one_of

LOSS_NAMES = ("squared", "cross_entropy")


def squared_cost(_net_input: Array, output: Array, target: Array) -> float:
    """Half the squared error, ½ (T - O)²."""
    return 0.5 * float(((target - output) ** 2).sum())  # eq: squared-cost


def sigmoid_cross_entropy(net_input: Array, output: Array, target: Array) -> float:
    """The binary cross-entropy, -T ln O - (1 - T) ln(1 - O).

    The smaller of O and 1 - O may round to 0. So only the larger one's logarithm is taken, and the other follows from
    ln O - ln(1 - O) = I.
    """
    log_larger = np.log(np.maximum(output, 1.0 - output))
    return float((np.maximum(net_input, 0.0) - target * net_input - log_larger).sum())  # eq: sigmoid-cross-entropy


def softmax_cross_entropy(net_input: Array, output: Array, target: Array) -> float:
    """The categorical cross-entropy, -T ln O.

    A small output may round to 0. So only the largest output's logarithm is taken, and the others follow from ln O_j -
    ln O_k = I_j - I_k.
    """
    largest = np.arange(len(output))[:, None], output.argmax(axis=1, keepdims=True)
    log_output = net_input - net_input[largest] + np.log(output[largest])
    return 0.0 - float(np.vdot(target, log_output))  # eq: softmax-cross-entropy


def sigmoid_squared_error(output: Array, target: Array) -> Array:
    """The error of a sigmoid unit with squared error, as in the textbook: the derivative times T - O."""
    return output * (1.0 - output) * (target - output)  # eq: sigmoid-squared-error


def tanh_squared_error(output: Array, target: Array) -> Array:
    """The error of a tanh unit with squared error: its derivative times T - O."""
    return (1.0 - output * output) * (target - output)  # eq: tanh-squared-error


def softmax_squared_error(output: Array, target: Array) -> Array:
    """The error of a softmax unit with squared error. Every output depends on I_j, so every T - O counts."""
    weighted_sum: Array = (output * (target - output)).sum(axis=1, keepdims=True)
    return output * (target - output - weighted_sum)  # eq: softmax-squared-error


def plain_error(output: Array, target: Array) -> Array:
    """The error T - O: that of a linear unit with squared error, and of a sigmoid or softmax with cross-entropy."""
    return target - output  # eq: plain-error


class Loss(NamedTuple):
    """A loss function, and the output error that follows from it for one kind of output unit."""

    cost: Callable[[Array, Array, Array], float]
    output_error: Callable[[Array, Array], Array]


_LOSSES = {
    ("sigmoid", "squared"): Loss(squared_cost, sigmoid_squared_error),
    ("tanh", "squared"): Loss(squared_cost, tanh_squared_error),
    ("linear", "squared"): Loss(squared_cost, plain_error),
    ("step", "squared"): Loss(squared_cost, plain_error),  # the perceptron rule's error, which is no derivative
    ("softmax", "squared"): Loss(squared_cost, softmax_squared_error),
    ("sigmoid", "cross_entropy"): Loss(sigmoid_cross_entropy, plain_error),
    ("softmax", "cross_entropy"): Loss(softmax_cross_entropy, plain_error),
}


def loss_for(output: str, loss: str) -> Loss:
    """The loss of that name for a kind of output unit. Raises an `InputError` if they do not go together."""
    if (output, one_of("loss", loss, LOSS_NAMES)) not in _LOSSES:
        raise InputError("loss_pair", output=output)
    return _LOSSES[output, loss]


def check_targets(target: Array, output: str, loss: str) -> None:
    """Raise an `InputError` for targets that these output units and this loss cannot be trained on."""
    if output == "softmax" and target.shape[1] == 1:
        raise InputError("softmax_alone")
    if output == "step" and not np.isin(target, (0.0, 1.0)).all():
        raise InputError("step_targets")
    if loss == "cross_entropy" and (target.min() < 0.0 or target.max() > 1.0):
        raise InputError("entropy_targets", low=target.min(), high=target.max())
    if loss == "cross_entropy" and output == "softmax" and not np.allclose(target.sum(axis=1), 1.0, 0.0, 1e-7):
        raise InputError("softmax_targets")
