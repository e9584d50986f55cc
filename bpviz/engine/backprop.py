"""Backpropagation, in the order in which it happens: forward, cost, errors, gradient, update.

The symbols are Han & Kamber's. Unit j has a net input I_j, an output O_j and an error Err_j. The weight w_ij leads to
it from unit i, and θ_j is its bias. T_j is an output unit's target.

A batch is a matrix with one row for each case, and each list has one entry for each layer.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from bpviz.engine.arrays import Array
    from bpviz.engine.losses import Loss
    from bpviz.engine.network import Network


class Signals(NamedTuple):
    """What a forward pass computed. Each array has the shape (rows, units)."""

    net_inputs: list[Array]  # I of every layer but the input
    outputs: list[Array]  # O of every layer; outputs[0] is the input


def forward(net: Network, x: Array) -> Signals:
    """1. Send the rows through the layers: I_j = Σ_i w_ij O_i + θ_j, and O_j = g(I_j)."""
    net_inputs, outputs = [], [x]
    for layer, weights in enumerate(net.weights):
        net_input = outputs[layer] @ weights  # eq: net-input
        if net.biases:
            net_input += net.biases[layer]  # eq: net-input-bias
        net_inputs.append(net_input)
        outputs.append(net.activations[layer].function(net_input))
    return Signals(net_inputs, outputs)


def cost(net: Network, signals: Signals, target: Array, loss: Loss, decay: float = 0.0, l1: float = 0.0) -> float:
    """2. Measure how wrong the outputs are: J is the mean of the rows' costs E, plus λ/(2m) Σ w² and λ₁/m Σ |w|.

    `decay` is λ/m and `l1` is λ₁/m: the penalties, shared among the m training rows. Biases are not penalised.
    """
    total = loss.cost(signals.net_inputs[-1], signals.outputs[-1], target) / len(target)
    if decay:
        total += decay / 2 * sum(float((weights**2).sum()) for weights in net.weights[net.fixed_layers :])
    if l1:
        total += l1 * sum(float(abs(weights).sum()) for weights in net.weights[net.fixed_layers :])
    return total


def backward(net: Network, signals: Signals, target: Array, loss: Loss) -> list[Array]:
    """3. Send the errors back. Err_j = -∂E/∂I_j says how much a larger net input would lower the row's cost.

    An output unit's error comes from its target. A hidden unit's is Err_j = g'(I_j) Σ_k Err_k w_jk, over the next
    layer. No weight changes until all errors are known.
    """
    net_inputs, outputs = signals
    error = loss.output_error(outputs[-1], target)
    errors = [error]
    for layer in range(len(net.weights) - 1, 0, -1):
        derivative = net.activations[layer - 1].derivative(net_inputs[layer - 1], outputs[layer])
        error = derivative * (error @ net.weights[layer].T)  # eq: hidden-error
        errors.append(error)
    return errors[::-1]


def gradient(net: Network, outputs: list[Array], errors: list[Array], decay: float = 0.0, l1: float = 0.0) -> Array:
    """4. Turn the errors into ∂J/∂w_ij = -Err_j O_i and ∂J/∂θ_j = -Err_j, averaged over the rows.

    The result is one vector, with each number in the place that its weight or bias has in `net.parameters`.
    """
    rows, sums = len(outputs[0]), np.empty(len(net.parameters))
    for layer, error in enumerate(errors):
        weight_sums = outputs[layer].T @ error  # eq: weight-sum
        if decay and layer >= net.fixed_layers:
            weight_sums -= rows * decay * net.weights[layer]  # eq: weight-decay
        if l1 and layer >= net.fixed_layers:
            weight_sums -= rows * l1 * np.sign(net.weights[layer])  # eq: l1
        sums[net.weight_places[layer]] = weight_sums.ravel()
    if net.biases:
        all_errors = np.concatenate(errors, axis=1)  # a column for each unit
        sums[net.bias_places] = all_errors.sum(axis=0)  # eq: bias-sum
    return sums / -rows  # eq: gradient


def descent(gradient: Array, rate: float) -> Array:
    """5. Choose the change. Gradient descent goes straight downhill: for one row, Δw_ij = ℓ Err_j O_i."""
    return -rate * gradient  # eq: change


def update(net: Network, change: Array) -> None:
    """6. Move every weight and bias: w_ij + Δw_ij and θ_j + Δθ_j. The next batch starts again at 1."""
    net.parameters += change  # eq: update
