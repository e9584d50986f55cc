"""Reads the layers out of what a loop trains: arrays, a PyTorch module or a scikit-learn MLP. Neither is imported."""

from collections.abc import Callable
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz.diagnosis.layouts import Layout, arranged, layouts, numbered, with_thresholds
from bpviz.diagnosis.trees import as_array, leaves
from bpviz.diagnosis.usual import UNITS
from bpviz.engine.activations import HIDDEN_UNITS, softmax
from bpviz.errors import InputError

_SUPPORTED = {
    "Linear",
    "Sigmoid",
    "Tanh",
    "ReLU",
    "LeakyReLU",
    "Softmax",
    "LogSoftmax",
    "Identity",
    "Flatten",
    "Dropout",
}
_SKLEARN = {"logistic": "sigmoid", "identity": "linear"}


class Model(NamedTuple):
    """`read` gives its arrays. The rest is what it says of itself, if anything."""

    read: Callable[[Any], list[Any]]
    layouts: list[Layout]
    hidden: tuple[str, ...] | None = None
    output: str | None = None
    loss: str | None = None
    classes: NDArray[Any] | None = None
    adam: tuple[NDArray[Any], NDArray[Any], int] | None = None  # the state that it has when it is first seen
    obstacle: str = ""  # why its updates may not be those of its batches: a key of `diagnose.loop`


def model_of(params: Any, x: NDArray[Any], y: NDArray[Any]) -> Model | None:
    """None for an MLP that has no weights yet."""
    if hasattr(params, "named_modules"):
        return _pytorch(params, x.size // len(x))
    if hasattr(params, "hidden_layer_sizes"):
        return _sklearn(params) if hasattr(params, "coefs_") else None
    found = leaves(params)
    shapes = {path: as_array(leaf).shape for path, leaf in found.items()}
    if not found:
        raise InputError("no_parameters", kind=type(params).__name__)
    if not (ways := layouts(shapes, x, y)):
        raise InputError("no_layers", shapes=", ".join(map(str, shapes.values())), x=x.shape, y=y.shape)
    paths, tensors = list(found), any(hasattr(leaf, "detach") for leaf in found.values())

    def read(params: Any) -> list[Any]:
        arrays = [reduce(getitem, path, params) for path in paths]
        return list(map(as_array, arrays)) if tensors else arrays

    def ends(way: Layout) -> tuple[int, ...]:
        return way.sizes[0], len(way.sizes), way.sizes[-1]

    return Model(read, with_thresholds([way for way in ways if ends(way) == ends(ways[0])]))


def _sklearn(mlp: Any) -> Model:
    count, arrays = len(mlp.coefs_), numbered([array.shape for array in mlp.coefs_ + mlp.intercepts_])
    hidden, output = (_SKLEARN.get(name, name) for name in (mlp.activation, mlp.out_activation_))
    if output not in ("sigmoid", "softmax", "linear"):
        raise InputError("layer_unknown", layer=f"out_activation_={output}")
    # Its first update makes its weights, so that one is never logged. What Adam made of it is only in a private place.
    optimiser = getattr(mlp, "_optimizer", None)
    state = [np.concatenate(getattr(optimiser, name), axis=None) for name in ("ms", "vs") if hasattr(optimiser, name)]
    return Model(
        lambda mlp: mlp.coefs_ + mlp.intercepts_,
        [arranged(arrays[:count], arrays[count:])],
        (hidden,) * (count - 1),
        output,
        "squared" if output == "linear" else "cross_entropy",
        getattr(mlp, "classes_", None),
        (state[0], state[1], getattr(optimiser, "t", 0)) if state else None,
        "several",
    )


def _pytorch(module: Any, inputs: int) -> Model:
    """Its activations are found by sending rows through it, so functions in `forward` count as much as layers."""
    parts = {name or "model": part for name, part in module.named_modules()}
    parts = {name: part for name, part in parts.items() if not list(part.children()) or list(part.parameters(False))}
    kinds = {name: type(part).__name__ for name, part in parts.items()}
    if unknown := next((name for name in parts if kinds[name] not in _SUPPORTED), None):
        raise InputError("layer_unknown", layer=f"{unknown} ({kinds[unknown]})")
    if "Linear" not in kinds.values():
        raise InputError("layer_unknown", layer=f"model ({type(module).__name__})")
    calls, output = _traced(module, parts, inputs)
    linear = [n for n, (name, _, _) in enumerate(calls) if kinds[name] == "Linear"]
    choices = {name: HIDDEN_UNITS[name].function for name in UNITS}
    ends = {name: choices[name] for name in ("linear", "sigmoid", "tanh")} | {"softmax": softmax}
    units = []
    for here, following in zip(linear, [*linear[1:], None], strict=True):
        net_input, result = calls[here][2], output if following is None else calls[following][1]
        logs = following is None and (result <= 0).all() and np.allclose(np.exp(result).sum(axis=-1), 1)
        fitting = [
            name
            for name, function in (ends if following is None else choices).items()
            if result.size == net_input.size
            and np.allclose(function(net_input).ravel(), (np.exp(result) if logs else result).ravel(), 1e-4, 1e-6)
        ]
        if not fitting or calls[here][0] in [calls[n][0] for n in linear if n != here]:
            name = calls[(following or len(calls)) - 1][0]
            raise InputError("layer_unknown", layer=f"{name} ({parts[name]})")
        units.append(fitting[0])
    layers = [parts[calls[n][0]] for n in linear]
    tensors = [tensor for layer in layers for tensor in (layer.weight, layer.bias) if tensor is not None]
    arrays = iter(numbered([tuple(tensor.shape) for tensor in tensors]))
    pairs = [(next(arrays).T, None if layer.bias is None else next(arrays)) for layer in layers]
    layout = arranged([weights for weights, _ in pairs], [biases for _, biases in pairs])._replace(flipped=True)
    drops = any(kinds[name] == "Dropout" and parts[name].p for name, _, _ in calls)
    output_kind = None if units[-1] == "linear" else units[-1]  # the loss may hold the last activation
    obstacle = "dropout" if drops else ""
    return Model(lambda _: list(map(as_array, tensors)), [layout], tuple(units[:-1]), output_kind, obstacle=obstacle)


def _traced(module: Any, parts: dict[str, Any], inputs: int) -> tuple[list[tuple[str, Any, Any]], NDArray[Any]]:
    """Each part's name, input and output, in the order of one pass, and the result. The module is left as it was."""
    calls: list[tuple[str, Any, Any]] = []

    def note(name: str) -> Callable[[Any, Any, Any], None]:
        return lambda _, given, result: calls.append((name, as_array(given[0]).copy(), as_array(result).copy()))

    first = next(part for part in parts.values() if hasattr(part, "weight"))
    rows = first.weight.new_tensor(5 * np.random.RandomState(0).standard_normal((32, inputs)))
    modes = {part: part.training for part in module.modules()}
    hooks = [part.register_forward_hook(note(name)) for name, part in parts.items()]
    try:
        output = as_array(module.eval()(rows))
    except (RuntimeError, TypeError, ValueError) as error:
        raise InputError("layer_unknown", layer=f"forward ({error})") from error
    finally:
        for hook in hooks:
            hook.remove()
        for part, mode in modes.items():
            part.training = mode
    name, given, _ = next(call for call in calls if hasattr(parts[call[0]], "weight"))
    if not np.array_equal(given, as_array(rows)):
        raise InputError("layer_unknown", layer=f"{name} ({parts[name]})")
    return calls, output
