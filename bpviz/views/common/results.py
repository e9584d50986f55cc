"""The picture of what a network has learned. Its kind depends on the data's shape."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from bpviz.data.dataset import Dataset, classes_of
from bpviz.engine.arrays import Array, Indices
from bpviz.engine.backprop import Signals
from bpviz.engine.network import Network
from bpviz.engine.radial import RadialNetwork
from bpviz.figures.predictions import class_names, input_bounds
from bpviz.views.common.drawing import MAX_DRAWN, MAX_PICTURES
from bpviz.views.common.packet import Arrays, Packet

GRID = 49  # the surface's points along each side
PICTURE_STEP = 3  # a unit's picture takes every third of them
CURVE_POINTS = 121
EXAMPLES = 8  # rows that a cell of the confusion matrix offers
MAX_MISCLASSIFIED = 24


def _evenly(rows: Indices, most: int) -> Indices:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).round().astype(np.intp)]


class Offer(NamedTuple):
    """A limit on the rows that can be selected, as in an exported page: the `wanted` rows, and an even sample."""

    most: int
    wanted: tuple[int, ...]

    def among(self, rows: Indices) -> Indices:
        """The selectable rows, out of `rows`."""
        wanted = np.unique(self.wanted)
        return np.union1d(wanted, _evenly(np.setdiff1d(rows, wanted), self.most - len(wanted)))


class Result(ABC):
    """The base class of the pictures. `rows` are drawn or selectable: all rows, or an even sample of a long table.

    A viewer can read whatever goes to the browser, so a row's values are sent only if they are shown.
    """

    kind: str
    max_listed = 2000
    draws_rows = True  # as points, by their targets
    draws_inputs = False

    def __init__(self, data: Dataset, offer: Offer | None = None) -> None:
        self.data = data
        self.rows = _evenly(np.arange(len(data.x) + len(data.held_x)), self.max_listed)
        self.offered = None if offer is None else offer.among(self.rows)
        if self.offered is not None:
            self.rows = np.union1d(self.rows, self.offered) if self.draws_rows else self.offered
        trained, held = self.rows[self.rows < len(data.x)], self.rows[self.rows >= len(data.x)] - len(data.x)
        self.x = np.concatenate([data.x[trained], data.held_x[held]])
        self.y = np.concatenate([data.y[trained], data.held_y[held]])

    def describe(self, net: Network) -> Packet:
        """The data that is the same in every frame. Points and targets are in the data's own units."""
        data = self.data
        classes = class_names(data)
        named = {*range(MAX_DRAWN), *classes_of(self.y).tolist()}
        header = {
            "kind": self.kind,
            "classes": [name if n in named else "" for n, name in enumerate(classes)] if data.has_classes else None,
            "features": data.feature_names[:2],
            "trainingRows": len(data.x),
            "heldRows": len(data.held_x),
            "offered": None if self.offered is None else self.offered.tolist(),
            "drawn": len(self.rows) if self.draws_rows else 0,
            "target": data.target_name,
            "inputs": data.given_inputs,
            "grid": GRID,
            "flat": net.output == "step",
        }
        # The list of rows names each by its inputs, if those are at most two.
        points = data.x_scaling.undo(self.x)[:, : data.given_inputs if data.given_inputs <= 2 else 0]
        if self.offered is not None and not self.draws_inputs:
            points[~np.isin(self.rows, self.offered)] = np.nan
        arrays: Arrays = {
            "rows": self.rows.astype(np.uint32),
            "points": points,
            "targets": classes_of(self.y).astype(np.float64) if data.has_classes else self._own_units(self.y),
        }
        if self.draws_inputs:
            arrays["bounds"] = data.x_scaling.undo(self._corners())[:, :2]
        if isinstance(net, RadialNetwork) and self.kind == "surface":
            arrays["centers"] = data.x_scaling.undo(net.weights[0].T)[:, :2]
            arrays["widths"] = net.widths[0] * data.x_scaling.spread[:2]
        return Packet({"result": header}, arrays)

    @abstractmethod
    def frame(self, net: Network, signals: Signals) -> Arrays:
        """The arrays of one frame, from a network and its forward pass over the training rows."""

    def frame_bytes(self, _shown: list[int]) -> int:
        """The size of one frame's arrays, rounded up."""
        return 1000 + 8 * self.y[:, :MAX_DRAWN].size

    def _own_units(self, values: Array) -> Array:
        return self.data.y_scaling.undo(values)[:, :MAX_DRAWN]

    def _corners(self) -> Array:
        return input_bounds(self.data, self.x)


class Surface(Result):
    """For two inputs: the prediction at every point of the plane, and each hidden unit's output there."""

    kind = "surface"
    draws_inputs = True

    def __init__(self, data: Dataset, offer: Offer | None = None) -> None:
        super().__init__(data, offer)
        low, high = data.x_scaling.undo(self._corners())[:, :2]
        across, down = np.meshgrid(np.linspace(low[0], high[0], GRID), np.linspace(high[1], low[1], GRID))
        self._plane = data.inputs_for(np.column_stack([across.ravel(), down.ravel()]))
        least, most = (0.0, 1.0) if data.has_classes else (float(self.y.min()), float(self.y.max()))
        self._middle, self._reach = (least + most) / 2, (most - least) / 2 or 1.0

    def frame(self, net: Network, _signals: Signals | None = None) -> Arrays:
        """`winner` is the class at each grid point. `margin` is 255 √(z / (z + 1)), where z is its lead over the next.

        The lead is measured in net inputs, which locate the boundary between grid points even if the outputs are
        saturated. A quantity is drawn as two classes: above and below the middle of its range.
        """
        signals = net.forward(self._plane)
        *hidden, output = signals.outputs[1:]
        given = signals.net_inputs[-1]
        if output.shape[1] == 1:
            winner = output[:, 0] >= self._middle
            by_output = net.output in ("linear", "tanh")
            lead = np.abs(output[:, 0] - self._middle) / self._reach if by_output else np.abs(given[:, 0])
        else:
            best = np.partition(given, -2, axis=1)
            winner, lead = net.class_scores(signals).argmax(axis=1), best[:, -1] - best[:, -2]
        lead *= 2.0 if net.output in ("linear", "tanh") else 0.5
        margin = lead / (lead + 1)
        bounded = [unit.shape == "squashing" or net.has_steps or net.is_radial for unit in net.activations]
        pictures = list(map(_pictures, hidden, bounded))
        return {
            "winner": winner.astype(np.uint16 if output.shape[1] > 255 else np.uint8),
            "margin": np.clip(np.rint(np.sqrt(margin) * 255), 1, 255).astype(np.uint8),
            "pictures": np.concatenate(pictures, axis=None) if pictures else np.empty(0, np.int8),
        }

    def frame_bytes(self, shown: list[int]) -> int:
        return GRID**2 * (3 + sum(shown[1:-1]) // 8)


def _pictures(layer: Array, bounded: bool) -> Array:
    """Outputs from -127 to 127. An unbounded unit is scaled by its own largest output, so only its shape shows."""
    values = layer.reshape(GRID, GRID, -1)[::PICTURE_STEP, ::PICTURE_STEP, :MAX_DRAWN].transpose(2, 0, 1)
    if not bounded:
        values = values / np.maximum(np.abs(values).max(axis=(1, 2), keepdims=True), 1e-300)
    picture: Array = np.rint(values * 127).astype(np.int8)
    return picture


class Curve(Result):
    """One input and one output: the fitted curve."""

    kind = "curve"
    draws_inputs = True

    def frame(self, net: Network, _signals: Signals) -> Arrays:
        """The prediction at evenly spaced inputs."""
        low, high = self._corners()
        return {"predicted": self._own_units(net.forward(np.linspace(low, high, CURVE_POINTS)).outputs[-1])}


class Scatter(Result):
    """Quantities: predicted against actual."""

    kind = "scatter"

    def frame(self, net: Network, _signals: Signals) -> Arrays:
        """The prediction for each listed row."""
        return {"predicted": self._own_units(net.forward(self.x).outputs[-1])}


class Confusion(Result):
    """For classes: the confusion matrix."""

    kind = "confusion"
    max_listed = 500
    draws_rows = False

    def frame(self, net: Network, signals: Signals) -> Arrays:
        """The counts for the training rows, then for the held-out rows, and each cell's first row numbers (from 1)."""
        data, shown = self.data, min(max(2, self.data.y.shape[1]), MAX_DRAWN)
        given = np.concatenate(
            [classes_of(net.class_scores(one)) for one in (signals, net.forward(data.held_x))], dtype=np.intp
        )
        actual = np.concatenate([classes_of(data.y), classes_of(data.held_y)], dtype=np.intp)
        cells = ((np.arange(len(given)) >= len(data.x)) * shown + actual) * shown + given
        rows = np.flatnonzero(np.maximum(actual, given) < shown)
        rows = rows[np.argsort(cells[rows], kind="stable")]
        counts = np.bincount(cells[rows], minlength=2 * shown * shown)
        rows = rows if self.offered is None else rows[np.isin(rows, self.offered)]
        rank = np.arange(len(rows)) - np.searchsorted(cells[rows], cells[rows])
        examples = np.zeros((len(counts), EXAMPLES), np.uint32)
        examples[cells[rows[rank < EXAMPLES]], rank[rank < EXAMPLES]] = rows[rank < EXAMPLES] + 1
        return {"counts": counts.astype(np.uint32), "examples": examples, **self._more(net, actual, given)}

    def frame_bytes(self, shown: list[int]) -> int:
        return 8 * max(2, shown[-1]) ** 2 * (EXAMPLES + 1)

    def _more(self, _net: Network, _actual: Indices, _given: Indices) -> Arrays:
        return {}


class Images(Confusion):
    """For images: also the first layer's weights as pictures, and a gallery of misclassified rows.

    The gallery shows held-out rows, if there are any.
    """

    kind = "images"
    max_listed = 100

    def frame_bytes(self, shown: list[int]) -> int:
        return super().frame_bytes(shown) + (MAX_PICTURES + MAX_MISCLASSIFIED + 2) * self.data.image_side**2

    def _more(self, net: Network, actual: Indices, given: Indices) -> Arrays:
        first = len(self.data.x) if len(self.data.held_x) else 0
        wrong = first + np.flatnonzero(actual[first:] != given[first:])
        chosen = wrong[np.linspace(0, len(wrong) - 1, min(len(wrong), MAX_MISCLASSIFIED)).astype(np.intp)]
        misread, pixels = (
            np.zeros((MAX_MISCLASSIFIED, 3), np.uint32),
            np.zeros((MAX_MISCLASSIFIED, self.data.x.shape[1])),
        )
        for place, row in enumerate(chosen):
            misread[place], pixels[place] = (row + 1, actual[row], given[row]), self.data.row(row)[0]
        weights = net.weights[0].T[:MAX_PICTURES]
        largest = np.abs(weights).max() or 1.0
        return {
            "pictures": as_images(weights / largest, self.data.image_side),
            "pictureScale": np.array([largest]),
            "misread": misread,
            "misreadCount": np.array([len(wrong)], np.uint32),
            "misreadImages": as_images(pixels, self.data.image_side),
        }


def as_images(rows: Array, side: int) -> Array:
    """Values from -1 to 1 as pixels from -127 to 127, line by line."""
    images: Array = np.rint(127 * rows.clip(-1, 1)).astype(np.int8).reshape(-1, side, side).transpose(0, 2, 1)
    return images


def result_kind(data: Dataset) -> type[Result]:
    """The picture that suits this data."""
    inputs, outputs = data.given_inputs, data.y.shape[1]
    if data.image_side:
        return Images
    if inputs == 2 and (data.has_classes or outputs == 1):
        return Surface
    if inputs == 1 and outputs == 1:
        return Curve
    return Confusion if data.has_classes else Scatter
