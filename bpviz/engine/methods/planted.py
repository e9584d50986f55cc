"""Backpropagation with mistakes planted in it. It varies single steps of the engine from outside."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from bpviz.engine.activations import HIDDEN_UNITS
from bpviz.engine.arrays import Array
from bpviz.engine.backprop import bias_pull, weight_pull
from bpviz.engine.losses import Loss
from bpviz.engine.methods.descent import Descent
from bpviz.engine.network import Network
from bpviz.validation import one_of

# Each mistake, and what a run must have for it to make any difference.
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
    net: Network, outputs: list[Array], target: Array, loss: Loss, mistakes: Collection[str], step: float = 0.0
) -> list[Array]:
    """Err of every layer but the input. `step` is how far an update moves, for `updated_weights_used`."""
    unit = HIDDEN_UNITS[net.activation]
    errors = [loss.output_error(outputs[-1], target) * (-1 if "sign_flipped" in mistakes else 1)]
    if "extra_output_derivative" in mistakes:
        errors[0] = errors[0] * outputs[-1] * (1 - outputs[-1])
    for layer in range(len(net.weights) - 1, 0, -1):
        weights, output = net.weights[layer], outputs[layer]
        if "updated_weights_used" in mistakes:
            weights = weights + step * weight_pull(weights, output, errors[0], 0.0)
        if "wrong_bias_column" in mistakes and net.biases is not None:
            weights = np.vstack([net.biases[layer], weights[:-1]])
        slope = unit.slope(unit.activate(output) if "derivative_of_activation" in mistakes else output)
        errors.insert(0, errors[0].dot(weights.T) * (1.0 if "derivative_missing" in mistakes else slope))
    return errors


def mistaken_gradient(
    net: Network, outputs: list[Array], errors: list[Array], l2: float, m: int, mistakes: Collection[str]
) -> Array:
    """The unrolled mean gradient of a batch, from its errors. `m` is the size of the whole training set."""
    rows = len(errors[0])
    divisor = rows ** (1 - ("average_missing" in mistakes) + ("average_twice" in mistakes))
    decay = 0.0 if "regularization_missing" in mistakes else l2 if "regularization_unscaled" in mistakes else l2 / m
    layers = []
    for layer, error in enumerate(errors):
        weights = net.weights[layer]
        gradient = decay * weights - weight_pull(weights, outputs[layer], error, 0.0) / divisor
        if net.biases is not None:
            of_biases = ("bias_regularized" in mistakes) * decay * net.biases[layer] - bias_pull(error) / divisor
            gradient = np.vstack([of_biases * ("bias_gradient_missing" not in mistakes), gradient])
        layers.append(gradient.T if "unroll_order" in mistakes else gradient)
    return np.concatenate(layers, axis=None)


@dataclass(frozen=True)
class Planted(Descent):
    """Gradient descent with one mistake in it."""

    mistake: str = field(kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("mistake", self.mistake, MISTAKES)

    def backward(self, net: Network, outputs: list[Array], target: Array, loss: Loss) -> list[Array]:
        """The errors that the mistaken program computes."""
        step = self.rate / len(target) if self.reduce == "mean" else self.rate
        return mistaken_errors(net, outputs, target, loss, [self.mistake], step)

    def gradient(self, net: Network, x: Array, target: Array, loss: Loss, l2: float) -> Array:
        """What the mistaken program takes for the gradient over all rows."""
        outputs = net.forward(x).outputs
        return mistaken_gradient(net, outputs, self.backward(net, outputs, target, loss), l2, len(x), [self.mistake])

    def mistaken_update(
        self, net: Network, outputs: list[Array], errors: list[Array], l2: float, m: int, train_biases: bool
    ) -> Network:
        """The network after one batch."""
        step = self.rate if self.reduce == "mean" else self.rate * len(errors[0])
        after = net.roll(net.unroll() - step * mistaken_gradient(net, outputs, errors, l2, m, [self.mistake]))
        return after if train_biases else net.with_parameters(after.weights, net.biases)
