"""Backpropagation whose steps can be replaced. With no replacement it computes what `backprop.py` does.

Planted runs, the marking of work by hand and the checks of users' code all use this one pass, with the replacements
of `mistakes.py`.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bpviz.engine.activations import Activation
from bpviz.engine.arrays import Array
from bpviz.engine.backprop import Signals
from bpviz.engine.losses import Loss
from bpviz.engine.network import Network


class NotApplicableError(ValueError):
    """A mistake cannot be made in this layer. NumPy's error for shapes that do not fit is a `ValueError` too."""


@dataclass
class Layer:
    """The values of one layer that a replaced step can use. Each has a row for each example, but for the parameters."""

    kind: str  # the name of its activation
    activation: Activation
    weights: Array
    biases: Array  # zeros if the network has none
    inputs: Array  # the outputs of the layer before
    previous_net_input: Array  # of the layer before; for the first layer, the network's input
    target: Array
    loss: Loss
    net_input: Array = field(init=False)
    output: Array = field(init=False)
    following: "Layer | None" = None  # None for the output layer
    weighted_error: Array = field(init=False)  # Σ Err_k w_jk, or T - O at the output: the error before the derivative
    error: Array = field(init=False)
    updated_weights: Callable[[], Array] = field(init=False)  # its weights after this update

    @property
    def next(self) -> "Layer":
        """The layer after a hidden one."""
        if not self.following:
            raise NotApplicableError
        return self.following


class Replacement(NamedTuple):
    """`function` gets a layer and the right result of one of its steps, and returns the mistaken result.

    The steps are "net_input", "output", "output_error", "weighted_error", "derivative", "weight_sum" and "bias_sum".
    """

    step: str
    function: Callable[[Layer, Array], Array | float]
    layers: Collection[int] = ()  # in which it is made, counted from 0


Carry = Callable[[str, int, Array], Array]  # gets a step's name, its layer and its result; returns what to go on with


class MistakenPass:
    """One batch's pass through a network, with some steps replaced.

    `carry` may put other values in the place of the net inputs, outputs and errors, such as a student's own.
    """

    def __init__(
        self,
        net: Network,
        x: Array,
        target: Array,
        loss: Loss,
        replacements: Sequence[Replacement] = (),
        carry: Carry = lambda _step, _layer, values: values,
    ) -> None:
        self.net, self.x, self.target, self.loss = net, x, target, loss
        self._replacements, self._carry = replacements, carry
        self.layers: list[Layer] = []
        self.replaced = False  # whether any replacement could be made

    def forward(self, known: Signals | None = None) -> Signals:
        """The forward pass. `known` is the right one, which is reused unless one of its steps is replaced."""
        if any(one.step in ("net_input", "output") for one in self._replacements):
            known = None
        net, net_inputs, outputs = self.net, [self.x], [self.x]
        for n, weights in enumerate(net.weights):
            biases = net.biases[n] if net.biases else np.zeros(weights.shape[1])
            before = outputs[-1], net_inputs[-1]
            layer = Layer(net.kinds[n], net.activations[n], weights, biases, *before, self.target, self.loss)
            net_input = known.net_inputs[n] if known else layer.inputs @ weights + biases
            layer.net_input = self._carry("net_input", n, self._step("net_input", n, layer, net_input))
            output = known.outputs[n + 1] if known else layer.activation.function(layer.net_input)
            layer.output = self._carry("output", n, self._step("output", n, layer, output))
            if self.layers:
                self.layers[-1].following = layer
            self.layers.append(layer)
            net_inputs.append(layer.net_input)
            outputs.append(layer.output)
        return Signals(net_inputs[1:], outputs)

    def backward(self, step_size: float = 0.0, updated: Network | None = None) -> list[Array]:
        """The errors of every layer but the input. Call `forward` first.

        A mistake may use a layer's updated weights. They are those of `updated`, or else w + `step_size` Σ O Err.
        """
        for n, layer in reversed(list(enumerate(self.layers))):

            def updated_weights(n: int = n, layer: Layer = layer) -> Array:
                return updated.weights[n] if updated else layer.weights + step_size * layer.inputs.T @ layer.error

            layer.updated_weights = updated_weights
            error = self._hidden_error(n, layer) if layer.following else self._output_error(n, layer)
            layer.error = self._carry("error", n, error)
        return [layer.error for layer in self.layers]

    def gradient(self) -> Array:
        """The mean gradient of the batch's loss, in the order of `net.parameters`. Call `backward` first."""
        parts = []
        for n, layer in enumerate(self.layers):
            if self.net.biases:
                parts.append(self._step("bias_sum", n, layer, layer.error.sum(axis=0)))
            parts.append(self._step("weight_sum", n, layer, layer.inputs.T @ layer.error))
        gradient: Array = np.concatenate(parts, axis=None)
        gradient *= -1 / len(self.x)
        return gradient

    def _hidden_error(self, n: int, layer: Layer) -> Array:
        layer.weighted_error = self._step("weighted_error", n, layer, layer.next.error @ layer.next.weights.T)
        derivative = layer.activation.derivative(layer.net_input, layer.output)
        return layer.weighted_error * self._step("derivative", n, layer, derivative)

    def _output_error(self, n: int, layer: Layer) -> Array:
        layer.weighted_error = layer.target - layer.output
        error = self._step("output_error", n, layer, layer.loss.output_error(layer.output, layer.target))
        if layer.kind == "softmax":  # whose derivative is no single factor
            return error
        derivative = layer.activation.derivative(layer.net_input, layer.output)
        mistaken = self._step("derivative", n, layer, derivative)
        return error if mistaken is derivative else error * mistaken / np.maximum(derivative, 1e-300)

    def _step(self, name: str, n: int, layer: Layer, result: Array) -> Array:
        """The result of a step after its replacements, each of which starts from the result of the one before."""
        for replacement in self._replacements:
            if replacement.step == name and n in replacement.layers:
                try:
                    result = np.broadcast_to(replacement.function(layer, result), result.shape)
                except ValueError:
                    continue
                self.replaced = True
        return result
