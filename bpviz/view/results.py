"""The picture of what a network has learned. The data's shape decides which kind it is."""

from abc import ABC, abstractmethod

import numpy as np

from bpviz.data.dataset import Dataset, classes_of
from bpviz.engine.arrays import Array
from bpviz.engine.network import Network
from bpviz.view.drawing import MOST_DRAWN
from bpviz.view.packet import Arrays, Packet

MOST_POINTS = 2000
GRID = 49  # the surface's points along each side
PICTURE_STEP = 3  # a unit's picture takes every third of them
CURVE_POINTS = 121


class Result(ABC):
    """The listed rows are those that can be chosen: all of them, or an even sample of a long table."""

    kind: str

    def __init__(self, data: Dataset) -> None:
        self.data = data
        total = len(data.x) + len(data.held_x)
        self.rows = np.unique(np.linspace(0, total - 1, min(total, MOST_POINTS)).round().astype(np.intp))
        self.trained, self.held = self.rows[self.rows < len(data.x)], self.rows[self.rows >= len(data.x)] - len(data.x)
        self.x = np.concatenate([data.x[self.trained], data.held_x[self.held]])
        self.y = np.concatenate([data.y[self.trained], data.held_y[self.held]])

    def describe(self) -> Packet:
        """What stays the same from frame to frame. Points and targets are in the data's own units."""
        data = self.data
        classes = data.labels or [str(index) for index in range(max(2, data.y.shape[1]))]
        header = {
            "kind": self.kind,
            "classes": classes if data.has_classes else None,
            "features": data.feature_names[:2],
            "trainingRows": len(data.x),
            "heldRows": len(data.held_x),
            "grid": GRID,
        }
        arrays: Arrays = {
            "rows": self.rows.astype(np.uint32),
            "points": data.x_scaling.undo(self.x)[:, :2],
            "targets": classes_of(self.y).astype(np.float64) if data.has_classes else self._own_units(self.y),
            "bounds": data.x_scaling.undo(self._corners())[:, :2],
        }
        return Packet({"result": header}, arrays)

    @abstractmethod
    def frame(self, net: Network, outputs: Array) -> Arrays:
        """The picture of one network, whose outputs on the training rows are given."""

    def _own_units(self, values: Array) -> Array:
        return self.data.y_scaling.undo(values)[:, :MOST_DRAWN]

    def _corners(self) -> Array:
        low, high = self.x.min(axis=0), self.x.max(axis=0)
        margin = np.where(high > low, (high - low) * (0.25 if len(self.x) < 10 else 0.07), 1.0)
        return np.array([low - margin, high + margin])


class Surface(Result):
    """Two inputs: the answer at every point of the plane, and what each hidden unit responds to."""

    kind = "surface"

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        low, high = self._corners()
        across, down = np.meshgrid(np.linspace(low[0], high[0], GRID), np.linspace(high[1], low[1], GRID))
        self._plane = np.column_stack([across.ravel(), down.ravel()])
        least, most = (0.0, 1.0) if data.has_classes else (float(self.y.min()), float(self.y.max()))
        self._middle, self._reach = (least + most) / 2, (most - least) / 2 or 1.0

    def frame(self, net: Network, _outputs: Array) -> Arrays:
        """`winner` is the class at each grid point, and `margin` its lead over the next, from 1 to 255.

        A quantity is drawn as two classes: above and below the middle of its range.
        """
        *hidden, output = net.forward(self._plane).outputs[1:]
        if output.shape[1] == 1:
            winner, margin = output[:, 0] >= self._middle, np.abs(output[:, 0] - self._middle) / self._reach
        else:
            best = np.partition(output, -2, axis=1)
            winner, margin = output.argmax(axis=1), best[:, -1] - best[:, -2]
        pictures = [_pictures(layer, bounded=net.activation in ("sigmoid", "tanh")) for layer in hidden]
        return {
            "winner": winner.astype(np.uint16 if output.shape[1] > 255 else np.uint8),
            "margin": np.clip(np.rint(margin * 255), 1, 255).astype(np.uint8),
            "pictures": np.concatenate(pictures, axis=None) if pictures else np.empty(0, np.int8),
        }


def _pictures(layer: Array, bounded: bool) -> Array:
    """Outputs from -127 to 127. An unbounded unit is scaled by its own largest output, so only its shape shows."""
    values = layer.reshape(GRID, GRID, -1)[::PICTURE_STEP, ::PICTURE_STEP, :MOST_DRAWN].transpose(2, 0, 1)
    if not bounded:
        values = values / np.maximum(np.abs(values).max(axis=(1, 2), keepdims=True), 1e-300)
    picture: Array = np.rint(values * 127).astype(np.int8)
    return picture


class Curve(Result):
    """One input and one output: the fitted curve."""

    kind = "curve"

    def frame(self, net: Network, _outputs: Array) -> Arrays:
        """The prediction at evenly spaced inputs."""
        low, high = self._corners()
        return {"predicted": self._own_units(net.forward(np.linspace(low, high, CURVE_POINTS)).outputs[-1])}


class Scatter(Result):
    """Quantities: predicted against actual."""

    kind = "scatter"

    def frame(self, net: Network, _outputs: Array) -> Arrays:
        """The prediction for each listed row."""
        return {"predicted": self._own_units(net.forward(self.x).outputs[-1])}


class Confusion(Result):
    """Classes: how often each is taken for each."""

    kind = "confusion"

    def frame(self, net: Network, outputs: Array) -> Arrays:
        """The counts over all training rows and over all held-out rows, and the class given to each listed row."""
        data = self.data
        trained, held = classes_of(outputs), classes_of(net.forward(data.held_x).outputs[-1])
        classes = max(2, data.y.shape[1])
        counts = np.zeros((2, classes, classes), np.uint32)
        for table, target, given in ((counts[0], data.y, trained), (counts[1], data.held_y, held)):
            np.add.at(table, (classes_of(target).astype(np.intp), given.astype(np.intp)), 1)
        listed = np.concatenate([trained[self.trained], held[self.held]])
        return {"counts": counts[:, :MOST_DRAWN, :MOST_DRAWN], "predicted": listed.astype(np.uint16)}


def result_for(data: Dataset) -> Result:
    """The picture that suits this data."""
    inputs, outputs = data.x.shape[1], data.y.shape[1]
    if inputs == 2 and (data.has_classes or outputs == 1):
        return Surface(data)
    if inputs == 1 and outputs == 1:
        return Curve(data)
    return Confusion(data) if data.has_classes else Scatter(data)
