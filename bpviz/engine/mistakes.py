"""The table of the mistakes that people make in backpropagation.

The catalogue has each one's title and explanation, as `mistake.NAME.title` and `mistake.NAME.what`. In the formulas
here, z is a layer's net input, a its output, x its input, δ is ∂L/∂z, and m the number of examples.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from bpviz.engine.activations import HIDDEN_UNITS, softmax
from bpviz.engine.arrays import Array
from bpviz.engine.losses import squared_cost
from bpviz.engine.mistaken_backprop import Layer, NotApplicableError, Replacement
from bpviz.engine.network import Network
from bpviz.engine.penalty import Penalty

Step = Callable[[Layer, Array], Array | float]


class BatchGradient(NamedTuple):
    """A batch's gradient after the backward pass, before the penalty is added."""

    net: Network
    rows: int
    of_loss: Array
    penalty: Penalty

    def total(self) -> Array:
        """With the penalty's gradient added."""
        return self.of_loss + self.penalty.gradient(self.net.parameters)

    def with_total(self, total: Array) -> "BatchGradient":
        """The same with this total, which the penalty is part of."""
        return self._replace(of_loss=total, penalty=replace(self.penalty, l2=0.0, l1=0.0))


class Mistake(NamedTuple):
    """The right formula, the wrong one, and how to compute the wrong one.

    `forms` are the ways in which it replaces a step of a layer, the most usual first. `afterwards` changes the whole
    gradient instead. A mistake with neither is in the update rule, or is recognised by a constant factor.
    """

    right: str
    wrong: str
    forms: tuple[Replacement, ...] = ()
    afterwards: Callable[[BatchGradient], BatchGradient] | None = None
    needs: tuple[str, ...] | None = None  # if it can be planted: what a run needs for it to have an effect
    by_hand: bool = False  # whether work by hand is checked for it
    in_code: bool = True  # whether its `forms` are tried on users' code


def _replacing(step: str, *functions: Step) -> tuple[Replacement, ...]:
    return tuple(Replacement(step, function) for function in functions)


def _only(applies: Callable[[Layer], bool], function: Step) -> Step:
    def step(layer: Layer, right: Array) -> Array | float:
        if not applies(layer):
            raise NotApplicableError
        return function(layer, right)

    return step


_at_output = partial(_only, lambda layer: not layer.following)
_with_softmax = partial(_only, lambda layer: layer.kind == "softmax")
_with_squared_error = partial(_only, lambda layer: layer.loss.cost is squared_cost)
_with_cross_entropy = partial(_only, lambda layer: layer.loss.cost is not squared_cost)


def _derivative_at(layer: Layer, values: Array, kind: str = "") -> Array:
    """The derivative of the layer's activation, or of another kind, with `values` as the net input."""
    activation = HIDDEN_UNITS[kind] if kind else layer.activation
    return activation.derivative(values, activation.function(values))


def _other_derivative(kind: str, layer: Layer, _right: Array) -> Array:
    return _derivative_at(layer, layer.net_input, kind)


def _other_derivative_of_output(kind: str, layer: Layer, _right: Array) -> Array:
    return HIDDEN_UNITS[kind].derivative(layer.net_input, layer.output)


def _through_activation(layer: Layer, error: Array) -> Array:
    """Pass an error from the layer's outputs back to its net inputs."""
    if layer.kind != "softmax":
        return _derivative_at(layer, layer.net_input) * error
    weighted_sum: Array = (layer.output * error).sum(axis=1, keepdims=True)
    return layer.output * (error - weighted_sum)


def _softmax_diagonal(layer: Layer, _right: Array) -> Array:
    output, target = layer.output, layer.target
    return output * (1 - output) * (target - output) if layer.loss.cost is squared_cost else target * (1 - output)


def _activated_twice(layer: Layer, _right: Array) -> Array:
    return layer.target - layer.activation.function(layer.output)


def _without_last_column(layer: Layer, _right: Array) -> Array:
    """In Ng's Θ the biases are the first column, so dropping the last one shifts every unit's weights by one."""
    shifted: Array = np.vstack([layer.next.biases, layer.next.weights[:-1]])
    return layer.next.error @ shifted.T


def _with_penalty(**changes: object) -> Callable[[BatchGradient], BatchGradient]:
    return lambda batch: batch._replace(penalty=replace(batch.penalty, **changes))  # type: ignore[arg-type]


def _unrolled_by_rows(batch: BatchGradient) -> BatchGradient:
    """Each Θ is flattened row by row, where `unroll` goes column by column."""
    net = batch.net.roll(batch.total())
    layers = map(np.vstack, zip(net.biases, net.weights, strict=True)) if net.biases else net.weights
    return batch.with_total(np.concatenate([layer.T for layer in layers], axis=None))


_HIDDEN_ERROR = "δ = (Wᵀ δ^{(l+1)}) ⊙ g′(z)"
_MEAN = "Σ δ xᵀ / m"

# The mistakes that can be planted come first, in the order of their menu.
# Where two mistakes give the same numbers, the earlier one is named.
MISTAKES = {
    "sign_flipped": Mistake(
        "δ = a − y,  W′ = W − η ∂L/∂W",
        "δ = y − a,  W′ = W − η ∂L/∂W",
        _replacing("output_error", lambda _, error: -error),
        needs=(),
        by_hand=True,
        in_code=False,  # where it is a factor of -1
    ),
    "average_missing": Mistake(
        _MEAN,
        "Σ δ xᵀ",
        afterwards=lambda batch: batch._replace(of_loss=batch.of_loss * batch.rows),
        needs=("batch",),
        by_hand=True,
    ),
    "average_twice": Mistake(
        _MEAN,
        "Σ δ xᵀ / m²",
        afterwards=lambda batch: batch._replace(of_loss=batch.of_loss / batch.rows),
        needs=("batch",),
        by_hand=True,
    ),
    "bias_regularized": Mistake(
        "∂L/∂b = δ",
        "∂L/∂b = δ + (λ/m) b",
        afterwards=lambda batch: _with_penalty(penalised=batch.net.trainable(biases=True))(batch),
        needs=("penalty", "biases"),
        by_hand=True,
    ),
    "regularization_missing": Mistake(
        f"{_MEAN} + (λ/m) W", _MEAN, afterwards=_with_penalty(l2=0.0, l1=0.0), needs=("penalty",), by_hand=True
    ),
    "regularization_unscaled": Mistake(
        f"{_MEAN} + (λ/m) W", f"{_MEAN} + λ W", afterwards=_with_penalty(m=1), needs=("penalty",), by_hand=True
    ),
    "derivative_missing": Mistake(
        _HIDDEN_ERROR,
        "δ = Wᵀ δ^{(l+1)}",
        _replacing("derivative", _only(lambda layer: bool(layer.following), lambda *_: 1.0)),
        needs=("hidden", "nonlinear"),
        by_hand=True,
    ),
    "derivative_of_activation": Mistake(
        "g′(z)",
        "g′(a)",
        _replacing("derivative", lambda layer, _: _derivative_at(layer, layer.output)),
        needs=("hidden", "curved"),
        by_hand=True,
    ),
    "extra_output_derivative": Mistake(
        "δ = a − y",
        "δ = (a − y) ⊙ a (1 − a)",
        _replacing("output_error", _with_cross_entropy(lambda layer, error: error * layer.output * (1 - layer.output))),
        needs=("entropy",),
        by_hand=True,
    ),
    "wrong_bias_column": Mistake(
        "Θ[:, 1:]ᵀ δ^{(l+1)}",
        "Θ[:, :-1]ᵀ δ^{(l+1)}",
        _replacing("weighted_error", _without_last_column),
        needs=("hidden", "biases"),
        by_hand=True,
    ),
    "bias_gradient_missing": Mistake(
        "∂L/∂b = δ",
        "∂L/∂b = 0",
        afterwards=lambda batch: batch.with_total(np.where(batch.net.is_bias, 0.0, batch.total())),
        needs=("biases",),
        by_hand=True,
    ),
    "unroll_order": Mistake('D.ravel(order="F")', "D.ravel()", afterwards=_unrolled_by_rows, needs=("matrix",)),
    "updated_weights_used": Mistake(
        _HIDDEN_ERROR,
        "δ = (W′ᵀ δ^{(l+1)}) ⊙ g′(z)",
        _replacing("weighted_error", lambda layer, _: layer.next.error @ layer.next.updated_weights().T),
        needs=("hidden",),
        by_hand=True,
    ),
    # In the forward pass.
    "bias_forgotten": Mistake(
        "z = W x + b",
        "z = W x",
        _replacing("net_input", lambda layer, net_input: net_input - layer.biases),
        by_hand=True,
        in_code=False,
    ),
    "exponent_sign": Mistake(
        "a = 1 / (1 + exp(−z))",
        "a = 1 / (1 + exp(z))",
        _replacing(
            "output",
            _only(lambda layer: layer.kind == "sigmoid", lambda layer, _: layer.activation.function(-layer.net_input)),
        ),
        by_hand=True,
        in_code=False,
    ),
    "softmax_wrong_axis": Mistake(
        "a = exp(z) / Σ_{classes} exp(z)",
        "a = exp(z) / Σ_{examples} exp(z)",
        _replacing(
            "output",
            _with_softmax(lambda layer, _: softmax(layer.net_input.T).T),
            _with_softmax(lambda layer, _: softmax(layer.net_input.ravel()).reshape(layer.net_input.shape)),
        ),
    ),
    # In the output error.
    "output_derivative_missing": Mistake(
        "δ = ∂L/∂a ⊙ g′(z)",
        "δ = ∂L/∂a",
        (
            Replacement("output_error", _with_squared_error(lambda layer, _: layer.target - layer.output)),
            Replacement("derivative", _at_output(lambda *_: 1.0)),
            Replacement(
                "output_error", _with_softmax(_with_cross_entropy(lambda layer, _: layer.target / layer.output))
            ),
        ),
        by_hand=True,
    ),
    "softmax_diagonal": Mistake(
        "δ = a ⊙ (∂L/∂a − Σ a ⊙ ∂L/∂a)",
        "δ = a (1 − a) ⊙ ∂L/∂a",
        _replacing("output_error", _with_softmax(_softmax_diagonal)),
    ),
    "activation_twice": Mistake(
        "loss(z)",
        "loss(softmax(z)),  loss(sigmoid(z))",
        _replacing(
            "output_error",
            _with_cross_entropy(lambda layer, right: _through_activation(layer, _activated_twice(layer, right))),
        ),
    ),
    "softmax_twice": Mistake(
        "δ = a − y", "δ = softmax(a) − y", _replacing("output_error", _with_softmax(_activated_twice))
    ),
    "logarithm_missing": Mistake(
        "L = −ln softmax(z)_{y}",
        "L = −softmax(z)_{y},  L = −z_{y}",
        _replacing(
            "output_error",
            _with_softmax(lambda layer, _: _through_activation(layer, layer.target)),
            _with_softmax(lambda layer, _: layer.target),
        ),
    ),
    # In the activation's derivative.
    "relu_mask_reversed": Mistake(
        "g′(z) = [z > 0]",
        "g′(z) = [z ≤ 0]",
        _replacing(
            "derivative",
            _only(lambda layer: layer.kind == "relu", lambda _, derivative: 1 - derivative),
            _only(lambda layer: layer.kind == "leaky_relu", lambda layer, _: _derivative_at(layer, -layer.net_input)),
        ),
    ),
    "slope_of_net_input": Mistake(
        "a (1 − a),  1 − a²",
        "z (1 − z),  1 − z²",
        _replacing(
            "derivative",
            lambda layer, _: layer.net_input * (1 - layer.net_input),
            _only(lambda layer: layer.kind == "tanh", lambda layer, _: 1 - layer.net_input**2),
        ),
    ),
    "wrong_slope": Mistake(
        "a = g(z),  δ = … ⊙ g′(z)",
        "a = g(z),  δ = … ⊙ h′(z)",
        _replacing(
            "derivative",
            *(partial(_other_derivative, kind) for kind in ("sigmoid", "tanh", "relu", "leaky_relu")),
            *(partial(_other_derivative_of_output, kind) for kind in ("sigmoid", "tanh")),
            lambda layer, _: 1 + layer.output**2,
            lambda layer, _: 1 - layer.output,
        ),
    ),
    "activation_for_slope": Mistake(
        "δ = … ⊙ g′(z)", "δ = … ⊙ g(z)", _replacing("derivative", lambda layer, _: layer.output)
    ),
    "slope_of_error": Mistake(
        "δ = ∂L/∂a ⊙ g′(z)",
        "δ = ∂L/∂a ⊙ g′(∂L/∂a)",
        _replacing("derivative", lambda layer, _: _derivative_at(layer, -layer.weighted_error)),
    ),
    # In the error that is passed back.
    "passed_back_early": Mistake(
        "Wᵀ (∂L/∂a ⊙ g′(z))^{(l+1)}",
        "Wᵀ (∂L/∂a)^{(l+1)}",
        _replacing("weighted_error", lambda layer, _: layer.next.weighted_error @ layer.next.weights.T),
    ),
    "error_skips_weights": Mistake(
        _HIDDEN_ERROR,
        "δ = δ^{(l+1)} ⊙ g′(z)",
        _replacing(
            "weighted_error",
            lambda layer, _: layer.next.error.sum(axis=1, keepdims=True),
            lambda layer, _: layer.next.error,
            lambda layer, _: layer.next.weighted_error.sum(axis=1, keepdims=True),
        ),
    ),
    "output_for_error": Mistake(
        _HIDDEN_ERROR,
        "δ = (Wᵀ a^{(l+1)}) ⊙ g′(z)",
        _replacing(
            "weighted_error",
            lambda layer, _: -layer.next.output @ layer.next.weights.T,
            lambda layer, _: layer.next.output @ layer.next.weights.T,
        ),
    ),
    "transpose_missing": Mistake(
        "Wᵀ δ^{(l+1)},  δ xᵀ",
        "W δ^{(l+1)},  x δᵀ",
        (
            Replacement("weighted_error", lambda layer, _: layer.next.error @ layer.next.weights),
            Replacement(
                "weight_sum", _only(lambda layer: len(layer.weights) == len(layer.biases), lambda _, sums: sums.T)
            ),
        ),
    ),
    # In the gradient of a weight or a bias.
    "net_input_for_input": Mistake(
        "∂L/∂W = δ xᵀ",
        "∂L/∂W = δ z_{previous}ᵀ",
        _replacing("weight_sum", lambda layer, _: layer.previous_net_input.T @ layer.error),
    ),
    "weight_for_input": Mistake(
        "∂L/∂W = δ xᵀ",
        "∂L/∂W = δ ⊙ W",
        _replacing("weight_sum", lambda layer, _: layer.weights * layer.error.sum(axis=0)),
    ),
    "output_for_input": Mistake(
        "∂L/∂W = δ xᵀ",
        "∂L/∂W = δ aᵀ",
        _replacing(
            "weight_sum",
            lambda layer, _: layer.output.T @ layer.error,
            lambda layer, _: (layer.output * layer.error).sum(axis=0),
        ),
    ),
    "bias_shared": Mistake(
        "db = delta.sum(axis=…)",
        "db = delta.sum()",
        _replacing("bias_sum", lambda _, sums: sums.sum(), lambda _, sums: sums.mean()),
    ),
    "bias_before_derivative": Mistake(
        "∂L/∂b = ∂L/∂a ⊙ g′(z)",
        "∂L/∂b = ∂L/∂a",
        _replacing("bias_sum", lambda layer, _: layer.weighted_error.sum(axis=0)),
    ),
    # A constant factor on some of the arrays.
    "average_extra": Mistake("Σ δ xᵀ", _MEAN),
    "wrong_axis": Mistake(_MEAN, "Σ δ xᵀ / n"),
    "biases_summed": Mistake(f"{_MEAN},  Σ δ / m", f"{_MEAN},  Σ δ"),
    "constant_factor": Mistake("∂L/∂W", "c · ∂L/∂W"),
    "layer_never_moves": Mistake("∂L/∂W = δ xᵀ", "∂L/∂W = 0"),
    "penalty_factor": Mistake("… + λ W", "… + c · λ W"),
    # In the update rule, or in the loop around it.
    "rate_missing": Mistake("W′ = W − η ∂L/∂W", "W′ = W − ∂L/∂W", by_hand=True),
    "update_reversed": Mistake("W′ = W − η ∂L/∂W", "W′ = W + η ∂L/∂W", by_hand=True),
    "momentum_missing": Mistake("v′ = μ v + ∂L/∂W", "v′ = ∂L/∂W", by_hand=True),
    "momentum_reset": Mistake("v′ = μ v + ∂L/∂W", "v = 0,  v′ = μ v + ∂L/∂W"),
    "gradients_not_cleared": Mistake("grad = ∂L/∂W", "grad += ∂L/∂W"),
    "rows_mismatched": Mistake("x[order], y[order]", "x[order], y"),
    "targets_broadcast": Mistake("a − y.reshape(-1, 1)", "a − y"),
}
PLANTABLE = tuple(name for name, mistake in MISTAKES.items() if mistake.needs is not None)


def replacements_of(names: Iterable[str], net: Network) -> list[Replacement]:
    """The usual form of each of these mistakes: in every hidden layer if it needs one, and otherwise in every layer."""
    layers = range(len(net.weights))
    return [
        form._replace(layers=layers[:-1] if "hidden" in (MISTAKES[name].needs or ()) else layers)
        for name in names
        for form in MISTAKES[name].forms[:1]
    ]


def finished_gradient(names: Iterable[str], batch: BatchGradient) -> Array:
    """The gradient with its penalty, after those of these mistakes that are made after the backward pass."""
    for name in names:
        if afterwards := MISTAKES[name].afterwards:
            batch = afterwards(batch)
    return batch.total()
