"""The derivative of each usual loss with respect to a program's outputs. The rate takes up any factor."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bpviz.diagnosis.program.calls import as_numbers
from bpviz.diagnosis.report import say
from bpviz.diagnosis.trees import UnusableError
from bpviz.engine.activations import HIDDEN_UNITS, softmax
from bpviz.engine.arrays import Array

Loss = str | Callable[[Any, Any], Any] | None
NAMES = ("squared", "cross_entropy", "hinge", "absolute")
_STEP = 1e-6


def _target_arrays(y: Any, shape: tuple[int, ...]) -> Iterator[Array]:
    """Each way in which the targets can be laid out like the outputs. Class numbers become one-hot."""
    try:
        targets, size = as_numbers(y), int(np.prod(shape))
    except (TypeError, ValueError):
        return
    if targets.size == size:
        yield targets.reshape(shape)
        if targets.ndim == 2 and min(targets.shape) > 1:
            yield targets.T.reshape(shape)
    elif targets.size and size % targets.size == 0:
        classes = np.arange(size // targets.size)
        for first in (0, 1):
            one_hot = (targets.reshape(-1, 1) == classes + first).astype(np.float64)
            if one_hot.any(axis=1).all():
                yield from (one_hot.reshape(shape), one_hot.T.reshape(shape))


def _derivatives(outputs: Array, targets: Array) -> Iterator[tuple[str, Array]]:
    yield "squared", outputs - targets
    yield "absolute", np.sign(outputs - targets)
    if targets.min() >= 0 and targets.max() <= 1:
        yield "cross_entropy", (outputs - targets) / (outputs * (1 - outputs))  # of sigmoids
        yield "cross_entropy", -targets / outputs if _sums_to_one(outputs) else 0 * targets  # of a softmax
        yield "cross_entropy", -targets if _sums_to_one(np.exp(outputs)) else 0 * targets  # of its logarithm
        # The outputs may be net inputs, whose sigmoid or softmax is part of the loss.
        yield "cross_entropy_of_net_inputs", HIDDEN_UNITS["sigmoid"].function(outputs) - targets
        for axis in _class_axes(targets):
            yield "cross_entropy_of_net_inputs", softmax(outputs.swapaxes(axis, -1)).swapaxes(axis, -1) - targets
    signs = np.where(targets > 0, 1.0, -1.0)
    yield "hinge", -signs * (signs * outputs < 1)


def _class_axes(targets: Array) -> list[int]:
    """Those over which a softmax may run: the targets along them are about one-hot, as 0.99 and 0.01 are."""
    axes = [axis for axis, length in enumerate(targets.shape) if length > 1]
    return [axis for axis in axes if np.allclose(targets.sum(axis=axis), 1, atol=0.2)]


def _sums_to_one(outputs: Array) -> bool:
    return any(np.allclose(outputs.sum(axis=axis), 1, atol=1e-4) for axis in range(outputs.ndim))


def output_errors(loss: Loss, outputs: Array, y: Any) -> list[tuple[str, Array]]:
    """The name and ∂L/∂outputs of each loss that the program may have. The list is as long at any outputs."""
    if callable(loss):
        return [("own", _differentiated(loss, outputs, y))]
    ways = (one for targets in _target_arrays(y, outputs.shape) for one in _derivatives(outputs, targets))
    return [
        (name, np.nan_to_num(error.ravel(), posinf=0, neginf=0)) for name, error in ways if name.startswith(loss or "")
    ]


def _differentiated(loss: Callable[[Any, Any], Any], outputs: Array, y: Any) -> Array:
    def value(place: int, step: float) -> float:
        perturbed = outputs.copy()
        perturbed.flat[place] += step
        try:
            return float(as_numbers(loss(perturbed, y)).sum())
        except Exception as error:  # whatever the user's code raises is the finding
            raise UnusableError(say("program.raised", function="loss")) from error

    steps = _STEP * np.maximum(abs(outputs.ravel()), 1e-3)
    return np.array([(value(n, step) - value(n, -step)) / (2 * step) for n, step in enumerate(steps)])
