"""Backpropagation: from the outputs' miss to every unit's error, and from the errors to the gradient.

The error of unit j is Err_j = -dE/dI_j: how much a larger net input would lower the row's cost E.
"""

import numpy as np

from bpviz.engine.activations import SLOPES
from bpviz.engine.arrays import Array, ones
from bpviz.engine.losses import Loss
from bpviz.engine.network import Network, Signals


def backward(net: Network, outputs: list[Array], target: Array, loss: Loss) -> list[Array]:
    """Err of every layer but the input, each (rows, units). No weight changes until all of them are known."""
    slope = SLOPES[net.activation]
    error = loss.output_error(outputs[-1], target)
    errors = [error]
    for layer in range(len(net.weights) - 1, 0, -1):
        error = slope(outputs[layer]) * error.dot(net.weights[layer].T)  # eq: hidden-error
        errors.append(error)
    return errors[::-1]


def weight_pull(weights: Array, previous_output: Array, error: Array, decay: float) -> Array:
    """The way downhill for one layer's weights: Err_j O_i at [i][j], summed over the batch.

    `decay` is λ/m, each row's share of λ.
    """
    # The same product as previous_output.T.dot(error), which BLAS computes more slowly for wide inputs.
    pull: Array = error.T.dot(previous_output).T  # eq: weight-pull
    if decay:
        pull -= len(error) * decay * weights  # eq: weight-decay
    return pull


def bias_pull(error: Array) -> Array:
    """The same for the biases: each is a weight from a unit whose output is always 1. They are never penalised."""
    pull: Array = ones(len(error)).dot(error)  # eq: bias-pull
    return pull


def mean_cost(signals: Signals, target: Array, loss: Loss) -> float:
    """The mean of the rows' costs."""
    return loss.cost(signals.net_inputs[-1], signals.outputs[-1], target) / len(target)


def total_cost(net: Network, signals: Signals, target: Array, loss: Loss, decay: float) -> float:
    """J: the mean cost, plus λ/(2m) times the sum of the squared weights."""
    squares = sum(float(np.vdot(weights, weights)) for weights in net.weights[net.fixed_layers :]) if decay else 0.0
    return mean_cost(signals, target, loss) + decay / 2 * squares


def cost_and_gradient(net: Network, signals: Signals, target: Array, loss: Loss, decay: float) -> tuple[float, Array]:
    """J from a forward pass over all rows, and dJ by each parameter that learns, in the order of `Network.unroll`."""
    errors = backward(net, signals.outputs, target, loss)
    pulls = net.with_parameters(
        [
            weight_pull(net.weights[layer], signals.outputs[layer], error, decay if layer >= net.fixed_layers else 0.0)
            for layer, error in enumerate(errors)
        ],
        None if net.biases is None else [bias_pull(error) for error in errors],
    )
    gradient = -pulls.unroll() / len(target)  # eq: gradient
    return total_cost(net, signals, target, loss, decay), gradient
