"""Statistics of each layer of a network, over some rows. Layer 0 is the input."""

from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array, Indices, allow_overflow
from bpviz.engine.backprop import Signals
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective

FLAT = 0.04  # an activation is flat where its derivative is under this share of that at 0
SATURATED = 0.8  # a unit is saturated if its activation is flat for this share of the rows


class LayerStatistics(NamedTuple):
    """The columns of `Run.layers_at`, which describes them. Each has an entry for each layer after the input."""

    output_mean: Array
    output_std: Array
    error_rms: Array
    gradient_norm: Array
    weight_norm: Array
    dead_share: Array
    saturated_share: Array


def dead_units(net: Network, signals: Signals, layer: int) -> Indices:
    """The units of a layer whose output and derivative are 0 for every row. Only a ReLU can be dead."""
    unit, sides = net.activations[layer - 1], np.array([-1.0, 1.0])
    off, on = unit.derivative(sides, unit.function(sides))
    return np.flatnonzero(~signals.outputs[layer].any(axis=0) if off == 0 < on else [])


def flat_shares(net: Network, signals: Signals, loss: str) -> dict[int, Array]:
    """For each layer that can saturate, each unit's share of the rows for which its activation is flat.

    With cross-entropy the output layer cannot, because its derivative cancels.
    """
    units, zero = net.activations[: None if loss == "squared" else -1], np.zeros(1)
    return {
        layer + 1: np.mean(unit.derivative(*signal) < FLAT * unit.derivative(zero, unit.function(zero)), axis=0)
        for layer, (unit, *signal) in enumerate(zip(units, signals.net_inputs, signals.outputs[1:], strict=False))
        if unit.shape == "squashing"
    }


def spreads(signals: Signals) -> list[float]:
    """For each layer after the input, a unit's standard deviation over the rows, as a mean over its units."""
    return [float(outputs.std(axis=0).mean()) for outputs in signals.outputs[1:]]


@allow_overflow()
def gradient_norms(objective: Objective, net: Network) -> Array:
    """The norm of ∂J/∂W for each layer's weights. It is NaN for RBF centres and with step units, which have none."""
    norms = np.full(len(net.weights), np.nan)
    if not net.has_steps:
        matrices = net.roll(objective.gradient(net)).weights
        norms[net.trained_layers] = [_norm(matrices[layer]) for layer in net.trained_layers]
    return norms


@allow_overflow()
def layer_statistics(
    objective: Objective, net: Network, signals: Signals, errors: list[Array], loss: str
) -> LayerStatistics:
    """The statistics of a network, from its forward and backward pass over the training rows."""
    layers, flat = range(1, len(net.layers)), flat_shares(net, signals, loss)
    error_rms = np.full(len(layers), np.nan)
    error_rms[net.trained_layers] = [_norm(errors[n]) / np.sqrt(errors[n].size) for n in net.trained_layers]
    return LayerStatistics(
        output_mean=np.array([outputs.mean() for outputs in signals.outputs[1:]]),
        output_std=np.array([outputs.std() for outputs in signals.outputs[1:]]),
        error_rms=error_rms,
        gradient_norm=gradient_norms(objective, net),
        weight_norm=np.array(list(map(_norm, net.weights))),
        dead_share=np.array([len(dead_units(net, signals, layer)) / net.layers[layer] for layer in layers]),
        saturated_share=np.array([np.mean(flat[layer] >= SATURATED) if layer in flat else 0.0 for layer in layers]),
    )


def _norm(values: Array) -> float:
    """The square root of the sum of squares. Dividing by the largest first keeps the squares from overflowing."""
    largest = np.abs(values).max()
    return float(largest * np.linalg.norm(values / largest) if 0 < largest < np.inf else largest)
