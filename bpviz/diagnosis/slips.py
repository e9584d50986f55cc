"""The slips that people make in a backward pass. Each replaces one step of it, in every layer or in one alone."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bpviz.diagnosis.report import Block, say
from bpviz.engine.activations import HIDDEN_UNITS, OUTPUT_UNITS
from bpviz.engine.arrays import Array
from bpviz.engine.losses import loss_for
from bpviz.engine.network import Network
from bpviz.text import Message

UNITS = tuple(name for name in HIDDEN_UNITS if name != "step")
ENDS = [("sigmoid", "squared"), ("sigmoid", "cross_entropy"), ("softmax", "cross_entropy"), ("linear", "squared")]
ENDS += [("softmax", "squared"), ("tanh", "squared")]


class Layer(NamedTuple):
    """What one layer's steps may use. Errors are Han & Kamber's, and the output layer has nothing after it."""

    kind: str
    loss: str
    given: Array  # its input
    w: Array
    z: Array
    a: Array
    target: Array
    after: "Layer | None"
    bias: Array
    updated: Array  # its weights once this update is made
    earlier: Array  # the net input of the layer before, or the data
    blame: Array = np.empty(0)  # its error before the slope
    error: Array = np.empty(0)


Step = Callable[[Layer], Array | float]


class Slip(NamedTuple):
    """`step` is one of `RIGHT`. `function` raises ValueError where the slip cannot be made."""

    name: str
    step: str
    function: Step
    layers: Collection[int] = ()


def _after(layer: Layer) -> Layer:
    if not layer.after:
        raise ValueError
    return layer.after


def _slope(layer: Layer, kind: str = "", at: Array | None = None) -> Array:
    unit, at = HIDDEN_UNITS[kind or layer.kind], layer.z if at is None else at
    return unit.derivative(at, unit.function(at))


def _output_error(layer: Layer) -> Array:
    if layer.kind == "tanh":
        return _slope(layer) * (layer.target - layer.a)
    return loss_for(layer.kind, layer.loss).output_error(layer.a, layer.target)


def _only(holds: Callable[[Layer], bool], function: Step) -> Step:
    def step(layer: Layer) -> Array | float:
        if not holds(layer):
            raise ValueError
        return function(layer)

    return step


def _diagonal(it: Layer) -> Array:
    return it.a * (1 - it.a) * (it.target - it.a) if it.loss == "squared" else it.target * (1 - it.a)


def _through(it: Layer, blame: Array) -> Array:
    """From the outputs back to the net inputs."""
    return it.a * (blame - (it.a * blame).sum(axis=1, keepdims=True)) if it.kind == "softmax" else _slope(it) * blame


def _slope_from_output(kind: str, it: Layer) -> Array:
    return HIDDEN_UNITS[kind].derivative(it.z, it.a)


RIGHT: dict[str, Step] = {
    "output": _output_error,
    "blame": lambda it: _after(it).error @ _after(it).w.T,
    "slope": _slope,
    "weights": lambda it: it.given.T @ it.error,
    "biases": lambda it: it.error.sum(axis=0),
}
_softmax, _entropy = partial(_only, lambda it: it.kind == "softmax"), partial(_only, lambda it: it.loss != "squared")
_BENT = [name for name in UNITS if name != "linear"]

# Where two give the same numbers, the earlier one is named.
SLIPS = [
    Slip("output_derivative_missing", "slope", _only(lambda it: not it.after, lambda _: 1.0)),
    Slip("output_derivative_missing", "output", _softmax(lambda it: it.target - it.a)),
    Slip("output_derivative_missing", "output", _softmax(_entropy(lambda it: it.target / it.a))),
    Slip("derivative_missing", "slope", lambda _: 1.0),
    Slip("extra_output_derivative", "output", _entropy(lambda it: (it.target - it.a) * it.a * (1 - it.a))),
    Slip("softmax_diagonal", "output", _softmax(_diagonal)),
    Slip(
        "activation_twice",
        "output",
        _entropy(lambda it: _through(it, it.target - OUTPUT_UNITS[it.kind].function(it.a))),
    ),
    Slip("logarithm_missing", "output", _softmax(lambda it: _through(it, it.target))),
    Slip("logarithm_missing", "output", _softmax(lambda it: it.target)),
    Slip("derivative_of_activation", "slope", lambda it: _slope(it, at=it.a)),
    Slip("slope_of_net_input", "slope", lambda it: it.z * (1 - it.z)),
    Slip("slope_of_net_input", "slope", _only(lambda it: it.kind == "tanh", lambda it: 1 - it.z**2)),
    *(Slip("wrong_slope", "slope", partial(_slope, kind=kind)) for kind in _BENT),
    *(Slip("wrong_slope", "slope", partial(_slope_from_output, kind)) for kind in ("sigmoid", "tanh")),
    Slip("wrong_slope", "slope", lambda it: 1 + it.a**2),
    Slip("wrong_slope", "slope", lambda it: 1 - it.a),
    Slip("activation_for_slope", "slope", lambda it: it.a),
    Slip("slope_of_error", "slope", lambda it: _slope(it, at=-it.blame)),
    Slip("passed_back_early", "blame", lambda it: _after(it).blame @ _after(it).w.T),
    Slip("net_input_for_input", "weights", lambda it: it.earlier.T @ it.error),
    Slip("bias_shared", "biases", lambda it: it.error.sum()),
    Slip("bias_shared", "biases", lambda it: it.error.sum() / len(it.bias)),
    Slip("weight_for_input", "weights", lambda it: it.w * it.error.sum(axis=0)),
    Slip("output_for_input", "weights", lambda it: it.a.T @ it.error),
    Slip("output_for_input", "weights", lambda it: (it.a * it.error).sum(axis=0)),
    Slip("output_for_error", "blame", lambda it: -_after(it).a @ _after(it).w.T),
    Slip("output_for_error", "blame", lambda it: _after(it).a @ _after(it).w.T),
    Slip("transpose_missing", "blame", lambda it: _after(it).error @ _after(it).w),
    Slip("transpose_missing", "weights", _only(lambda it: len(it.w) == len(it.bias), lambda it: it.error.T @ it.given)),
    Slip("wrong_bias_column", "blame", lambda it: _after(it).error @ np.vstack([_after(it).bias, _after(it).w[:-1]]).T),
    Slip("updated_weights_used", "blame", lambda it: _after(it).error @ _after(it).updated.T),
]
AT_THE_KINK = Slip("", "slope", lambda it: _slope(it, at=it.z + 1e-300), range(99))  # as right as our own choice there

# The right formula and the wrong one. δ is ∂L/∂z, x a layer's input and a its output, and m the number of examples.
FORMULAS = {
    "output_derivative_missing": ("δ = ∂L/∂a ⊙ g′(z)", "δ = ∂L/∂a"),
    "derivative_missing": ("δ = (Wᵀ δ_{next}) ⊙ g′(z)", "δ = Wᵀ δ_{next}"),
    "extra_output_derivative": ("δ = a − y", "δ = (a − y) ⊙ a (1 − a)"),
    "softmax_diagonal": ("δ = a ⊙ (∂L/∂a − Σ a ⊙ ∂L/∂a)", "δ = a (1 − a) ⊙ ∂L/∂a"),
    "derivative_of_activation": ("g′(z)", "g′(a)"),
    "slope_of_net_input": ("a (1 − a),  1 − a²", "z (1 − z),  1 − z²"),
    "wrong_slope": ("a = g(z),  δ = … ⊙ g′(z)", "a = g(z),  δ = … ⊙ h′(z)"),
    "activation_twice": ("loss(z)", "loss(softmax(z)),  loss(sigmoid(z))"),
    "logarithm_missing": ("L = −ln softmax(z)_{y}", "L = −softmax(z)_{y},  L = −z_{y}"),
    "activation_for_slope": ("δ = … ⊙ g′(z)", "δ = … ⊙ g(z)"),
    "slope_of_error": ("δ = ∂L/∂a ⊙ g′(z)", "δ = ∂L/∂a ⊙ g′(∂L/∂a)"),
    "passed_back_early": ("Wᵀ (∂L/∂a ⊙ g′(z))_{next}", "Wᵀ (∂L/∂a)_{next}"),
    "net_input_for_input": ("∂L/∂W = δ xᵀ", "∂L/∂W = δ z_{before}ᵀ"),
    "momentum_reset": ("v = μ v + grad", "v = 0, again and again"),
    "bias_shared": ("db = delta.sum(axis=…)", "db = delta.sum()"),
    "weight_for_input": ("∂L/∂W = δ xᵀ", "∂L/∂W = δ ⊙ W"),
    "output_for_input": ("∂L/∂W = δ xᵀ", "∂L/∂W = δ aᵀ"),
    "output_for_error": ("δ = (Wᵀ δ_{next}) ⊙ g′(z)", "δ = (Wᵀ a_{next}) ⊙ g′(z)"),
    "transpose_missing": ("Wᵀ δ_{next},  δ xᵀ", "W δ_{next},  x δᵀ"),
    "wrong_bias_column": ("Θ[:, 1:]ᵀ δ_{next}", "Θ[:, :-1]ᵀ δ_{next}"),
    "updated_weights_used": ("δ = (Wᵀ δ_{next}) ⊙ g′(z)", "δ = (W′ᵀ δ_{next}) ⊙ g′(z)"),
    "sign_flipped": ("δ = a − y,  W′ = W − η ∂L/∂W", "δ = y − a,  W′ = W − η ∂L/∂W"),
    "average_missing": ("Σ δ xᵀ / m", "Σ δ xᵀ"),
    "average_twice": ("Σ δ xᵀ / m", "Σ δ xᵀ / m²"),
    "average_extra": ("Σ δ xᵀ", "Σ δ xᵀ / m"),
    "wrong_axis": ("Σ δ xᵀ / m", "Σ δ xᵀ / n"),
    "biases_summed": ("Σ δ xᵀ / m,  Σ δ / m", "Σ δ xᵀ / m,  Σ δ"),
    "constant_factor": ("∂L/∂W", "c · ∂L/∂W"),
    "bias_gradient_missing": ("∂L/∂b = δ", "∂L/∂b = 0"),
    "layer_never_moves": ("∂L/∂W = δ xᵀ", "∂L/∂W = 0"),
    "regularization_missing": ("… + λ W", "…"),
    "regularization_unscaled": ("… + (λ/m) W", "… + λ W"),
    "bias_regularized": ("∂L/∂b = δ", "∂L/∂b = δ + λ b"),
    "penalty_factor": ("… + λ W", "… + c · λ W"),
    "gradients_not_cleared": ("grad = ∂L/∂W", "grad += ∂L/∂W"),
    "rows_mismatched": ("x[order], y[order]", "x[order], y"),
    "targets_broadcast": ("a − y.reshape(-1, 1)", "a − y"),
}


def gradient(
    net: Network, x: Array, y: Array, loss: str, slip: Slip | None = None, updated: Network | None = None
) -> Array:
    """The mean gradient of a batch, as `backprop` gives it, but with a slip. ValueError if it cannot be made."""
    (net_inputs, outputs), after, made = net.forward(x), None, False
    parts: list[Array] = []

    def step(name: str, number: int, layer: Layer, shape: tuple[int, ...]) -> Array:
        nonlocal made
        if slip and slip.step == name and number in slip.layers:
            try:
                result, made = np.broadcast_to(slip.function(layer), shape), True
            except (ValueError, KeyError):
                pass  # not in this layer
            else:
                return result
        return np.asarray(RIGHT[name](layer))

    for n in reversed(range(len(net.weights))):
        bias = net.biases[n] if net.biases else np.zeros(net.layers[n + 1])
        signals = outputs[n], net.weights[n], net_inputs[n], outputs[n + 1]
        layer, shape = (
            Layer(net.kinds[n], loss, *signals, y, after, bias, (updated or net).weights[n], [x, *net_inputs][n]),
            signals[2].shape,
        )
        error = step("blame" if after else "output", n, layer, shape)
        layer = layer._replace(blame=error if after else y - layer.a)
        if layer.kind != "softmax" and (after or (slip and slip.step == "slope")):
            error = error * step("slope", n, layer, shape) / (1 if after else np.maximum(_slope(layer), 1e-300))
        after = layer._replace(error=error)
        biases = step("biases", n, after, bias.shape) if net.biases else np.empty(0)
        parts[:0] = biases, step("weights", n, after, layer.w.shape)
    if slip and not made:
        raise ValueError
    total: Array = np.concatenate(parts, axis=None)
    return total / -len(x)


def placed(count: int) -> Iterator[Slip]:
    """Each slip in each single layer of a network, in all hidden ones, and in all."""
    for slip in SLIPS:
        for layers in dict.fromkeys([*((n,) for n in range(count)), tuple(range(count - 1)), tuple(range(count))]):
            yield slip._replace(layers=layers)


def explained(names: Sequence[str]) -> list[Block]:
    """Each slip's name, and the right and the wrong formula side by side."""
    header = [Message("diagnose.right_equation"), Message("diagnose.your_equation")]
    return [
        block
        for name in names
        for block in (
            say("named", "heading", title=Message(f"diagnose.kind.{name}"), name=name),
            Block("table", [header, FORMULAS[name]]),
        )
    ]
