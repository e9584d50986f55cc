"""What a user's own loop did. It cannot be replayed, so what was not kept is not there."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np

from bpviz.data.dataset import Dataset, classes_of
from bpviz.engine.arrays import Array, Indices, allow_overflow
from bpviz.engine.losses import Loss
from bpviz.engine.network import Network
from bpviz.runs.history import History

_AT_ONCE = 50_000  # signals that are scored together


class Log(NamedTuple):
    """Its first updates. Update k took `rows[ends[k] : ends[k + 1]]`, and led from `points[k]` to `points[k + 1]`."""

    points: Array
    rows: Indices
    ends: Indices
    report: dict[str, Any]  # the verdict on it, already in words

    def updates_in(self, epoch: int, size: int) -> range:
        """Those that begin within an epoch of so many rows."""
        first, last = np.searchsorted(self.ends[:-1], [(epoch - 1) * size, epoch * size])
        return range(first, last)

    def last_epoch(self, size: int) -> int:
        """That of the last update that was kept, or 0."""
        return int(self.ends[-2]) // size + 1 if len(self.ends) > 1 else 0

    @property
    def nbytes(self) -> int:
        """The memory that it takes."""
        return self.points.nbytes + self.rows.nbytes + self.ends.nbytes


@allow_overflow()
def record_epochs(history: History, net: Network, data: Dataset, loss: Loss, points: Array) -> bool:
    """Score and keep the parameters of the next epochs. False if one is not finite, and so ends the run.

    Many go through the layers at once, as a stack of networks, so that this adds little to the loop's own time.
    """
    stack, empty = copy(net), np.empty((0, len(net.parameters)))
    places = net.roll(np.arange(len(net.parameters)))
    step = max(1, _AT_ONCE // (len(data.x) * sum(net.layers[1:]) + len(net.parameters)))
    wanted = classes_of(data.y)
    for some in (points[start : start + step] for start in range(0, len(points), step)):
        stack.weights = [some[:, index.astype(np.intp)] for index in places.weights]
        stack.biases = places.biases and [some[:, None, index.astype(np.intp)] for index in places.biases]
        net_inputs, outputs = (signals[-1] for signals in stack.forward(data.x))
        given = classes_of(outputs.reshape(-1, net.layers[-1])).reshape(len(some), -1)
        accuracy = (given == wanted).mean(axis=1) if data.has_classes else np.full(len(some), np.nan)
        finite = np.isfinite(some.sum(axis=1)).tolist()
        for point, net_input, output, share, sound in zip(
            some, net_inputs, outputs, accuracy.tolist(), finite, strict=True
        ):
            cost = loss.cost(net_input, output, data.y) / len(data.y)
            if not (sound and cost < np.inf):
                return False
            history.append((cost, share, np.nan, np.nan), point.copy(), empty)
    return True
