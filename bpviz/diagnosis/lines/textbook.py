"""The right value of every quantity of one update, for a user's values to be compared with."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bpviz.diagnosis.usual import hinge_error
from bpviz.engine import backprop
from bpviz.engine.activations import HIDDEN_UNITS
from bpviz.engine.arrays import Array
from bpviz.engine.losses import loss_for
from bpviz.engine.network import Network


class Quantity(NamedTuple):
    """`kind` is a key of `diagnose.quantity` in the catalogue, or empty for a step on the way that has no name.

    Layers count from 1, the first hidden one.
    """

    kind: str
    layer: int
    numbers: Array


def loss_derivative(net: Network, x: Array, target: Array, loss: str) -> Array:
    """−∂E/∂O of the output units, for squared error, cross-entropy or the hinge loss."""
    outputs = net.forward(x).outputs[-1]
    if loss == "squared":
        return target - outputs
    if loss == "hinge":
        return hinge_error(outputs, target)
    return target / outputs if net.kinds[-1] == "softmax" else (target - outputs) / (outputs * (1 - outputs))


class Textbook:
    """One batch's forward and backward pass. Each dict is by layer, and each array has a row for each example.

    `weighted_errors` are a unit's error before its own derivative is applied: Σ Err_k w_jk, or −∂E/∂O at the output.
    `weight_sums` and `bias_sums` are Σ O_i Err_j and Σ Err_j, so that they point downhill.
    """

    def __init__(self, net: Network, x: Array, target: Array, loss_derivative: Array) -> None:
        self.net, self.target, self.last = net, target, len(net.weights)
        signals = net.forward(x)
        self.outputs, self.net_inputs = dict(enumerate(signals.outputs)), dict(enumerate(signals.net_inputs, 1))
        self.derivatives = {
            layer: np.broadcast_to(self.derivative(layer, values), values.shape)
            for layer, values in self.net_inputs.items()
            if net.kinds[layer - 1] != "softmax"
        }
        top = self.outputs[self.last]
        if self.last in self.derivatives:
            error = loss_derivative * self.derivatives[self.last]
        else:
            error = top * (loss_derivative - (top * loss_derivative).sum(axis=1, keepdims=True))
        given = loss_for("linear", "squared")._replace(output_error=lambda *_: error)
        self.errors = dict(enumerate(backprop.backward(net, signals, target, given), 1))
        self.weighted_errors = {layer: self.errors[layer + 1] @ net.weights[layer].T for layer in range(self.last)}
        self.weighted_errors[self.last] = loss_derivative
        self.weight_sums = {layer: self.outputs[layer - 1].T @ error for layer, error in self.errors.items()}
        self.bias_sums = {layer: error.sum(axis=0, keepdims=True) for layer, error in self.errors.items()}

    def derivative(self, layer: int, net_input: Array, output: Array | None = None) -> Array:
        """g′ of a layer's activation."""
        unit = HIDDEN_UNITS[self.net.kinds[layer - 1]]
        return np.asarray(unit.derivative(net_input, unit.function(net_input) if output is None else output), float)

    def quantities(self) -> Iterator[Quantity]:
        """Where two are equal, as a linear unit's net input and output are, the one that comes first names it."""
        residual = self.target - self.outputs[self.last]
        yield from (Quantity("input", 0, self.outputs[0]), Quantity("target", self.last, self.target))
        tables = {
            "weights": dict(enumerate(self.net.weights, 1)),
            "biases": {layer: biases[None] for layer, biases in enumerate(self.net.biases or (), 1)},
            "output": self.outputs,
            "net_input": self.net_inputs,
            "error": self.errors,
            "residual": {self.last: residual},
            "weighted_error": self.weighted_errors,
            "derivative": self.derivatives,
            "weight_gradient": self.weight_sums,
            "bias_gradient": self.bias_sums,
        }
        for kind, table in tables.items():
            yield from (Quantity(kind, layer, numbers) for layer, numbers in table.items() if layer)
        yield Quantity("", 0, self.weighted_errors[0])
        for layer in self.errors:
            yield from (Quantity("", layer, numbers) for numbers in self._unnamed(layer))

    def _unnamed(self, layer: int) -> Iterator[Array]:
        """What right programs often hold in a variable on the way."""
        net_input, output, error = self.net_inputs[layer], self.outputs[layer], self.errors[layer]
        yield from (1 - output, output**2, 1 - self.target, np.exp(net_input), np.exp(-net_input))
        yield 1 + np.exp(-net_input)
        if len(error) == 1:
            yield self.net.weights[layer - 1] * error  # the terms of the weighted errors of the layer before
