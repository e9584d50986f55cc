"""The record of a user's own training loop. It cannot be replayed, so only what was stored is available."""

from collections.abc import Sequence
from copy import copy
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from bpviz.data.dataset import Dataset, classes_of
from bpviz.engine.arrays import Array, Indices, allow_overflow
from bpviz.engine.losses import Loss
from bpviz.engine.network import Network
from bpviz.engine.unrolling import Unrolling
from bpviz.errors import InputError
from bpviz.runs.history import History
from bpviz.validation import MAX_USERS_PARAMETERS

_GROUP_VALUES = 50_000  # about how many outputs and parameters one pass over a group of networks holds


class UsersNetwork(Network):
    """The network of a user's own code. It may be larger than those that bpviz trains."""

    @staticmethod
    def check_size(layers: Sequence[int], biases: bool) -> None:
        """Raise an `InputError` if it has more parameters than can be checked."""
        if (count := sum((inputs + biases) * units for inputs, units in pairwise(layers))) > MAX_USERS_PARAMETERS:
            raise InputError("too_large_to_debug", count=count, limit=MAX_USERS_PARAMETERS)


class Log(NamedTuple):
    """The first updates of a user's loop.

    Update k used the rows `rows[ends[k] : ends[k + 1]]`, and led from `points[k]` to `points[k + 1]`.
    """

    points: Array
    rows: Indices
    ends: Indices
    report: dict[str, Any]  # the diagnosis of the loop, with its text in every language

    def updates_in(self, epoch: int, size: int) -> range:
        """The numbers of the updates that begin in an epoch, for a training set of `size` rows."""
        first, last = np.searchsorted(self.ends[:-1], [(epoch - 1) * size, epoch * size])
        return range(first, last)

    def last_epoch(self, size: int) -> int:
        """The epoch of the last stored update, or 0 if there is none."""
        return int(self.ends[-2]) // size + 1 if len(self.ends) > 1 else 0

    @property
    def nbytes(self) -> int:
        """The memory that its arrays take."""
        return self.points.nbytes + self.rows.nbytes + self.ends.nbytes


class _Stack(np.ndarray[Any, Any]):
    """A stack of matrices, one for each network. Its `dot` multiplies them pair by pair, which NumPy's does not."""

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        return np.matmul(self, other)


def _forward_many(net: Network, points: Array, x: Array) -> tuple[Array, Array]:
    """The output layer's net inputs and outputs for each row of `points`, a parameter vector, in one forward pass."""
    indices, stack = Unrolling(net), copy(net)
    stack.weights = [points[:, layer] for layer in indices.weights]
    stack.biases = [points[:, None, layer] for layer in indices.biases]
    stack.activations = [
        unit._replace(function=lambda values, g=unit.function: g(values).view(_Stack))  # type: ignore[misc]
        for unit in net.activations
    ]
    signals = stack.forward(x.view(_Stack))
    return np.asarray(signals.net_inputs[-1]), np.asarray(signals.outputs[-1])


@allow_overflow()
def record_epochs(history: History, net: Network, data: Dataset, loss: Loss, points: Array) -> bool:
    """Score the next epochs, whose parameters are the rows of `points`, and append them to the history.

    Returns False at an epoch whose cost or parameters are not finite, which ends the run. Many epochs share one forward
    pass, so that logging adds little to the loop's own time.
    """
    no_state = np.empty((0, len(net.parameters)))
    step = max(1, _GROUP_VALUES // (len(data.x) * sum(net.layers[1:]) + len(net.parameters)))
    for start in range(0, len(points), step):
        group = points[start : start + step]
        scores = np.full((len(group), 4), np.nan)
        scores[:, :2] = _scores(net, group, data.x, data.y, loss, data.has_classes)
        if len(data.held_x):
            scores[:, 2:] = _scores(net, group, data.held_x, data.held_y, loss, data.has_classes)
        finite = np.isfinite(group.sum(axis=1) + scores[:, 0]).tolist()
        for point, own_scores, is_finite in zip(group, scores.tolist(), finite, strict=True):
            if not is_finite:
                return False
            history.append(own_scores, point.copy(), no_state)
    return True


def _scores(net: Network, points: Array, x: Array, y: Array, loss: Loss, has_classes: bool) -> Array:
    """The cost and the accuracy on some rows, for each row of `points`."""
    net_inputs, outputs = _forward_many(net, points, x)
    costs = [loss.cost(net_input, output, y) / len(y) for net_input, output in zip(net_inputs, outputs, strict=True)]
    predicted = classes_of(outputs.reshape(-1, net.layers[-1])).reshape(len(points), -1)
    accuracies = (predicted == classes_of(y)).mean(axis=1) if has_classes else np.full(len(points), np.nan)
    return np.column_stack([costs, accuracies])
