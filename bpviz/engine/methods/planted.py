"""Backpropagation with deliberate mistakes, the ones that students commonly make."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array
from bpviz.engine.backprop import Optimiser, Signals
from bpviz.engine.losses import Loss, sigmoid_cross_entropy
from bpviz.engine.methods.descent import Descent
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.engine.penalty import Penalty
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import one_of

# Each mistake, and what a run needs for it to have an effect. `Planted.check` defines these needs.
MISTAKES = {
    "sign_flipped": (),
    "average_missing": ("batch",),
    "average_twice": ("batch",),
    "bias_regularized": ("penalty", "biases"),
    "regularization_missing": ("penalty",),
    "regularization_unscaled": ("penalty",),
    "derivative_missing": ("hidden", "bend"),
    "derivative_of_activation": ("hidden", "squash"),
    "extra_output_derivative": ("entropy",),
    "wrong_bias_column": ("hidden", "biases"),
    "bias_gradient_missing": ("biases",),
    "unroll_order": ("matrix",),
    "updated_weights_used": ("hidden",),
}


def mistaken_errors(
    net: Network,
    signals: Signals,
    target: Array,
    loss: Loss,
    mistakes: Collection[str],
    step: float = 0.0,
    carry: Callable[[int, Array], Array] = lambda _, error: error,
) -> list[Array]:
    """The errors of every layer but the input, as code with these mistakes computes them.

    `step` is the factor of O_i Err_j in an update, which "updated_weights_used" needs. `carry` is called with each
    layer's number and errors, and returns the errors to continue with, such as a student's own values.
    """
    net_inputs, outputs = signals
    error = loss.output_error(outputs[-1], target)
    if "sign_flipped" in mistakes:
        error = -error
    if "extra_output_derivative" in mistakes:
        error = error * outputs[-1] * (1 - outputs[-1])
    errors = [carry(len(net.weights), error)]
    for layer in range(len(net.weights) - 1, 0, -1):
        weights, activation = net.weights[layer], net.activations[layer - 1]
        if "updated_weights_used" in mistakes:
            weights = weights + step * outputs[layer].T @ errors[0]
        if "wrong_bias_column" in mistakes and net.biases is not None:
            weights = np.vstack([net.biases[layer], weights[:-1]])
        if "derivative_missing" in mistakes:
            derivative = np.ones_like(outputs[layer])
        elif "derivative_of_activation" in mistakes:
            derivative = activation.derivative(outputs[layer], activation.function(outputs[layer]))
        else:
            derivative = activation.derivative(net_inputs[layer - 1], outputs[layer])
        errors.insert(0, carry(layer, derivative * (errors[0] @ weights.T)))
    return errors


def mistaken_gradient(
    net: Network, outputs: list[Array], errors: list[Array], penalty: Penalty, mistakes: Collection[str]
) -> Array:
    """A batch's gradient with the penalty's added, as code with these mistakes computes it."""
    gradient = backprop.gradient(net, outputs, errors)
    if "average_missing" in mistakes:
        gradient *= len(outputs[0])
    if "average_twice" in mistakes:
        gradient /= len(outputs[0])
    if "regularization_unscaled" in mistakes:
        penalty = replace(penalty, m=1)
    if "bias_regularized" in mistakes:
        penalty = replace(penalty, penalised=net.trainable(biases=True))
    if "regularization_missing" not in mistakes:
        gradient += penalty.gradient(net.parameters)
    if "bias_gradient_missing" in mistakes:
        gradient[net.is_bias] = 0.0
    if "unroll_order" in mistakes:
        gradient = _unrolled_by_rows(net.roll(gradient))
    return gradient


def _unrolled_by_rows(net: Network) -> Array:
    """The parameters with each Θ flattened row by row, where `unroll` goes column by column."""
    layers = map(np.vstack, zip(net.biases, net.weights, strict=True)) if net.biases else net.weights
    return np.concatenate([layer.T for layer in layers], axis=None)


@dataclass(frozen=True)
class Planted(Descent):
    """Gradient descent with one deliberate mistake, a name from `MISTAKES`."""

    mistake: str = field(kw_only=True)

    name = "planted"
    has_mistake = True

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("mistake", self.mistake, MISTAKES)

    def check(self, objective: Objective) -> None:
        """Raise an `InputError` if the mistake would have no effect, since such a run would mislead."""
        start = objective.start
        has = {
            "batch": self.batches(len(objective.x)).step > 1 and self.reduce == "mean",
            "penalty": bool(objective.penalty),
            "biases": bool(objective.trainable[start.is_bias].any()),
            "hidden": len(start.weights) > 1,
            "bend": any(unit.shape != "straight" for unit in start.activations[:-1]),
            "squash": any(unit.shape in ("squashing", "curved") for unit in start.activations[:-1]),
            "entropy": objective.loss.cost is sigmoid_cross_entropy,
            "matrix": max(start.layers[1:]) > 1,
        }
        for need in MISTAKES[self.mistake]:
            if not has[need]:
                name = Message(f"setting.mistake.{self.mistake}")
                raise InputError("mistake_needs", name=name, need=Message(f"needs.{need}"))

    def backward(self, net: Network, signals: Signals, target: Array, loss: Loss) -> list[Array]:
        step = self.rate / len(target) if self.reduce == "mean" else self.rate
        return mistaken_errors(net, signals, target, loss, [self.mistake], step)

    def gradient(self, objective: Objective, net: Network, outputs: list[Array], errors: list[Array]) -> Array:
        return mistaken_gradient(net, outputs, errors, objective.penalty, [self.mistake])

    def train_on_batch(
        self, objective: Objective, net: Network, x: Array, target: Array, optimiser: Optimiser, signals: Signals | None
    ) -> tuple[Signals, list[Array]]:
        """The same steps as `backprop.train_on_batch`, with the mistaken backward pass and gradient."""
        signals = signals or net.forward(x)
        errors = self.backward(net, signals, target, objective.loss)
        backprop.update(net, optimiser(self.gradient(objective, net, signals.outputs, errors)))
        return signals, errors
